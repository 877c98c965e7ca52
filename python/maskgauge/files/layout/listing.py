"""What a path holds: its sequences and their frames, in order."""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from maskgauge.files.formats.stored import Stack
from maskgauge.files.layout.pairing import composed, in_order, natural_key, some
from maskgauge.files.output import StrPath
from maskgauge.files.sources import (
    MASK_SUFFIXES,
    PICTURES,
    VOLUMES,
    Archive,
    Clip,
    Files,
    Members,
    named,
    stem_of,
)

_NOT_FRAMES = (".", "__MACOSX", "@eaDir", "ROI.bmp", "ROI.jpg")
_PACKED = (".tar", ".tar.gz", ".tgz", ".7z", ".rar", ".mp4", ".avi", ".mov", ".mkv")


class Listing(NamedTuple):
    path: str
    clips: list[Clip]
    # "file": one mask. "folder": one sequence, whose name is incidental. "tree": named ones.
    form: str


class _Folder(NamedTuple):
    parts: tuple[str, ...]  # below the listed path
    files: Files
    names: list[str]


class Layout(NamedTuple):
    """Where a data set keeps one kind of file."""

    inner: str  # CDnet has <video>/groundtruth beside <video>/input.
    outer: tuple[str, ...]  # DAVIS has Annotations/480p/<video> beside JPEGImages/480p/<video>.
    # Whether other folders of masks may be passed over; a prediction's may be the results.
    exclusive: bool = True


REFERENCES = Layout("groundtruth", ("Annotations", "Annotations_unsupervised", "480p"))
PREDICTIONS = REFERENCES._replace(exclusive=False)
IMAGES = Layout("input", ("JPEGImages", "480p"))


def read_names(path: StrPath) -> list[str]:
    """The sequences in a text file: one a line, or as the lines of DAVIS 2016's image sets."""
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        lines = [line.strip() for line in file if line.strip()]
    return [line.split("/")[-2] if line.startswith("/JPEGImages/") else line for line in lines]


def list_clips(path: StrPath, stack: Stack = None, layout: Layout = REFERENCES) -> Listing:
    """Lists a file, an archive, a folder of frames or a tree of such folders.

    In a data set's own folders, only those that `layout` names are taken.
    """
    if not os.fspath(path):  # As from a shell variable that is not set.
        raise ValueError("a path is empty; for the current folder, give '.'")
    path = os.path.abspath(path)
    name = os.path.basename(path)
    if os.path.isdir(path):
        folders = list(_walk(path, (), stack, set()))
    elif not os.path.exists(path):
        raise FileNotFoundError(f"there is no file or folder {path}")
    elif name.lower().endswith((".zip", ".npz")):
        folders, name = _walk_archive(path, stack), stem_of(name)
        if path.lower().endswith(".npz") and [len(each.names) for each in folders] == [1]:
            return _list_file(path, stack)
    elif name.lower().endswith(_PACKED):
        raise ValueError(f"cannot read {path}: unpack it into a folder of frames, or give a zip")
    else:
        return _list_file(path, stack)
    folders = _data_set_folders(folders, layout)
    if name == layout.inner:
        name = os.path.basename(os.path.dirname(path))
    return _list_folders(path, name, folders, stack)


def _walk(path: str, parts: tuple[str, ...], stack: Stack, above: set[str]) -> Iterator[_Folder]:
    real = os.path.realpath(path)
    if real in above:  # A link back to a parent.
        return
    names: list[str] = []
    folders: list[str] = []
    with os.scandir(path) as entries:
        for entry in entries:
            if not entry.name.startswith(_NOT_FRAMES):
                # Both sides mostly have the same names, which then take memory once.
                (folders if entry.is_dir() else names).append(sys.intern(entry.name))
    yield _Folder(parts, Files(path, stack), names)
    for name in folders:
        yield from _walk(os.path.join(path, name), (*parts, name), stack, above | {real})


def _walk_archive(path: str, stack: Stack) -> list[_Folder]:
    archive = Archive(path)
    try:
        members = archive.names()
    except Exception as error:
        raise named(error, path) from error
    by_folder = defaultdict(list)
    for member in members:
        name = member.replace("\\", "/").rpartition("/")[2]  # Old Windows tools write backslashes.
        if name and not name.startswith(_NOT_FRAMES):
            by_folder[member[: -len(name)]].append(name)
    folders = []
    for folder, names in by_folder.items():
        parts = tuple(x for x in folder.replace("\\", "/").split("/") if x not in ("", "."))
        if not any(part.startswith(_NOT_FRAMES) for part in parts):
            folders.append(_Folder(parts, Members(archive, folder, stack), names))
    return folders


def _data_set_folders(every: list[_Folder], layout: Layout) -> list[_Folder]:
    kept = [each for each in every if each.parts[-1:] == (layout.inner,) and each.names]
    chosen = [each._replace(parts=each.parts[:-1]) for each in kept]
    if not kept:
        kept = every
        for layer in layout.outer:
            depth = len(_common_parts(kept))
            inside = [each for each in kept if each.parts[depth : depth + 1] == (layer,)]
            kept = chosen = inside if _with_suffix(inside, PICTURES) else kept
    if layout.exclusive or len(kept) == len(every):
        return chosen
    taken = {each.parts for each in kept}
    others = [x for x in every if x.parts not in taken and not {"input", "JPEGImages"} & {*x.parts}]
    return every if _with_suffix(others, MASK_SUFFIXES) else chosen


def _common_parts(folders: list[_Folder]) -> tuple[str, ...]:
    levels = zip(*(each.parts for each in folders), strict=False)
    return tuple(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))


def _with_suffix(folders: list[_Folder], suffixes: tuple[str, ...]) -> list[_Folder]:
    kept = (
        each._replace(names=[name for name in each.names if name.lower().endswith(suffixes)])
        for each in folders
    )
    return [each for each in kept if each.names]


def _list_folders(path: str, name: str, every: list[_Folder], stack: Stack) -> Listing:
    folders = _with_suffix(every, MASK_SUFFIXES)
    if not folders:
        return _list_json(path, name, _with_suffix(every, (".json",)))
    # What wraps all the sequences is no part of their names.
    skip = min(len(_common_parts(folders)), max(len(each.parts) for each in folders) - 1)
    clips = []
    for parts, files, names in folders:
        folder = composed("/".join(parts[max(skip, 0) :]))
        if stack == "frames":
            clips += _folder_of_stacks(folder, name, files, names)
        else:
            clips.append(_folder_clip(folder or name, files, names))
    clips.sort(key=lambda clip: natural_key(clip.name))
    bare = len(clips) == 1 and not folders[0].parts
    return Listing(path, clips, "folder" if bare else "tree")


def _folder_clip(name: str, files: Files, names: list[str]) -> Clip:
    by_stem = {sys.intern(stem_of(each)): each for each in names}
    if len(by_stem) < len(names):
        twins = [f"{x} and {by_stem[stem_of(x)]}" for x in names if by_stem[stem_of(x)] != x]
        raise ValueError(
            f"the pairing is ambiguous: {files.path} holds {some(sorted(twins), 3)}. "
            "Keep one mask for each frame in the folder"
        )
    stems = in_order(by_stem)
    volumes = files.stack == "volume" or any(each.lower().endswith(VOLUMES) for each in names)
    items = [by_stem[stem] for stem in stems]
    return Clip(name, files, stems, items, "volumes" if volumes else "video")


def _stack_clip(name: str, files: Files, file: str) -> Clip | None:
    if file.lower().endswith(VOLUMES):
        raise ValueError(f"{files.describe(file)} is a volume; leave out --stack frames")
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
    if name.lower().endswith(".json"):
        return _list_json(path, stem_of(name), [_Folder((), files, [name])])
    if stack == "frames" and (clip := _stack_clip(stem_of(name), files, name)):
        return Listing(path, [clip], "folder")
    return Listing(path, [_folder_clip(stem_of(name), files, [name])], "file")


def _list_json(path: str, name: str, folders: list[_Folder]) -> Listing:
    from maskgauge.files.documents import parse_json
    from maskgauge.files.formats.rle import read_clips

    clips: list[Clip] = []
    for _, files, names in folders:
        for each in in_order(names):
            where = files.describe(each)
            try:
                text = files.bytes_of(each)
            except Exception as error:
                raise named(error, where) from error
            clips += read_clips(where, parse_json(text, where))
    if not clips:
        raise ValueError(
            f"{path} holds no masks. Give images, .npy, .npz, NIfTI, NRRD or MetaImage files, "
            "a zip of them, or COCO, YouTube-VIS or SA-V JSON with run lengths"
        )
    if all(clip.nature == "single" for clip in clips):  # One bare RLE in each file.
        frames = [clip.frames[0] for clip in clips]
        clips = [Clip(name, clips[0].source, frames, [clip.items[0] for clip in clips])]
        return Listing(path, clips, "folder" if os.path.isdir(path) else "file")
    clips.sort(key=lambda clip: natural_key(clip.name))
    return Listing(path, clips, "folder" if len(clips) == 1 and clips[0].id is None else "tree")
