"""Every family against its twin and its worked values. Laplace has tests of its own."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import maskgauge as mg
from masks import (
    EMPTY,
    SQUARE,
    box,
    davis_pairs,
    generators,
    random_mask,
    random_shape,
    random_spacing,
    spine_pair,
    without_flat_axes,
)
from reference import scores as twins

CASES = [
    ("overlap", {}),
    ("perceptual", {}),
    ("perceptual", {"normalization": "paper", "alpha_p": 1, "alpha_n": 4, "reach": 0.02}),
    ("sobolev", {}),
    ("sobolev", {"band": None, "alpha": 0.2}),
    ("sobolev", {"band": 0}),
    ("surface", {}),
    ("surface", {"pooled": True, "tolerance": 2}),
    ("surface", {"balanced": True}),
    ("volume", {}),
    ("boundary", {}),
    ("boundary", {"tolerance": 0.06}),
    ("boundary", {"tolerance": 0.7}),
    ("boundary_iou", {}),
    ("boundary_iou", {"width": 0.1}),
]
FAMILIES = list(dict(CASES))


def assert_equals_twin(family, parameters, r, c, valid=None, spacing=None):
    ours = mg.score(
        r, c, [{"family": family, **parameters}], valid=valid, spacing=spacing, stack="volume"
    )
    valid = np.ones_like(r) if valid is None else valid
    (r, c, valid), spacing = without_flat_axes([r, c, valid], spacing)
    expected = getattr(twins, family)(r, c, valid, spacing, **parameters)
    assert dict(ours) == pytest.approx(
        expected, rel=1e-5 if family == "sobolev" else 1e-6, abs=1e-6
    )


@pytest.mark.parametrize(("family", "parameters"), CASES)
@settings(max_examples=80)
@given(generators, st.integers(2, 3))
def test_equals_twin(family, parameters, rng, rank):
    rank = 2 if family.startswith("boundary") else rank
    shape = random_shape(rng, rank)
    r = random_mask(rng, shape)
    c = random_mask(rng, shape) if rng.random() < 0.5 else np.roll(r, rng.integers(-3, 4), -1)
    valid = ~random_mask(rng, shape) if rng.random() < 0.4 else None
    assert_equals_twin(family, parameters, r, c, valid, random_spacing(rng, rank))


@pytest.mark.parametrize("family", FAMILIES)
def test_equals_twin_on_real_masks(data, family):
    for r, c in davis_pairs(data, every=450):
        assert_equals_twin(family, {}, r, c)


@pytest.mark.parametrize(
    ("r", "c", "expected"),
    [
        (SQUARE, box((10, 20), (12, 22)), (2.475056, 0.6, 0.774995, 1.17665)),
        (SQUARE, box((11, 19), (11, 19)), (1.8, 0.64, 0.836364, 0.57463)),
        (SQUARE, box((9, 21), (9, 21)), (1.875083, 0.56, 0.829538, 0.56051)),
        (SQUARE, SQUARE | box((14, 16), (30, 32)), (0.605983, 0.96, 0.944911, 8.88399)),
        (SQUARE, SQUARE ^ box((14, 16), (14, 16)), (1.0, 0.96, 0.909091, 0.61296)),
        (SQUARE, EMPTY, (11.0, 0, 0, np.inf)),
        (EMPTY, SQUARE, (23.590954, 0, 0, np.inf)),
    ],
)
def test_worked_values(r, c, expected):
    s = mg.score(r, c, ["perceptual", "sobolev"])
    rounded = [round(s[name], 6) for name in ("weighted_error", "accuracy", "weighted_accuracy")]
    assert (*rounded, round(s["sobolev"], 5)) == expected


@given(generators)
def test_transposing_and_sharing_work_change_nothing(rng):
    shape = random_shape(rng, 2)
    r, c = random_mask(rng, shape), random_mask(rng, shape)
    together = mg.score(r, c, FAMILIES)
    assert together == {k: v for name in FAMILIES for k, v in mg.score(r, c, name).items()}
    assert dict(mg.score(r.T.copy(), c.T.copy(), FAMILIES)) == pytest.approx(together, rel=1e-12)


@given(generators)
def test_contour_distances_are_symmetric_and_ignore_flips(rng):
    shape = random_shape(rng, 2)
    r, c = random_mask(rng, shape), random_mask(rng, shape)
    expected = pytest.approx(mg.score(r, c, ["sobolev", "surface"]), rel=1e-12)
    assert dict(mg.score(c, r, ["sobolev", "surface"])) == expected
    assert dict(mg.score(r[::-1, ::-1], c[::-1, ::-1], ["sobolev", "surface"])) == expected


def test_sobolev_ignores_padding():
    c = box((10, 20), (12, 22))
    padded = mg.score(np.pad(SQUARE, 50), np.pad(c, 50), "sobolev")
    assert dict(padded) == pytest.approx(mg.score(SQUARE, c, "sobolev"))


def test_perceptual_score_has_no_unit():
    c = box((8, 20), (12, 25))
    in_metres = mg.score(SQUARE, c, spacing=(0.002, 0.001))
    assert dict(in_metres) == pytest.approx(mg.score(SQUARE, c, spacing=(2, 1)))


def test_void_stripe_makes_no_contour():
    r, c = box((3, 27), (3, 30)), box((3, 27), (5, 33))
    striped = np.where(box((12, 18), (15, 18)), 255, r)
    families = ["sobolev", "surface", "boundary", "boundary_iou"]
    assert mg.score(striped, c, families, ignore=[255]) == mg.score(r, c, families)


def test_counts_are_exact_past_float32():
    ones = np.ones((4097, 4097), bool)
    assert mg.score(ones, ones)["tp"] == 16_785_409


def test_surface_cases():
    assert mg.score(np.ones((2, 2)), np.ones((2, 2)), "surface")["hausdorff"] == 0
    assert mg.score(SQUARE, EMPTY, "surface")["hd95"] == np.inf
    r, c = np.zeros((2, 4, 5, 6), bool)
    r[1, 2, 2] = c[2, 2, 2] = True
    assert mg.score(r, c, "surface", spacing=(2, 0.7, 0.7))["hausdorff"] == pytest.approx(2)
    assert mg.score(r, c, mg.Surface(tolerance=2), spacing=(2, 0.7, 0.7))["nsd"] == 1


def assert_equals_medpy(ours, r, c, spacing=None):
    from medpy.metric import binary

    for name, theirs in {"hausdorff": binary.hd, "hd95": binary.hd95, "assd": binary.assd}.items():
        assert ours[name] == pytest.approx(theirs(c, r, spacing), abs=1e-5)


def test_surface_equals_medpy_on_images(data):
    for r, c in davis_pairs(data, every=300):
        assert_equals_medpy(mg.score(r, c, mg.Surface(pooled=True)), r, c)


def test_surface_equals_medpy_on_volumes(data):
    from scipy import ndimage

    r, c, spacing = spine_pair(data, "matched_instance")
    table = mg.score_labels(r, c, mg.Surface(pooled=True), spacing=spacing)
    rows = [{name: table[name][row] for name in table} for row in range(len(table["label"]))]
    cases = [(row, r == row["label"], c == row["label"]) for row in rows]
    cases.append((mg.score(r > 0, c > 0, mg.Surface(pooled=True), spacing=spacing), r > 0, c > 0))
    for ours, one, other in cases:
        (bounds,) = ndimage.find_objects((one | other).view(np.uint8))  # Spares MedPy the rest.
        if one.any() and other.any():
            assert_equals_medpy(ours, one[bounds], other[bounds], spacing)


@pytest.mark.parametrize("family", ["boundary", "boundary_iou"])
def test_image_families_refuse_volumes(family):
    with pytest.raises(ValueError, match=f"{family} is defined for 2D"):
        mg.score(np.ones((3, 3, 3)), np.ones((3, 3, 3)), family)
