"""The places that frames are read from. A source is small, picklable and safe to share."""

from __future__ import annotations

import io
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from maskgauge._core import read_file
from maskgauge.errors import InputError, ReadError
from maskgauge.extras import MissingExtraError
from maskgauge.files.formats.png import SIGNATURE, read_png
from maskgauge.files.formats.stored import Soft, Stack, Stored

if TYPE_CHECKING:
    from zipfile import ZipFile

    from numpy.typing import NDArray

PICTURES = (
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".bmp",
    ".tif",
    ".tiff",
    ".webp",
    ".pgm",
    ".pbm",
    ".ppm",
)
ARRAYS = (".npy", ".npz")
VOLUMES = (".nii", ".nii.gz", ".nrrd", ".nhdr", ".mha", ".mhd")
MASK_SUFFIXES = PICTURES + ARRAYS + VOLUMES

# What one member of an archive may expand to, and all of them together.
MOST_PICTURE_BYTES = 1 << 28
MOST_ARRAY_BYTES = 1 << 31
MOST_ARCHIVE_BYTES = 1 << 38


def stem_of(name: str) -> str:
    return name[:-7] if name[-7:].lower() == ".nii.gz" else name.rpartition(".")[0] or name


def named(error: Exception, where: str) -> Exception:
    """Decoders fail in many types of exception; for a user, each means that this file is bad."""
    if isinstance(error, (MissingExtraError, MemoryError)):
        return error
    if isinstance(error, InputError):
        return error.within(f"cannot read {where}")
    return ReadError(f"cannot read {where}: {getattr(error, 'strerror', None) or error}")


class Source:
    """Reads a frame, given the item that stands for it."""

    def run_up(self, item: Any) -> int:
        """How many frames must be decoded before this one can be."""
        return 0

    @contextmanager
    def opened(self, threads: int = 1) -> Iterator[Source]:
        """The source for one thread, which a video then reads on from where it stopped."""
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


class Files(Source):
    """Items are the names of files in the folder `path`."""

    def __init__(self, path: str, stack: Stack = None) -> None:
        self.path = path
        self.stack = stack
        self._prefix = os.path.join(path, "")

    def describe(self, item: str) -> str:
        return self._prefix + item

    def bytes_of(self, item: str) -> bytes:
        return read_file(self._prefix + item)

    def open(self, item: str) -> IO[bytes]:
        return open(self._prefix + item, "rb")

    def has(self, item: str) -> bool:
        return os.path.isfile(self._prefix + item)

    def parent(self) -> Files:
        return Files(os.path.dirname(self.path))

    @contextmanager
    def open_array(self, item: str) -> Iterator[IO[bytes]]:
        """The .npy stream of a .npy or .npz file."""
        with self.open(item) as file:
            if item.lower().endswith(".npy"):
                yield file
                return
            with open_zip(file) as archive:
                if len(members := archive.namelist()) != 1:
                    raise ValueError(f"it holds {len(members)} arrays; save one in each file")
                with archive.open(members[0]) as member:
                    yield member

    def array_of(self, item: str) -> NDArray[Any]:
        from maskgauge.files.formats.arrays import load_array

        with self.open_array(item) as file:
            return load_array(file)

    def volume_of(self, item: str) -> Stored | Soft:
        from maskgauge.files.formats.volumes import read_volume

        return read_volume(self._prefix + item)

    def decode(self, item: str) -> Stored | Soft:
        name = item.lower()
        if name.endswith(VOLUMES):
            return self.volume_of(item)
        if name.endswith(ARRAYS):
            from maskgauge.files.formats.arrays import as_mask

            return as_mask(self.array_of(item), self.stack)
        data = self.bytes_of(item)
        if data.startswith(SIGNATURE) and (stored := read_png(data)) is not None:
            return stored
        if not data:
            raise ValueError("the file is empty")
        from maskgauge.files.formats.images import read_image

        return read_image(io.BytesIO(data), self.stack)


def open_zip(file: str | IO[bytes]) -> ZipFile:
    """Refuses an archive that would expand too far. zipfile holds members to their stated sizes."""
    from zipfile import ZipFile

    archive = ZipFile(file)
    for member in archive.infolist():
        name = member.filename.lower()
        limit = MOST_PICTURE_BYTES if name.endswith(PICTURES) else MOST_ARRAY_BYTES
        if member.file_size > limit:
            raise ValueError(
                f"{member.filename} expands to {member.file_size >> 20} MiB, past the limit of "
                f"{limit >> 20} MiB; unpack the archive if you trust it"
            )
    if sum(member.file_size for member in archive.infolist()) > MOST_ARCHIVE_BYTES:
        raise ValueError(f"it expands past the limit of {MOST_ARCHIVE_BYTES >> 30} GiB")
    return archive


class Archive:
    """A zip file that is opened once in each process."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._zip: ZipFile | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Archive, (self.path,)

    def names(self) -> list[str]:
        with self._lock:
            return self._opened().namelist()

    def bytes_of(self, name: str) -> bytes:
        with self._lock, self._opened().open(name) as member:
            # With no size, zipfile would inflate all that a lying header hides before it checks.
            return member.read(self._opened().getinfo(name).file_size + 1)

    def _opened(self) -> ZipFile:
        if self._zip is None:
            self._zip = open_zip(self.path)
        return self._zip


class Members(Files):
    """Items are the names of files in one folder of an archive."""

    def __init__(self, archive: Archive, folder: str, stack: Stack) -> None:
        super().__init__(os.path.join(archive.path, folder), stack)
        self._archive = archive
        self._folder = folder

    def bytes_of(self, item: str) -> bytes:
        return self._archive.bytes_of(self._folder + item)

    def open(self, item: str) -> IO[bytes]:
        return io.BytesIO(self.bytes_of(item))

    def has(self, item: str) -> bool:
        return self._folder + item in self._archive.names()

    def parent(self) -> Files:
        above, slash, _ = self._folder[:-1].rpartition("/")
        return Members(self._archive, above + slash, None)

    def volume_of(self, item: str) -> Stored | Soft:
        from tempfile import TemporaryDirectory

        name = "volume" + item[len(stem_of(item)) :].lower()
        with TemporaryDirectory() as folder:  # ITK reads from paths only.
            with open(os.path.join(folder, name), "wb") as file:
                file.write(self.bytes_of(item))
            return Files(folder).volume_of(name)
