"""TIFF through tifffile, with the conventions of ImageJ, OME and GDAL."""

from __future__ import annotations

import math
import struct
from typing import IO, Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG

from maskgauge.errors import ReadError
from maskgauge.files.formats.limits import check_complete, check_size
from maskgauge.files.formats.pages import PagedFile
from maskgauge.files.formats.raster import Raster, from_channels, hides_labels
from maskgauge.files.formats.stored import Geometry

_JPEG = (COMPRESSION.OJPEG, COMPRESSION.JPEG, COMPRESSION.ALT_JPEG, COMPRESSION.JPEG_LOSSY)
_GREY = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.PALETTE, PHOTOMETRIC.MASK)
_ALPHA = ((EXTRASAMPLE.ASSOCALPHA,), (EXTRASAMPLE.UNASSALPHA,))
_MICROMETRES = {"nm": 1e-3, "µm": 1, "μm": 1, "um": 1, "micron": 1, "mm": 1e3, "cm": 1e4, "m": 1e6}


class TiffPages(PagedFile):
    """The planes of a file: its pages, or the slices or bands of each page.

    Thumbnails and the levels of a pyramid repeat the pages, and are passed over.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._pages: list[Any] = []
        self._masks: dict[int, Any] = {}
        self._decoded: tuple[int, NDArray[Any]] | None = None
        try:
            # OME metadata can name other files, which tifffile would open.
            self._tiff: Any = tifffile.TiffFile(file, name="", _multifile=False)
            self._list_pages()
        except (struct.error, tifffile.TiffFileError) as error:
            raise ReadError(f"it is truncated or damaged: {error}") from error
        first = self._pages[0]
        self.page_shape = first.imagelength, first.imagewidth
        self._is_banded = self._has_bands(first)
        self._planes_each = first.imagedepth * (first.samplesperpixel if self._is_banded else 1)
        self.count = self._count_pages() * self._planes_each

    def _list_pages(self) -> None:
        tiff = self._tiff
        for page in (each.aspage() for each in tiff.pages):
            check_size([*(side for side in page.shaped[1:4] if side != 1)])
            if page.samplesperpixel > 4:
                check_size(page.shape)
            ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
            check_complete(tiff.filehandle.size, max(ends, default=0))
            if page.is_mask and self._pages and not page.is_reduced:
                self._masks[len(self._pages) - 1] = page
            elif not (page.is_reduced and self._pages):
                self._pages.append(page)
        # tifffile only logs that it could not follow the chain of pages to its end.
        size = tiff.tiff.offsetsize
        tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
        if not self._pages or tiff.filehandle.read(size) != bytes(size):
            raise ReadError(f"it is truncated or damaged after {len(self._pages)} pages")
        if self._pages[0].is_reduced and not self._pages[-1].is_reduced:
            del self._pages[0]

    def _count_pages(self) -> int:
        """Past 4 GB, ImageJ lists only the first page, and the rest follow it in the file."""
        series, first = self._tiff.series, self._pages[0]
        sizes = [
            size
            for axis, size in zip(series[0].axes, series[0].shape, strict=True)
            if size > 1 and axis not in "YX" and (axis != "S" or self._is_banded)
        ]
        if len(sizes) > 1 or (self._tiff.is_ome and len(series) > 1 and sizes):
            raise ReadError(
                f"it holds {len(series)} series with the axes {series[0].axes} and the shape "
                f"{series[0].shape}; save one image, volume or sequence of one channel in each file"
            )
        declared = (self._tiff.imagej_metadata or {}).get("images", 0)
        if len(self._pages) == 1 and first.is_final and series[0].size > first.size:
            check_complete(self._tiff.filehandle.size, first.dataoffsets[0] + series[0].nbytes)
            return int(series[0].size // first.size)
        if len(self._pages) < max(declared // first.samplesperpixel, series[0].size // first.size):
            raise ReadError(f"it holds only {len(self._pages)} of the pages that it declares")
        return len(self._pages)

    def _has_bands(self, page: Any) -> bool:
        """Whether a pixel's samples are separate masks, and not a colour or its alpha.

        tifffile and GDAL declare any three or four planes to be RGB, unless they are told not to.
        """
        colours = 1 if page.photometric in _GREY else 3
        if page.photometric == PHOTOMETRIC.SEPARATED:
            colours = 4
        has_alpha = tuple(page.extrasamples) in _ALPHA
        if page.samplesperpixel != colours + has_alpha:
            return True
        if page.samplesperpixel == 1:
            return False
        if page.planarconfig == PLANARCONFIG.SEPARATE and page.is_shaped:
            return True
        if not has_alpha or page.photometric == PHOTOMETRIC.SEPARATED:
            return False
        samples = self._samples(0)
        alpha_is_label = samples.dtype.kind != "f" and samples[..., -1].max() == 1
        return bool(alpha_is_label) or hides_labels(from_channels(samples[0]))

    def describe_pages(self) -> str:
        return f"{self.count} bands or slices" if self._is_banded else f"{self.count} pages"

    def _samples(self, number: int) -> NDArray[Any]:
        """A page as (slices, height, width, samples)."""
        if self._decoded is None or self._decoded[0] != number:
            page = self._pages[min(number, len(self._pages) - 1)]
            if page.dtype is None or page.dtype.kind not in "biuf":
                raise ReadError("its samples are not real numbers of a known type")
            if number < len(self._pages):
                stored = page.asarray(maxworkers=1)
            else:
                self._tiff.filehandle.seek(page.dataoffsets[0] + number * page.nbytes)
                type_code = self._tiff.byteorder + page.dtype.char
                stored = self._tiff.filehandle.read_array(type_code, page.size)
            samples = np.moveaxis(stored.reshape(page.shaped), 0, -2)
            self._decoded = number, _upright(samples.reshape(*page.shaped[1:4], -1), page)
        return self._decoded[1]

    def raster(self, index: int) -> Raster:
        number, plane = divmod(index, self._planes_each)
        page, first = self._pages[min(number, len(self._pages) - 1)], self._pages[0]
        samples = self._samples(number)
        has_other_planes = (page.imagedepth, page.samplesperpixel) != (
            first.imagedepth,
            first.samplesperpixel,
        )
        if has_other_planes:
            raise ReadError("its pages differ in their numbers of slices or bands")
        if self._is_banded:
            depth, band = divmod(plane, page.samplesperpixel)
            raster = Raster(samples[depth, ..., band])
        else:
            raster = _raster_of(samples[plane], page)
        mask = self._masks.get(number)
        return raster._replace(
            lossy=self._lossy_name(page),
            no_data=_no_data(page),
            missing=None if mask is None else _upright(mask.asarray()[None], page)[0] == 0,
        )

    def _lossy_name(self, page: Any) -> str:
        if page.compression == COMPRESSION.WEBP:
            self._tiff.filehandle.seek(page.dataoffsets[0])
            return "" if b"VP8L" in self._tiff.filehandle.read(64) else "lossy WebP"
        return "JPEG" if page.compression in _JPEG else ""

    def picture(self) -> NDArray[Any]:
        if self._is_banded and self.count == self._pages[0].samplesperpixel in (3, 4):
            return self._samples(0)[0, ..., :3]
        return super().picture()

    def geometry(self) -> Geometry | None:
        """The size of a voxel, where ImageJ or OME declares one. Dots per inch alone are none."""
        sizes = self._ome_sizes() if self._tiff.is_ome else self._imagej_sizes()
        if not sizes or not all(0 < size < math.inf for size, _ in sizes):
            return None
        unit = _MICROMETRES.get(sizes[-1][1])
        return Geometry(
            tuple(x * (_MICROMETRES.get(own, unit) / unit if unit else 1) for x, own in sizes)
        )

    def _ome_sizes(self) -> list[tuple[float, str]]:
        from xml.etree import ElementTree

        pixels = ElementTree.fromstring(self._tiff.ome_metadata).find(".//{*}Pixels")
        if pixels is None or pixels.get("PhysicalSizeZ") is None:
            return []
        names = [f"PhysicalSize{axis}" for axis in "ZYX"]
        return [(float(pixels.get(x, 1)), pixels.get(f"{x}Unit", "µm")) for x in names]

    def _imagej_sizes(self) -> list[tuple[float, str]]:
        declared = self._tiff.imagej_metadata or {}
        if "spacing" not in declared and "unit" not in declared:
            return []
        across, down = self._pages[0].resolution
        sizes = float(declared.get("spacing", 1)), 1 / (down or 1), 1 / (across or 1)
        units = [declared.get(f"{axis}unit", declared.get("unit", "")) for axis in ("z", "y", "")]
        return [(x, unit.replace("\\u00B5", "µ")) for x, unit in zip(sizes, units, strict=True)]


def _upright(planes: NDArray[Any], page: Any) -> NDArray[Any]:
    """Applies the Orientation tag to axes 1 and 2."""
    code = int(page.tags.valueof("Orientation", 1))
    planes = planes.swapaxes(1, 2) if 5 <= code <= 8 else planes
    planes = planes[:, ::-1] if code in (3, 4, 7, 8) else planes
    return planes[:, :, ::-1] if code in (2, 3, 6, 7) else planes


def _raster_of(samples: NDArray[Any], page: Any) -> Raster:
    """White-is-zero says only how to show the values, so it changes none."""
    if page.photometric == PHOTOMETRIC.SEPARATED and samples.dtype == np.uint8:
        light = 255 - samples[..., :4].astype(np.uint16)
        return from_channels((light[..., :3] * light[..., 3:] // 255).astype(np.uint8))
    is_rgb = page.photometric == PHOTOMETRIC.RGB or page.compression in _JPEG
    if page.photometric not in _GREY and not is_rgb:
        raise ReadError(f"its colours are in the space {page.photometric!r}; save them as RGB")
    raster = from_channels(samples)
    bits = page.bitspersample
    if page.photometric == PHOTOMETRIC.PALETTE and bits <= 8 and page.colormap is not None:
        table = page.colormap.T[:256]
        palette = (table >> 8 if table.max() > 255 else table).astype(np.uint8).tobytes()
        return raster._replace(samples=raster.samples.astype(np.uint8), palette=palette)
    is_partial = samples.dtype.kind == "u" and isinstance(bits, int) and bits % 8
    return raster._replace(white=2**bits - 1) if is_partial else raster


def _no_data(page: Any) -> float | None:
    """GDAL's mark. Tools that draw masks set it to 0 for the background, which is not missing."""
    text = page.tags.valueof("GDAL_NODATA")
    return (float(text.replace(",", ".")) or None) if text and text.strip() else None
