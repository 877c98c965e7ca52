import io
import zipfile
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mask_files import chunk, clip, interlaced, png, save
from maskgauge.errors import ReadError
from maskgauge.files.archives import Archive
from maskgauge.files.formats.png import read_pngs
from maskgauge.files.sources import Files, Members


def read_png(file):
    [read] = read_pngs([file])
    if isinstance(read, ReadError):
        raise read
    return read


def assert_equals_pillow(file, stored):
    image = Image.open(io.BytesIO(file))
    expected = np.asarray(image.convert("L") if image.mode in ("1", "LA") else image)
    if expected.ndim == 3:
        weights = [1, 256, 65536] if stored.contents.kind == "rgb" else [1, 0, 0]
        expected = expected[..., :3] @ weights
    assert np.array_equal(stored.mask.unpack(), expected)
    assert stored.contents.values == tuple(np.unique(expected[expected > 0]))
    if image.mode == "P":
        assert stored.contents.palette[3:] == bytes(image.getpalette())[3:]
    assert stored.contents.has_zero == (expected == 0).any()


FORMS = [(depth, colour_type) for depth in (1, 2, 4, 8) for colour_type in (0, 3)]
STRATEGIES = [zlib.Z_DEFAULT_STRATEGY, zlib.Z_RLE, zlib.Z_FIXED, zlib.Z_HUFFMAN_ONLY]


@given(
    seed=st.integers(0, 1 << 30),
    width=st.sampled_from([1, 2, 7, 9, 33, 64, 65, 131, 1100, 4200]),
    form=st.sampled_from([*FORMS, (16, 0), (8, 2)]),
)
@settings(max_examples=50)
def test_any_filtered_rows_equal_pillow(seed, width, form):
    rng = np.random.default_rng(seed)
    depth, colour_type = form
    size = 1 + (width * depth * (3 if colour_type == 2 else 1) + 7) // 8
    for density in (0.004, 0.05, 1):
        rows = rng.choice([1, 2, 128, 254, 255], (12, size)) * (rng.random((12, size)) < density)
        rows[::3] = np.sort(rows[::3])  # runs that are not zero
        rows[:, 0] = rng.integers(5, size=len(rows))
        colours = chunk(b"PLTE", rng.bytes(3 << depth)) if colour_type == 3 else b""
        stream = zlib.compress(rows.astype("u1").tobytes())
        file = png(width, len(rows), stream, depth, colour_type, before=colours)
        assert_equals_pillow(file, read_png(file))


@given(seed=st.integers(0, 1 << 30), form=st.sampled_from([*FORMS, (16, 0), (8, 2)]))
@settings(max_examples=40)
def test_streams_of_long_runs_equal_pillow(seed, form):
    """Rows that repeat earlier ones, moved a little, give copies from far and near."""
    rng = np.random.default_rng(seed)
    depth, colour_type = form
    size = 1 + 1200 * (3 if colour_type == 2 else 1)
    rows = np.zeros((120, size), "u1")
    for y in rng.integers(120, size=60):
        rows[y] = np.roll(rows[y - rng.integers(30)], rng.integers(3))
        start, period = rng.integers(size - 300), rng.choice([1, 1, 1, 2, 5])
        length = rng.integers(300 if period == 1 else 20)
        rows[y, start : start + length] = np.resize(rng.choice([0, 1, 85, 255], period), length)
    rows[:, 0] = rng.integers(5, size=120) * rng.integers(2)
    colours = chunk(b"PLTE", rng.bytes(3 << depth)) if colour_type == 3 else b""
    stream = zlib.compress(rows.tobytes(), int(rng.choice([6, 9])))
    file = png(9600 // depth - (depth < 8), 120, stream, depth, colour_type, before=colours)
    assert_equals_pillow(file, read_png(file))


def test_speckle_of_more_runs_than_are_packed_at_once(tmp_path):
    speckle = np.random.default_rng(0).integers(3, size=(800, 900), dtype="u1")
    [path] = save(tmp_path, [speckle], compress_level=1).iterdir()
    assert np.array_equal(read_png(str(path)).mask.unpack("u1"), speckle)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("level", [0, 1, 9])
def test_every_kind_of_deflate_block_and_copy(level, strategy):
    """Rare values get long codes, and each period gives copies from another distance."""
    rng = np.random.default_rng(level)
    periods = [*range(1, 70), 257, 258, 259, 5000, 32000]
    parts = [np.resize(rng.geometric(0.3, x) * 7, 2 * x + rng.integers(4000)) for x in periods]
    rows = np.resize(np.concatenate(parts), (400, 1001)).astype("u1")
    rows[:, 0] = 0
    deflater = zlib.compressobj(level, strategy=strategy)
    stream = deflater.compress(rows[:100].tobytes()) + deflater.flush(zlib.Z_SYNC_FLUSH)
    stream += deflater.compress(rows[100:].tobytes()) + deflater.flush()
    assert np.array_equal(read_png(png(1000, 400, stream)).mask.unpack("u1"), rows[:, 1:])


def test_a_damaged_stream_passes_only_if_zlib_reads_the_same():
    rng = np.random.default_rng(0)
    rows = np.c_[np.zeros(24, "u1"), rng.geometric(0.7, (24, 40)).astype("u1")]
    sound = zlib.compress(rows.tobytes())
    for bit in range(16, 8 * len(sound)):
        stream = bytearray(sound)
        stream[bit // 8] ^= 1 << bit % 8
        [read] = read_pngs([png(40, 24, bytes(stream))])
        if not isinstance(read, ReadError):
            assert len(zlib.decompress(stream)) == rows.size
            assert_equals_pillow(png(40, 24, bytes(stream)), read)
    for size in range(len(sound)):
        with pytest.raises(ReadError, match="damaged"):
            read_png(png(40, 24, sound[:size]))


def test_pngsuite_equals_pillow(data):
    taken = 0
    for path in sorted((data / "pngsuite").glob("*.png")):
        file = path.read_bytes()
        stored = read_png(file)
        if file[25] in (0, 3) and file[28] == 0 and b"tRNS" not in file:
            assert stored is not None, path
        if stored is not None:
            assert_equals_pillow(file, stored)
            taken += 1
    assert taken > 80


def test_real_masks_equal_pillow(data):
    folders = ["davis2016", "davis2017", "cdnet", "hall-monitor/groundtruth", "ucsd", "tasks"]
    paths = [path for name in folders for path in sorted((data / name).rglob("*.png"))[::251]]
    paths += (data / "formats").rglob("*.png")
    masks = list(read_pngs([str(path) for path in paths]))
    assert sum(stored is None for stored in masks) < 5
    for path, stored in zip(paths, masks, strict=True):
        if stored is not None:
            assert_equals_pillow(path.read_bytes(), stored)


@pytest.mark.parametrize("zipped", [False, True])
def test_a_batch_keeps_its_order_and_names_a_bad_file(tmp_path, zipped):
    frames = clip(count=150, objects=(1, 2))
    folder = save(tmp_path / "a", frames)
    (folder / "00003.png").write_bytes(interlaced(frames[3]))
    Image.open(folder / "00004.png").save(folder / "00004.bmp")
    (folder / "00140.png").write_bytes((folder / "00140.png").read_bytes()[:-20])
    source = Files(str(folder))
    if zipped:
        with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for path in folder.iterdir():
                archive.write(path, path.name)
        source = Members(Archive(str(tmp_path / "a.zip")), "", None)
    names = [f"{index:05}.{'bmp' if index == 4 else 'png'}" for index in range(150)]
    batch = source.read_many(names)
    assert np.array_equal([next(batch).mask.unpack() for _ in range(140)], frames[:140])
    with pytest.raises(ReadError, match=r"00140\.png: the PNG is damaged: it is truncated"):
        next(batch)
    batch = source.read_many(["00000.png", "absent.png", "00001.png"])
    assert next(batch).contents.values == (1, 2)
    with pytest.raises(ReadError, match=r"cannot read .*absent\.png"):
        next(batch)


ROWS = (b"\0" + bytes(range(8))) * 8
SOUND = png(8, 8, zlib.compress(ROWS))


def test_every_truncation_and_flipped_bit_is_refused():
    assert read_png(SOUND).contents.values == tuple(range(1, 8))
    for position in range(4, len(SOUND)):
        flipped = bytearray(SOUND)
        flipped[position] ^= 4
        for damaged in (SOUND[:position], bytes(flipped)):
            with pytest.raises(ValueError, match="the PNG is"):
                read_png(damaged)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (png(8, 8, zlib.compress(ROWS)[:-1] + b"\0"), "checksum"),
        (png(8, 8, zlib.compress(ROWS)[:-4]), "end early"),
        (png(8, 1 << 17, zlib.compress(ROWS)[:-6]), "end early"),
        (png(8, 1 << 17, zlib.compress(ROWS * (1 << 14))[:-1] + b"\0"), "checksum"),
        (png(8, 1 << 14, zlib.compress(bytes(9 << 14))[:-1] + b"\0"), "checksum"),
        (png(8, 1 << 14, zlib.compress(bytes(10 << 14))), "more pixels"),
        (png(8, 1 << 14, zlib.compress(b"\5" + bytes((9 << 14) - 1))), "unknown filter"),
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
