import numpy as np
import pytest
from scipy import ndimage, stats

import maskgauge as mg
from maskgauge.tracking.simulation import noise_levels

HALF = np.broadcast_to(np.arange(1001) < 333, (900, 1001))


def test_each_side_is_its_gaussian_plus_the_noise():
    image = mg.noisy_image(HALF, 4, inside=(2000, 3), outside=(-1, 0))
    assert image.dtype == np.float32
    assert stats.kstest(image[HALF][::5], stats.norm(2000, 5).cdf).pvalue > 0.01
    assert stats.kstest(image[~HALF][::5], stats.norm(-1, 4).cdf).pvalue > 0.01


def test_noise_is_white_and_has_its_tails():
    image, other = (mg.noisy_image(HALF, 1, inside=(0, 0), outside=(0, 0), seed=s) for s in (0, 1))
    for neighbour in (other, *(np.roll(image, by, (0, 1)) for by in [(0, 1), (0, 4), (1, 0)])):
        assert abs(np.mean(image * neighbour)) < 0.004
    assert 4.4 < np.abs(image).max() < 6.5


def test_without_noise_the_image_is_the_mask():
    mask = mg.builtin_shapes(1)[0]
    np.testing.assert_array_equal(mg.noisy_image(mask, 0), np.where(mask, 138, 118))


def test_an_image_depends_on_its_seed_alone():
    mask = mg.builtin_shapes(1)[0]
    image = mg.noisy_image(mask, 9, seed=(1, 0))
    np.testing.assert_array_equal(image, mg.noisy_image(np.asfortranarray(mask), 9, seed=(1, 0)))
    for seed in (1, (0, 1), (1, 0, 0)):
        assert np.mean(image == mg.noisy_image(mask, 9, seed=seed)) < 0.001


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"noise": -1}, "noise"),
        ({"inside": 138}, "inside"),
        ({"outside": (1, -1)}, "sigma of outside"),
        ({"seed": -1}, "seed"),
        ({"mask": np.ones((2, 2, 2))}, "two axes"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mg.noisy_image(**{"mask": np.eye(3), "noise": 1, **change})


def test_default_levels_follow_the_scene():
    np.testing.assert_allclose(
        noise_levels(None, (0.6, 0), (0.4, 0)), np.divide(noise_levels(None), 100)
    )


def test_builtin_masks_are_single_objects_clear_of_the_edge():
    for mask in mg.builtin_shapes() + [each for run in mg.builtin_sequences() for each in run[::4]]:
        assert ndimage.label(mask, np.ones((3, 3)))[1] == 1
        assert mask[1:-1, 1:-1].sum() == mask.sum() > 500


@pytest.mark.parametrize(("bend", "least", "most"), [(0, 0.95, 1), (1, 0.5, 0.93)])
def test_builtin_sequences_move_and_bend(bend, least, most):
    (run,) = mg.builtin_sequences(1, bend=bend)
    centres = np.array([ndimage.center_of_mass(mask) for mask in run])
    assert 0.5 < np.linalg.norm(np.diff(centres, axis=0), axis=1).mean() < 3.5
    back = [
        np.roll(m, np.rint(centres[0] - c).astype(int), (0, 1))
        for m, c in zip(run, centres, strict=True)
    ]
    assert least < min(mg.score(run[0], mask)["iou"] for mask in back) < most
