"""The ways in which TIFF stores pages, samples, missing data and spacing."""

import numpy as np
import pytest
import tifffile
from PIL import Image

import maskgauge as mg
from mask_files import COLOURS, assert_scores, clip, grey, refusal, save
from maskgauge.errors import ReadError
from maskgauge.files.formats.raster import NO_DATA
from maskgauge.files.formats.stacks import Pages
from maskgauge.files.sources import Files

LABELS = clip(objects=(1, 2), count=6).astype("u1")
GREY = {"photometric": "minisblack"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.tif"


def read(path, stack=None):
    return Files(str(path.parent), stack).read(path.name)


def write_each(path, images, options):
    with tifffile.TiffWriter(path) as writer:
        for image, each in zip(images, options, strict=False):
            writer.write(image, **each)


def test_white_is_zero_keeps_the_stored_values(path):
    tifffile.imwrite(path, LABELS[0] > 0)
    assert np.array_equal(read(path).mask.unpack(), 255 * (LABELS[0] > 0))
    tifffile.imwrite(path, LABELS[0], photometric="miniswhite")
    assert np.array_equal(read(path).mask.unpack(), LABELS[0])


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", ["i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"])
def test_every_sample_type_keeps_its_values(path, dtype, order):
    top = 1000 if dtype[0] == "f" else min(np.iinfo(dtype).max, 1 << 62)
    labels = np.array([0, 1, top], dtype)[LABELS[0]]
    tifffile.imwrite(path, labels, byteorder=order, compression="lzw", tile=(16, 16), bigtiff=True)
    stored = read(path)
    assert np.array_equal(stored.levels if dtype[0] == "f" else stored.mask.unpack(), labels)


LAYOUTS = {
    "pages": lambda path, x: tifffile.imwrite(path, x, **GREY),
    "no metadata": lambda path, x: tifffile.imwrite(path, x, metadata=None, **GREY),
    "planes as RGB": lambda path, x: tifffile.imwrite(
        path, x, photometric="rgb", planarconfig="separate"
    ),
    "planar bands": lambda path, x: tifffile.imwrite(path, x, planarconfig="separate", **GREY),
    "interleaved bands": lambda path, x: tifffile.imwrite(
        path, np.moveaxis(x, 0, -1), planarconfig="contig", **GREY
    ),
    "volumetric tiles": lambda path, x: tifffile.imwrite(path, x, tile=(2, 16, 16), **GREY),
    "ImageJ": lambda path, x: tifffile.imwrite(path, x, imagej=True),
    "ImageJ, one directory": lambda path, x: tifffile.imwrite(path, x, imagej=True, truncate=True),
    "one directory": lambda path, x: tifffile.imwrite(path, x, truncate=True, **GREY),
    "OME": lambda path, x: tifffile.imwrite(path, x, ome=True, **GREY),
    "unit axes": lambda path, x: tifffile.imwrite(path, x[None, :, None], **GREY),
    "a series each": lambda path, x: write_each(path, x, [{}] * len(x)),
    "mixed compression": lambda path, x: write_each(
        path, x, [{"metadata": None}, {"metadata": None, "compression": "zlib"}] * len(x)
    ),
    "with a thumbnail": lambda path, x: write_each(
        path, [x, x[0, ::4, ::4]], [GREY, {"subfiletype": 1}]
    ),
}


@pytest.mark.parametrize("count", [3, 4])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_of_slices_is_read_whole(path, layout, count):
    LAYOUTS[layout](path, LABELS[:count])
    with pytest.raises(ReadError, match=f"it holds {count} "):
        read(path)
    assert np.array_equal(read(path, "volume").mask.unpack(), LABELS[:count])
    pages = Pages(Files(str(path.parent)), path.name)
    frames = [frame.mask.unpack() for frame in pages.read_many(range(pages.count()))]
    assert np.array_equal(frames, LABELS[:count])


def test_a_pyramid_is_its_largest_level(path):
    levels = [LABELS[0], LABELS[0, ::2, ::2]]
    for first in ({}, {"subifds": 1}):
        write_each(path, levels, [first, {"subfiletype": 1}])
        assert np.array_equal(read(path).mask.unpack(), LABELS[0])
    write_each(path, levels[::-1], [{"subfiletype": 1}, {}])
    assert np.array_equal(read(path).mask.unpack(), LABELS[0])


@pytest.mark.parametrize("white", [1, 255])
def test_a_band_for_each_class_is_not_taken_for_alpha(path, white):
    bands = (white * np.eye(5, dtype="u1"))[clip(objects=(1, 2, 4))[0], 1:]
    tifffile.imwrite(path, bands, photometric="rgb", metadata=None)
    with pytest.raises(ReadError, match="4 bands"):
        read(path)
    assert np.array_equal(read(path, "volume").mask.unpack(), np.moveaxis(bands, -1, 0))


def test_what_is_neither_a_volume_nor_frames_is_refused(path):
    tifffile.imwrite(path, LABELS.reshape(3, 2, 24, 40), imagej=True)
    with pytest.raises(ReadError, match=r"ZCYX and the shape \(3, 2, 24, 40\)"):
        read(path, "volume")
    write_each(path, [LABELS[0], LABELS[0, :12, :20]], [{"metadata": None}] * 2)
    with pytest.raises(ReadError, match="differ in size"):
        read(path, "volume")


@pytest.mark.parametrize("layout", ["no metadata", "ImageJ", "one directory", "a series each"])
def test_a_truncated_stack_is_never_a_shorter_one(path, layout):
    LAYOUTS[layout](path, LABELS)
    sound = path.read_bytes()
    for size in range(100, len(sound) - 200, 331):
        path.write_bytes(sound[:size])
        with pytest.raises(ReadError):
            read(path, "volume")


def test_colours(path):
    numbers = COLOURS[LABELS[0]] @ [1, 256, 65536]
    for mode in ("RGB", "RGBA", "CMYK"):
        Image.fromarray(COLOURS[LABELS[0]]).convert(mode).save(path)
        assert np.array_equal(read(path).mask.unpack(), numbers)
    planes = np.moveaxis(COLOURS[LABELS[0]], -1, 0)
    tifffile.imwrite(path, planes, photometric="rgb", planarconfig="separate", metadata=None)
    assert np.array_equal(read(path).mask.unpack(), numbers)
    tifffile.imwrite(path, LABELS[0], colormap=COLOURS.T * np.uint16(257))
    assert np.array_equal(read(path).mask.unpack(), LABELS[0])
    assert read(path).contents.palette == COLOURS.tobytes()


@pytest.mark.parametrize("code", range(1, 9))
def test_orientation_is_that_of_pillow(path, code):
    tifffile.imwrite(path, LABELS[0], extratags=[(274, "H", 1, code)], compression="zlib")
    assert np.array_equal(read(path).mask.unpack(), np.asarray(Image.open(path)))


@pytest.mark.parametrize(
    ("dtype", "mark", "void"), [("u1", 9, 9), ("i2", -9999, -9999), ("f4", np.nan, NO_DATA)]
)
def test_missing_data_are_void(path, dtype, mark, void):
    reference = (clip()[0]).astype(dtype)
    reference[:, 10:] = mark
    tifffile.imwrite(path, reference, extratags=[(42113, "s", 0, str(mark))])
    assert read(path).contents.void == (void,)
    grey(clip(2)[0]).save(path.with_name("b.png"))
    assert mg.evaluate(path, path.with_name("b.png")).summary()["iou"] == 6 / 8


def test_a_mask_page_marks_missing_data(path):
    known = np.broadcast_to(np.arange(40) < 10, (24, 40))
    options = [{"metadata": None}, {"subfiletype": 4, "photometric": "mask", "metadata": None}]
    write_each(path, [LABELS[0], known], options)
    assert read(path).contents.void == (NO_DATA,)
    assert np.array_equal(read(path).mask.unpack(), np.where(known, LABELS[0].astype(int), NO_DATA))


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "resolution": (2, 4), "metadata": {"spacing": 3, "unit": "um"}},
        {
            "ome": True,
            "metadata": {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 3000}
            | {"PhysicalSizeZUnit": "nm"},
        },
    ],
    ids=["ImageJ", "OME"],
)
def test_a_volume_is_scored_in_its_declared_spacing(path, options):
    prediction = clip(2, objects=(1, 2), count=6).astype("u1")
    tifffile.imwrite(path, LABELS, **options)
    tifffile.imwrite(path.with_name("b.tif"), prediction, resolution=(72, 72))
    report = mg.evaluate(path, path.with_name("b.tif"), "surface", stack="volume")
    assert_scores(report, mg.score_labels(LABELS, prediction, "surface", spacing=(3, 0.25, 0.5)))


def test_real_files_of_imagej_and_gdal(data, tmp_path):
    for path in (data / "formats/imagej").glob("*.tif"):
        [copy] = save(tmp_path, [tifffile.imread(path)]).iterdir()
        assert mg.evaluate(copy, path).summary()["iou"] == 1
    for path in (data / "formats/geotiff_bands").glob("*.tif"):
        assert "bands" in refusal(path, path)
        assert mg.evaluate(path, path, stack="volume")["tp"].sum() == tifffile.imread(path).sum()
