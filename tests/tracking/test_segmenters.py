import numpy as np
import pytest

import maskgauge as mg
from maskgauge.tracking.segmenters import make_segmenter
from reference import contrast as reference


@pytest.mark.parametrize("shape", [(65, 131), (3, 5), (1, 40)])
@pytest.mark.parametrize("smoothing", [0, 0.8, 2, 5])
@pytest.mark.parametrize(("inside", "outside"), [((138, 0), (118, 0)), ((90, 12), (120, 3))])
def test_bayesian_matches_its_definition(shape, smoothing, inside, outside):
    mask = np.indices(shape).sum(axis=0) % 50 < 20
    image = mg.noisy_image(mask, 15, inside=inside, outside=outside)
    segmenter = mg.BayesianSegmenter(inside, outside, smoothing=smoothing, keep_thin=False)
    probability = segmenter.probability(image)
    expected = reference.bayesian_posterior(image, inside, outside, smoothing, False)
    np.testing.assert_allclose(probability, expected, atol=1e-4)
    np.testing.assert_array_equal(segmenter(image), probability > 0.5)


def disc_with_lines():
    y, x = np.ogrid[-50:50, -40:90]
    lines = ((y == 0) & (x > 0) & (x < 80)) | ((x == y // 2) & (abs(y) < 45))
    crack = (y == 8) & (x < 0)
    return ((np.hypot(x, y) < 25) | lines) & ~crack


@pytest.mark.parametrize("noise", [3, 8, 12])
@pytest.mark.parametrize("part", [np.s_[:], np.s_[50:51], np.s_[:, 41:44]])
def test_thin_parts_match_their_definition(noise, part):
    image = mg.noisy_image(disc_with_lines(), noise)[part]
    probability = mg.BayesianSegmenter().probability(image)
    expected = reference.bayesian_posterior(image, (138, 0), (118, 0), 2, True)
    np.testing.assert_allclose(probability, expected, atol=1e-4)
    np.testing.assert_array_equal(mg.BayesianSegmenter()(image), probability > 0.5)


@pytest.mark.parametrize("noise", [2, 8])
def test_lines_and_cracks_that_smoothing_erases_are_kept(noise):
    truth = disc_with_lines()
    image = mg.noisy_image(truth, noise)
    erased, kept = (mg.BayesianSegmenter(keep_thin=keep)(image) for keep in (False, True))
    for thin in (np.s_[50, 70:120], np.s_[58, 20:38]):
        assert np.mean(erased[thin] == truth[thin]) < 0.1
        assert np.mean(kept[thin] == truth[thin]) > 0.6


@pytest.mark.parametrize("noise", [2, 6, 8, 12, 20, 45])
def test_noise_and_hot_pixels_make_no_thin_parts(noise):
    image = mg.noisy_image(np.zeros((500, 500), bool), noise)
    image[::50, ::50] = 255
    smoothed = mg.BayesianSegmenter(keep_thin=False)(image)
    np.testing.assert_array_equal(mg.BayesianSegmenter()(image), smoothed)


def test_bayesian_takes_any_type_and_layout():
    image = mg.noisy_image(mg.builtin_shapes(1)[0], 10).round()
    segment = mg.BayesianSegmenter()
    for other in (image.astype("u1"), np.asfortranarray(image, "f2"), image.astype(">i4")):
        np.testing.assert_array_equal(segment(other), segment(image))


@pytest.mark.parametrize(
    ("name", "inside", "outside"),
    [
        ("bayesian", (138, 0), (118, 0)),
        ("bayesian", (140, 30), (120, 2)),
        ("chan-vese", (138, 0), (118, 0)),
        ("chan-vese", (50, 3), (80, 3)),
    ],
)
def test_builtin_segmenters_find_the_object(name, inside, outside):
    mask = np.hypot(*np.ogrid[-30:30, -30:50]) < 20
    image = mg.noisy_image(mask, 8, inside=inside, outside=outside)
    assert mg.score(mask, make_segmenter(name, inside, outside)(image))["iou"] > 0.9


def test_a_segmenter_by_name():
    assert make_segmenter("numpy:signbit") is np.signbit
    for name in ("otsu", "numpy:no_such", "no_such_module:f", "numpy:pi"):
        with pytest.raises(ValueError, match=name):
            make_segmenter(name)


def test_bayesian_refuses_what_it_cannot_segment():
    with pytest.raises(ValueError, match="are the same"):
        mg.BayesianSegmenter((1, 2), (1, 2))
    with pytest.raises(ValueError, match="smoothing"):
        mg.BayesianSegmenter(smoothing=-1)
    with pytest.raises(ValueError, match="grey image"):
        mg.BayesianSegmenter()(np.zeros((4, 4, 3)))
    with pytest.raises(ValueError, match="NaN"):
        mg.BayesianSegmenter()([[1, np.nan]])
