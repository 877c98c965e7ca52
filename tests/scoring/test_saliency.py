import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import maskgauge as mg
from reference import soft as reference
from soft_masks import blobs, pairs, stored_as

KIT_NAMES = {"s": "s_measure", "wf": "weighted_f", "adp_f": "adaptive_f", "adp_e": "adaptive_e"}


def close(expected):
    return pytest.approx(expected, abs=1e-6)


@settings(max_examples=40)
@given(pairs, st.booleans(), st.sampled_from(["u1", "u1", "f4", "f8"]))
def test_scores_match_the_plain_formulas(pair, rescale, dtype):
    true, levels = (x.T if x.shape[1] == 1 else x for x in pair)
    if dtype != "u1":  # Floats that lie on no threshold, where rounding would decide.
        blur = np.random.default_rng(0).uniform(0.1, 0.9, levels.shape) * (levels % 255 > 0)
        levels = ((levels + blur) / 255).astype(dtype)
    white = 255 if dtype == "u1" else 1
    expected = reference.saliency(true > 128, levels.astype(float) / white, rescale)
    found = mg.score(true, levels, mg.Saliency(rescale=rescale), white=white, reference_white=255)
    assert found == close(expected)


@pytest.mark.parametrize("true", [0, 255, "corner", "disc"])
@pytest.mark.parametrize("level", [0, 128, 255, "ramp"])
def test_empty_full_and_flat_masks(true, level):
    y, x = np.indices((21, 70))
    shapes = {"corner": (y == 20) & (x == 69), "disc": np.hypot(y - 9, x - 30) < 7}
    mask = shapes.get(true, np.full(x.shape, true == 255))
    levels = (3 * x if level == "ramp" else np.full(x.shape, level)).astype("u1")
    assert mg.score(mask, levels, "saliency") == close(reference.saliency(mask, levels / 255))


def test_far_background_weighs_twice():
    true = np.zeros((200, 400), bool)
    true[:40, :40] = True
    levels = np.where(true, 255, 3).astype("u1")
    levels[0, -1] = 0
    expected = reference.weighted_f(true, levels / 255)
    assert mg.score(true, levels, "saliency")["weighted_f"] == close(expected)


@pytest.mark.parametrize("dtype", ["u2", "f4", "f8"])
def test_the_type_changes_nothing(dtype):
    true, levels = blobs((60, 141), 0)
    expected = mg.score(true, levels, "saliency")
    assert mg.score(stored_as(true, dtype), stored_as(levels, dtype), "saliency") == close(expected)


def test_doubles_just_short_of_white_are_not_white():
    true, levels = blobs((60, 141), 0)
    logits = (levels - 127.5) / 5 + np.random.default_rng(0).normal(size=true.shape)
    sigmoid = 1 / (1 + np.exp(-logits))
    assert mg.score(true, sigmoid, "saliency") == close(reference.saliency(true > 128, sigmoid))


def test_any_binary_mask_serves_as_the_reference():
    true, levels = blobs((60, 141), 0)
    expected, mask = mg.score(true, levels, "saliency"), true > 128
    for form in (mask, mask.astype("u1"), mask * 255, mask * 1.0, mg.Reference(mask)):
        assert mg.score(form, levels, "saliency") == expected
    with pytest.raises(ValueError, match="reference_white to 100"):
        mg.score(mask * np.uint8(100), levels, "saliency")
    assert mg.score(mask * np.uint8(100), levels, "saliency", reference_white=100) == expected


def test_a_summary_takes_the_maximum_of_the_mean_curve():
    images = [blobs((30, 70), seed, sharpness=0.3, noise=0.2) for seed in range(4)]
    curves = [reference.curves(x > 128, reference.stretched(y / 255)) for x, y in images]
    expected = dict(zip(["precision", "recall", "f", "e"], np.mean(curves, axis=0), strict=True))
    batch, one, other = (mg.Scorer("saliency") for _ in range(3))
    rows = batch.update_batch(*zip(*images, strict=True))
    for index, image in enumerate(images):
        (one if index < 2 else other).update(*image)
    one.merge(pickle.loads(pickle.dumps(other)))
    for summary in (batch.summary(), one.summary()):
        assert summary["max_f"] == close(expected["f"].max())
        assert summary["max_e"] == close(expected["e"].max())
        assert summary["mean_f"] == close(expected["f"].mean())
        for name, curve in expected.items():
            assert summary.curves[name] == close(curve)
    assert rows["max_f"].mean() > batch.summary()["max_f"] + 1e-3


def test_ignored_pixels_are_refused():
    true, levels = blobs((30, 70), 0)
    with pytest.raises(ValueError, match="whole frames"):
        mg.score(true, levels, "saliency", valid=true > 0)


def test_equals_pysodmetrics(data):
    root = data / "tasks/saliency"
    for name, entry in json.loads((root / "expected.json").read_text()).items():
        dataset, method = name.split("/")
        scorer = mg.Scorer("saliency")
        for path in sorted((root / "gt" / dataset).iterdir()):
            paths = path, root / "pred_maps" / method / dataset / path.name
            scorer.update(*(Image.open(each).convert("L") for each in paths))
        expected = {KIT_NAMES.get(key, key): value for key, value in entry["result"].items()}
        assert scorer.summary() == close(expected)
