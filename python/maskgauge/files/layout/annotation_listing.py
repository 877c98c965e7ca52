"""The sequences of JSON files and MOTS text."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence

from maskgauge.files.formats.annotations.reading import BARE, looks_like_mots, read_clips
from maskgauge.files.formats.annotations.source import Annotated
from maskgauge.files.layout.pairing import in_order, natural_key
from maskgauge.files.layout.walking import Folder, common_parts, with_suffix
from maskgauge.files.sources import Clip

AUTOMATIC = "_auto"


def _text_files(folders: Sequence[Folder]) -> list[Folder]:
    """Beside MOTS text, an empty file is a sequence in which nothing was found."""
    kept = []
    for folder in with_suffix(list(folders), (".txt",)):
        names = [name for name in folder.names if looks_like_mots(folder.files, name)]
        others = sorted(set(folder.names) - set(names)) if names else []
        for name in others:
            with folder.files.open(name) as file:
                start = file.read(64).strip()
            # One that starts with a number is damaged, and its reading says how.
            names += [name] * (not start or start[:1].isdigit())
        kept += [folder._replace(names=names)] * bool(names)
    return kept


def _named_apart(clips: list[Clip]) -> list[Clip]:
    """SA-V has a file of manual masks for each video, and often one of automatic ones."""
    counts = Counter(clip.name for clip in clips)

    def is_automatic(clip: Clip) -> bool:
        file = clip.source.origin.name if isinstance(clip.source, Annotated) else ""
        return counts[clip.name] > 1 and file.lower().endswith(AUTOMATIC + ".json")

    return [x._replace(name=x.name + AUTOMATIC) if is_automatic(x) else x for x in clips]


def list_annotations(path: str, name: str, folders: Sequence[Folder]) -> tuple[list[Clip], str]:
    """The clips of one file, or of a tree's JSON files or else its text, and the listing's form."""
    is_file = len(folders) == 1 and list(map(folders[0].files.describe, folders[0].names)) == [path]
    clips: list[Clip] = []
    for _, files, names in folders if is_file else with_suffix(list(folders), (".json",)):
        for each in in_order(names):
            clips += read_clips(files, each)
    if not clips and not is_file:
        texts = _text_files(folders)
        skip = len(common_parts(texts))
        for parts, files, names in texts:
            for each in names:
                [clip] = read_clips(files, each)
                # MOTSChallenge keeps the truth in <sequence>/gt/gt.txt.
                above = (os.path.basename(path), *parts)[-2:]
                is_truth = each == "gt.txt" and above[-1] == "gt" and len(above) == 2
                own = above[0] if is_truth else "/".join((*parts[skip:], clip.name))
                clips.append(clip._replace(name=own))
    if clips and all(clip.nature == BARE for clip in clips):
        frames, items = [x.frames[0] for x in clips], [x.items[0] for x in clips]
        return [Clip(name, clips[0].source, frames, items)], "file" if is_file else "folder"
    clips = _named_apart([clip for clip in clips if clip.nature != BARE])
    clips.sort(key=lambda clip: natural_key(clip.name))
    return clips, "folder" if len(clips) == 1 and clips[0].id is None else "tree"
