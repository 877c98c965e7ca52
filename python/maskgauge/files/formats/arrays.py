"""NumPy's .npy stream, which .npz files hold too."""

from __future__ import annotations

import math
from typing import IO, Any, Literal

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from maskgauge.errors import ReadError
from maskgauge.files.formats.limits import check_complete, check_size
from maskgauge.files.formats.pages import PagedFile
from maskgauge.files.formats.raster import Raster, as_picture, from_channels

_CHANNELS = (3, 4)  # RGB and RGBA


def _without_unit_axes(stored: tuple[int, ...]) -> tuple[int, ...]:
    """Batch and channel axes of length 1 go, but one frame in colour stays a frame."""
    shape = list(stored)
    least = 4 if len(shape) >= 4 and shape[-1] in _CHANNELS else 2
    while len(shape) > least and 1 in shape:
        shape.remove(1)
    return tuple(shape)


class ArraySlices(PagedFile):
    """An image, its slices along the first axis, or with four axes frames in colour."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        """`size` is that of the stream, in bytes."""
        is_old = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0
        stored, self._is_fortran, self._type = read_header(file)
        self._file, self._start = file, file.tell()
        self._shape = shape = _without_unit_axes(stored)
        is_colour = len(shape) == 4 and (shape[-1] in _CHANNELS or shape[1] in _CHANNELS)
        if len(shape) not in (2, 3) and not is_colour:
            raise ReadError(
                f"it has the shape {stored}; save an image, a volume, or frames of one channel or "
                "in colour"
            )
        if self._type.kind not in "biuf":
            raise ReadError(f"it holds {self._type} values; save an array of numbers")
        self.count = shape[0] if len(shape) > 2 else 1
        self.page_shape = shape[1:] if len(shape) > 2 else shape
        check_size(shape if self._is_fortran else self.page_shape)
        check_complete(size - self._start, math.prod(shape) * self._type.itemsize)
        self._whole: NDArray[Any] | None = None

    def describe_pages(self) -> str:
        return f"{self.count} slices (its shape is {self._shape})"

    def _read(self, shape: tuple[int, ...], skipped: int = 0) -> NDArray[Any]:
        due = math.prod(shape) * self._type.itemsize
        self._file.seek(self._start + skipped * due)
        data = self._file.read(due)
        check_complete(len(data), due)
        order: Literal["C", "F"] = "F" if self._is_fortran else "C"
        return np.frombuffer(data, self._type).reshape(shape, order=order)

    def whole(self) -> NDArray[Any]:
        if self._whole is None:
            check_size(self._shape)
            self._whole = self._read(self._shape)
        return self._whole

    def raster(self, index: int) -> Raster:
        if self._is_fortran and len(self._shape) > 2:  # No slice lies in one stretch.
            page = self.whole()[index]
        else:
            page = self._read(self.page_shape, index)
        if page.ndim == 2:
            return Raster(page)
        return from_channels(page if page.shape[-1] in _CHANNELS else np.moveaxis(page, 0, -1))

    def check_is_mask(self) -> None:
        """Three or four channels may as well be the scores of as many classes."""
        if len(self._shape) == 4:
            raise ReadError(
                f"it has the shape {self._shape}; a mask has one channel, so save the labels "
                "(an argmax), or masks in colour as a PNG file each"
            )

    def volume(self) -> Raster:
        return Raster(self.whole())

    def picture(self) -> NDArray[Any]:
        if len(self._shape) == 3 and self._shape[-1] in _CHANNELS:
            return self.whole()[..., :3]
        if len(self._shape) == 3 and self.count in _CHANNELS:
            return as_picture(from_channels(np.moveaxis(self.whole(), 0, -1)))
        return super().picture()
