"""Masks in the image formats that Pillow reads."""

from __future__ import annotations

import re
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from maskgauge.files.formats.stored import (
    GREY,
    Contents,
    Kind,
    Soft,
    Stack,
    Stored,
    check_size,
    from_array,
    stack_question,
)

# Names decide nothing, so a file could otherwise reach any of Pillow's decoders, or Ghostscript.
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "PPM", "WEBP")
MOST_COLOURS = 1 << 16


def open_image(file: str | IO[bytes]) -> Image.Image:
    try:
        return Image.open(file, formats=FORMATS)
    except UnidentifiedImageError:
        raise ValueError("it is damaged, or not an image in a known format") from None
    except Image.DecompressionBombError as error:
        raise ValueError(f"{error} Save it as a grey or palette PNG") from error


def count_pages(image: Image.Image) -> int:
    return 1 if image.format == "MPO" else getattr(image, "n_frames", 1)


def read_image(file: IO[bytes], stack: Stack) -> Stored | Soft:
    with open_image(file) as image:
        pages = count_pages(image)
        if pages == 1:
            return read_page(image)
        if stack != "volume":
            raise stack_question(f"{pages} pages")
        check_size((pages, image.height, image.width))
        slices = []
        for page in range(pages):
            image.seek(page)
            slices.append(_pixels(image))
    if len({(pixels.shape, *meaning) for pixels, *meaning in slices}) > 1:
        raise ValueError("its pages differ in size, type or palette, so they are not a volume")
    return _stored(np.stack([pixels for pixels, _, _ in slices]), *slices[0][1:])


def read_page(image: Image.Image) -> Stored | Soft:
    if image.format in ("JPEG", "MPO"):
        return Soft(_jpeg_levels(image), white=255)
    return _stored(*_pixels(image))


def _jpeg_levels(image: Image.Image) -> NDArray[Any]:
    if image.mode != "L":
        _, *chroma = image.convert("YCbCr").split()
        if any(sum(band.histogram()[128 - 24 : 128 + 24]) < _area(image) for band in chroma):
            raise ValueError(
                "it is a colour JPEG: a photograph, or labels that compression has mixed. "
                "Give masks, saved as PNG"
            )
    return np.asarray(image.convert("L"))


def _area(image: Image.Image) -> int:
    return image.width * image.height


def _pixels(image: Image.Image) -> tuple[NDArray[Any], Kind, bytes]:
    if image.mode in ("P", "PA"):
        return np.asarray(image.getchannel(0)), "palette", bytes(image.getpalette() or ())
    if image.mode == "1":
        image = image.convert("L")
    if len(image.getbands()) == 1:
        return np.asarray(image), "grey", b""
    if any(re.search(r";16[BLN]", str(tile[3])) for tile in getattr(image, "tile", ())):
        # Pillow would keep only the high bytes, and so erase small labels.
        raise ValueError("it has several channels of 16 bits; save it with one, or with 8 bits")
    rgba = np.frombuffer(image.convert("RGBA").tobytes(), "<u4").reshape(image.height, image.width)
    colours = rgba & 0xFFFFFF
    if "A" in image.mode and rgba.min() < 0xFF000000:
        colours = _visible(colours, rgba >> 24)
    return colours, "rgb", b""


def _visible(colours: NDArray[Any], alpha: NDArray[Any]) -> NDArray[Any]:
    """Transparent pixels are background. Where the colours say nothing, alpha is the mask."""
    shown: NDArray[Any] = np.where(alpha, colours, 0)
    if alpha.min() == alpha.max():
        return shown if colours.min() == colours.max() else colours
    return alpha * GREY if colours.min() == colours.max() or not shown.any() else shown


def _stored(pixels: NDArray[Any], kind: Kind, palette: bytes) -> Stored | Soft:
    stored = from_array(pixels, kind, palette)
    if kind != "rgb" or isinstance(stored, Soft):
        return stored
    colours = stored.contents.values
    if len(colours) > MOST_COLOURS:
        raise ValueError(f"it has {len(colours)} colours, like a photograph; give masks")
    if any(colour % GREY for colour in colours):
        return stored
    mask = stored.mask.relabeled({colour: colour // GREY for colour in colours})
    return Stored(mask, Contents("grey", mask.values, stored.contents.has_zero))
