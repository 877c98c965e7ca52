"""`quality`, `frame_quality` and `flicker`: their twin, worked values and properties."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

import maskgauge as mg
from masks import (
    EMPTY,
    SQUARE,
    box,
    disc,
    generators,
    random_mask,
    random_shape,
    random_spacing,
    without_flat_axes,
)
from reference import scores as twins

DISC = disc(100)
SHIFTED = box((10, 20), (12, 22))


def mean_quality(references, predictions):
    return mg.score_sequence(references, predictions).summary()["quality"]


def nudged(rng, mask):
    if rng.random() < 0.2:
        return random_mask(rng, mask.shape)
    moved = ndimage.shift(mask, rng.integers(-4, 5, mask.ndim), order=0)
    return moved ^ (
        random_mask(rng, mask.shape) & random_mask(rng, mask.shape) & (rng.random() < 0.3)
    )


@given(generators, st.integers(2, 3))
def test_sequences_equal_the_twin(rng, rank):
    shape, spacing = random_shape(rng, rank), random_spacing(rng, rank)
    reach, alpha_t = rng.choice([0.1, 0.03, 2]), rng.choice([0.5, 1])
    frames, r, void = [], random_mask(rng, shape), rng.random() < 0.4
    for _ in range(4):
        r = nudged(rng, r)
        frames.append((r, nudged(rng, r), ~(random_mask(rng, shape) & void)))
    references, predictions, valid = zip(*frames, strict=True)
    family = mg.Perceptual(reach=reach, alpha_t=alpha_t)
    table = mg.score_sequence(
        references, predictions, family, valid=valid, spacing=spacing, stack="volume"
    )

    before = None
    for index, frame in enumerate(frames):
        now, steps = without_flat_axes(frame, spacing)
        lingering = alpha_t * twins.vanished_weight(before, now, steps, reach) if before else 0
        expected = [twins.quality(*now, steps, reach, each) for each in (lingering, 0)]
        ours = [table[name][index] for name in ("quality", "frame_quality", "flicker")]
        assert ours == pytest.approx([*expected, expected[1] - expected[0]], abs=1e-6)
        before = now


@given(generators, st.integers(1, 3))
def test_weights_equal_the_twin(rng, rank):
    shape, spacing = random_shape(rng, rank), random_spacing(rng, rank)
    r, c, valid = (random_mask(rng, shape) for _ in range(3))
    valid |= rng.random() < 0.6
    ours = mg.error_weights(np.asfortranarray(r), c, valid=valid, spacing=spacing, reach=0.2)
    masks, steps = without_flat_axes([r, c, valid], spacing)
    expected = twins.error_weights(*masks, steps, 0.2).reshape(shape)
    np.testing.assert_allclose(ours, expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("r", "c", "expected"),
    [
        (DISC, disc(105), 0.9875),
        (DISC, disc(95), 0.9787),
        (DISC, DISC | disc(30, 430), 0.9213),
        (DISC, DISC | disc(30, 750), 0.7861),
        (DISC, DISC ^ disc(30), 0.6930),
        (DISC, DISC | disc(100, 600), 0.2858),
        (disc(20, 60, 48), disc(20, 60, 48) | disc(20, 120, 48), 0.2864),
        (DISC | box((236, 245), (300, 500), DISC.shape), DISC, 0.9279),
        (SQUARE, EMPTY, 0),
        (EMPTY, SQUARE, 0),
        (EMPTY, EMPTY, 1),
    ],
)
def test_worked_frames(r, c, expected):
    scores = mg.score(r, c)
    assert round(scores["quality"], 4) == expected
    assert (scores["frame_quality"], scores["flicker"]) == (scores["quality"], 0)


def test_worked_sequences():
    right, left, lost = disc(100, 308), disc(100, 292), np.zeros_like(DISC)
    still = [DISC] * 20
    moving = [[disc(100, start + 15 * step) for step in range(20)] for start in (300, 308)]
    cases = [
        (still, [right] * 20, 0.9786),
        (still, [right, left] * 10, 0.9687),
        (*moving, 0.9786),
        (still, [DISC] * 10 + [lost] * 10, 0.5),
        (still, [lost, DISC] * 10, 0.1428),
    ]
    assert [round(mean_quality(r, c), 4) for r, c, _ in cases] == [case[2] for case in cases]
    square = mg.score_sequence([SQUARE] * 3, [SQUARE, SHIFTED, SQUARE])
    assert square["quality"].round(4).tolist() == [1, 0.66, 0.8291]


def davis_clip(data, folder, name):
    paths = sorted((data / "davis2016" / folder / name).glob("*.png"))
    return np.stack([np.asarray(Image.open(path)) > 0 for path in paths])


@pytest.fixture(scope="module")
def libby(data):
    return [davis_clip(data, x, "libby") for x in ("DAVIS/Annotations/480p", "results/osvos")]


def test_worked_values_of_a_real_clip(libby):
    summary = mg.score_sequence(*libby).summary()
    assert (round(summary["frame_quality"], 4), round(summary["quality"], 4)) == (0.7977, 0.7628)


def test_resolution_hardly_matters(libby):
    clip = [each[:20] for each in libby]
    enlarged = [each.repeat(3, 1).repeat(3, 2) for each in clip]
    assert mean_quality(*enlarged) == pytest.approx(mean_quality(*clip), abs=0.006)


def test_a_steady_rim_on_a_real_shape_is_no_flicker_but_a_blinking_one_is(data):
    r = davis_clip(data, "DAVIS/Annotations/480p", "camel")[:20]
    rim = ndimage.maximum_filter(r, (1, 7, 7))
    blinking = np.where(np.arange(20)[:, None, None] % 2, r, rim)
    steady, blinks = (mg.score_sequence(r, c).summary() for c in (rim, blinking))
    assert steady["flicker"] <= 0.05 * (1 - steady["frame_quality"])
    assert blinks["flicker"] >= 0.45 * (1 - blinks["frame_quality"])


@given(generators, st.integers(2, 3))
def test_mending_never_lowers_frame_quality(rng, rank):
    shape = random_shape(rng, rank)
    r, c, mended, valid = (random_mask(rng, shape) for _ in range(4))
    valid |= rng.random() < 0.6
    before, after = (
        mg.score(r, x, valid=valid, stack="volume") for x in (c, np.where(mended, r, c))
    )
    assert after["frame_quality"] >= before["frame_quality"] - 1e-12
    assert (before["frame_quality"] > 0) == (before["iou"] > 0)


def test_the_papers_parameters_and_the_unit_do_not_matter():
    clip = [SQUARE] * 3, [SHIFTED, box((8, 20), (9, 25)), SQUARE]
    family = mg.Perceptual(alpha_p=1, alpha_n=9, normalization="paper")
    other = mg.score_sequence(*clip, family, spacing=0.001)
    assert other["quality"].tolist() == mg.score_sequence(*clip)["quality"].tolist()
    assert not mg.score_sequence(*clip, mg.Perceptual(alpha_t=0))["flicker"].any()


def test_nothing_lingers_past_an_empty_reference_or_a_change_of_shape():
    for r, c in [(EMPTY, SQUARE), (SQUARE.T, SHIFTED.T)]:
        assert mg.score_sequence([r, SQUARE], [c, SQUARE])["quality"][1] == 1
    assert mg.score_sequence([SQUARE, EMPTY], [SHIFTED, EMPTY])["quality"][1] == 1


def test_an_error_does_not_vanish_by_becoming_ignored():
    blob = box((2, 6), (30, 34))
    clip = [SQUARE] * 2, [SQUARE | blob, SQUARE]
    assert mg.score_sequence(*clip)["flicker"][1] > 0.1
    assert mg.score_sequence(*clip, valid=[~EMPTY, ~blob])["flicker"][1] == 0


@given(generators)
def test_each_label_lingers_as_its_own_mask(rng):
    r, c = (
        np.stack(
            [np.select([random_mask(rng, (40, 70)) for _ in values], values) for _ in range(3)]
        )
        for values in ([1, 5, 255], [5, 1, 7])
    )
    table = mg.score_sequence(r, c, labels=[1, 5], ignore=255)
    for label in (1, 5):
        alone = mg.score_sequence(r == label, c == label, valid=r != 255)
        assert table["quality"][table["label"] == label].tolist() == alone["quality"].tolist()
