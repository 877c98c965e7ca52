"""Decoded pixels with what their file says about them, and how they become a mask or a picture."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maskgauge._core import PackedMask
from maskgauge.errors import ReadError
from maskgauge.files.formats.stored import (
    FEW_VALUES,
    WHITE,
    Geometry,
    Kind,
    Soft,
    Stored,
    from_array,
    from_colours,
    has_zero,
    white_of_type,
)

NO_DATA = -(1 << 31)  # Stands for pixels that a file marks as missing by other means than a label.
_TINT = 1 / 6  # of white: how far apart lossy compression may move the channels of a grey


class Raster(NamedTuple):
    """An image or a volume. `alpha` and `missing` have one value for each pixel."""

    samples: NDArray[Any]
    is_colour: bool = False  # The last axis of `samples` is then red, green and blue.
    palette: bytes = b""
    alpha: NDArray[Any] | None = None
    lossy: str = ""  # the name of the compression, if it changes values
    white: int = 0  # if the file gives another than that of the samples' type
    no_data: float | None = None  # the value that marks missing pixels
    missing: NDArray[np.bool_] | None = None


def from_channels(pixels: NDArray[Any]) -> Raster:
    """The last axis is grey, or red, green and blue, and then alpha if there is one more."""
    count = pixels.shape[-1]
    alpha = pixels[..., -1] if count % 2 == 0 else None
    return Raster(pixels[..., :3] if count >= 3 else pixels[..., 0], count >= 3, alpha=alpha)


def stacked(pages: Sequence[Raster]) -> Raster:
    """The volume that has these slices."""
    if len({(page.palette, page.is_colour) for page in pages}) > 1:
        pages = [_in_colour(page) for page in pages]
    if len({(x.samples.shape, x.samples.dtype, x.white, repr(x.no_data)) for x in pages}) > 1:
        raise ReadError("its pages differ in size or type, so they are not a volume")

    def layers(parts: list[NDArray[Any] | None], opaque: bool) -> NDArray[Any] | None:
        some = next((part for part in parts if part is not None), None)
        if some is None:
            return None
        filler = np.full_like(some, (white_of_type(some) or 1) if opaque else 0)
        return np.stack([filler if part is None else part for part in parts])

    return pages[0]._replace(
        samples=np.stack([page.samples for page in pages]),
        alpha=layers([page.alpha for page in pages], opaque=True),
        missing=layers([page.missing for page in pages], opaque=False),
        lossy=max(page.lossy for page in pages),
    )


def as_picture(raster: Raster) -> NDArray[Any]:
    """(H, W) if it is stored as grey, else (H, W, 3). Alpha is left out."""
    if raster.palette:
        colours = _in_colour(raster).samples
        return colours[..., 0] if _is_grey(colours) else colours
    return raster.samples * np.uint8(WHITE) if raster.samples.dtype == bool else raster.samples


def as_mask(raster: Raster, geometry: Geometry | None = None) -> Stored | Soft:
    if raster.alpha is not None:
        raster = _without_alpha(raster, raster.alpha)
    if raster.lossy:
        levels = lossy_levels(raster)
        return Soft(levels, geometry, raster.white or white_of_type(levels))
    if raster.is_colour and raster.samples.dtype != np.uint8:
        raster = _narrowed(raster)
    values = _colour_numbers(raster.samples) if raster.is_colour else raster.samples
    if raster.is_colour and raster.missing is None:
        return from_colours(PackedMask(values), has_zero(values))._replace(geometry=geometry)
    values, void = _with_void(values, raster)
    kind: Kind = "rgb" if raster.is_colour else "palette" if raster.palette else "grey"
    read = from_array(values, kind, raster.palette, geometry)
    if isinstance(read, Soft):
        return read
    white = raster.white or white_of_type(raster.samples)
    return read._replace(contents=read.contents._replace(white=white, void=void))


def hides_labels(raster: Raster) -> bool:
    """Whether the transparent pixels differ in colour, and not as those of a photograph do."""
    if raster.alpha is None:
        return False
    shades, hidden = _shades(raster), raster.alpha == 0
    return _varies(shades[hidden]) and not _is_photograph(shades, hidden)


def check_is_grey(colours: NDArray[Any], compression: str) -> None:
    green = colours[..., 1]
    others = colours[..., 0], colours[..., 2]
    tint = max((np.maximum(each, green) - np.minimum(each, green)).max() for each in others)
    if tint > _TINT * (white_of_type(colours) or 1):
        raise ReadError(
            f"it is a colour {compression}: a photograph, or labels that compression has mixed. "
            "Give masks, saved as PNG"
        )


def _in_colour(raster: Raster) -> Raster:
    if raster.is_colour:
        return raster
    if raster.palette:
        table = np.frombuffer(raster.palette.ljust(768, b"\0"), np.uint8).reshape(-1, 3)
        colours = table.take(raster.samples, axis=0)
    else:
        colours = np.stack([raster.samples] * 3, axis=-1)
    return raster._replace(samples=colours, is_colour=True, palette=b"")


def _is_grey(colours: NDArray[Any]) -> bool:
    return all(np.array_equal(colours[..., 0], colours[..., channel]) for channel in (1, 2))


def _colour_numbers(colours: NDArray[Any]) -> NDArray[Any]:
    """One number for each colour of 8 or 16 bits a channel."""
    padded = np.zeros((*colours.shape[:-1], 4), f"<u{colours.itemsize}")
    for channel in range(3):
        padded[..., channel] = colours[..., channel]
    return padded.view(f"<i{4 * colours.itemsize}")[..., 0]


def _narrowed(raster: Raster) -> Raster:
    """Wide colours as grey levels, or as colours of 8 bits if those tell them apart."""
    colours = raster.samples
    if _is_grey(colours):
        return raster._replace(samples=colours[..., 0], is_colour=False)
    if colours.dtype.str[1:] == "u2":
        narrow = (colours >> 8).astype(np.uint8)
        counts = {len(PackedMask(_colour_numbers(each)).values) for each in (colours, narrow)}
        if len(counts) == 1:
            return raster._replace(samples=narrow)
    raise ReadError(
        f"its colours are {colours.dtype.name}, and 8 bits do not tell them apart; save labels "
        "in one channel, or colours in 8 bits"
    )


def lossy_levels(raster: Raster) -> NDArray[Any]:
    if not raster.is_colour:
        return raster.samples
    check_is_grey(raster.samples[..., ::2, ::2, :], raster.lossy)  # Four pixels share their chroma.
    return np.ascontiguousarray(raster.samples[..., 1])


def _with_void(values: NDArray[Any], raster: Raster) -> tuple[NDArray[Any], tuple[int, ...]]:
    """The values, with a whole number wherever data are missing, and that number."""
    missing, mark = raster.missing, raster.no_data
    if values.dtype.kind == "f" and mark is not None:
        marked = np.isnan(values) if mark != mark else values == values.dtype.type(mark)
        missing, mark = marked if missing is None else marked | missing, None
    void = (int(mark),) if mark is not None and float(mark).is_integer() else ()
    if missing is None or not missing.any():
        return values, void
    known = np.where(missing, 0, values)
    if known.dtype.kind == "f" and (np.isinf(known).any() or (known != np.rint(known)).any()):
        return known, ()  # Soft values claim no object where they are missing.
    return np.where(missing, NO_DATA, known.astype(np.int64)), (*void, NO_DATA)


def _shades(raster: Raster) -> NDArray[Any]:
    """One number for each colour that the pixels show, and 0 for black."""
    if raster.palette:
        raster = _in_colour(raster)
    if not raster.is_colour:
        return raster.samples
    if raster.samples.dtype.kind == "u" and raster.samples.itemsize <= 2:
        return _colour_numbers(raster.samples)
    weighted: NDArray[Any] = raster.samples @ [1, np.pi, np.pi**2]
    return weighted


def _varies(values: NDArray[Any]) -> bool:
    return bool(values.size and values.min() != values.max())


def _is_photograph(shades: NDArray[Any], where: NDArray[np.bool_]) -> bool:
    """Labels fill areas, whereas a photograph changes from one pixel to the next."""
    inner = where[..., 1:, 1:] & where[..., :-1, :-1]
    changes = np.count_nonzero(inner & (shades[..., 1:, 1:] != shades[..., :-1, :-1]))
    if changes <= np.count_nonzero(inner) / 4:
        return False
    shown = shades[where]
    return len(np.unique(shown[:: 1 + len(shown) // 4096])) > FEW_VALUES


def _is_matte(shades: NDArray[Any], alpha: NDArray[Any]) -> bool:
    """Whether the alpha of visible pixels varies by more than a level for each colour."""
    if not _varies(alpha):
        return False
    if len(np.unique(alpha)) > FEW_VALUES:
        return True
    order = np.argsort(shades, kind="stable")
    return bool(((np.diff(shades[order]) == 0) & (np.diff(alpha[order]) != 0)).any())


def _without_alpha(raster: Raster, alpha: NDArray[Any]) -> Raster:
    """Transparent pixels are background. Where the colours are no labels, alpha is the mask."""
    raster, visible = raster._replace(alpha=None), alpha != 0
    if not _varies(alpha) and visible.all():
        return raster
    shades = _shades(raster)
    shown = shades[visible]
    if raster.lossy or _is_matte(shown, alpha[visible]):
        return Raster(alpha)
    is_colour = raster.is_colour or bool(raster.palette)
    if is_colour and _is_photograph(shades, visible if shown.size else ~visible):
        return Raster(alpha)
    if raster.palette and not raster.samples[~visible].any() and raster.samples[visible].all():
        return raster._replace(palette=bytes(3) + raster.palette[3:])
    if not shown.size and _varies(shades):  # Some writers leave an alpha that they do not use at 0.
        return raster
    if not shown.any() or (not _varies(shades) and shown.size < shades.size):
        return Raster(alpha)
    if raster.palette and any(raster.palette[:3]):
        raster = _in_colour(raster)
    kept = visible[..., None] if raster.is_colour else visible
    return raster._replace(samples=np.where(kept, raster.samples, raster.samples.dtype.type(0)))
