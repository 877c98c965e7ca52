"""NIfTI-1 and NIfTI-2. nibabel reads the header, and the voxels are inflated once, in slabs."""

from __future__ import annotations

import math
import struct
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from zlib_ng import gzip_ng, zlib_ng

from maskgauge._core import PackedMask
from maskgauge.errors import ReadError
from maskgauge.extras import import_extra
from maskgauge.files.formats.geometry import SHEARED, is_sheared
from maskgauge.files.formats.limits import MOST_PICTURE_BYTES, check_complete, check_size
from maskgauge.files.formats.stored import (
    Contents,
    Geometry,
    Soft,
    Stored,
    has_zero,
    packed,
    white_of_type,
)

_SLAB_BYTES = 1 << 19  # stays in the cache, and its memory is reused
_HEADERS = {348: "Nifti1Header", 540: "Nifti2Header"}  # by their size
_MILLIMETRES = {1: 1e3, 3: 1e-3}  # in a metre and in a micrometre, by the code of the unit
_LABEL_TABLE = b"<LabelTable"


def read_nifti(file: IO[bytes], *, as_image: bool = False) -> Stored | Soft:
    """Axes are (z, y, x), and the spacing follows them. An image keeps its stored levels."""
    is_zipped = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    if not is_zipped:
        return _read(file, as_image)
    try:
        with gzip_ng.open(file) as stream:  # type: ignore[no-untyped-call]
            read = _read(stream, as_image)
            stream.read(_SLAB_BYTES)  # The checksum is verified at the end.
            return read
    except EOFError:
        raise ReadError("it is truncated: its compressed data end early") from None
    except (zlib_ng.error, gzip_ng.BadGzipFile) as error:  # type: ignore[misc]
        raise ReadError(f"its compressed data are damaged: {error}") from error


def _read(stream: IO[bytes], as_image: bool) -> Stored | Soft:
    header, extensions = _read_header(stream)
    size = header.get_data_shape()
    if math.prod(size[3:]) > 1 or header.get_data_dtype().kind not in "iuf":
        raise ReadError("it has several channels or time points; save one label for each voxel")
    shape = tuple(int(side) for side in size[:3][::-1])
    check_size(shape)
    geometry = _geometry(header, len(shape))
    voxels = _Voxels(stream, shape, header.get_data_dtype())
    if as_image:
        return Soft(voxels.whole(), geometry)
    slope, intercept = header.get_slope_inter()
    if slope is not None and (slope, intercept) != (1, 0):
        read = _scaled(voxels.whole(), slope, intercept or 0, geometry)
    elif voxels.type.kind == "f":
        read = Soft(voxels.whole(), geometry)
    elif len(shape) < 3 or 1 in shape:
        read = packed(voxels.whole(), geometry=geometry)
    else:
        read = voxels.packed_by_slabs()._replace(geometry=geometry)
    if isinstance(read, Soft) or _LABEL_TABLE not in extensions:
        return read
    return read._replace(contents=read.contents._replace(names=_names(extensions)))


def _read_header(stream: IO[bytes]) -> tuple[Any, bytes]:
    """Also gives the bytes between the header and the voxels."""
    nibabel = import_extra("nibabel", "volumes", "Reading NIfTI")
    start = stream.read(4).ljust(4)
    order = next((x for x in "<>" if struct.unpack(f"{x}i", start)[0] in _HEADERS), None)
    if order is None:
        raise ReadError("it is damaged, or not a NIfTI volume")
    [size] = struct.unpack(f"{order}i", start)
    block = start + stream.read(size - len(start))
    check_complete(len(block), size)
    header = getattr(nibabel, _HEADERS[size])(block, order, check=False)
    offset = float(header["vox_offset"]) or size + 4
    is_sound = header["magic"] == header.single_magic and 1 <= header["dim"][0] <= 7
    if not is_sound or not size <= offset <= MOST_PICTURE_BYTES:
        raise ReadError("its header is damaged, or is that of a pair of .hdr and .img files")
    try:
        header.get_data_dtype()
    except KeyError:
        raise ReadError("its header is damaged: the type of its voxels is unknown") from None
    return header, stream.read(int(offset) - size)


class _Voxels:
    def __init__(self, stream: Any, shape: tuple[int, ...], voxel_type: np.dtype[Any]) -> None:
        self._stream, self._shape, self.type = stream, shape, voxel_type
        self._bytes_read = 0

    def _fill(self, array: NDArray[Any]) -> NDArray[Any]:
        count = self._stream.readinto(array.reshape(-1).view(np.uint8))
        self._bytes_read += count
        if count < array.nbytes:
            check_complete(self._bytes_read, math.prod(self._shape) * self.type.itemsize)
        return array

    def whole(self) -> NDArray[Any]:
        return self._fill(np.empty(self._shape, self.type))

    def packed_by_slabs(self) -> Stored:
        depth, height, width = self._shape
        step = max(1, _SLAB_BYTES // (height * width * self.type.itemsize))
        slab = np.empty((step, height, width), self.type)
        slabs, any_zero = [], False
        for start in range(0, depth, step):
            voxels = self._fill(slab[: depth - start])
            slabs.append(PackedMask(voxels))
            any_zero = any_zero or has_zero(voxels)
        mask = PackedMask.concatenated(slabs)
        return Stored(mask, Contents("grey", mask.values, any_zero, white=white_of_type(slab)))


def _scaled(raw: NDArray[Any], slope: float, intercept: float, geometry: Geometry) -> Stored | Soft:
    """Labels that were rounded to steps of `slope` are within half a step of whole numbers."""
    values = raw * np.float64(slope) + intercept
    whole = np.rint(values)
    half_step = abs(slope) / 2 if raw.dtype.kind != "f" and abs(slope) < 1 else 0
    single_precision = 1e-6 * (abs(intercept) + np.abs(whole).max(initial=1))
    if (
        np.isfinite(single_precision)
        and (abs(values - whole) <= half_step + single_precision).all()
    ):
        return packed(whole, geometry=geometry)
    return Soft(values, geometry)


def _geometry(header: Any, rank: int) -> Geometry:
    """In millimetres, and in the directions that NRRD and MetaImage files are read in."""
    scale = _MILLIMETRES.get(int(header["xyzt_units"]) % 8, 1)
    spacing = tuple(abs(float(step)) * scale or 1.0 for step in header["pixdim"][rank:0:-1])
    if not all(map(math.isfinite, spacing)):
        raise ReadError(f"its header is damaged: the spacing is {spacing}")
    # Writers leave at 0 the sign that nibabel's own checks would mend.
    header["pixdim"][:4] = -1 if header["pixdim"][0] < 0 else 1, 1, 1, 1
    forms = [form for form in ("sform", "qform") if header[f"{form}_code"] > 0]
    for form in forms:
        affine = getattr(header, f"get_{form}")()[:3] * [[-1], [-1], [1]]
        lengths = np.linalg.norm(affine[:, :3], axis=0)
        axes = (affine[:, :3] / np.where(lengths, lengths, 1))[:rank, :rank]
        origin = affine[:rank, 3] * scale
        geometry = Geometry(spacing, tuple(origin.tolist()), tuple(axes.ravel().tolist()))
        if not is_sheared(geometry):
            return geometry
    if forms:
        raise ReadError(SHEARED)
    return Geometry(spacing)


def _names(extensions: bytes) -> tuple[tuple[int, str], ...]:
    """The label table of Caret's extension, as TotalSegmentator and Workbench write it."""
    from xml.etree import ElementTree

    table = extensions[extensions.index(_LABEL_TABLE) :].partition(b"</LabelTable>")
    labels = ElementTree.fromstring(table[0] + table[1]).iter("Label") if table[1] else ()
    names = {int(x.get("Key") or x.get("Index") or 0): (x.text or "").strip() for x in labels}
    return tuple(sorted((value, name) for value, name in names.items() if value and name))
