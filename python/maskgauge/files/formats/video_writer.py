"""Writing masks as a video, a frame at a time."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maskgauge.errors import OptionError, Remedy
from maskgauge.extras import import_extra
from maskgauge.files.output import StrPath, atomic_write


class _Codec(NamedTuple):
    name: str
    options: dict[str, str]
    exact: bool = False


_FFV1 = _Codec("ffv1", {"level": "3", "slicecrc": "1"}, exact=True)
# Players refuse lossless H.264. At this quantizer, errors stay far from the cut at mid-grey.
_H264 = _Codec("libx264", {"qp": "10", "preset": "veryfast"})
_VP9 = _Codec("libvpx-vp9", {"lossless": "1", "deadline": "realtime", "cpu-used": "8"})
_FORMS = {
    ".mkv": ("matroska", _FFV1),
    ".avi": ("avi", _FFV1),
    ".mp4": ("mp4", _H264),
    ".m4v": ("mp4", _H264),
    ".mov": ("mov", _H264),
    ".webm": ("webm", _VP9),
}


def _pixel_formats(pixels: NDArray[Any], codec: _Codec) -> tuple[str, str]:
    """That of the array, and that of the stream."""
    given = "rgb24" if pixels.ndim == 3 else "gray" if pixels.itemsize == 1 else "gray16le"
    if codec.exact:
        return given, "bgr0" if given == "rgb24" else given
    is_odd = any(side % 2 for side in pixels.shape)
    return given, "yuv444p" if is_odd and codec is _H264 else "yuv420p"


def _is_binary(pixels: NDArray[Any]) -> bool:
    return pixels.ndim == 2 and pixels.itemsize == 1 and not (pixels + np.uint8(1) > 1).any()


def keeps_labels(path: StrPath) -> bool:
    """Whether this kind of video keeps every value, and not only black and white."""
    return _FORMS[os.path.splitext(path)[1].lower()][1].exact


@contextmanager
def write_video(
    path: StrPath, rate: Fraction | int = 25
) -> Iterator[Callable[[NDArray[Any]], None]]:
    """Gives a function that adds a frame. The file appears only if the block ends without error.

    A frame is (H, W) of bool, uint8 or uint16, or (H, W, 3) of uint8. `.mkv` and `.avi` keep every
    value. The other containers take only black and white.
    """
    av = import_extra("av", "video", "video")
    form, codec = _FORMS[os.path.splitext(path)[1].lower()]
    with atomic_write(path, binary=True) as file, av.open(file, "w", format=form) as container:
        stream = container.add_stream(codec.name, Fraction(rate), codec.options)
        kinds: list[Any] = []

        def write(pixels: NDArray[Any]) -> None:
            if pixels.dtype == bool:
                pixels = pixels * np.uint8(255)
            if not (codec.exact or _is_binary(pixels)):
                raise OptionError(
                    f"cannot write {path}: this kind of video would mix the labels",
                    Remedy("write a .mkv file, which keeps them"),
                )
            given, stored = _pixel_formats(pixels, codec)
            if not kinds:
                kinds.append((pixels.shape, given))
                stream.cctx.height, stream.cctx.width = pixels.shape[:2]
                stream.cctx.pix_fmt = stored
            elif kinds[0] != (pixels.shape, given):
                raise ValueError(f"cannot write {path}: its frames differ in size or type")
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), given)
            levels = "JPEG" if codec.exact else "MPEG"
            frame = frame.reformat(format=stored, src_color_range="JPEG", dst_color_range=levels)
            container.mux(stream.encode(frame))

        yield write
        if kinds:
            container.mux(stream.encode())
