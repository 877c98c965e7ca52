"""A decoded video frame as a mask or as a picture."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from maskgauge._core import to_full_range
from maskgauge.errors import EncodingError, Remedy
from maskgauge.files.formats import raster
from maskgauge.files.formats.soft import levels_of_raster
from maskgauge.files.formats.stored import Soft, Stored, packed

if TYPE_CHECKING:
    from av import VideoFrame

# The formats with a plane for each channel, whose samples are read where they lie.
_PLANAR = re.compile(r"gray|gray\d+le|yuv[aj]?4\d\dp(\d+le)?")
_FULL_RANGE = 2  # FFmpeg's AVCOL_RANGE_JPEG
# How far from neutral, in 8 bits, compression may move the chroma of a grey frame.
_MOST_TINT = 24


def _bits(frame: VideoFrame) -> int:
    return frame.format.components[0].bits


def _has_alpha(frame: VideoFrame) -> bool:
    return any(each.is_alpha for each in frame.format.components)


def _is_grey(frame: VideoFrame) -> bool:
    return len(frame.format.components) == 1 and not frame.format.has_palette


def _is_limited(frame: VideoFrame) -> bool:
    return frame.color_range != _FULL_RANGE and "yuvj" not in frame.format.name


def _plane(frame: VideoFrame, which: int) -> NDArray[Any]:
    plane: Any = frame.planes[which]
    samples = np.frombuffer(plane, np.uint8 if _bits(frame) <= 8 else "<u2")
    return samples.reshape(plane.height, -1)[:, : plane.width]


def _upright(pixels: NDArray[Any], frame: VideoFrame) -> NDArray[Any]:
    """Turned as players show it, and as FFmpeg extracts it."""
    return np.rot90(pixels, turns) if (turns := round(frame.rotation / 90) % 4) else pixels


def _converted(frame: VideoFrame, narrow: str, wide: str) -> VideoFrame:
    return frame.reformat(format=narrow if _bits(frame) <= 8 else wide, threads=1)


def _planar(frame: VideoFrame) -> VideoFrame:
    if _PLANAR.fullmatch(frame.format.name):
        return frame
    if _is_grey(frame):
        return _converted(frame, "gray", "gray16le")
    if _has_alpha(frame):
        return _converted(frame, "yuva444p", "yuva444p16le")
    return _converted(frame, "yuv444p", "yuv444p16le")


def _opaque(frame: VideoFrame) -> int:
    """The least alpha that counts as opaque. Widening to more bits may leave the low ones clear."""
    return 255 << (_bits(frame) - 8)


def has_transparency(frame: VideoFrame) -> bool:
    frame = _planar(frame)
    return _has_alpha(frame) and bool(_plane(frame, 3).min() < _opaque(frame))


def _check_grey(frame: VideoFrame) -> None:
    unit = 1 << (_bits(frame) - 8)
    for chroma in (_plane(frame, 1)[::2], _plane(frame, 2)[::2]):
        if (
            not (128 - _MOST_TINT) * unit
            <= chroma.min()
            <= chroma.max()
            < (128 + _MOST_TINT) * unit
        ):
            raise EncodingError(
                "it is in colour: footage, or labels that the conversion to YUV has mixed",
                Remedy("give masks in grey or alpha, or labels as FFV1 in RGB"),
            )


def _as_raster(frame: VideoFrame) -> raster.Raster:
    """As a PNG of the same pixels."""
    if frame.format.has_palette:
        palette = np.frombuffer(bytes(frame.planes[1]), np.uint8).reshape(-1, 4)[:, 2::-1].tobytes()
        return raster.Raster(_upright(_plane(frame, 0), frame), palette=palette)
    pixels = frame.to_ndarray(format="rgba" if _has_alpha(frame) else "rgb24", threads=1)
    return raster.from_channels(_upright(pixels, frame))


def _has_exact_colours(frame: VideoFrame, exact: bool) -> bool:
    form = frame.format
    return exact and (form.is_rgb or form.has_palette or form.name.startswith("ya"))


def _one_plane(frame: VideoFrame, uses_alpha: Callable[[], bool]) -> tuple[Soft, bool]:
    """The alpha or the luma, and whether it is luma as it was stored."""
    frame = _planar(frame)
    white = (1 << _bits(frame)) - 1
    if _has_alpha(frame) and (has_transparency(frame) or uses_alpha()):
        return Soft(_upright(_plane(frame, 3), frame), white=white), False
    luma, as_stored = _plane(frame, 0), True
    if not _is_grey(frame):
        _check_grey(frame)
        if _is_limited(frame):
            # Limited range has merged neighbouring values, so these are no labels any more.
            luma, as_stored = to_full_range(luma, _bits(frame)), False
    return Soft(_upright(luma, frame), white=white), as_stored


def as_mask(frame: VideoFrame, exact: bool, uses_alpha: Callable[[], bool]) -> Stored | Soft:
    """Labels if the codec and the pixel format kept them, and else levels to be cut."""
    if _has_exact_colours(frame, exact):
        return raster.as_mask(_as_raster(frame))
    soft, as_stored = _one_plane(frame, uses_alpha)
    if not (exact and as_stored):
        return soft
    stored = packed(soft.levels)
    return stored._replace(contents=stored.contents._replace(white=soft.white))


def as_levels(frame: VideoFrame, exact: bool, uses_alpha: Callable[[], bool]) -> Soft:
    # Through a raster, deeper channels would lose their low bits.
    if _has_exact_colours(frame, exact) and _bits(frame) <= 8:
        return levels_of_raster(_as_raster(frame))
    return _one_plane(frame, uses_alpha)[0]


def as_picture(frame: VideoFrame) -> NDArray[Any]:
    """(H, W) if grey, else (H, W, 3). More than 8 bits become 16."""
    formats = ("gray", "gray16le") if _is_grey(frame) else ("rgb24", "rgb48le")
    return _upright(_converted(frame, *formats).to_ndarray(), frame)


def as_limited_luma(frame: VideoFrame) -> Soft | None:
    """The decoder's own memory, if the frame is the usual 8 bits of YUV in limited range."""
    if frame.format.name not in ("yuv420p", "yuv422p", "yuv444p") or not _is_limited(frame):
        return None
    _check_grey(frame)
    return Soft(_upright(_plane(frame, 0), frame), white=255, limited=True)
