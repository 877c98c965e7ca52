"""The folder in which a run keeps what it has finished, for the next run to go on from."""

from __future__ import annotations

import hashlib
import io
import os
import pickle
import zlib
from typing import Any, TypeAlias

from maskgauge import _core
from maskgauge.errors import OptionError
from maskgauge.evaluation.method import Method
from maskgauge.files.output import StrPath, atomic_write
from maskgauge.files.paired import PairedClip
from maskgauge.files.region import REGION
from maskgauge.files.sample import Sample

Key: TypeAlias = tuple[str, bytes]  # an entry's path, and a digest of what it was made from

_SUFFIX = ".scored"
# All that an entry is made of, beside this package's own classes. A pickle may call what it names.
_PLAIN = {
    "builtins": {"set", "frozenset", "range"},
    "collections": {"Counter"},
    "array": {"array", "_array_reconstructor"},
    "numpy": {"dtype", "ndarray"},
    **{
        f"numpy.{core}.{module}": {"_reconstruct", "scalar", "_frombuffer"}
        for core in ("core", "_core")
        for module in ("multiarray", "numeric")
    },
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name in _PLAIN.get(module, ()):
            return super().find_class(module, name)
        if module.startswith("maskgauge.") and module != "maskgauge.__main__" and "." not in name:
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module and _is_data(found):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no part of an entry")


def _is_data(cls: type) -> bool:
    return issubclass(cls, tuple) or hasattr(cls, "__dataclass_fields__")


def _digest(*parts: Any) -> bytes:
    return hashlib.blake2b(repr(parts).encode(errors="backslashreplace"), digest_size=16).digest()


def _stamp(path: str) -> tuple[int, int, int] | None:
    """The change time catches a file that was replaced by one of the same size and date."""
    try:
        status = os.stat(path)
    except NotADirectoryError:  # A member of an archive.
        return _stamp(os.path.dirname(path))
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _settled(sample: Sample | None, which: int) -> Any:
    """What a part's result takes from its folder's sample."""
    if sample is None:
        return None
    return [
        (encoding.as_data(), sorted(encoding.objects(census)), backdrop, sorted(census.signs))
        for encoding, census, backdrop in sample.findings[which]
    ]


class Store:
    """An entry is one part of one prediction. A damaged or outdated one is just scored again."""

    def __init__(self, folder: StrPath) -> None:
        self._folder = os.fspath(folder)
        try:
            os.makedirs(self._folder, exist_ok=True)
        except OSError as error:
            raise OptionError(f"cannot keep results in {folder}: {error.strerror}") from None
        # Another build may score in another way.
        self._build = _stamp(_core.__file__), _stamp(__file__)

    def key(self, clip: PairedClip, which: int, method: Method, sample: Sample | None) -> Key:
        """Taken before the files are read, so that a change in between is noticed next time."""
        feeds = clip.reference, clip.predictions[which]
        places = [
            source.describe(items[0]) if items[0] is not None else "" for source, items in feeds
        ]
        options = {name: x for name, x in vars(method.settings).items() if name != "sequences"}
        name = _digest(clip.name, clip.frames[0], places, options).hex()
        paths = [path for source, items in feeds for path in source.files_of(items)]
        paths += method.other_files(clip)
        if clip.given is not None:
            paths += clip.reference.source.files_of([clip.given])
        if clip.trimaps is not None:
            paths += clip.trimaps.source.files_of(clip.trimaps.items)
        if clip.region is not None:
            paths += clip.region.files_of([REGION])
        absent = [place for place, item in enumerate(feeds[1].items) if item is None]
        frames = list(clip.frames), list(clip.numbers), clip.cases, clip.category, absent
        stamp = _digest(
            self._build, frames, paths, list(map(_stamp, paths)), _settled(sample, which)
        )
        return os.path.join(self._folder, name + _SUFFIX), stamp

    def load(self, key: Key) -> Any:
        """None unless the entry is whole and its files are as they were."""
        path, stamp = key
        try:
            with open(path, "rb") as file:
                if file.read(len(stamp)) != stamp:
                    return None
                checksum, body = file.read(4), file.read()
        except FileNotFoundError:
            return None
        if checksum != zlib.crc32(body).to_bytes(4):
            return None
        try:
            return _Unpickler(io.BytesIO(body)).load()
        except (pickle.UnpicklingError, ImportError, AttributeError):
            return None

    def save(self, key: Key, entry: Any) -> None:
        path, stamp = key
        body = pickle.dumps(entry, pickle.HIGHEST_PROTOCOL)
        with atomic_write(path, binary=True) as file:
            file.write(stamp + zlib.crc32(body).to_bytes(4) + body)
