"""NIfTI, NRRD and MetaImage files, with their place in space."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Sequence
from typing import Any

from zlib_ng import gzip_ng, zlib_ng

from maskgauge._core import read_file
from maskgauge.extras import import_extra
from maskgauge.files.formats.stored import Geometry, Soft, Stored, check_size, from_array

# Headers hold single-precision or printed numbers, so files of one grid differ a little.
SPACING_TOLERANCE = 1e-3  # relative
ORIGIN_TOLERANCE = 0.05  # in smallest spacings
ORIENTATION_TOLERANCE = 1e-3  # in direction cosines

_COMPRESSED = re.compile(rb"^(encoding: *gz|CompressedData *= *T)", re.I | re.M)
_SKIPS = re.compile(rb"^(line ?skip:|HeaderSize *=) *-?[1-9]", re.I | re.M)
_DATA_FILE = re.compile(rb"^(?:data ?file:|ElementDataFile *=) *(.+)", re.I | re.M)


def read_volume(path: str) -> Stored | Soft:
    """Axes are (z, y, x), and the spacing follows them."""
    sitk = import_extra("SimpleITK", "volumes", f"Reading {path}")
    reader = sitk.ImageFileReader()
    reader.SetFileName(path)
    try:
        reader.ReadImageInformation()
        check_size(reader.GetSize())
        if reader.HasMetaDataKey("vox_offset") and path.lower().endswith((".nii", ".nii.gz")):
            _check_nifti(path, reader)
        else:
            _check_compressed(path)
        image = reader.Execute()
    except RuntimeError as error:
        # ITK's "Reason" is whatever errno last held.
        cause = str(error).partition("\nReason:")[0].strip().splitlines()[-1]
        raise ValueError(f"it is damaged, or not a volume: {cause}") from error
    size = image.GetSize()
    if image.GetNumberOfComponentsPerPixel() > 1 or math.prod(size[3:]) > 1:
        raise ValueError("it has several channels or time points; save one label for each voxel")
    array = sitk.GetArrayViewFromImage(image).reshape(size[:3][::-1])
    rank = len(size)
    cosines = [x for i, x in enumerate(image.GetDirection()) if max(divmod(i, rank)) < 3]
    geometry = Geometry(image.GetSpacing()[:3][::-1], image.GetOrigin()[:3], tuple(cosines))
    # The view dies with `image`, and floats are kept until they are cut.
    return from_array(array.copy() if array.dtype.kind == "f" else array, geometry=geometry)


def _check_nifti(path: str, reader: Any) -> None:
    """ITK reads a file that ends early without complaint, as if the rest were background."""
    bits = math.prod(reader.GetSize()) * int(reader.GetMetaData("bitpix"))
    due = int(float(reader.GetMetaData("vox_offset"))) + bits // 8
    with open(path, "rb") as file:
        zipped = file.read(2) == b"\x1f\x8b"
        size = file.seek(0, os.SEEK_END)
    if zipped:
        with gzip_ng.open(path) as stream:  # type: ignore[no-untyped-call]
            size = stream.seek(0, os.SEEK_END)  # This verifies the checksum too.
    if size < due:
        raise ValueError(f"it is truncated: it holds {size} of {due} bytes")


def _check_compressed(path: str) -> None:
    """ITK does not verify the checksum of NRRD or MetaImage data, and reads damage as voxels."""
    with open(path, "rb") as file:
        lines = []
        while line := file.readline().strip():  # NRRD's header ends with an empty line.
            lines.append(line)
            if line.startswith(b"ElementDataFile"):
                break
        header = b"\n".join(lines)
        if not _COMPRESSED.search(header) or _SKIPS.search(header):
            return
        data = file.read()
    if (detached := _DATA_FILE.search(header)) and detached[1].upper() != b"LOCAL":
        beside = os.path.join(os.path.dirname(path), os.fsdecode(detached[1]))
        if not os.path.isfile(beside):  # A list or a pattern of files.
            return
        data = read_file(beside)
    inflater = zlib_ng.decompressobj(32 + zlib_ng.MAX_WBITS)  # zlib or gzip
    try:
        while not inflater.eof:
            if not inflater.decompress(data, 1 << 20) and not inflater.eof:
                raise ValueError("it is truncated: its compressed data end early")
            data = inflater.unconsumed_tail
    except zlib_ng.error as error:  # type: ignore[misc]
        raise ValueError(f"its compressed data are damaged: {error}") from error


def difference(reference: Geometry, prediction: Geometry) -> str:
    """How two volumes' grids differ by more than rounding; empty if they do not."""
    step = min(reference.spacing)
    tolerances = (SPACING_TOLERANCE * step, ORIGIN_TOLERANCE * step, ORIENTATION_TOLERANCE)
    return "; ".join(
        f"{name} {_text(second)} against {_text(first)}"
        for name, first, second, tolerance in zip(
            Geometry._fields, reference, prediction, tolerances, strict=True
        )
        if any(abs(x - y) > tolerance for x, y in zip(first, second, strict=True))
    )


def _text(numbers: Sequence[float]) -> str:
    return "(" + ", ".join(f"{number + 0:.6g}" for number in numbers) + ")"
