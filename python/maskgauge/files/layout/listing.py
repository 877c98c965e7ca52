"""What a path holds: its sequences and their frames, in order."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from maskgauge.errors import OptionError, PairingError, ReadError, Remedy
from maskgauge.files.formats.stored import Stack
from maskgauge.files.formats.suffixes import MASK_SUFFIXES, VOLUMES
from maskgauge.files.formats.video import VIDEOS, Video
from maskgauge.files.layout.conventions import (
    IMAGES,
    PREDICTIONS,
    REFERENCES,
    Layout,
    data_set_folders,
    is_cityscapes,
    passed_over,
    pattern_remedy,
    without_companions,
)
from maskgauge.files.layout.pairing import composed, in_order, natural_key, some
from maskgauge.files.layout.walking import (
    Folder,
    common_parts,
    matching,
    split_pattern,
    walk,
    with_suffix,
)
from maskgauge.files.output import StrPath
from maskgauge.files.sources import Clip, Files, stem_of

__all__ = ["IMAGES", "PREDICTIONS", "REFERENCES", "Layout", "Listing", "list_clips", "read_names"]

ANNOTATIONS = (".json", ".txt")
_PACKED = (".tar", ".tar.gz", ".tgz", ".7z", ".rar")


class Listing(NamedTuple):
    path: str
    clips: list[Clip]
    # "file": one mask. "folder": one sequence, whose name is incidental. "tree": named ones.
    form: str
    notes: Sequence[str] = ()
    # The listed folder or archive, then the folders on the way down from it to the sequences.
    roots: Sequence[Files] = ()

    def image_set(self, paths: Iterable[str]) -> tuple[str, list[str]] | None:
        """The first of the text files at `paths`, below the data set's root, and its sequences."""
        found = [(root, path) for path in paths for root in self.roots if root.has(path)]
        if not found:
            return None
        root, path = found[0]
        return path, _names_in(root.bytes_of(path))


def _names_in(text: bytes) -> list[str]:
    lines = filter(None, map(str.strip, text.decode("utf-8-sig", "surrogateescape").splitlines()))
    return [line.split("/")[-2] if line.startswith("/JPEGImages/") else line for line in lines]


def read_names(path: StrPath) -> list[str]:
    """The sequences in a text file: one a line, or as the lines of DAVIS 2016's image sets."""
    with open(path, "rb") as file:
        return _names_in(file.read())


def list_clips(
    path: StrPath, stack: Stack = None, layout: Layout = REFERENCES, *, to_pair: bool = False
) -> Listing:
    """Lists a file, an archive, a folder of frames or videos, or a tree of such folders.

    In a data set's own folders, only those that `layout` names are taken. A path with `*` takes the
    files that fit it. With `to_pair`, a damaged video in a folder is left for pairing to name.
    """
    if not os.fspath(path):  # As from a shell variable that is not set.
        raise OptionError("a path is empty", Remedy("for the current folder, give '.'"))
    path, pattern = split_pattern(os.path.abspath(path))
    name = os.path.basename(path)
    if not os.path.exists(path):
        raise FileNotFoundError(f"there is no file or folder {path}")
    if not os.path.isdir(path):
        if name.lower().endswith(_PACKED):
            raise ReadError(f"cannot read {path}", Remedy("unpack it"), Remedy("give a zip"))
        if not name.lower().endswith((".zip", ".npz")):
            return _list_file(path, stack)
        name = stem_of(name)
    every = walk(path, stack)
    if path.lower().endswith(".npz") and sum(len(each.names) for each in every) == 1:
        return _list_file(path, stack)
    if pattern:
        folders = matching(every, pattern)
        if not any(each.names for each in folders):
            raise FileNotFoundError(f"no file in {path} fits {pattern}")
        layout = layout._replace(marks=())
    else:
        folders = data_set_folders(every, layout, MASK_SUFFIXES + VIDEOS)
    if name == layout.inner:
        name = os.path.basename(os.path.dirname(path))
    listing = _list_folders(path, name, folders, stack, layout, to_pair)
    return listing._replace(roots=_roots(every[0].files, folders))


def _roots(top: Files, folders: list[Folder]) -> list[Files]:
    roots = []
    files = next((each.files for each in folders if each.names), top)
    while len(files.path) > len(top.path):
        roots.append(files)
        files = files.parent()
    return [top, *reversed(roots)]


def _videos_among(every: list[Folder], frames: list[Folder]) -> list[Folder]:
    """Beside frames, a video is a preview, unless it stands where a sequence's folder would."""
    videos = with_suffix(every, VIDEOS)
    if not frames:
        return videos
    taken = {each.parts for each in frames}
    parents = {parts[:-1] for parts in taken if parts} - taken
    return [
        each._replace(names=[x for x in each.names if (*each.parts, stem_of(x)) not in taken])
        for each in videos
        if each.parts in parents
    ]


def _list_folders(
    path: str, name: str, every: list[Folder], stack: Stack, layout: Layout, to_pair: bool
) -> Listing:
    folders = with_suffix(every, MASK_SUFFIXES)
    videos = _videos_among(every, folders)
    if not folders:
        # SA-V keeps each video's masks in a JSON file beside it.
        if listing := _list_annotations(path, name, [] if layout.pictures else every):
            return listing
        if not videos:
            raise _no_masks(path)
    # What wraps all the sequences is no part of their names.
    skip = len(common_parts(folders + videos))
    if not videos:
        skip = max(0, min(skip, max(len(each.parts) for each in folders) - 1))
    clips, passed = _video_clips(videos, skip, to_pair), []
    for each in folders:
        (parts, files, names), others = without_companions(each, layout, path)
        passed += others
        folder = composed("/".join(parts[skip:]))
        if stack == "frames":
            clips += _folder_of_stacks(folder, name, files, names)
        else:
            clips.append(_folder_clip(folder or name, files, names, path))
    clips.sort(key=lambda clip: natural_key(clip.name))
    bare = len(clips) == 1 and not (folders or videos)[0].parts
    return Listing(path, clips, "folder" if bare else "tree", passed_over(passed))


def _video_clip(name: str, files: Files, file: str, *, may_fail: bool = False) -> Clip:
    video = Video(files, file)
    try:
        count = video.count()
    except ReadError:
        if not may_fail:
            raise
        # Its pairing fails, and so it alone is lost to a run that keeps going. Until then it needs
        # a frame between its first and last.
        count = 3
    return Clip(composed(name), video, list(map(str, range(count))), range(count))


def _video_clips(folders: list[Folder], skip: int, may_fail: bool) -> list[Clip]:
    videos = [(parts[skip:], files, name) for parts, files, names in folders for name in names]
    # As in <sequence>/alpha.mov, where the folder has the name.
    by_folder = len(videos) > 1 and len({stem_of(name) for *_, name in videos}) == 1
    by_folder = by_folder and all(parts for parts, *_ in videos)
    return [
        _video_clip(
            "/".join(parts if by_folder else (*parts, stem_of(name))),
            files,
            name,
            may_fail=may_fail,
        )
        for parts, files, name in videos
    ]


def _folder_clip(name: str, files: Files, names: list[str], top: str = "") -> Clip:
    by_stem = {sys.intern(stem_of(each)): each for each in names}
    if len(by_stem) < len(names):
        twins = sorted((x, by_stem[stem_of(x)]) for x in names if by_stem[stem_of(x)] != x)
        suffix = max(os.path.splitext(x)[1] for x in twins[0])
        raise PairingError(
            f"the pairing is ambiguous: {files.path} holds "
            + some([" and ".join(each) for each in twins], 3),
            Remedy("keep one mask for each frame in the folder"),
            pattern_remedy(top or files.path, suffix),
        )
    stems = in_order(by_stem)
    nature = "stills" if is_cityscapes(names[0]) else "video"
    if files.stack == "volume" or any(each.lower().endswith(VOLUMES) for each in names):
        nature = "volumes"
    return Clip(name, files, stems, [by_stem[stem] for stem in stems], nature)


def _stack_clip(name: str, files: Files, file: str) -> Clip | None:
    if file.lower().endswith(VOLUMES):
        raise OptionError(f"{files.describe(file)} is a volume", Remedy("leave out {}", stack=None))
    from maskgauge.files.formats.stacks import Pages

    pages = Pages(files, file)
    count = pages.count()
    return Clip(name, pages, list(map(str, range(count))), range(count)) if count > 1 else None


def _folder_of_stacks(folder: str, root: str, files: Files, names: list[str]) -> list[Clip]:
    """Each file of several frames is a sequence; the other files are one sequence together."""
    prefix = folder and folder + "/"
    stacks = {name: _stack_clip(prefix + composed(stem_of(name)), files, name) for name in names}
    clips = [clip for clip in stacks.values() if clip]
    single = [name for name, clip in stacks.items() if not clip]
    return [*clips, _folder_clip(folder or root, files, single)] if single else clips


def _list_file(path: str, stack: Stack) -> Listing:
    folder, name = os.path.split(path)
    files = Files(folder, stack)
    if name.lower().endswith(ANNOTATIONS):
        if listing := _list_annotations(path, stem_of(name), [Folder((), files, [name])]):
            return listing
        raise _no_masks(path)
    if name.lower().endswith(VIDEOS):
        return Listing(path, [_video_clip(stem_of(name), files, name)], "folder")
    if stack == "frames" and (clip := _stack_clip(stem_of(name), files, name)):
        return Listing(path, [clip], "folder")
    return Listing(path, [_folder_clip(stem_of(name), files, [name])], "file")


def _no_masks(path: str) -> ReadError:
    return ReadError(
        f"{path} holds no masks",
        Remedy(
            "give images, videos, .npy, .npz, NIfTI, NRRD or MetaImage files, a zip of them, or "
            "COCO, YouTube-VIS or SA-V JSON, or MOTS text"
        ),
        *[Remedy("use {} for COCO's panoptic JSON", protocol="panoptic")] * path.endswith(".json"),
    )


def _list_annotations(path: str, name: str, folders: list[Folder]) -> Listing | None:
    if not with_suffix(folders, ANNOTATIONS):
        return None
    from maskgauge.files.layout.annotation_listing import list_annotations

    clips, form = list_annotations(path, name, folders)
    return Listing(path, clips, form) if clips else None
