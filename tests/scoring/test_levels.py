"""What soft masks may hold, and how the hard families see them."""

import re

import numpy as np
import pytest

import maskgauge as mg
from soft_masks import blobs, stored_as

TRUE, ALPHA = blobs((60, 141), 0)
FAMILIES = ["matte", "matte_difference", "saliency"]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("side", ["reference", "prediction"])
@pytest.mark.parametrize(
    ("bad", "cause"), [(np.nan, "NaN"), (np.inf, "infinity"), (-0.01, "below 0"), (1.01, "exceed")]
)
def test_values_outside_the_range_are_refused(family, dtype, side, bad, cause):
    masks = {"reference": stored_as(TRUE, dtype), "prediction": stored_as(ALPHA, dtype)}
    scorer = mg.Scorer(family)
    before = scorer.update(**masks)
    masks[side][-1, -1] = bad
    with pytest.raises(ValueError, match=f"{side}.*{cause}"):
        scorer.update(**masks)
    assert scorer.summary() == before


@pytest.mark.parametrize("side", ["reference", "prediction"])
@pytest.mark.parametrize(
    ("dtype", "white"),
    [("u1", 1), ("u2", 255), ("u2", 1023), ("u2", 4095), ("f4", 255), ("i8", 255), ("i4", 65535)],
)
def test_a_white_in_doubt_is_refused_and_the_advice_is_right(side, dtype, white):
    masks = {"reference": TRUE, "prediction": ALPHA}
    levels = (masks[side] / 255 * white).round().astype(dtype)
    with pytest.raises(ValueError, match=side) as refused:
        mg.score(**masks | {side: levels}, metrics="matte")
    keyword, value = re.search(r"set (\w+) to \D*(\d+)", str(refused.value)).groups()
    found = mg.score(**masks | {side: levels}, metrics="matte", **{keyword: int(value)})
    expected = mg.score(**masks | {side: (levels / white).astype("f4")}, metrics="matte")
    assert found == pytest.approx(expected, rel=1e-5)


def test_levels_above_a_given_white_are_refused():
    with pytest.raises(ValueError, match="exceed white"):
        mg.score(TRUE, ALPHA, "matte", white=200)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f2", "f4", "f8"])
def test_hard_families_see_the_cut(dtype):
    true, alpha = stored_as(TRUE, dtype), stored_as(ALPHA, dtype)
    hard = ["overlap", "perceptual", "boundary"]
    expected = mg.score(TRUE >= 128, ALPHA >= 77, hard)
    assert mg.score(TRUE >= 128, alpha, hard, threshold=0.3) == expected
    soft = mg.score(true, alpha, ["matte", "saliency"])
    assert mg.score(true, alpha, [*hard, "matte", "saliency"], threshold=0.3) == expected | soft


def test_a_threshold_above_1_is_a_level_and_volumes_are_cut_too():
    true, alpha = np.stack([TRUE > 127] * 5), np.stack([ALPHA] * 5)
    assert mg.score(true, alpha, threshold=77) == mg.score(true, alpha >= 77)


def test_a_stream_cuts_every_frame():
    expected = mg.score_sequence([TRUE > 127] * 2, [ALPHA > 127, TRUE > 127])
    table = mg.score_sequence([TRUE > 127] * 2, [ALPHA, TRUE], threshold=0.5)
    scorer = mg.Scorer(threshold=0.5)
    for levels in (ALPHA, TRUE):
        scorer.update(TRUE > 127, levels)
    assert scorer.summary() == table.summary() == expected.summary()
    with pytest.raises(ValueError, match="threshold"):
        scorer.merge(mg.Scorer(threshold=0.4))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": ["matte", "overlap"]}, "threshold"),
        ({"metrics": ["matte", "overlap"], "threshold": 300}, "threshold is 300"),
        ({"metrics": ["matte", "overlap"], "threshold": 0}, "threshold is 0"),
        ({"metrics": ["matte", "overlap"], "threshold": 0.5, "ignore": 7}, "valid"),
        ({"metrics": "matte", "threshold": 0.5}, "threshold"),
        ({"metrics": "matte", "white": 0}, "white must be"),
        ({"metrics": "overlap", "white": 255}, "white"),
        ({"metrics": "saliency", "trimap": TRUE}, "trimap"),
    ],
)
def test_options_that_cannot_serve_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        mg.score(TRUE, ALPHA, **options)


@pytest.mark.parametrize("family", FAMILIES)
def test_labels_and_volumes_are_refused(family):
    with pytest.raises(ValueError, match="one object"):
        mg.score_labels(TRUE, ALPHA, family)
    with pytest.raises(ValueError, match="2D"):
        mg.score(np.stack([TRUE] * 6), np.stack([ALPHA] * 6), family)
