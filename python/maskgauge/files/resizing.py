"""Predictions of another size, brought to the reference's grid before their values are read."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from maskgauge._core import resize_linear, resize_nearest
from maskgauge.files.decoding import Decoded, Row, shape_of
from maskgauge.files.encoding.rules import PREDICTION, Rules
from maskgauge.files.formats.geometry import difference
from maskgauge.files.formats.stored import WHITE, Geometry, Soft, Stored, packed


def have_same_proportions(first: Sequence[int], second: Sequence[int]) -> bool:
    """Whether the smaller shape is the larger one scaled, to within the rounding of its sides."""
    if len(first) != len(second) or 0 in (*first, *second):
        return False
    small, large = sorted((first, second), key=max)
    longest = large.index(max(large))
    sides = zip(small, large, strict=True)
    return all(abs(x * large[longest] - y * small[longest]) <= large[longest] for x, y in sides)


def _regridded(geometry: Geometry, old: Sequence[int], new: Sequence[int]) -> Geometry:
    """The same box in space, divided into other voxels. The origin is a voxel's centre."""
    spacing = np.multiply(geometry.spacing, old) / new
    moved = geometry._replace(spacing=tuple(spacing.tolist()))
    if not geometry.origin:
        return moved
    axes = np.reshape(geometry.orientation, (len(old), len(old)))
    origin = geometry.origin + axes @ (spacing - geometry.spacing)[::-1] / 2
    return moved._replace(origin=tuple(origin.tolist()))


def can_resize(reference: Stored | Soft, prediction: Stored | Soft) -> bool:
    """Images need the same proportions, and volumes that know their place the same box."""
    old, new = shape_of(prediction), shape_of(reference)
    if len(old) != len(new) or reference.geometry is None or prediction.geometry is None:
        return have_same_proportions(old, new)
    moved = _regridded(prediction.geometry, old, new)
    # Many tools keep the origin as they resample.
    kept = moved._replace(origin=prediction.geometry.origin)
    return any(not difference(reference.geometry, each) for each in (moved, kept))


def _grey_levels(stored: Stored) -> np.ndarray | None:
    """None for colours and ids, between which nothing lies."""
    kind, values, _, palette, _, void, _ = stored.contents
    if kind == "palette":
        colours = np.frombuffer(palette, np.uint8).reshape(-1, 3)
        used = colours[[x for x in (0, *values) if x < len(colours)]]
        is_grey = len(used) > len(values) and (used == used[:, :1]).all()
        return colours[:, 0][stored.mask.unpack("u1")] if is_grey else None
    if kind != "grey" or void or (values and not 0 <= values[0] <= values[-1] <= 0xFFFF):
        return None
    return stored.mask.unpack("u1" if max(values, default=0) <= WHITE else "u2")


def _resized(prediction: Stored | Soft, shape: Sequence[int], is_cut: bool) -> Stored | Soft:
    if isinstance(prediction, Soft):
        levels = prediction.levels
        if is_cut or prediction.white:
            is_narrow = levels.dtype in (np.uint8, np.uint16)
            levels = np.require(levels, None if is_narrow else np.float32, "A")
            return Soft(resize_linear(levels, shape), None, prediction.white)
        # Without a threshold, floats must be labels. That is checked later.
        places = (
            (2 * np.arange(y) + 1) * x // (2 * y) for x, y in zip(levels.shape, shape, strict=True)
        )
        return Soft(levels[np.ix_(*places)])
    if is_cut and (grey := _grey_levels(prediction)) is not None:
        stored = packed(resize_linear(grey, shape))
        white = WHITE if prediction.contents.kind == "palette" else prediction.contents.white
        return Stored(stored.mask, stored.contents._replace(white=white))
    # The contents stay: what the values mean does not depend on which of them shrinking loses.
    return Stored(resize_nearest(prediction.mask, shape), prediction.contents)


def fitted(row: Row, rules: Sequence[Rules]) -> Row:
    """The row with each prediction on the reference's grid, where the rules ask and it can be."""
    reference = row[0]
    if not rules[0].resize or not isinstance(reference, (Stored, Soft)):
        return row
    shape = shape_of(reference)
    fitting: list[Decoded] = [reference]
    for before, prediction, own in zip(row, row[1:], rules, strict=False):
        if prediction is before:  # The thresholds of a sweep share one.
            prediction = fitting[-1]
        elif (
            isinstance(prediction, (Stored, Soft))
            and shape_of(prediction) != shape
            and can_resize(reference, prediction)
        ):
            prediction = _resized(prediction, shape, own.thresholds[PREDICTION] is not None)
        fitting.append(prediction)
    return tuple(fitting)
