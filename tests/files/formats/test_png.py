import io
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from zlib_ng import zlib_ng

from mask_files import chunk, png
from maskgauge._core import decode_png
from maskgauge.files.formats.png import read_png


def assert_equals_pillow(file, decoded):
    mask, palette, has_zero = decoded
    image = Image.open(io.BytesIO(file))
    expected = np.asarray(image.convert("L") if image.mode == "1" else image)
    assert np.array_equal(mask.unpack(), expected)
    assert palette == bytes(image.getpalette() or ())
    assert has_zero == (expected == 0).any()


@given(
    seed=st.integers(0, 1 << 30),
    width=st.sampled_from([1, 2, 7, 9, 33, 64, 65, 131, 1100]),
    form=st.sampled_from([(1, 0), (2, 0), (4, 0), (8, 0), (16, 0), (1, 3), (2, 3), (4, 3), (8, 3)]),
    piece=st.sampled_from([1, 13, 500, 1 << 16]),
)
def test_any_filtered_rows_equal_pillow(seed, width, form, piece):
    rng = np.random.default_rng(seed)
    depth, colour_type = form
    for density in (0.004, 0.05, 1):
        rows = rng.choice([1, 2, 128, 254, 255], (12, 1 + (width * depth + 7) // 8))
        rows *= rng.random(rows.shape) < density
        rows[:, 0] = rng.integers(5, size=len(rows))
        colours = chunk(b"PLTE", rng.bytes(3 << depth)) if colour_type else b""
        stream = zlib.compress(rows.astype("u1").tobytes())
        file = png(width, len(rows), stream, depth, colour_type, before=colours)
        assert_equals_pillow(file, decode_png(file, zlib_ng, piece))


def test_pngsuite_equals_pillow(data):
    taken = 0
    for path in sorted((data / "pngsuite").glob("*.png")):
        file = path.read_bytes()
        decoded = decode_png(file, zlib_ng, 100)
        assert (decoded is not None) == (file[25] in (0, 3) and file[28] == 0), path
        if decoded is not None:
            assert_equals_pillow(file, decoded)
            taken += 1
    assert taken > 60


def test_real_masks_equal_pillow(data):
    folders = ["davis2016", "davis2017", "cdnet", "hall-monitor/groundtruth", "ucsd"]
    paths = [path for name in folders for path in sorted((data / name).rglob("*.png"))[::61]]
    for path in [*paths, *(data / "formats").rglob("*.png")]:
        file = path.read_bytes()
        if stored := read_png(file):
            _, _, has_zero, palette, *_ = stored.contents
            assert_equals_pillow(file, (stored.mask, palette, has_zero))
        else:
            assert Image.open(path).mode == "RGB"


ROWS = (b"\0" + bytes(range(8))) * 8
SOUND = png(8, 8, zlib.compress(ROWS))


def test_every_truncation_and_flipped_bit_is_refused():
    assert read_png(SOUND).contents.values == tuple(range(1, 8))
    for position in range(len(SOUND)):
        flipped = bytearray(SOUND)
        flipped[position] ^= 4
        for damaged in (SOUND[:position], bytes(flipped)):
            with pytest.raises(ValueError, match="the PNG is"):
                read_png(damaged)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (png(8, 8, zlib.compress(ROWS)[:-1] + b"\0"), "incorrect data check"),
        (png(8, 8, zlib.compress(ROWS)[:-4]), "truncated"),
        (png(8, 1 << 17, zlib.compress(ROWS)[:-4]), "end early"),
        (png(8, 1 << 17, zlib.compress(ROWS * (1 << 14))[:-1] + b"\0"), "incorrect data check"),
        (png(8, 9, zlib.compress(ROWS)), "8 of its 9 rows"),
        (png(8, 7, zlib.compress(ROWS)), "more pixels"),
        (png(8, 8, zlib.compress(b"\5" + ROWS[1:])), "unknown filter"),
        (png(8, 8, zlib.compress(ROWS), depth=3), "header"),
        (png(0, 8, zlib.compress(ROWS)), "header"),
        (png(8, 8, zlib.compress(ROWS), colour_type=3), "palette"),
        (png(100_000, 100_000, zlib.compress(ROWS)), "100000 wide.*limit"),
        (png(100_000, 100_000, zlib.compress(ROWS), colour_type=2), "limit"),
        (png(1 << 31, 1 << 31, zlib.compress(ROWS)), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_behind_right_checksums(file, cause):
    with pytest.raises(ValueError, match=cause):
        read_png(file)
