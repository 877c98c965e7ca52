"""JPEG, GIF, BMP, PNM, WebP, and the forms of PNG that the core leaves, through Pillow."""

from __future__ import annotations

import struct
from typing import IO, Any

import numpy as np
from PIL import Image, ImageFile, UnidentifiedImageError

from maskgauge.errors import ReadError
from maskgauge.files.formats.limits import check_size
from maskgauge.files.formats.pages import PagedFile
from maskgauge.files.formats.raster import Raster, from_channels
from maskgauge.files.formats.stored import WHITE

# Names decide nothing, so a file could otherwise reach any of Pillow's decoders, or Ghostscript.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP")
_PNG_DEPTH = 24  # its place in the file


def open_with_pillow(file: IO[bytes]) -> ImageFile.ImageFile:
    try:
        image = Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        raise ReadError("it is damaged, or not an image in a known format") from None
    except Image.DecompressionBombError:
        most = 2 * (Image.MAX_IMAGE_PIXELS or 0)
        raise ReadError(
            f"it claims to be past Pillow's limit of {most} pixels; save it as a TIFF, or as "
            "a PNG without alpha or interlacing"
        ) from None
    check_size((image.height, image.width))
    return image


class PillowPages(PagedFile):
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._head = file.read(_PNG_DEPTH + 2)
        self._image = open_with_pillow(self._file)
        self.page_shape = self._image.height, self._image.width
        self._is_jpeg = self._image.format in ("JPEG", "MPO")  # MPO adds a camera's previews.
        self.count = 1 if self._is_jpeg else getattr(self._image, "n_frames", 1)
        self._duration = 0.0

    def raster(self, index: int) -> Raster:
        if index < self._image.tell():  # Each frame of an animation is drawn over the one before.
            self._image = open_with_pillow(self._file)
        self._image.seek(index)
        read = {"PNG": self._png, "PPM": self._pnm}.get(self._image.format or "", _raster_of)
        raster = read(self._image)
        if index < self.count - 1:
            self._check_duration(index)
        if self._image.format == "WEBP" and _has_lossy_frame(self._file):
            return raster._replace(lossy="lossy WebP")
        return raster._replace(lossy="JPEG") if self._is_jpeg else raster

    def _check_duration(self, index: int) -> None:
        """Writers join equal frames into one that lasts longer, which renumbers all after it."""
        if duration := self._image.info.get("duration"):
            self._duration = self._duration or duration
            if not 0.51 < duration / self._duration < 1.99:
                raise ReadError(
                    f"frame {index} lasts {duration:g} ms and another {self._duration:g} ms, as "
                    "when a writer has joined equal frames; save a TIFF, or a file for each frame"
                )

    def _png(self, image: ImageFile.ImageFile) -> Raster:
        depth, colour_type = self._head[_PNG_DEPTH:]
        if depth < 16 or colour_type == 0:
            # Pillow scales levels of 2 and 4 bits, but only later versions the transparent one.
            if image.mode == "L" and depth < 8 and 0 < image.info.get("transparency", 0) < 2**depth:
                image.info["transparency"] *= WHITE // (2**depth - 1)
            return _raster_of(image)
        if self.count > 1:
            raise ReadError("it is animated in several channels of 16 bits; save a file a frame")
        from imagecodecs import png_decode  # Pillow would keep only the high bytes.

        self._file.seek(0)
        return from_channels(png_decode(self._file.read()))

    def _pnm(self, image: ImageFile.ImageFile) -> Raster:
        """Pillow stretches the values from the file's own white to 255 or 65535."""
        decoder, _, _, arguments = image.tile[0]
        is_stretched = decoder.startswith("ppm") and isinstance(arguments, tuple)
        white = int(arguments[-1]) if is_stretched and arguments else 0
        raster = _raster_of(image)
        if raster.is_colour and white > WHITE:
            raise ReadError("it has several channels of 16 bits; save it as PNG or TIFF")
        if image.mode == "I":
            raster = raster._replace(samples=raster.samples.astype(np.uint16))
        if raster.is_colour or not white:
            return raster
        stretch = np.iinfo(raster.samples.dtype).max / white
        values = np.rint(raster.samples / stretch).astype(raster.samples.dtype)
        return raster._replace(samples=values, white=white)


def _raster_of(image: Image.Image) -> Raster:
    image.load()
    key: Any = image.info.get("transparency")
    if image.mode == "P":
        opacities = np.full(256, WHITE, np.uint8)
        if isinstance(key, bytes):
            opacities[: len(key)] = list(key[:256])
        elif key is not None:
            opacities[key] = 0
        indices = np.asarray(image)
        alpha = None if key is None else opacities.take(indices)
        return Raster(indices, palette=bytes(image.getpalette() or ()), alpha=alpha)
    if image.mode in ("1", "CMYK"):
        image = image.convert("L" if image.mode == "1" else "RGB")
    raster = from_channels(np.atleast_3d(np.asarray(image)))
    if key is None or raster.alpha is not None:
        return raster
    shown = np.atleast_3d(raster.samples != key).any(axis=-1)
    return raster._replace(alpha=np.asarray(shown * np.uint8(WHITE)))


def _has_lossy_frame(file: IO[bytes]) -> bool:
    """Pillow does not tell WebP's two codecs apart. See the WebP container specification."""
    file.seek(12)
    while len(header := file.read(8)) == 8:
        name, size = struct.unpack("<4sI", header)
        if name in (b"VP8 ", b"VP8L"):
            return bool(name == b"VP8 ")
        file.seek(16 if name == b"ANMF" else size + size % 2, 1)  # A frame holds chunks itself.
    return False
