"""Surfaces that count by area, against the surface-distance package, and tolerances by label."""

import json

import numpy as np
import pytest
import surface_distance as kit
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import ndimage

import maskgauge as mg
from masks import box, generators, random_mask, random_shape, random_spacing, spine_pair

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def assert_equals_kit(r, c, spacing, tolerance=1):
    found = kit.compute_surface_distances(r, c, spacing or (1,) * r.ndim)
    directed = kit.compute_average_surface_distance(found)
    areas = [found[name].sum() for name in ("surfel_areas_gt", "surfel_areas_pred")]
    expected = {
        "hausdorff": kit.compute_robust_hausdorff(found, 100),
        # Where exactly 95% of the area lies within a distance, the kit's rounding decides.
        "hd95": kit.compute_robust_hausdorff(found, 95 - 1e-10),
        "assd": np.average(directed, weights=areas),
        "nsd": kit.compute_surface_dice_at_tolerance(found, tolerance),
        "assd_balanced": np.mean(directed),
        "nsd_balanced": np.mean(kit.compute_surface_overlap_at_tolerance(found, tolerance)),
    }
    families = [
        mg.Surface(weighted=True, tolerance=tolerance, **more)
        for more in ({}, {"balanced": True, "suffix": "_balanced"})
    ]
    ours = mg.score(r, c, families, spacing=spacing, stack="volume")
    assert {name: ours[name] for name in expected} == pytest.approx(expected, rel=1e-6, abs=1e-9)


@given(generators, st.integers(2, 3))
def test_equals_the_kit(rng, rank):
    shape = tuple(np.clip(random_shape(rng, rank), 2, 200 if rank == 2 else [9, 17, 70]))
    shape = tuple(rng.permutation(shape))
    r = random_mask(rng, shape)
    c = random_mask(rng, shape) if rng.random() < 0.5 else np.roll(r, rng.integers(-3, 4), -1)
    assume(r.any() and c.any())
    assert_equals_kit(r, c, random_spacing(rng, rank), rng.choice([0, 1, 2.5]))


def test_every_element_has_the_kits_area():
    for code in range(1, 256):
        r, c = np.zeros((2, 3, 3, 6), bool)
        r[:2, :2, :2] = np.unpackbits(np.uint8(code)).reshape(2, 2, 2)
        c[1, 2, 3] = True
        assert_equals_kit(r, c, (1.3, 0.7, 2.9), 5)


@pytest.mark.parametrize("steps", [(0.2, 0.2, 0.2), (0.25, 0.2, 0.5), (0.7, 0.2, 0.3)])
def test_a_spacing_from_a_header_may_lie_just_beyond_the_tolerance(steps):
    r, c = np.zeros((2, 20, 24, 14), bool)
    r[2:12, 2:14, 2:9] = c[6:16, 7:19, 4:11] = True
    assert_equals_kit(r, c, np.float32(steps).tolist())


def test_equals_the_kit_on_real_volumes(data):
    r, c, spacing = spine_pair(data, "matched_instance")
    for label in np.intersect1d(r, c)[1:6]:
        (bounds,) = ndimage.find_objects(((r == label) | (c == label)).view(np.uint8))
        assert_equals_kit(r[bounds] == label, c[bounds] == label, spacing)


def test_pooling_takes_the_percentile_of_both_directions():
    r, c = box((5, 25), (5, 25)), box((5, 25), (5, 25)) | box((10, 11), (35, 36))
    c[20, 35] = True
    assert mg.score(r, c, mg.Surface(weighted=True))["hd95"] == 10
    assert mg.score(r, c, mg.Surface(weighted=True, pooled=True))["hd95"] == 0


@pytest.mark.parametrize("weighted", [False, True])
def test_each_label_has_its_tolerance(weighted):
    r = sum(label * box((10 * label - 8, 10 * label - 2), (5, 25)) for label in (1, 2, 3))
    c = np.roll(r, 3, 1)
    family = mg.Surface(tolerance=2, tolerances={1: 0, 3: 3}, weighted=weighted)
    expected = [
        mg.score(r == label, c == label, mg.Surface(tolerance=tolerance, weighted=weighted))["nsd"]
        for label, tolerance in [(1, 0), (2, 2), (3, 3)]
    ]
    assert expected[0] < expected[1] < expected[2] == 1
    for metric in (family, json.loads(json.dumps(vars(family) | {"family": "surface"}))):
        assert mg.score_labels(r, c, metric)["nsd"].tolist() == expected
    assert json.loads(json.dumps(family.settings())) == family.settings()
