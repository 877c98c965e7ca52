"""Where data sets and tools keep their masks, and what they put beside them."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from maskgauge.display import counted
from maskgauge.errors import PairingError, Remedy
from maskgauge.files.formats.suffixes import ARRAYS, MASK_SUFFIXES, VOLUMES
from maskgauge.files.layout.pairing import case_of, some
from maskgauge.files.layout.walking import Folder, common_parts, with_suffix
from maskgauge.files.sources import stem_of


class Layout(NamedTuple):
    """Where a data set keeps one kind of file."""

    inner: str  # CDnet has <video>/groundtruth beside <video>/input.
    outer: tuple[str, ...]  # DAVIS has Annotations/480p/<video> beside JPEGImages/480p/<video>.
    # Whether other folders of masks may be passed over; a prediction's may be the results.
    exclusive: bool = True
    # The endings that tell the wanted file from its companions, as `_seg` in BraTS tells the mask
    # from `_flair`. The first group that occurs in a folder counts.
    marks: tuple[tuple[str, ...], ...] = ()
    pictures: bool = False  # whether the files are images, and not masks


_CITYSCAPES = ("gtFine_labelIds", "gtFine_labelTrainIds", "gtCoarse_labelIds")
_MASK_MARKS = ("mask", "masks", "seg", "segmentation", "label", "labels")
_RESULT_MARKS = ("pred", "prediction", "cp_masks")
_IMAGE_FOLDERS = ("JPEGImages", "JPEGImages_24fps", "leftImg8bit", "images", "imagesTr", "imagesTs")
_MASK_FOLDERS = {"masks", "labels", "annotations", "gtFine", "labelsTr", "labelsTs"}
_MASK_FOLDERS |= {"Annotations_6fps", "SegmentationClass", "SegmentationObject"}

REFERENCES = Layout(
    "groundtruth",
    ("Annotations", "Annotations_unsupervised", "480p"),
    marks=(_CITYSCAPES, ("gt",), _MASK_MARKS),
)
PREDICTIONS = REFERENCES._replace(exclusive=False, marks=(_RESULT_MARKS, _CITYSCAPES, _MASK_MARKS))
IMAGES = Layout("input", (*_IMAGE_FOLDERS, "480p"), pictures=True)

_SEPARATOR = re.compile(r"[-_. ]")


def data_set_folders(
    every: list[Folder], layout: Layout, suffixes: tuple[str, ...]
) -> list[Folder]:
    """In a data set's own folders, those that `layout` names. Of any other tree, all."""
    kept = [each for each in every if each.parts[-1:] == (layout.inner,) and each.names]
    chosen = [each._replace(parts=each.parts[:-1]) for each in kept]
    if not kept:
        kept = every if layout.pictures else _without_images(every)
        for layer in layout.outer:
            kept = _inside(kept, layer, suffixes) or kept
        chosen = kept
    if layout.exclusive or len(kept) == len(every):
        return chosen
    taken = {each.parts for each in kept}
    images = {IMAGES.inner, *_IMAGE_FOLDERS}
    others = [x for x in every if x.parts not in taken and not images & {*x.parts}]
    return every if with_suffix(others, MASK_SUFFIXES) else chosen


def _without_images(every: list[Folder]) -> list[Folder]:
    """Drops each folder like `images` that stands beside one like `masks`."""
    roots = {
        x.parts[:at] for x in every for at, name in enumerate(x.parts) if name in _MASK_FOLDERS
    }
    return [
        x
        for x in every
        if not any(y in _IMAGE_FOLDERS and x.parts[:at] in roots for at, y in enumerate(x.parts))
    ]


def _inside(folders: list[Folder], layer: str, suffixes: tuple[str, ...]) -> list[Folder]:
    """The folders within the one named `layer`, if its parent is the root of the data set."""
    filled = with_suffix([each for each in folders if layer in each.parts], suffixes)
    roots = {each.parts[: each.parts.index(layer)] for each in filled}
    top = common_parts(folders)
    if top not in roots and len(roots) != 1:
        return []
    root = top if top in roots else roots.pop()
    depth = len(root)
    beside = {name for x in folders if x.parts[:depth] == root for name in x.parts[depth:][:1]}
    is_data_set = root == top or bool(beside & {"ImageSets", "JPEGImages"})
    if not is_data_set and with_suffix([x for x in folders if x.parts[:depth] != root], suffixes):
        return []
    return [each for each in folders if each.parts[: depth + 1] == (*root, layer)]


def is_cityscapes(name: str) -> bool:
    """Whether a file is named as in Cityscapes, whose images are stills."""
    return "_gtFine_" in name or "_gtCoarse_" in name


def without_companions(folder: Folder, layout: Layout, top: str) -> tuple[Folder, list[str]]:
    """The folder with one file for each case, and the names that were passed over."""
    names = folder.names
    # nnU-Net saves its probabilities beside each mask.
    volumes = {stem_of(name) for name in names if name.lower().endswith(VOLUMES)}
    passed = {x for x in names if volumes and x.lower().endswith(ARRAYS) and stem_of(x) in volumes}
    passed |= _companions([name for name in names if name not in passed], layout, top)
    return folder._replace(names=[x for x in names if x not in passed]), sorted(passed)


def _marked(stems: dict[str, str], mark: str) -> dict[str, str]:
    """The case of each file that ends in `mark`. It is "" where the mark is the whole name."""
    ending = re.compile(rf"(?:^|{_SEPARATOR.pattern}){mark}$", re.IGNORECASE)
    return {name: x[: found.start()] for name, x in stems.items() if (found := ending.search(x))}


def _is_of(stem: str, cases: set[str]) -> bool:
    """Whether a name is that of one of the cases, or that with a word after it."""
    if "" in cases:
        return case_of(stem) in ((), ("viz",))
    cuts = (x.start() for x in _SEPARATOR.finditer(stem) if not stem[x.end() :].isdigit())
    return stem in cases or any(stem[:cut] in cases for cut in cuts)


def _companions(names: list[str], layout: Layout, top: str) -> set[str]:
    text = "\n".join(names).lower()
    for group in layout.marks:
        if not (marks := [mark for mark in group if mark.lower() in text]):
            continue
        stems = {name: stem_of(name) for name in names}
        if not (chosen := {x: case for mark in marks for x, case in _marked(stems, mark).items()}):
            continue
        cases = set(chosen.values())
        _check_one_mark(chosen, stems, top)
        others = {name for name in names if name not in chosen}
        if not all(_is_of(stems[name], cases) for name in others):
            return set()  # No convention: `face_mask` is a still like `face` and `dog`.
        if layout.exclusive or group != _MASK_MARKS:
            return others
        # Among results, `cat.png` may be the prediction and `cat_mask.png` a copy of the reference.
        return {x for x in others if stems[x] not in cases or x.lower().endswith((".jpg", ".jpeg"))}
    return set()


def _check_one_mark(cases: dict[str, str], stems: dict[str, str], top: str) -> None:
    first: dict[str, str] = {}
    for name, case in sorted(cases.items()):
        if stems[other := first.setdefault(case, name)] != stems[name]:
            raise PairingError(
                f"the pairing is ambiguous: {top} holds both {other} and {name}",
                pattern_remedy(top, other[len(case) :]),
            )


def pattern_remedy(top: str, ending: str) -> Remedy:
    return Remedy(f"choose with a pattern as the path, such as '{os.path.join(top, '*' + ending)}'")


def passed_over(names: list[str]) -> list[str]:
    """The note on files that were not taken for masks."""
    return [f"passed over {counted(len(names), 'other file')}: {some(names, 2)}"] if names else []
