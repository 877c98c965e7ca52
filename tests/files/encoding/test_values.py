"""What values mean, and what is said where that is not clear."""

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

import maskgauge as mg
from mask_files import COLOURS, advised, assert_scores, clip, grey, npy, palette, refusal, rgb, save


@pytest.fixture
def saved(tmp_path):
    def both(references, predictions, image=grey, second_image=None, **options):
        first = save(tmp_path / "a", references, image, **options)
        return first, save(tmp_path / "b", predictions, second_image or image, **options)

    return both


def names_all(message, *options):
    return all(option in message for option in options)


@pytest.mark.parametrize(
    ("image", "labels"), [(palette, (1, 2)), (grey, (1, 2)), (grey, (128, 255))]
)
def test_an_object_under_the_others_label_is_an_error(saved, image, labels):
    references, predictions = clip(objects=labels), clip(objects=labels)
    references[2], predictions[2] = clip(objects=labels[:1])[2], clip(objects=labels[1:])[2]
    report = mg.evaluate(*saved(references, predictions, image))
    assert list(report["iou"][report["frame"] == "00002"]) == [0, 0]
    assert_scores(report, mg.score_sequence(references, predictions, labels="all"))


def test_a_lone_wrong_label_among_labelled_sequences_is_an_error(tmp_path):
    for side, label in (("a", 128), ("b", 255)):
        save(tmp_path / side / "both", clip(objects=(128, 255)))
        save(tmp_path / side / "lone", clip(objects=(label,)))
    paths = tmp_path / "a", tmp_path / "b"
    assert list(mg.evaluate(*paths, **advised(*paths)[0][0]).sequences["iou"]) == [1, 1, 0, 0]


def test_no_shared_label(saved):
    paths = saved(clip(objects=(1, 2)), clip(objects=(3, 4)), palette)
    assert names_all(refusal(*paths), "{1, 2}", "{3, 4}", "--binary")
    assert mg.evaluate(*paths, binary=True).summary()["iou"] == 1
    assert "share none" in refusal(*saved(clip(), 2 * clip(), palette))


def test_an_empty_prediction_is_a_miss_and_an_empty_run_is_perfect(saved):
    report = mg.evaluate(*saved(clip(objects=(1, 2)), 0 * clip()), ["overlap", "surface"])
    assert report.summary()["iou"] == 0
    assert report.summary()["hd95"] == pytest.approx(np.hypot(24, 40))
    assert report.infinite["hd95"] == 8
    nothing = 0 * clip()
    assert_scores(mg.evaluate(*saved(nothing, nothing)), mg.score_sequence(nothing, nothing))


def test_255_beside_other_labels(saved):
    references, predictions = clip(objects=(1, 2, 255)), clip(1, objects=(1, 2, 2))
    as_void = mg.score_sequence(references, predictions, labels="all", ignore=[255])
    assert_scores(mg.evaluate(*saved(references, predictions, palette)), as_void)
    assert set(mg.evaluate(*saved(references, references, palette))["label"]) == {1, 2}

    paths = saved(references, predictions)
    assert names_all(refusal(*paths), "--ignore 255", "--labels")
    assert_scores(mg.evaluate(*paths, ignore=255), as_void)
    for labels in ("all", [1, 2]):
        expected = mg.score_sequence(references, predictions, labels=labels)
        assert_scores(mg.evaluate(*paths, labels=labels), expected)
    assert "none of the labels" in refusal(*paths, "--labels", "9")
    assert set(mg.evaluate(*saved(references, references))["label"]) == {1, 2, 255}


def test_a_labelled_reference_against_a_binary_prediction(saved):
    references, predictions = clip(objects=(255, 170)), 255 * clip(1)
    paths = saved(references, predictions)
    assert names_all(refusal(*paths), "--binary", "--ignore", "--protocol cdnet")
    assert_scores(mg.evaluate(*paths, binary=True), mg.score_sequence(references > 0, predictions))
    expected = mg.score_sequence(references, predictions, ignore=[170])
    assert_scores(mg.evaluate(*paths, ignore=[170]), expected)
    assert names_all(refusal(*paths[::-1]), "--binary", "--threshold")


def test_zero_can_be_ignored(saved):
    references, predictions = clip(objects=(1, 2)), clip(1, objects=(1, 2))
    expected = mg.score_sequence(references, predictions, labels="all", ignore=[0])
    assert_scores(mg.evaluate(*saved(references, predictions), ignore=0), expected)


def test_two_classes_that_fill_the_frame_are_both_objects_if_that_is_said(saved):
    references, predictions = 1 + clip(), 1 + clip(1)
    expected = mg.score_sequence(references, predictions, labels="all")
    assert_scores(mg.evaluate(*saved(references, predictions), labels="all"), expected)


def test_the_same_colours_at_other_indices(saved):
    swapped = COLOURS[[0, 2, 1]]
    paths = saved(
        clip(objects=(1, 2)), clip(objects=(2, 1)), palette, lambda x: palette(x, swapped)
    )
    assert names_all(refusal(*paths), "--palette index", "--palette colour")
    assert mg.evaluate(*paths, palette="colour").summary()["iou"] == 1
    assert mg.evaluate(*paths, palette="index").summary()["iou"] == 0


SOFT = gaussian_filter(clip(1).astype(float), (0, 1.5, 1.5))
SOFT[2] = 0.004  # Nothing was found, and 1 of 255 is not the object.


@pytest.mark.parametrize(
    ("image", "suffix", "thresholds"),
    [
        (lambda x: grey((255 * x).round()), ".png", (0.5, 128)),
        (lambda x: grey((255 * x).round()).convert("RGB"), ".png", (0.5,)),
        (lambda x: grey((255 * x).round()), ".gif", (0.5,)),
        (lambda x: Image.fromarray((65535 * x).round().astype("u2")), ".png", (0.5, 32768)),
        (npy, ".npy", (0.5,)),
    ],
)
def test_soft_predictions_need_a_threshold(tmp_path, image, suffix, thresholds):
    prediction = save(tmp_path / "b", SOFT, image, suffix=suffix)
    blurred = gaussian_filter(clip().astype(float), (0, 0.7, 0.7))
    for name, frames, form in (("hard", clip(), grey), ("soft", blurred, image)):
        reference = save(tmp_path / name, frames, form, suffix=suffix if form is image else ".png")
        assert "--threshold" in refusal(reference, prediction)
        for threshold in thresholds:
            report = mg.evaluate(reference, prediction, threshold=threshold)
            assert_scores(report, mg.score_sequence(frames >= 0.5, SOFT >= 0.5))


def test_grey_levels_saved_as_floats_need_a_threshold_on_their_scale(tmp_path):
    reference = save(tmp_path / "a", clip())
    prediction = save(tmp_path / "b", 255 * SOFT, npy, suffix=".npy")
    for white, shift in ((255, 0), (262, -3), (65535, 0)):  # Resizing overshoots.
        levels = save(tmp_path / str(white), white * SOFT + shift, npy, suffix=".npy")
        assert "like grey levels" in refusal(reference, levels, "--threshold", "0.5")
    report = mg.evaluate(reference, prediction, threshold=127.5)
    assert_scores(report, mg.score_sequence(clip(), SOFT >= 0.5))
    for name, values in {"hard": 255.0 * clip(1), "logits": 400.0 * clip(1) - 200}.items():
        report = mg.evaluate(
            reference, save(tmp_path / name, values, npy, suffix=".npy"), threshold=0.5
        )
        assert_scores(report, mg.score_sequence(clip(), clip(1)))


def test_a_faint_frame_does_not_make_levels_shares(tmp_path):
    reference = save(tmp_path / "a", clip())
    soft = SOFT * [[[1]], [[0]], [[0.5]], [[1]]]
    levels = save(tmp_path / "levels", 255 * soft, npy, suffix=".npy")
    report = mg.evaluate(reference, levels, threshold=127.5)
    assert_scores(report, mg.score_sequence(clip(), soft >= 0.5))
    assert not report.masks("a", "00002", 1).prediction.any()
    shares = save(tmp_path / "shares", soft, npy, suffix=".npy")
    assert "at most 1" in refusal(reference, shares, "--threshold", "127.5")
    empty = save(tmp_path / "empty", 0 * soft, npy, suffix=".npy")
    assert mg.evaluate(reference, empty, threshold=127.5).summary()["iou"] == 0


def test_a_threshold_leaves_binary_masks_and_refuses_labels(saved):
    expected = mg.score_sequence(clip(), clip(1))
    assert_scores(mg.evaluate(*saved(clip(), clip(1)), threshold=0.5), expected)
    paths = saved(clip(objects=(1, 2, 255)), 255 * clip())
    assert "add --binary" in refusal(*paths, "--threshold", "0.5")


def test_jpegs_that_are_not_binary_masks(saved):
    assert "--threshold" in refusal(*saved(255 * clip(), 255 * SOFT, suffix=".jpg"))
    assert "colour JPEG" in refusal(*saved(clip(), clip(), rgb, suffix=".jpg"))


def test_many_touching_labels_are_not_soft(saved):
    tiles = np.arange(1, 241).reshape(1, 12, 20).repeat(4, 1).repeat(4, 2)
    assert len(mg.evaluate(*saved(tiles, tiles))["label"]) == 240


def test_real_jpeg_masks_are_one_object(data):
    folder = data / "formats/kvasir_jpeg/masks"
    report = mg.evaluate(folder, folder, stills=True)
    areas = [
        (np.asarray(Image.open(folder / f"{x}.jpg"))[..., 0] > 127).sum() for x in report["frame"]
    ]
    assert (list(report["label"]), list(report["tp"])) == ([1] * 5, areas)
    assert "--stills" in refusal(folder, folder)


def test_real_soft_predictions(data):
    folders = data / "formats/sod_soft/masks", data / "formats/sod_soft/preds"
    assert "--threshold" in refusal(*folders, "--stills")
    report = mg.evaluate(*folders, stills=True, threshold=0.5)
    assert len(report["frame"]) == 3
    for frame, iou in zip(report["frame"], report["iou"], strict=True):
        masks = (np.asarray(Image.open(x / f"{frame}.png").convert("L")) > 127 for x in folders)
        assert iou == mg.score(*masks)["iou"]


def test_real_nearly_grey_palettes(data):
    folders = data / "drive/1st_manual", data / "drive/2nd_manual"
    report = mg.evaluate(*folders, stills=True)
    masks = (np.asarray(Image.open(min(x.iterdir())).convert("L")) > 127 for x in folders)
    assert report["quality"][0] == mg.score(*masks)["quality"]
    assert list(report["quality"]) == list(report["frame_quality"])
    assert "read as one sequence" in repr(mg.evaluate(*folders))


def test_real_void(data, tmp_path):
    folder = data / "formats/davis2017_palette"
    report = mg.evaluate(folder, folder)
    assert list(report.sequences["label"][report.sequences["sequence"] == "tennis"]) == [1, 2]

    reference = data / "formats/voc/2007_000129.png"
    labels = np.asarray(Image.open(reference))
    prediction = save(tmp_path, [np.where(labels == 255, 2, labels)]) / "00000.png"
    assert names_all(refusal(reference, prediction), "--ignore 255", "--labels")
    assert list(mg.evaluate(reference, prediction, ignore=[255])["iou"]) == [1, 1]


def test_real_classes_against_a_binary_prediction(data, tmp_path):
    paths = sorted((data / "hall-monitor/groundtruth").iterdir())
    frames = (255 * (np.asarray(Image.open(path)) == 255) for path in paths)
    folders = data / "hall-monitor", save(tmp_path, frames, names=[x.stem for x in paths])
    assert names_all(refusal(*folders), "--binary", "--ignore", "--protocol cdnet")
    assert mg.evaluate(*folders, ignore=170).summary()["iou"] == 1
    assert mg.evaluate(*folders, protocol="cdnet").summary()["f_measure"] == 1


@pytest.mark.parametrize("colours", [[(255, 255, 255), (255, 0, 0)], [(68, 1, 84), (253, 231, 36)]])
@pytest.mark.parametrize("options", [(), ("--binary",)])
def test_two_colours_without_black_are_not_scored_against_a_binary_mask(saved, colours, options):
    paths = saved(clip() * 255, clip(1), grey, lambda mask: rgb(mask, colours))
    assert "--background" in refusal(*paths, *options)
    assert "--background" in refusal(*paths[::-1], *options)


def test_binary_does_not_make_a_whole_frame_the_object(tmp_path):
    paths = save(tmp_path / "a", clip()), save(tmp_path / "b", 2 * clip() - 1, npy, suffix=".npy")
    assert "no background" in refusal(*paths, "--binary")
    assert mg.evaluate(*paths, threshold=0.5).summary()["iou"] == 1


def test_red_is_a_colour_like_any_other(saved):
    colours = [(0, 0, 0), (255, 0, 0), (0, 255, 0)]
    paths = saved(clip(objects=(1, 2)), clip(), lambda mask: rgb(mask, colours))
    for pair in (paths, paths[::-1]):
        assert list(mg.evaluate(*pair).sequences["iou"]) == [1, 0]


@pytest.mark.parametrize("level", [1, 76])
def test_a_dark_jpeg_is_not_taken_for_empty(saved, level):
    masks = np.zeros((2, 64, 64), int)
    masks[:, 16:48, 16:48] = level
    assert "would leave nothing" in refusal(*saved(masks, masks, suffix=".jpg", quality=95))
