"""NRRD and MetaImage files through SimpleITK, with their place in space."""

from __future__ import annotations

import math
import os
import re
from pathlib import Path
from typing import BinaryIO

from zlib_ng import zlib_ng

from maskgauge.errors import ReadError
from maskgauge.extras import import_extra
from maskgauge.files.formats.geometry import SHEARED, is_sheared
from maskgauge.files.formats.limits import check_size
from maskgauge.files.formats.slicer import list_segments, read_segments
from maskgauge.files.formats.stored import Geometry, Soft, Stored, from_array

_COMPRESSED = re.compile(rb"^(encoding: *gz|CompressedData *= *T)", re.I | re.M)
_SKIPS = re.compile(rb"^(line ?skip:|HeaderSize *=) *-?[1-9]", re.I | re.M)
_DATA_FILE = re.compile(rb"^(?:data ?file:|ElementDataFile *=) *(.+)", re.I | re.M)


def read_volume(path: str, *, as_image: bool = False) -> Stored | Soft:
    """Axes are (z, y, x), and the spacing follows them."""
    sitk = import_extra("SimpleITK", "volumes", f"Reading {path}")
    reader = sitk.ImageFileReader()
    reader.SetFileName(path)
    try:
        reader.ReadImageInformation()
        channels = reader.GetNumberOfComponents()
        check_size(reader.GetSize()[::-1] + (channels,) * (channels > 1))
        _check_compressed(path)
        image = reader.Execute()
    except RuntimeError as error:
        # ITK's "Reason" is whatever errno last held.
        cause = str(error).partition("\nReason:")[0].strip().splitlines()[-1]
        raise ReadError(f"it is damaged, or not a volume: {cause}") from error
    size = image.GetSize()
    rank = len(size)
    fields = {key: image.GetMetaData(key) for key in image.GetMetaDataKeys()}
    has_segments = rank == 3 and bool(list_segments(fields))
    if (channels > 1 and not has_segments) or math.prod(size[3:]) > 1:
        raise ReadError("it has several channels or time points; save one label for each voxel")
    cosines = [x for i, x in enumerate(image.GetDirection()) if max(divmod(i, rank)) < 3]
    geometry = Geometry(image.GetSpacing()[:3][::-1], image.GetOrigin()[:3], tuple(cosines))
    if is_sheared(geometry):
        raise ReadError(SHEARED)
    layers = sitk.GetArrayViewFromImage(image).reshape(*size[:3][::-1], channels)
    if has_segments:
        return read_segments(layers, fields, geometry)
    array = layers[..., 0]
    if as_image:
        return Soft(array.copy(), geometry)
    # The view dies with `image`, and floats are kept until they are cut.
    return from_array(array.copy() if array.dtype.kind == "f" else array, geometry=geometry)


def _read_header(file: BinaryIO) -> bytes:
    lines = []
    while line := file.readline().strip():  # NRRD's header ends with an empty line.
        lines.append(line)
        if line.startswith(b"ElementDataFile"):
            break
    return b"\n".join(lines)


def _data_path(path: str, header: bytes) -> str | None:
    """None if the voxels follow the header. It is no file if it is a list or a pattern of files."""
    if (detached := _DATA_FILE.search(header)) and detached[1].upper() != b"LOCAL":
        return os.path.join(os.path.dirname(path), os.fsdecode(detached[1]))
    return None


def data_files(path: str) -> list[str]:
    """The other files that may hold this volume's voxels."""
    try:
        with open(path, "rb") as file:
            beside = _data_path(path, _read_header(file))
    except OSError:  # Reading the volume says why.
        return []
    if beside is None:
        return []
    if os.path.isfile(beside):
        return [beside]
    return sorted(str(each) for each in Path(path).parent.rglob("*") if each.is_file())


def _check_compressed(path: str) -> None:
    """ITK does not verify the checksum of NRRD or MetaImage data, and reads damage as voxels."""
    with open(path, "rb") as file:
        header = _read_header(file)
        if not _COMPRESSED.search(header) or _SKIPS.search(header):
            return
        data = file.read()
    if (beside := _data_path(path, header)) is not None:
        if not os.path.isfile(beside):
            return
        data = Path(beside).read_bytes()
    inflater = zlib_ng.decompressobj(32 + zlib_ng.MAX_WBITS)  # zlib or gzip
    try:
        while not inflater.eof:
            if not inflater.decompress(data, 1 << 20) and not inflater.eof:
                raise ReadError("it is truncated: its compressed data end early")
            data = inflater.unconsumed_tail
    except zlib_ng.error as error:  # type: ignore[misc]
        raise ReadError(f"its compressed data are damaged: {error}") from error
