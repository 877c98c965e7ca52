"""The frames of one file: the pages of a TIFF or an animation, or the slices of an array."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from numpy.typing import NDArray

from maskgauge.files.formats.pages import PagedFile
from maskgauge.files.formats.raster import as_mask, as_picture
from maskgauge.files.formats.soft import levels_of_raster
from maskgauge.files.formats.stored import Soft, Stored
from maskgauge.files.sources import Files, Source, named

_MOST_OPEN = 16


class _OpenFiles(threading.local):
    """Each thread keeps its last few stacks open, as finding a frame afresh takes linear time."""

    def __init__(self) -> None:
        self.process = os.getpid()
        self.files: weakref.WeakKeyDictionary[Pages, tuple[PagedFile, Callable[[], object]]]
        self.files = weakref.WeakKeyDictionary()

    def keep(self, count: int) -> None:
        while len(self.files) > count:
            _, close = self.files.pop(next(iter(self.files)))
            close()


class Pages(Source):
    """Items are the numbers of the frames."""

    _open_files = _OpenFiles()

    def __init__(self, files: Files, name: str) -> None:
        self._files = files
        self._name = name
        self.file = files.describe(name)

    def describe(self, item: int) -> str:
        return f"{self.file}, frame {item}"

    def count(self) -> int:
        try:
            with self._files.open_pages(self._name) as pages:
                return pages.count
        except Exception as error:
            raise named(error, self.file) from error

    def decode(self, item: int) -> Stored | Soft:
        pages = self._pages()
        pages.check_is_mask()
        return as_mask(pages.raster(item))

    def decode_levels(self, item: int) -> Soft:
        pages = self._pages()
        pages.check_is_mask()
        return levels_of_raster(pages.raster(item))

    def decode_picture(self, item: int) -> NDArray[Any]:
        return as_picture(self._pages().raster(item))

    def _pages(self) -> PagedFile:
        opened = self._open_files
        if opened.process != os.getpid():  # A forked process shares its parent's file positions.
            opened.keep(0)
            opened.process = os.getpid()
        if self not in opened.files:
            opened.keep(_MOST_OPEN - 1)
            stack = ExitStack()
            pages = stack.enter_context(self._files.open_pages(self._name))
            opened.files[self] = pages, weakref.finalize(self, stack.close)
        return opened.files[self][0]
