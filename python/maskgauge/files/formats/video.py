"""A video file as a source of masks or pictures, decoded by FFmpeg through PyAV."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from maskgauge.errors import ReadError
from maskgauge.files.formats.stored import Soft, Stored
from maskgauge.files.sources import Files, Source, named

if TYPE_CHECKING:
    from fractions import Fraction

    from av import VideoFrame
    from numpy.typing import NDArray

    from maskgauge.files.formats.video_stream import Index

VIDEOS = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi")


class Video(Source):
    """Items are the numbers of the frames, from 0. Only the frame in hand is held in memory."""

    def __init__(self, files: Files, name: str) -> None:
        self.files = files
        self.name = name
        self.file = files.describe(name)

    def describe(self, item: int) -> str:
        return f"{self.file}, frame {item}"

    @cached_property
    def index(self) -> Index:
        """Where the frames are. Making it reads the whole file, but decodes nothing."""
        try:
            from maskgauge.files.formats.video_stream import read_index

            return read_index(self.files, self.name)
        except Exception as error:
            raise named(error, self.file) from error

    def count(self) -> int:
        return len(self.index.times)

    @property
    def rate(self) -> Fraction:
        """Frames a second."""
        return self.index.rate

    def run_up(self, item: int) -> int:
        starts = self.index.starts
        return item - starts[bisect_right(starts, item) - 1]

    @cached_property
    def uses_alpha(self) -> bool:
        """Whether any of a sample of frames has transparency. Editors also save unused alpha."""
        from maskgauge.files.formats.video_frames import has_transparency

        starts = self.index.starts
        sample = sorted({*starts[:: 1 + len(starts) // 8], self.count() - 1})
        with closing(_Cursor(self, 1)) as cursor:
            return any(has_transparency(cursor.frame(item)) for item in sample)

    @contextmanager
    def opened(self, threads: int = 1, *, limited: bool = False) -> Iterator[Source]:
        with closing(_Cursor(self, threads, limited)) as cursor:
            yield cursor

    def decode(self, item: int) -> Stored | Soft:
        with self.opened() as cursor:
            return cursor.decode(item)

    def decode_levels(self, item: int) -> Soft:
        with self.opened() as cursor:
            return cursor.decode_levels(item)

    def decode_picture(self, item: int) -> NDArray[Any]:
        with closing(_Cursor(self, 1)) as cursor:
            return cursor.decode_picture(item)

    def read_many(self, items: Sequence[int]) -> Iterator[Stored | Soft]:
        with self.opened() as cursor:
            yield from cursor.read_many(items)

    def pictures(self, items: Sequence[int]) -> Iterator[NDArray[Any]]:
        with closing(_Cursor(self, 1)) as cursor:
            yield from map(cursor.decode_picture, items)


class _Cursor(Source):
    """A video with an open decoder. It belongs to one thread."""

    def __init__(self, video: Video, threads: int, limited: bool = False) -> None:
        self._video = video
        self._threads, self._limited = threads, limited
        self._frames: Generator[VideoFrame, None, None] | None = None
        self._position = -1  # of `_frame`
        self._damage: tuple[int, str] | None = None

    def describe(self, item: int) -> str:
        return self._video.describe(item)

    def close(self) -> None:
        if self._frames is not None:
            self._frames.close()
        self._frames = None

    def frame(self, item: int) -> VideoFrame:
        from maskgauge.files.formats.video_stream import decoded

        video = self._video
        start = item - video.run_up(item)
        if self._damage is not None and start <= self._damage[0] <= item:
            raise ReadError(self._damage[1])  # Finding it again would decode the whole video.
        frames = self._frames
        if frames is None or not start - 1 <= self._position <= item:
            self.close()
            frames = decoded(video.files, video.name, video.index, start, self._threads)
            self._position = start - 1
        self._frames = None  # A decoder that fails is not used again.
        while self._position < item:
            try:
                self._frame = next(frames)
            except ReadError as error:
                self._damage = self._position + 1, error.cause
                raise
            self._position += 1
        self._frames = frames
        return self._frame

    def decode(self, item: int) -> Stored | Soft:
        from maskgauge.files.formats.video_frames import as_limited_luma, as_mask

        if self._limited and (luma := as_limited_luma(self.frame(item))):
            return luma
        return as_mask(self.frame(item), self._video.index.exact, lambda: self._video.uses_alpha)

    def decode_levels(self, item: int) -> Soft:
        from maskgauge.files.formats.video_frames import as_levels

        return as_levels(self.frame(item), self._video.index.exact, lambda: self._video.uses_alpha)

    def decode_picture(self, item: int) -> NDArray[Any]:
        from maskgauge.files.formats.video_frames import as_picture

        return as_picture(self.frame(item))
