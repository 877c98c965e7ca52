"""The segments that 3D Slicer declares in the header of a .seg.nrrd file."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maskgauge._core import PackedMask
from maskgauge.errors import ReadError
from maskgauge.files.formats.limits import check_size
from maskgauge.files.formats.stored import Contents, Geometry, Stored, has_zero


class Segment(NamedTuple):
    name: str
    layer: int
    value: int


def list_segments(fields: Mapping[str, str]) -> list[Segment]:
    """Before version 4.11, each segment was the value 1 in a layer of its own."""
    return [
        Segment(
            fields.get(f"Segment{index}_Name") or fields[f"Segment{index}_ID"],
            int(fields.get(f"Segment{index}_Layer", index)),
            int(fields.get(f"Segment{index}_LabelValue", 1)),
        )
        for index in takewhile(
            lambda index: f"Segment{index}_Name" in fields or f"Segment{index}_ID" in fields,
            count(),
        )
    ]


def read_segments(layers: NDArray[Any], fields: Mapping[str, str], geometry: Geometry) -> Stored:
    """`layers` is (z, y, x, layer). A segment keeps its value, unless an earlier one has that."""
    segments = list_segments(fields)
    layers, geometry = _uncropped(layers, fields, geometry)
    masks = [PackedMask(np.ascontiguousarray(layer)) for layer in np.moveaxis(layers, -1, 0)]
    renamings = [{value: value for value in mask.values if len(masks) == 1} for mask in masks]
    names: dict[int, str] = {}
    spare_labels = count(1 + max(segment.value for segment in segments))
    for name, layer, value in segments:
        if not 0 <= layer < len(masks):
            raise ReadError(f"its segment {name!r} is in layer {layer}, of {len(masks)} layers")
        label = renamings[layer][value] = next(spare_labels) if value in names else value
        names[label] = name
    for layer, (mask, renaming) in enumerate(zip(masks, renamings, strict=True)):
        if unlisted := set(mask.values) - renaming.keys():
            raise ReadError(f"its layer {layer} holds the value {min(unlisted)}, of no segment")
    mask = PackedMask.united([x.relabeled(y) for x, y in zip(masks, renamings, strict=True)])
    contents = Contents("ids", mask.values, has_zero(layers), names=tuple(sorted(names.items())))
    return Stored(mask, contents, geometry)


def _uncropped(
    layers: NDArray[Any], fields: Mapping[str, str], geometry: Geometry
) -> tuple[NDArray[Any], Geometry]:
    """Slicer may store only the box around the segments, and says where that lies in the image."""
    settings = fields.get("Segmentation_ConversionParameters", "")
    grid = settings.partition("Reference image geometry|")[2].partition("|")[0].split(";")[:22]
    offset = fields.get("Segmentation_ReferenceImageExtentOffset", "").split()
    if len(grid) < 22 or len(offset) != 3:
        return layers, geometry
    affine, extent = np.array(grid[:16], float).reshape(4, 4), np.array(grid[16:], int)
    start = np.array(offset, int)
    before, after = start - extent[::2], extent[1::2] + 1 - start - layers.shape[2::-1]
    steps = np.reshape(geometry.orientation, (3, 3)) * geometry.spacing[::-1]
    # The image's grid is given rightward and forward.
    is_on_grid = np.allclose(affine[:3, :3] * [[-1], [-1], [1]], steps, atol=1e-3)
    if not is_on_grid or min(*before, *after) < 0 or not (before + after).any():
        return layers, geometry
    check_size([*(extent[1::2] + 1 - extent[::2]).tolist()[::-1], layers.shape[-1]])
    origin = tuple((geometry.origin - steps @ before).tolist())
    margins = [*zip(before[::-1], after[::-1], strict=True), (0, 0)]
    return np.pad(layers, margins), geometry._replace(origin=origin)
