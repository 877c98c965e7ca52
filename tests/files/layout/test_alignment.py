"""Shifted and stepped frames are refused, with advice that pairs them rightly."""

import shutil

import numpy as np
import pytest

import maskgauge as mg
from mask_files import advised, clip, refusal, run, save

SCENE = clip(count=20)  # No two frames are alike.


def side(path, frames, first=None, step=1):
    """Those frames of the scene: a video, or files that are numbered from `first`."""
    if first is None:
        from videos import encode

        return encode(path.with_suffix(".mkv"), SCENE[frames])
    return save(path, SCENE[frames], names=[f"{first + step * x}" for x in range(len(frames))])


ALL, EVERY_FOURTH = range(20), range(0, 20, 4)


@pytest.mark.parametrize(
    ("reference", "prediction"),
    [
        ((ALL, 0), (ALL,)),
        ((ALL, 1), (ALL,)),
        ((ALL,), (ALL, 1)),
        ((ALL,), (ALL,)),
        ((EVERY_FOURTH, 0, 4), (EVERY_FOURTH,)),
    ],
)
def test_a_video_pairs_frame_for_frame(tmp_path, reference, prediction):
    report = mg.evaluate(side(tmp_path / "a", *reference), side(tmp_path / "b", *prediction))
    assert list(report["iou"]) == [1] * len(reference[0])


@pytest.mark.parametrize(
    ("reference", "prediction", "options", "scored"),
    [
        ((ALL, 0), (ALL, 1), {"offset": 1}, 20),
        ((ALL, 1), (ALL, 0), {"offset": -1}, 20),
        ((ALL, 100), (ALL, 0), {"offset": -100}, 20),
        ((range(18), 0), (ALL, 1), {"offset": 1}, 18),
        ((EVERY_FOURTH, 0, 4), (ALL, 1), {"offset": 1}, 5),
        ((EVERY_FOURTH, 0, 4), (EVERY_FOURTH, 0), {"step": "1/4"}, 5),
        ((EVERY_FOURTH, 0), (EVERY_FOURTH, 0, 4), {"step": 4}, 5),
        ((range(18), 0), (ALL,), {"offset": 0}, 18),
        ((range(2, 20), 0), (ALL,), {"offset": 2}, 18),
        ((range(1, 20), 1), (ALL,), {"offset": 0}, 19),
        ((range(5, 9), 5), (ALL,), {"offset": 0}, 4),
        ((ALL,), (range(2, 20),), {"offset": -2}, 18),
        ((EVERY_FOURTH, 0, 4), (ALL,), {"offset": 0}, 5),
        ((EVERY_FOURTH, 1, 4), (ALL,), {"offset": -1}, 5),
        ((EVERY_FOURTH, 0), (ALL,), {"step": 4}, 5),
        ((EVERY_FOURTH, 1), (ALL,), {"step": 4, "offset": -1}, 5),
        ((ALL,), (EVERY_FOURTH,), {"step": "1/4"}, 5),
        ((ALL, 1), (EVERY_FOURTH,), {"step": "1/4", "offset": -1}, 5),
    ],
)
def test_the_advice_pairs_each_frame_with_itself(tmp_path, reference, prediction, options, scored):
    paths = side(tmp_path / "a", *reference), side(tmp_path / "b", *prediction)
    for missing in ("error", "empty"):
        remedies, _ = advised(*paths, missing=missing)
        assert options in remedies
        assert not any("missing" in each for each in remedies)
    assert list(mg.evaluate(*paths, **options)["iou"]) == [1] * scored
    flags = [text for name, value in options.items() for text in (f"--{name}", value)]
    assert run(*paths, *flags).exit_code == 0


def test_unlike_counts_are_given(tmp_path):
    paths = side(tmp_path / "a", ALL, 0), side(tmp_path / "b", range(17))
    assert "the predictions have 17 frames, but the references 20" in refusal(*paths)
    assert "missing 17, 18, 19" in refusal(*paths, "--offset", 0)
    assert "positive" in refusal(*paths, "--step", 0)


def test_steps_count_from_the_references_first_number(tmp_path):
    reference = side(tmp_path / "a", EVERY_FOURTH, 1)
    for prediction in (side(tmp_path / "b", ALL, 1), side(tmp_path / "c", ALL)):
        assert set(mg.evaluate(reference, prediction, step=4)["iou"]) == {1}
    assert {"offset": -1} in advised(reference, side(tmp_path / "d", ALL, 0), step=4)[0]


def test_frames_that_are_only_missing_are_not_taken_for_a_shift(tmp_path):
    paths = side(tmp_path / "a", ALL, 0), side(tmp_path / "b", range(1, 20), 1)
    assert advised(*paths)[0] == [{"missing": "empty"}]


def test_a_step_keeps_the_temporal_terms(tmp_path):
    found = clip(3, count=20)[::4] * (np.arange(5) % 2)[:, None, None]
    report = mg.evaluate(side(tmp_path / "a", ALL, 0), save(tmp_path / "b", found), step=0.25)
    assert list(report["quality"]) == list(mg.score_sequence(SCENE[::4], found)["quality"])


@pytest.mark.parametrize("form", ["zip", "above", "zip of the folder above"])
def test_a_davis_root_has_its_image_set_in_every_form(tmp_path, form):
    root = tmp_path / "data/DAVIS"
    for name in ("bear", "train"):
        save(root / "Annotations/480p" / name, clip())
        save(root / "JPEGImages/480p" / name, 200 * clip(), suffix=".jpg")
    (root / "ImageSets/2017").mkdir(parents=True)
    (root / "ImageSets/2017/val.txt").write_text("bear\n")
    results = save(tmp_path / "data/results/bear", clip(2)).parent
    given = root.parent
    if form != "above":
        given = shutil.make_archive(tmp_path / "x", "zip", root if form == "zip" else root.parent)
    report = mg.evaluate(given, results, protocol="davis")
    assert report.summary() == mg.evaluate(root, results, protocol="davis").summary()
    assert list(report.sequences["sequence"]) == ["bear"]
