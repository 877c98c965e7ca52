"""The frames of one file: the pages of a TIFF or GIF, or the slices of an array."""

from __future__ import annotations

import math
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeAlias

from maskgauge.files.arrays import read_header, read_pixels
from maskgauge.files.sources import ARRAYS, Files, Source, named
from maskgauge.files.stored import Soft, Stored, from_array

_Reader: TypeAlias = Callable[[int], Stored | Soft]
_MOST_OPEN = 16


@contextmanager
def _open_slices(files: Files, name: str) -> Iterator[tuple[int, _Reader]]:
    with files.open_array(name) as file:
        header = read_header(file)
        if header.fortran_order or len(header.shape) == 2:  # No slice lies in one stretch.
            whole = read_pixels(file, header).reshape(-1, *header.shape[-2:])
            yield len(whole), lambda index: from_array(whole[index])
            return
        start, one = file.tell(), header._replace(shape=header.shape[1:])

        def read(index: int) -> Stored | Soft:
            file.seek(start + index * math.prod(one.shape) * one.dtype.itemsize)
            return from_array(read_pixels(file, one))

        yield header.shape[0], read


@contextmanager
def _open_pages(files: Files, name: str) -> Iterator[tuple[int, _Reader]]:
    from maskgauge.files.images import count_pages, open_image, read_page

    with files.open(name) as file, open_image(file) as image:

        def read(index: int) -> Stored | Soft:
            image.seek(index)
            return read_page(image)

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
        self._open = _open_slices if name.lower().endswith(ARRAYS) else _open_pages

    def describe(self, item: int) -> str:
        return f"{self._files.describe(self._name)}, frame {item}"

    def count(self) -> int:
        try:
            with self._open(self._files, self._name) as (count, _):
                return count
        except Exception as error:
            raise named(error, self._files.describe(self._name)) from error

    def decode(self, item: int) -> Stored | Soft:
        readers = self._opened.readers
        if self not in readers:
            if len(readers) >= _MOST_OPEN:
                _, close = readers.pop(next(iter(readers)))
                close()
            stack = ExitStack()
            _, reader = stack.enter_context(self._open(self._files, self._name))
            readers[self] = reader, weakref.finalize(self, stack.close)
        return readers[self][0](item)
