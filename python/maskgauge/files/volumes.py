"""NIfTI, NRRD and MetaImage files, with their place in space."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from typing import Any

from maskgauge.extras import import_extra
from maskgauge.files.stored import Geometry, Soft, Stored, check_size, from_array

# Headers hold single-precision or printed numbers, so files of one grid differ a little.
SPACING_TOLERANCE = 1e-3  # relative
ORIGIN_TOLERANCE = 0.05  # in smallest spacings
ORIENTATION_TOLERANCE = 1e-3  # in direction cosines


def read_volume(path: str) -> Stored | Soft:
    """Axes are (z, y, x), and the spacing follows them."""
    sitk = import_extra("SimpleITK", "volumes", f"Reading {path}")
    reader = sitk.ImageFileReader()
    reader.SetFileName(path)
    try:
        reader.ReadImageInformation()
        check_size(reader.GetSize())
        _check_complete(path, reader)
        image = reader.Execute()
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1]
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


def _check_complete(path: str, reader: Any) -> None:
    """ITK reads a NIfTI file that ends early without complaint, as if the rest were background."""
    if not reader.HasMetaDataKey("vox_offset"):
        return
    from zlib_ng import gzip_ng

    bits = math.prod(reader.GetSize()) * int(reader.GetMetaData("bitpix"))
    due = int(float(reader.GetMetaData("vox_offset"))) + bits // 8
    with open(path, "rb") as file:
        zipped = file.read(2) == b"\x1f\x8b"
        size = file.seek(0, os.SEEK_END)
        file.seek(-4, os.SEEK_END)
        # A whole gzip stream ends with its length. Only where it does not is it counted.
        if zipped and (size := int.from_bytes(file.read(), "little")) != due:
            with gzip_ng.open(path) as stream:  # type: ignore[no-untyped-call]
                size = stream.seek(due)
    if size < due:
        raise ValueError(f"it is truncated: it holds {size} of {due} bytes")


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
