"""The same masks give the same scores in every form that they are saved in."""

import io
import re
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image

import maskgauge as mg
from mask_files import (
    COLOURS,
    assert_scores,
    clip,
    grey,
    interlaced,
    npy,
    palette,
    refusal,
    rgb,
    save,
)
from maskgauge.files.formats import limits
from maskgauge.files.layout.companions import with_images
from maskgauge.files.layout.listing import list_clips
from maskgauge.files.masks import Masks, write_mask


def with_alpha(colour, alpha):
    return Image.fromarray(np.dstack(np.broadcast_arrays(*colour, alpha)).astype("u1"))


def npz(array):
    file = io.BytesIO()
    np.savez_compressed(file, mask=array)
    return file.getvalue()


BINARY = {
    "1-bit": {"image": lambda x: Image.fromarray(x > 0)},
    **{f"{n}-bit palette": {"image": palette, "bits": n} for n in (1, 2, 4, 8)},
    "grey 0/1": {},
    "grey 0/128": {"image": lambda x: grey(128 * x)},
    "grey 0/255": {"image": lambda x: grey(255 * x)},
    "16-bit": {"image": lambda x: Image.fromarray((65535 * x).astype("u2"))},
    "16-bit 0/1": {"image": lambda x: Image.fromarray(x.astype("u2"))},
    "white first": {"image": lambda x: palette(1 - x, [[255] * 3, [0] * 3])},
    "red first": {"image": lambda x: palette(1 - x, [[255, 0, 0], [0] * 3])},
    "nearly grey": {"image": lambda x: palette(x, [[4, 2, 4], [252, 254, 252]]), "suffix": ".gif"},
    "index 255": {"image": lambda x: palette(255 * x)},
    "black palette": {"image": lambda x: palette(x, np.zeros((256, 3)))},
    "RGB": {"image": lambda x: grey(255 * x).convert("RGB")},
    "RGB green": {"image": lambda x: rgb(x, [[0, 0, 0], [0, 255, 0]])},
    "RGBA": {"image": lambda x: grey(255 * x).convert("RGBA")},
    "RGBA cut out": {"image": lambda x: with_alpha((255, 255 - 255 * x, 255), 255 * x)},
    "white, in alpha": {"image": lambda x: with_alpha((255, 255, 255), 255 * x)},
    "black, in alpha": {"image": lambda x: with_alpha((0,), 255 * x)},
    "grey with alpha": {"image": lambda x: grey(255 * x).convert("LA")},
    "interlaced": {"image": lambda x: interlaced(255 * x)},
    "GIF": {"image": lambda x: grey(255 * x), "suffix": ".gif"},
    "palette GIF": {"image": palette, "suffix": ".gif"},
    "BMP": {"image": lambda x: grey(255 * x), "suffix": ".bmp"},
    "1-bit BMP": {"image": lambda x: Image.fromarray(x > 0), "suffix": ".bmp"},
    "TIFF": {"suffix": ".tif", "compression": "tiff_lzw"},
    "float TIFF": {"image": lambda x: Image.fromarray(x.astype("f4")), "suffix": ".TIFF"},
    "JPEG": {"image": lambda x: grey(255 * x).convert("RGB"), "suffix": ".jpg"},
    "JPEG named PNG": {"image": lambda x: grey(255 * x), "format": "JPEG"},
    "bool npy": {"image": lambda x: npy(x > 0), "suffix": ".npy"},
    "float npy": {"image": lambda x: npy(np.asfortranarray(x[None], ">f4")), "suffix": ".npy"},
    "npz": {"image": npz, "suffix": ".npz"},
}
LABELLED = {
    "grey": {},
    "palette": {"image": palette},
    "4-bit palette": {"image": palette, "bits": 4},
    "16-bit": {"image": lambda x: Image.fromarray(x.astype("u2"))},
    "npy": {"image": npy, "suffix": ".npy"},
    "RGB": {"image": rgb},
    "RGBA": {"image": lambda x: rgb(x).convert("RGBA")},
    "a palette for each file": {"image": lambda x: rgb(x).quantize(8)},
    "optimized GIF": {"image": palette, "suffix": ".gif", "optimize": True},
}


@pytest.mark.parametrize("form", BINARY)
def test_binary_forms(tmp_path, form):
    references, predictions = clip(count=5), clip(2, count=5)
    references[0] = predictions[0] = predictions[3] = 0
    expected = mg.score_sequence(references, predictions)
    forms = {"form": BINARY[form], "grey": BINARY["grey 0/255"], "palette": {"image": palette}}
    for name, options in forms.items():
        save(tmp_path / "a" / name, references, **options)
        save(tmp_path / "b" / name, predictions, **options)
    for first, second in [("form", x) for x in forms] + [("grey", "form"), ("palette", "form")]:
        assert_scores(mg.evaluate(tmp_path / "a" / first, tmp_path / "b" / second), expected)


@pytest.mark.parametrize("form", LABELLED)
def test_labelled_forms(tmp_path, form):
    references, predictions = clip(objects=(1, 2, 7)), clip(2, objects=(1, 2, 7))
    # Frames that would be misread if each were taken by itself.
    references[1][references[1] != 7] = 0
    predictions[2][predictions[2] != 7] = 0
    predictions[3][predictions[3] != 2] = 0
    expected = mg.score_sequence(references, predictions, labels="all")
    own = [
        save(tmp_path / x, y, **LABELLED[form]) for x, y in (("a", references), ("b", predictions))
    ]
    usual = save(tmp_path / "c", references, palette), save(tmp_path / "d", predictions, palette)
    assert_scores(mg.evaluate(usual[0], own[1]), expected)
    assert_scores(mg.evaluate(own[0], usual[1]), expected)
    assert mg.evaluate(*own).summary() == pytest.approx(expected.summary())


def test_forms_mixed_in_one_folder(tmp_path):
    ramp = np.arange(256).repeat(3)
    images = [
        lambda x: palette(x, [[0] * 3, [255] * 3]),
        lambda x: palette(255 * x, ramp),
        BINARY["1-bit"]["image"],
        BINARY["RGB"]["image"],
    ]
    for index, (frame, image) in enumerate(zip(clip(1), images, strict=True)):
        save(tmp_path / "b", [frame], image, [str(index)])
        report = mg.evaluate(save(tmp_path / "a", clip()[: index + 1]), tmp_path / "b")
        assert_scores(report, mg.score_sequence(clip()[: index + 1], clip(1)[: index + 1]))


def test_sparse_labels_above_255(tmp_path):
    frames = clip(objects=(255, 26001, 26002)), clip(1, objects=(7, 26001, 26002))
    paths = [save(tmp_path / x, y, **LABELLED["16-bit"]) for x, y in zip("ab", frames, strict=True)]
    assert_scores(mg.evaluate(*paths), mg.score_sequence(*frames, labels="all"))


def save_stack(path, frames):
    if path.suffix in (".npy", ".npz"):
        path.write_bytes((npy if path.suffix == ".npy" else npz)(frames))
    else:
        first, *rest = map(grey, frames)
        first.save(path, save_all=True, append_images=rest)
    return path


@pytest.mark.parametrize("suffix", [".tif", ".npy", ".npz"])
def test_a_stack_is_frames_or_a_volume_as_the_option_says(tmp_path, suffix):
    frames = clip(objects=(1, 2)), np.asfortranarray(clip(1, objects=(1, 2)))
    paths = [save_stack(tmp_path / f"{x}{suffix}", y) for x, y in zip("ab", frames, strict=True)]
    assert re.search("--stack frames .* --stack volume", refusal(*paths))
    sequence = mg.score_sequence(*frames, labels="all")
    assert_scores(mg.evaluate(*paths, stack="frames"), sequence)
    assert_scores(mg.evaluate(paths[0], save(tmp_path / "c", frames[1]), stack="frames"), sequence)
    report = mg.evaluate(*paths, "surface", stack="volume", spacing=(3, 1, 1))
    assert_scores(report, mg.score_labels(*frames, "surface", spacing=(3, 1, 1)))


def test_a_folder_of_stacks_and_an_npz_of_frames(tmp_path):
    for side, shift in (("a", 0), ("b", 1)):
        (tmp_path / side).mkdir()
        for name in ("x.tif", "y.npy"):
            save_stack(tmp_path / side / name, clip(shift))
        np.savez(tmp_path / f"{side}.npz", *clip(shift, count=12))
    report = mg.evaluate(tmp_path / "a", tmp_path / "b", stack="frames")
    assert list(report.sequences["sequence"]) == ["x", "y"]
    assert report.summary() == pytest.approx(mg.score_sequence(clip(), clip(1)).summary())
    report = mg.evaluate(tmp_path / "a.npz", tmp_path / "b.npz")
    assert_scores(report, mg.score_sequence(clip(count=12), clip(1, count=12)))


@pytest.mark.parametrize("wrapper", ["", "results/", "Annotations/", "run\\final\\"])
def test_zip_archives(tmp_path, wrapper):
    for name, shift in (("one", 1), ("zwölf", 2)):
        save(tmp_path / "a" / name, clip(), palette)
        save(tmp_path / "b" / name, clip(shift), palette)
    with zipfile.ZipFile(tmp_path / "b.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in (tmp_path / "b").glob("*/*"):
            name = f"{path.parent.name}/{path.name}".replace("ö", "o\u0308")
            archive.write(path, wrapper + name)
            archive.writestr(f"__MACOSX/{wrapper}{name}", b"litter")
    zipped, unzipped = (mg.evaluate(tmp_path / "a", tmp_path / x) for x in ("b.zip", "b"))
    zipped.prediction = unzipped.prediction
    assert zipped == unzipped


def test_archives_past_the_limits_are_refused(tmp_path, monkeypatch):
    reference = save(tmp_path / "a", clip())
    archive = shutil.make_archive(tmp_path / "b", "zip", reference)
    monkeypatch.setattr(limits, "MOST_ARCHIVE_BYTES", 200)
    assert "b.zip: it expands past the limit" in refusal(reference, archive)
    monkeypatch.setattr(limits, "MOST_PICTURE_BYTES", 20)
    assert ".png expands to" in refusal(reference, archive)
    (tmp_path / "b.zip").write_bytes(b"PK")
    assert "b.zip: File is not a zip file" in refusal(reference, archive)


@pytest.mark.parametrize("form", ["grey 0/255", "RGB", "GIF", "BMP", "TIFF", "bool npy", "npz"])
@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_truncated_or_empty_file_is_named(tmp_path, form, share):
    path = sorted(save(tmp_path / "b", clip(), **BINARY[form]).iterdir())[2]
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    assert f"cannot read {path}: " in refusal(save(tmp_path / "a", clip()), tmp_path / "b")


def test_arrays_that_are_not_masks(tmp_path):
    huge = npy(np.zeros((10, 10), "u1")).replace(b"(10, 10), }" + b" " * 8, b"(100000, 100000), }")
    for contents, cause in [
        (huge, "limit"),
        (npy(np.array([[None]])), "object values"),
        (npy(np.zeros(5)), "shape (5,)"),
        (npy(np.full((3, 3), np.nan)), "NaN"),
    ]:
        (tmp_path / "a.npy").write_bytes(contents)
        assert cause in refusal(tmp_path / "a.npy", tmp_path / "a.npy")


def test_real_colour_and_tiff_masks(data):
    folder = data / "formats/coco_panoptic/panoptic_examples"
    report = mg.evaluate(folder, folder, stills=True)
    colours = np.asarray(Image.open(folder / "000000142238.png")) @ [1, 256, 65536]
    labels, areas = np.unique(colours[colours > 0], return_counts=True)
    first = report["frame"] == "000000142238"
    assert (list(report["label"][first]), list(report["tp"][first])) == (list(labels), list(areas))

    folder = data / "formats/stardist_tiff"
    assert len(mg.evaluate(folder / "mask2d.tif", folder / "mask2d.tif")["label"]) == 125
    volume = mg.evaluate(folder / "mask3d.tif", folder / "mask3d.tif", stack="volume")
    frames = mg.evaluate(folder / "mask3d.tif", folder / "mask3d.tif", stack="frames")
    assert volume["tp"].sum() == frames["tp"].sum() > 0
    assert len(set(frames["frame"])) == 31


def test_images_and_masks_as_arrays(tmp_path):
    names = [f"frame_{index}" for index in (8, 9, 10, 11)]
    save(tmp_path / "video/input", clip(objects=(1, 2)), rgb, names)
    (tmp_path / "video/groundtruth").mkdir()
    for index, mask in enumerate(clip(), 8):
        write_mask(tmp_path / f"video/groundtruth/gt{index:04}.png", mask)
    [(masks, images)] = with_images(tmp_path / "video", tmp_path / "video")
    np.testing.assert_array_equal(list(Masks(masks).binary()), clip() > 0)
    pictures = [images.source.picture(item) for item in images.items]
    np.testing.assert_array_equal(pictures, COLOURS[clip(objects=(1, 2))])

    [labelled] = list_clips(tmp_path / "video/input").clips
    with pytest.raises(ValueError, match="binary=True"):
        next(Masks(labelled).binary())
    assert next(Masks(labelled, binary=True).binary()).sum() == 120
    (tmp_path / "video/input/frame_9.png").unlink()
    with pytest.raises(ValueError, match="no image for:\n  video: gt0009"):
        with_images(tmp_path / "video", tmp_path / "video")
