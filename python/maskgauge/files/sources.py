"""The places that frames are read from. A source is small, picklable and safe to share."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from maskgauge._core import read_small_file
from maskgauge.errors import InputError, ReadError
from maskgauge.extras import MissingExtraError
from maskgauge.files.archives import Archive, open_zip
from maskgauge.files.formats.png import read_pngs
from maskgauge.files.formats.stored import Soft, Stack, Stored
from maskgauge.files.formats.suffixes import ITK_VOLUMES, NIFTI, VOLUMES

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from maskgauge.files.formats.pages import PagedFile

_FILES_AT_ONCE = 64
_BYTES_AT_ONCE = 1 << 22


def stem_of(name: str) -> str:
    return name[:-7] if name[-7:].lower() == ".nii.gz" else name.rpartition(".")[0] or name


def named(error: Exception, where: str) -> Exception:
    """Decoders fail in many types of exception; for a user, each means that this file is bad."""
    if isinstance(error, MissingExtraError):
        return error
    if isinstance(error, MemoryError):
        return MemoryError(f"there is not enough memory to read {where}")
    if isinstance(error, InputError):
        typed = ReadError(error.cause, *error.remedies) if type(error) is InputError else error
        return typed.within(f"cannot read {where}")
    return ReadError(f"cannot read {where}: {getattr(error, 'strerror', None) or error}")


class Source:
    """Reads a frame, given the item that stands for it."""

    file: str  # of a source that is one file

    def files_of(self, items: Sequence[Any]) -> list[str]:
        """The paths that these items, less any that are None, are read from."""
        return [self.file]

    def run_up(self, item: Any) -> int:
        """How many frames must be decoded before this one can be."""
        return 0

    @contextmanager
    def opened(self, threads: int = 1, *, limited: bool = False) -> Iterator[Source]:
        """The source for one thread, which a video then reads on from where it stopped.

        With `limited`, a video may leave its luma in limited range, which spares a copy.
        """
        yield self

    def describe(self, item: Any) -> str:
        raise NotImplementedError

    def decode(self, item: Any) -> Stored | Soft:
        raise NotImplementedError

    def read(self, item: Any) -> Stored | Soft:
        try:
            return self.decode(item)
        except Exception as error:
            raise named(error, self.describe(item)) from error

    def read_many(self, items: Sequence[Any]) -> Iterator[Stored | Soft]:
        """The frames of ascending items, in turn. A source overrides this to read them faster."""
        return map(self.read, items)

    def decode_levels(self, item: Any) -> Soft:
        """A frame as a soft mask. A source of images overrides this, to keep their alpha."""
        from maskgauge.files.formats.soft import levels_of_mask

        return levels_of_mask(self.decode(item))

    def decode_picture(self, item: Any) -> NDArray[Any]:
        raise ReadError("it is not an image")

    def picture(self, item: Any) -> NDArray[Any]:
        """A frame as an image, in its own sample type: (H, W) if it is grey, else (H, W, 3) RGB."""
        try:
            return self.decode_picture(item)
        except Exception as error:
            raise named(error, self.describe(item)) from error

    def pictures(self, items: Sequence[Any]) -> Iterator[NDArray[Any]]:
        """The pictures of ascending items, in turn."""
        return map(self.picture, items)


class Clip(NamedTuple):
    """One folder's frames, or those of one video in a file, in order."""

    name: str
    source: Source
    frames: Sequence[str]  # stems
    items: Sequence[Any]
    # "video", or for separate cases "stills" or "volumes"
    nature: str = "video"
    # The numbers by which a JSON file knows the clip and its frames.
    id: Any = None
    frame_ids: Sequence[Any] | None = None
    # Whether a frame that is not listed is empty, as in a list of detections.
    sparse: bool = False
    is_named: bool = True  # False where the name is only the id


class Files(Source):
    """Items are the names of files in the folder `path`."""

    def __init__(self, path: str, stack: Stack = None) -> None:
        self.path = path
        self.stack = stack
        self._prefix = os.path.join(path, "")

    def describe(self, item: str) -> str:
        return self._prefix + item

    def files_of(self, items: Sequence[str | None]) -> list[str]:
        paths = [self._prefix + item for item in items if item is not None]
        if headers := [path for path in paths if path.lower().endswith(ITK_VOLUMES)]:
            from maskgauge.files.formats.volumes import data_files

            paths += (file for header in headers for file in data_files(header))
        return paths

    def bytes_of(self, item: str) -> bytes:
        if contents := read_small_file(self._prefix + item):
            return contents
        with self.open(item) as file:
            return file.read()

    def path_or_bytes(self, item: str) -> str | bytes:
        """What the core reads a file from."""
        return self._prefix + item

    def open(self, item: str) -> IO[bytes]:
        return open(self._prefix + item, "rb")

    def has(self, item: str) -> bool:
        return os.path.isfile(self._prefix + item)

    def parent(self) -> Files:
        return Files(os.path.dirname(self.path))

    @contextmanager
    def open_pages(self, item: str) -> Iterator[PagedFile]:
        """An image or an array, with a file position of its own."""
        from maskgauge.files.formats.arrays import ArraySlices
        from maskgauge.files.formats.pages import open_image

        with self.open(item) as file:
            if item.lower().endswith(".npz"):
                with open_zip(file) as archive:
                    if len(members := archive.infolist()) != 1:
                        raise ReadError(f"it holds {len(members)} arrays; save one in each file")
                    with archive.open(members[0]) as member:
                        yield ArraySlices(member, members[0].file_size)
            elif item.lower().endswith(".npy"):
                size = file.seek(0, os.SEEK_END)
                file.seek(0)
                yield ArraySlices(file, size)
            else:
                yield open_image(file)

    def volume_of(self, item: str, as_image: bool) -> Stored | Soft:
        from maskgauge.files.formats.volumes import read_volume

        return read_volume(self._prefix + item, as_image=as_image)

    def voxels(self, item: str) -> NDArray[Any]:
        """A volume as an image, such as the scan that a mask belongs to."""
        try:
            read = self._decode_by_library(item, as_image=True)
        except Exception as error:
            raise named(error, self.describe(item)) from error
        return read.levels if isinstance(read, Soft) else read.mask.unpack("i4")

    def decode(self, item: str) -> Stored | Soft:
        read = next(read_pngs([self.path_or_bytes(item)])) if _is_png(item) else None
        if isinstance(read, ReadError):
            raise read
        return read or self._decode_by_library(item)

    def _decode_by_library(self, item: str, *, as_image: bool = False) -> Stored | Soft:
        if item.lower().endswith(NIFTI):
            from maskgauge.files.formats.nifti import read_nifti

            with self.open(item) as file:
                return read_nifti(file, as_image=as_image)
        if item.lower().endswith(VOLUMES):
            return self.volume_of(item, as_image)
        if item.lower().endswith((".jpg", ".jpeg")):
            from maskgauge.files.formats.jpeg import read_jpeg

            if (levels := read_jpeg(self.bytes_of(item))) is not None:
                return levels
        with self.open_pages(item) as pages:
            return pages.mask(self.stack)

    def read_many(self, items: Sequence[str]) -> Iterator[Stored | Soft]:
        for are_pngs, run in groupby(items, _is_png):
            names = list(run)
            while are_pngs and (files := self._first_files(names)):
                # Whatever the batch does not give is read again alone, and so named if it fails.
                for name, read in zip(names, read_pngs(files), strict=False):
                    yield read if isinstance(read, Stored) else self.read(name)
                del names[: len(files)]
            yield from map(self.read, names)

    def _first_files(self, names: Sequence[str]) -> list[str | bytes]:
        """As many as make a batch, up to the first that cannot be had."""
        files: list[str | bytes] = []
        size = 0
        with suppress(Exception):
            for name in names[:_FILES_AT_ONCE]:
                files.append(self.path_or_bytes(name))
                if (size := size + len(files[-1])) > _BYTES_AT_ONCE:
                    break
        return files

    def decode_levels(self, item: str) -> Soft:
        if item.lower().endswith(VOLUMES):
            return super().decode_levels(item)
        with self.open_pages(item) as pages:
            return pages.levels()

    def decode_picture(self, item: str) -> NDArray[Any]:
        if item.lower().endswith(VOLUMES):
            return super().decode_picture(item)
        with self.open_pages(item) as pages:
            return pages.picture()


def _is_png(name: str) -> bool:
    return name[-4:].lower() == ".png"


class Members(Files):
    """Items are the names of files in one folder of an archive."""

    def __init__(self, archive: Archive, folder: str, stack: Stack) -> None:
        super().__init__(os.path.join(archive.path, folder), stack)
        self._archive = archive
        self._folder = folder

    def bytes_of(self, item: str) -> bytes:
        return self._archive.bytes_of(self._folder + item)

    def path_or_bytes(self, item: str) -> bytes:
        return self.bytes_of(item)

    def open(self, item: str) -> IO[bytes]:
        return io.BytesIO(self.bytes_of(item))

    def has(self, item: str) -> bool:
        return self._folder + item in self._archive.names()

    def parent(self) -> Files:
        above, slash, _ = self._folder[:-1].rpartition("/")
        return Members(self._archive, above + slash, None)

    def volume_of(self, item: str, as_image: bool) -> Stored | Soft:
        from tempfile import TemporaryDirectory

        name = "volume" + item[len(stem_of(item)) :].lower()
        with TemporaryDirectory() as folder:  # ITK reads from paths only.
            with open(os.path.join(folder, name), "wb") as file:
                file.write(self.bytes_of(item))
            return Files(folder).volume_of(name, as_image)
