"""Inputs that nothing was tuned to: sizes, types, layouts, patterns and label counts."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

import maskgauge as mg

from . import inputs

FRAME = (720, 1280)
FAMILIES = ["overlap", "perceptual", "sobolev", "boundary", "boundary_iou", "surface"]


class Case(NamedTuple):
    reference: np.ndarray
    prediction: np.ndarray
    options: dict[str, Any]


def blobs(
    shape: tuple[int, ...] = FRAME, change: Callable[..., Any] = np.asarray, **options: Any
) -> Case:
    return Case(*map(change, inputs.blob_pair(shape, seed=3)), options)


def noise(share: float) -> Case:
    return Case(*(np.random.default_rng(0).random((2, *FRAME)) < share).view("u1"), {})


def checkerboard() -> Case:
    board = (np.indices(FRAME).sum(0) % 2).astype("u1")
    return Case(board, 1 - board, {})


def far_apart() -> Case:
    reference, prediction = np.zeros((2, *FRAME), np.uint8)
    reference[:240, :400], prediction[-240:, -400:] = inputs.blob_pair((240, 400))
    return Case(reference, prediction, {})


def with_prediction(value: int) -> Case:
    return Case(blobs().reference, np.full(FRAME, value, np.uint8), {})


def with_void_band() -> Case:
    reference, prediction, _ = blobs()
    band = np.abs(mg.signed_distance(reference)) < 3
    return Case(np.where(band, np.uint8(255), reference), prediction, {"ignore": [255]})


def cells(count: int, shape: tuple[int, ...] = FRAME, dtype: str = "i4") -> Case:
    """The frame cut into about `count` slanted cells, and the same two pixels further on."""
    side = max(1, round((np.prod(shape) / count) ** (1 / len(shape))))
    *outer, x = np.indices(shape, sparse=True)
    labels = (x + outer[-1] // 3) % shape[-1] // side
    for axis in outer:
        labels = labels + axis // side * (labels.max() + 1)
    reference = (labels % count + 1).astype(dtype)
    return Case(reference, np.roll(reference, (2, 2), (0, -1)), {})


def speckled_labels(count: int) -> Case:
    return Case(*np.random.default_rng(0).integers(0, count + 1, (2, *FRAME), "i4"), {})


BINARY: dict[str, Callable[[], Case]] = {
    "64x64": partial(blobs, (64, 64)),
    "256x256": partial(blobs, (256, 256)),
    "720p": blobs,
    "8K": partial(blobs, (4320, 7680)),
    **{
        dtype: partial(blobs, change=partial(np.asarray, dtype=dtype))
        for dtype in ["bool", "uint16", "int32", "int64", "float32"]
    },
    "Fortran order": partial(blobs, change=np.asfortranarray),
    "a crop": partial(blobs, (800, 1400), lambda mask: mask[40:-40, 61:-59]),
    "every other pixel": partial(blobs, (1440, 2560), lambda mask: mask[::2, ::2]),
    "one of three channels": partial(blobs, change=lambda mask: np.dstack([mask] * 3)[..., 1]),
    "mirrored": partial(blobs, change=lambda mask: mask[:, ::-1]),
    "empty prediction": partial(with_prediction, 0),
    "full prediction": partial(with_prediction, 1),
    "50% speckle": partial(noise, 0.5),
    "0.1% speckle": partial(noise, 0.001),
    "checkerboard": checkerboard,
    "vessels": lambda: Case(*inputs.vessel_pairs()[7], {}),
    "far apart": far_apart,
    "spacing": partial(blobs, spacing=(0.4, 3.0)),
    "void band": with_void_band,
    "half not valid": partial(blobs, valid=np.indices(FRAME).sum(0) < 1000),
    "128^3": partial(blobs, (128, 128, 128)),
    "256x256x24, spacing": partial(blobs, (256, 256, 24), spacing=(0.7, 0.7, 4.0)),
    "128^3, Fortran order": partial(blobs, (128, 128, 128), np.asfortranarray),
}

LABELLED: dict[str, Callable[[], Case]] = {
    "1 label": partial(blobs, change=partial(np.asarray, dtype="i4")),
    "20 labels, uint8": partial(cells, 20, dtype="u1"),
    "20 labels, int64": partial(cells, 20, dtype="i8"),
    "20 labels, float32": partial(cells, 20, dtype="f4"),
    "20 labels, 64x64": partial(cells, 20, (64, 64), "u1"),
    "1,000 labels": partial(cells, 1000),
    "1,000 labels, 128^3": partial(cells, 1000, (128, 128, 128), "u2"),
    "20 labels, speckle": partial(speckled_labels, 20),
    "1,000 labels, speckle": partial(speckled_labels, 1000),
}


def applies(work: str, case: Case) -> bool:
    if work == "edt":
        return case.options.keys() <= {"spacing"}
    return case.reference.ndim == 2 or not work.startswith("boundary")


def read(case: Case) -> Any:
    """One look at every pixel. (On bool, NumPy would stop at the first true one.)"""
    masks = [*case[:2], *([case.options["valid"]] if "valid" in case.options else [])]
    return [(mask.view("u1") if mask.dtype == bool else mask).max() for mask in masks]


def run(work: str, case: Case) -> Any:
    if work == "edt":
        return mg.edt(case.prediction, threads=1, **case.options)
    return mg.score(case.reference, case.prediction, [work], threads=1, **case.options)


def run_labelled(work: str, case: Case) -> Any:
    return mg.score_labels(case.reference, case.prediction, [work], threads=1)


class Binary:
    params: ClassVar = [["edt", *FAMILIES], list(BINARY)]
    param_names: ClassVar = ["work", "case"]

    def setup(self, work: str, name: str) -> None:
        self.case = BINARY[name]()
        if not applies(work, self.case):
            raise NotImplementedError

    def time_case(self, work: str, _: str) -> None:
        run(work, self.case)


class Labelled:
    params: ClassVar = [["overlap", "perceptual", "surface"], list(LABELLED)]
    param_names: ClassVar = ["work", "case"]

    def setup(self, _: str, name: str) -> None:
        self.case = LABELLED[name]()

    def time_case(self, work: str, _: str) -> None:
        run_labelled(work, self.case)
