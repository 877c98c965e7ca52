"""The fast path for grey and palette PNGs."""

from zlib_ng import zlib_ng

from maskgauge._core import decode_png
from maskgauge.files.stored import Contents, Stored

SIGNATURE = b"\x89PNG\r\n\x1a\n"
PIECE_BYTES = 1 << 16  # Pieces stay in the cache, and their memory is reused.


def read_png(data: bytes) -> Stored | None:
    """None for a sound PNG that needs Pillow."""
    try:
        decoded = decode_png(data, zlib_ng.decompressobj, PIECE_BYTES)
    except zlib_ng.error as error:  # type: ignore[misc]
        raise ValueError(f"the PNG is damaged: {error}") from error
    if decoded is None:
        return None
    mask, palette, has_zero = decoded
    return Stored(mask, Contents("palette" if palette else "grey", mask.values, has_zero, palette))
