"""Transparency, animations and lossy compression in the formats of single images."""

import io
import zlib

import imagecodecs
import numpy as np
import pytest
from PIL import Image

import maskgauge as mg
from mask_files import COLOURS, assert_scores, chunk, clip, grey, npy, palette, png, rgb, save
from maskgauge.errors import ReadError
from maskgauge.files.formats.stacks import Pages
from maskgauge.files.formats.stored import Soft
from maskgauge.files.sources import Files

Y, X = np.mgrid[:64, :80]
RAMP = np.clip((20 - np.hypot(Y - 30, X - 40)) / 8 + 0.5, 0, 1)
DISC = RAMP >= 0.5
PHOTO = np.random.default_rng(0).integers(256, size=(64, 80, 3), dtype="u1") // 32 * 32
PHOTO[28:32] = 0  # Black is part of the object, too.
MOVING = np.roll(clip(), 1, axis=2)
WHITE, BLACK, RED = [255] * 3, [0] * 3, [255, 0, 0]


def read(path, stack=None):
    return Files(str(path.parent), stack).read(path.name)


def with_alpha(colours, alpha):
    return np.dstack([np.broadcast_to(colours, (*alpha.shape, 3)), alpha])


TRANSPARENT = {
    "black on entry 0": {"image": lambda x: palette(x, [WHITE, BLACK]), "transparency": 0},
    "black on entry 1": {"image": lambda x: palette(1 - x, [BLACK, WHITE]), "transparency": 1},
    "red on entry 1": {"image": lambda x: palette(1 - x, [RED, WHITE]), "transparency": 1},
    "one colour": {"image": lambda x: palette(1 - x, [RED, RED]), "transparency": 1},
    "black on level 255": {"image": lambda x: grey(255 - 255 * x), "transparency": 255},
    "white on level 90": {"image": lambda x: grey(90 + 165 * x), "transparency": 90},
    "unused": {"image": lambda x: grey(255 * x), "transparency": 7},
}
PNG_ONLY = {
    "half opaque": {"image": lambda x: palette(x, [WHITE, RED]), "transparency": b"\0\x80"},
    "colour key": {"image": lambda x: rgb(x, [RED, BLACK]), "transparency": tuple(RED)},
    "1 bit": {"image": lambda x: Image.fromarray(x == 0), "transparency": 1},
    "16 bits": {
        "image": lambda x: Image.fromarray((1 - x).astype("u2") * 300),
        "transparency": 300,
    },
}


@pytest.mark.parametrize(
    ("form", "suffix"),
    [(x, y) for x in TRANSPARENT for y in (".png", ".gif")] + [(x, ".png") for x in PNG_ONLY],
)
def test_transparent_entries_are_background(tmp_path, form, suffix):
    references, predictions = clip(), clip(2)
    predictions[1] = 0
    save(tmp_path / "a", 255 * references)
    save(tmp_path / "b", predictions, suffix=suffix, **(TRANSPARENT | PNG_ONLY)[form])
    report = mg.evaluate(tmp_path / "a", tmp_path / "b")
    assert_scores(report, mg.score_sequence(references, predictions))


def test_a_transparent_level_of_two_bits(tmp_path):
    stream = zlib.compress(b"\0\x6d")  # the levels 1, 2, 3, 1
    (tmp_path / "a.png").write_bytes(png(4, 1, stream, depth=2, before=chunk(b"tRNS", b"\0\1")))
    assert read(tmp_path / "a.png").mask.unpack().tolist() == [[0, 170, 255, 0]]


@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_indices_stay_labels_on_a_transparent_background(tmp_path, name):
    labels = clip(objects=(1, 2, 7))[0]
    palette(labels).save(tmp_path / name, transparency=0, optimize=False)
    assert np.array_equal(read(tmp_path / name).mask.unpack(), labels)


@pytest.mark.parametrize("colours", [PHOTO, RED, BLACK], ids=["photograph", "red", "black"])
@pytest.mark.parametrize("alpha", [RAMP, DISC], ids=["soft", "hard"])
@pytest.mark.parametrize("form", ["png", "png16", "webp", "lossy webp", "tif"])
def test_the_alpha_of_a_cut_out_is_cut(tmp_path, colours, alpha, form):
    pixels = with_alpha(colours, np.rint(255 * alpha)).astype("u1")
    path = tmp_path / f"b.{form.removesuffix('16').removeprefix('lossy ')}"
    if form == "png16":
        path.write_bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels, "u2") * 257))
    else:
        Image.fromarray(pixels).save(path, lossless=form != "lossy webp")
    grey(255 * DISC).save(tmp_path / "a.png")
    assert mg.evaluate(tmp_path / "a.png", path, threshold=0.5).summary()["iou"] == 1


@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_a_cut_out_photograph_in_a_palette(tmp_path, name):
    image = Image.fromarray(with_alpha(PHOTO * DISC[..., None], 255 * DISC).astype("u1"))
    (image.quantize(200) if name == "a.png" else image).save(tmp_path / name)
    assert np.array_equal(read(tmp_path / name).mask.unpack(), 255 * DISC)


def test_an_overlay_with_an_opacity_for_each_colour_keeps_its_labels(tmp_path):
    labels = clip(objects=(1, 2))[0]
    Image.fromarray(with_alpha(COLOURS[labels], 100 * labels).astype("u1")).save(tmp_path / "a.png")
    assert np.array_equal(read(tmp_path / "a.png").mask.unpack(), COLOURS[labels] @ [1, 256, 65536])


def test_several_channels_of_16_bits(tmp_path):
    labels = clip(objects=(1, 2))[0].astype("u2")

    def values(pixels):
        (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(pixels.astype("u2")))
        return read(tmp_path / "a.png").mask.unpack()

    assert np.array_equal(values(np.dstack([labels] * 3)), labels)
    assert np.array_equal(values(np.dstack([labels, labels * 0 + 65535])), labels)
    assert np.array_equal(
        values(COLOURS[labels] * np.uint16(257)), COLOURS[labels] @ [1, 256, 65536]
    )
    with pytest.raises(ReadError, match="8 bits do not tell them apart"):
        values(np.dstack([labels, labels * 0, labels * 0]))


def test_all_of_pngsuite_is_read(data):
    source = Files(str(data / "pngsuite"))
    for path in sorted((data / "pngsuite").glob("*.png")):
        assert source.picture(path.name).shape[:2] == Image.open(path).size[::-1]
        if path.read_bytes()[24:26] not in (b"\x10\x02", b"\x10\x06"):  # ramps of wide colours
            assert source.read(path.name).mask.shape == Image.open(path).size[::-1]


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("name", ["a.jpg", "a.webp", "a.tif"])
def test_lossy_compression_is_known(tmp_path, name, mode):
    grey(255 * DISC).convert(mode).save(tmp_path / name, compression="jpeg")
    levels = read(tmp_path / name)
    assert isinstance(levels, Soft)
    assert levels.white == 255
    assert np.array_equal(levels.levels >= 128, DISC)
    rgb(DISC.astype(int), [BLACK, RED]).save(tmp_path / name, compression="jpeg")
    with pytest.raises(ReadError, match="it is a colour"):
        read(tmp_path / name)


def test_lossless_webp_holds_labels(tmp_path):
    labels = clip(objects=(1, 2))[0]
    grey(labels).save(tmp_path / "a.webp", lossless=True)
    assert np.array_equal(read(tmp_path / "a.webp").mask.unpack(), labels)


@pytest.mark.parametrize("white", [5, 255, 1000, 65535])
def test_pgm_keeps_its_values(tmp_path, white):
    values = np.array([[0, 1, 2, white]], "u1" if white < 256 else ">u2")
    (tmp_path / "a.pgm").write_bytes(b"P5 4 1 %d\n" % white + values.tobytes())
    stored = read(tmp_path / "a.pgm")
    assert np.array_equal(stored.mask.unpack(), values)
    assert stored.contents.white == white


def animate(path, frames, image=grey, **options):
    first, *rest = map(image, frames)
    first.save(path, save_all=True, append_images=rest, duration=40, lossless=True, **options)
    return path


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("b.png", {}),
        ("b.apng", {"image": palette}),
        ("b.png", {"image": palette, "transparency": 0, "disposal": 1}),
        ("b.png", {"image": rgb, "default_image": True}),
        ("b.gif", {}),
        ("b.gif", {"image": palette, "transparency": 0, "disposal": 2}),
        ("b.webp", {}),
    ],
)
def test_every_frame_of_an_animation_is_read(tmp_path, name, options):
    frames = MOVING * (1 if "image" in options else 255)
    path = animate(tmp_path / name, frames, **options)
    with pytest.raises(ReadError, match="4 pages"):
        read(path)
    assert np.array_equal(read(path, "volume").mask.unpack() != 0, frames != 0)
    pages = Pages(Files(str(tmp_path)), name)
    for index in (2, 3, 0, 1):
        assert np.array_equal(pages.read(index).mask.unpack() != 0, frames[index] != 0)
    report = mg.evaluate(save(tmp_path / "a", 255 * clip()), path, stack="frames")
    assert_scores(report, mg.score_sequence(clip(), MOVING))


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.webp"])
def test_an_animation_whose_equal_frames_were_joined_is_refused(tmp_path, name):
    path = animate(tmp_path / name, 255 * clip()[[0, 1, 1, 2, 3]])
    with pytest.raises(ReadError, match="frame 1 lasts 80 ms"):
        read(path, "volume")


def test_pictures_keep_their_type(tmp_path):
    wide = PHOTO * np.uint16(200)
    files = {
        "a.png": (imagecodecs.png_encode(wide), wide),
        "b.png": (imagecodecs.png_encode(with_alpha(PHOTO, DISC).astype("u1")), PHOTO),
        "c.tif": (imagecodecs.tiff_encode(wide), wide),
        "d.npy": (npy(RAMP), RAMP),
        "e.npy": (npy(PHOTO), PHOTO),
    }
    for name, (contents, _) in files.items():
        (tmp_path / name).write_bytes(contents)
    pictures = Files(str(tmp_path)).pictures(list(files))
    for picture, (_, expected) in zip(pictures, files.values(), strict=True):
        np.testing.assert_array_equal(picture, expected, strict=True)


@pytest.mark.parametrize(("count", "channels"), [(1, 3), (5, 3), (5, 1)])
def test_colour_video_in_one_array(tmp_path, count, channels):
    video = np.stack([np.roll(PHOTO, shift, 0) for shift in range(count)])
    (tmp_path / "a.npy").write_bytes(npy(np.moveaxis(video, 3, channels)))
    pages = Pages(Files(str(tmp_path)), "a.npy")
    assert np.array_equal(list(pages.pictures(range(pages.count()))), video)
    with pytest.raises(ReadError, match="a mask has one channel"):
        pages.read(0)


def test_a_truncated_jpeg_is_refused(tmp_path):
    file = io.BytesIO()
    grey(255 * DISC).save(file, "JPEG")
    (tmp_path / "a.jpg").write_bytes(file.getvalue()[:-100])
    with pytest.raises(ReadError, match="truncated"):
        read(tmp_path / "a.jpg")
