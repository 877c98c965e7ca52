"""The frames of one file: the pages of a TIFF or GIF, or the slices of an array."""

from __future__ import annotations

import math
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from maskgauge.files.formats.arrays import read_header, read_pixels
from maskgauge.files.formats.stored import Soft, Stored, from_array
from maskgauge.files.sources import ARRAYS, Files, Source, named

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL.Image import Image

_Page: TypeAlias = "NDArray[Any] | Image"
_Reader: TypeAlias = Callable[[int], _Page]
_MOST_OPEN = 16


@contextmanager
def _open_slices(files: Files, name: str) -> Iterator[tuple[int, _Reader]]:
    with files.open_array(name) as file:
        header = read_header(file)
        if header.fortran_order or len(header.shape) == 2:  # No slice lies in one stretch.
            whole = read_pixels(file, header).reshape(-1, *header.shape[-2:])
            yield len(whole), lambda index: whole[index]
            return
        start, one = file.tell(), header._replace(shape=header.shape[1:])

        def read(index: int) -> _Page:
            file.seek(start + index * math.prod(one.shape) * one.dtype.itemsize)
            return read_pixels(file, one)

        yield header.shape[0], read


@contextmanager
def _open_pages(files: Files, name: str) -> Iterator[tuple[int, _Reader]]:
    from maskgauge.files.formats.images import count_pages, open_image

    with files.open(name) as file, open_image(file) as image:

        def read(index: int) -> _Page:
            image.seek(index)
            return image

        yield count_pages(image), read


class _Opened(threading.local):
    """Each thread keeps its last few stacks open, as finding a frame afresh takes linear time."""

    def __init__(self) -> None:
        self.readers: weakref.WeakKeyDictionary[Pages, tuple[_Reader, Callable[[], object]]]
        self.readers = weakref.WeakKeyDictionary()


class Pages(Source):
    """Items are the numbers of the frames."""

    _opened = _Opened()

    def __init__(self, files: Files, name: str) -> None:
        self._files = files
        self._name = name
        self.file = files.describe(name)
        self._open = _open_slices if name.lower().endswith(ARRAYS) else _open_pages

    def describe(self, item: int) -> str:
        return f"{self.file}, frame {item}"

    def count(self) -> int:
        try:
            with self._open(self._files, self._name) as (count, _):
                return count
        except Exception as error:
            raise named(error, self.file) from error

    def decode(self, item: int) -> Stored | Soft:
        page = self.page(item)
        if isinstance(page, np.ndarray):
            return from_array(page)
        from maskgauge.files.formats.images import read_page

        return read_page(page)

    def page(self, item: int) -> _Page:
        """The frame as it is stored. An image holds it only until the next call."""
        readers = self._opened.readers
        if self not in readers:
            if len(readers) >= _MOST_OPEN:
                _, close = readers.pop(next(iter(readers)))
                close()
            stack = ExitStack()
            _, reader = stack.enter_context(self._open(self._files, self._name))
            readers[self] = reader, weakref.finalize(self, stack.close)
        return readers[self][0](item)
