"""Spurious labels, amounts, and objects that come and go."""

import numpy as np
import pytest
from hypothesis import given, settings
from PIL import Image

import maskgauge as mg
from maskgauge.scoring.aggregation import kinds_of
from maskgauge.scoring.metrics import make_gauge
from masks import generators, random_mask
from results import run

PAPER = mg.Perceptual(normalization="paper", suffix="_paper")
METRICS = ["overlap", "perceptual", PAPER, "sobolev", "boundary", "boundary_iou", "surface"]
KINDS = kinds_of(make_gauge(METRICS))


def improved(before, after):
    signs = {name: 1 if kind.higher_is_better else -1 for name, kind in KINDS.items()}
    return [x for x in KINDS if signs[x] * (after[x] - before[x]) > 1e-9 * (1 + abs(before[x]))]


def summary_of(clips):
    """The same by a stream and by a report, which also proves the two to agree."""
    scorer = mg.LabelScorer(METRICS)
    for truth, found in clips:
        for pair in zip(truth, found, strict=True):
            scorer.update(*pair)
        scorer.end_sequence()
    tables = {str(i): mg.score_sequence(*x, METRICS, labels="all") for i, x in enumerate(clips)}
    assert mg.merge(tables).summary() == scorer.summary()
    return scorer.summary()


@settings(max_examples=40)
@given(generators)
def test_no_spurious_label_improves_any_summary(rng):
    clips = []
    for _ in range(3):
        shape = (rng.integers(1, 4), *rng.integers(4, 40, 2))
        sides = np.zeros((2, *shape), int)
        for frame in sides.reshape(-1, *shape[1:]):
            for label in rng.permutation(3)[: rng.integers(3)] + 1:
                frame[random_mask(rng, shape[1:])] = label
        clips.append(sides)
    before = summary_of(clips)
    for label in range(10, 14):
        frame = rng.choice(list(range(len((clip := clips[rng.integers(3)])[1]))))
        found = clip[1, frame]
        found[(found == 0) & (rng.random(found.shape) < rng.choice([0.02, 1]))] = label
        before, earlier = summary_of(clips), before
        assert improved(earlier, before) == []


def test_a_full_frame_label_does_not_raise_the_boundary_score():
    truth, found = np.zeros((2, 2, 30, 40), int)
    truth[0, 5:15, 5:15], found[0, 8:18, 8:18] = 1, 1
    before = summary_of([(truth, found)])
    found[1] = 9
    assert 0 < summary_of([(truth, found)])["boundary_f"] == before["boundary_f"] < 1


def test_amounts_are_summed_over_a_frames_objects():
    truth = np.array([[[1, 1, 2, 2, 0]], [[0, 0, 0, 0, 0]], [[1, 1, 0, 0, 0]]])
    found = np.array([[[1, 0, 2, 0, 0]], [[0, 0, 0, 0, 0]], [[1, 1, 0, 0, 7]]])
    table = mg.score_sequence(truth, found, labels="all")
    summary = table.summary()
    assert [summary[x] for x in ("tp", "fp", "fn")] == pytest.approx([4 / 3, 1 / 3, 2 / 3])
    assert summary["weighted_error"] == pytest.approx(table["weighted_error"].sum() / 3)
    assert summary["iou"] == pytest.approx((0.75 + 0.5 + 0) / 3)


@pytest.mark.parametrize("by", ["weighted_error", "fp", "hausdorff"])
def test_six_stray_pixels_win_no_ranking_and_pass_no_gate(tmp_path, by):
    for name, side in {"large": 400, "small": 24}.items():
        truth = np.zeros((side, side), np.uint8)
        truth[2:8, 2:8], truth[12:18, 2:8] = 1, 2
        clean = np.roll(truth, side - 20, 1)
        stray = clean.copy()
        stray[-1, :6] = 3 * (name == "small")
        for folder, image in {"truth": truth, "clean": clean, "stray": stray}.items():
            (tmp_path / folder).mkdir(exist_ok=True)
            Image.fromarray(image).save(tmp_path / folder / f"{name}.png")
    truth, *methods = (tmp_path / x for x in ("truth", "clean", "stray"))
    result = mg.compare({x.name: x for x in methods}, by, reference=truth, stills=True)
    assert result.best == "clean"
    result.reports["clean"].save(tmp_path / "old.json")
    options = "--stills", "--baseline", tmp_path / "old.json", "--by", by
    metrics = ["--metrics", "overlap,perceptual,surface"] * (by == "hausdorff")
    # A small image's diagonal is below the mean distance, and so changes nothing.
    assert run("score", truth, methods[1], *options, *metrics).exit_code == (by != "hausdorff")


def test_rows_follow_the_objects_that_are_present():
    frames = [np.arange(20).reshape(4, 5) + 1 + 20 * time for time in range(300)]
    table = mg.score_sequence(frames, frames, labels="all")
    assert (table.counted.sum(), len(table.counted)) == (6000, 2 * 6000 - 20)


def test_an_object_that_comes_back_is_scored_as_if_it_had_had_rows():
    truth = np.array([[[1, 1, 2]], [[0, 0, 2]], [[0, 0, 2]], [[0, 0, 2]], [[1, 1, 2]]])
    found = np.where(np.arange(3) == 0, 0, truth)
    sparse, dense = (mg.score_sequence(truth, found, labels=x) for x in ("all", [1, 2]))
    assert sparse["frame"][sparse["label"] == 1].tolist() == [0, 1, 4]
    assert sparse["zeta"][sparse.counted].tolist() == dense["zeta"][dense.counted].tolist()
    assert sparse.summary() == dense.summary()
