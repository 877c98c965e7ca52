"""Masks in NumPy's .npy and .npz files."""

from __future__ import annotations

import math
from typing import IO, Any, Literal, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from maskgauge.files.formats.stored import (
    Soft,
    Stack,
    Stored,
    check_size,
    from_array,
    stack_question,
)


class Header(NamedTuple):
    shape: tuple[int, ...]  # without batch and channel axes of length 1
    fortran_order: bool
    dtype: np.dtype[Any]


def read_header(file: IO[bytes]) -> Header:
    old = npy.read_magic(file) == (1, 0)
    stored, fortran, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
    shape = list(stored)
    while len(shape) > 2 and 1 in shape:
        shape.remove(1)
    if len(shape) not in (2, 3):
        raise ValueError(
            f"it has the shape {stored}; save an image, a volume or frames of one channel, "
            "and colour frames as a file each"
        )
    if dtype.kind not in "biuf":
        raise ValueError(f"it holds {dtype} values; save an array of numbers")
    return Header(tuple(shape), fortran, dtype)


def read_pixels(file: IO[bytes], header: Header) -> NDArray[Any]:
    check_size(header.shape)
    due = math.prod(header.shape) * header.dtype.itemsize
    if len(data := file.read(due)) < due:
        raise ValueError(f"it is truncated: it holds {len(data)} of {due} bytes")
    order: Literal["C", "F"] = "F" if header.fortran_order else "C"
    return np.frombuffer(data, header.dtype).reshape(header.shape, order=order)


def load_array(file: IO[bytes]) -> NDArray[Any]:
    return read_pixels(file, read_header(file))


def as_mask(array: NDArray[Any], stack: Stack) -> Stored | Soft:
    if array.ndim == 3 and stack != "volume":
        raise stack_question(f"{len(array)} slices (its shape is {array.shape})")
    return from_array(array)
