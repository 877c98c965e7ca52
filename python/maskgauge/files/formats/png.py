"""The fast path for grey and palette PNGs."""

from zlib_ng import zlib_ng

from maskgauge._core import decode_png
from maskgauge.files.formats.stored import Contents, Stored

SIGNATURE = b"\x89PNG\r\n\x1a\n"
PIECE_BYTES = 1 << 19  # Pieces stay in the cache, and their memory is reused.

# glibc gives memory back to the system beyond twice the largest block that was ever freed, and
# would so fault the pieces in again and again. Freeing one untouched block raises that bound.
bytes(8 * PIECE_BYTES)


def read_png(data: bytes) -> Stored | None:
    """None for a sound PNG that needs Pillow."""
    try:
        decoded = decode_png(data, zlib_ng, PIECE_BYTES)
    except zlib_ng.error as error:  # type: ignore[misc]
        raise ValueError(f"the PNG is damaged: {error}") from error
    if decoded is None:
        return None
    mask, palette, has_zero = decoded
    return Stored(mask, Contents("palette" if palette else "grey", mask.values, has_zero, palette))
