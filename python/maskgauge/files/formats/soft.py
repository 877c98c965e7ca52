"""Frames as levels from black to white, for the families that score them without a cut."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskgauge.errors import ReadError, Remedy
from maskgauge.files.formats.raster import Raster, as_picture, lossy_levels
from maskgauge.files.formats.stored import WHITE, Soft, Stored, white_of_type

_TINT = 8  # How far apart, in 255ths, the channels of a grey may be. GIF writers round them.
_AS_GREY = Remedy("save the soft mask as a grey image, or as the alpha of a cut-out")


def levels_of_raster(raster: Raster) -> Soft:
    """The alpha, if any pixel is less than opaque, and else the grey."""
    alpha = raster.alpha
    if raster.missing is not None and raster.missing.any():
        raise ReadError("some of its pixels are marked as missing", _AS_GREY)
    if alpha is not None and alpha.size and alpha.min() < (white_of_type(alpha) or 1):
        if not alpha.any() and _is_grey_drawing(as_picture(raster)):
            raise ReadError("it shows grey levels, but is wholly transparent", _AS_GREY)
        return _soft(alpha)
    if raster.lossy:
        return _soft(lossy_levels(raster), raster.white)
    picture = as_picture(raster)
    if picture.ndim > raster.samples.ndim - raster.is_colour:
        return _of_colours(picture, raster.white)
    return _soft(picture, 0 if raster.palette else raster.white)


def levels_of_mask(read: Stored | Soft) -> Soft:
    """For a source that has no raster, such as run-length codes or a NIfTI slice."""
    if isinstance(read, Soft):
        return read
    mask, contents, geometry = read
    if contents.kind == "grey":
        dtype = (
            np.int64 if not contents.white else np.uint8 if contents.white <= WHITE else np.uint16
        )
        return Soft(mask.unpack(dtype), geometry, contents.white)
    if len(mask.values) > 1:
        raise ReadError(f"it holds {len(mask.values)} objects, but a soft mask is one", _AS_GREY)
    return Soft(mask.relabeled(dict.fromkeys(mask.values, WHITE)).unpack(np.uint8), geometry, WHITE)


def _soft(levels: NDArray[Any], white: int = 0) -> Soft:
    levels = levels * np.uint8(WHITE) if levels.dtype == bool else levels
    return Soft(levels, None, white or white_of_type(levels))


def _is_grey_drawing(picture: NDArray[Any]) -> bool:
    """Some writers leave an alpha that they do not use at 0, so this may be the mask itself."""
    channels = np.atleast_3d(picture)
    return bool((channels == channels[..., :1]).all() and picture.min() != picture.max())


def _of_colours(colours: NDArray[Any], white: int) -> Soft:
    """Grey that is stored as colour, or a binary mask in black and one colour."""
    red, green, blue = np.moveaxis(colours, -1, 0)
    most = np.maximum(np.maximum(red, green), blue)
    tint = (most - np.minimum(np.minimum(red, green), blue)).max(initial=0)
    if tint <= _TINT / WHITE * (white or white_of_type(colours) or 1):
        return _soft(most, white)
    shown = colours[most != 0]
    if (shown != shown[0]).any():
        raise ReadError("it has several colours, and no transparency", _AS_GREY)
    return _soft(most != 0)
