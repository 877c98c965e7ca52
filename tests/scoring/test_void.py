"""Ignored pixels in the contour scores."""

import numpy as np
import pytest

import maskgauge as mg
from masks import disc

BY_AREA = mg.Surface(weighted=True, suffix="_area")
FAMILIES = ["surface", BY_AREA, "boundary", "boundary_iou", "sobolev", "laplace"]
SHARES = ["nsd", "nsd_area", "boundary_f", "boundary_iou"]
SHAPE = (200, 300)


def discs(margin=0):
    return disc(20 + margin, 50, 100, SHAPE), disc(40 + margin, 190, 100, SHAPE)


def rims(width):
    return np.logical_or(*discs(width / 2)) & ~np.logical_or(*discs(-width / 2))


@pytest.mark.parametrize("width", [2, 5, 10, 15])
@pytest.mark.parametrize("missed", [True, False])
def test_a_part_behind_a_void_rim_costs_what_it_does_without(width, missed):
    small, large = discs()
    pair = (small | large, small) if missed else (small, small | large)
    plain, rimmed = (mg.score(*pair, FAMILIES, valid=x) for x in (None, ~rims(width)))
    for name in (
        "hausdorff",
        "hd95",
        "assd",
        "hd95_area",
        "assd_area",
        "laplace_max",
        "laplace_mean",
    ):
        assert rimmed[name] == pytest.approx(plain[name], abs=width)
    assert rimmed["sobolev"] ** 0.5 == pytest.approx(plain["sobolev"] ** 0.5, abs=width)
    for name in SHARES:
        assert rimmed[name] == pytest.approx(plain[name], abs=0.02)


def test_a_part_behind_a_void_shell_costs_in_a_volume():
    z, y, x = np.ogrid[:14, :60, :120]
    small, large = (np.hypot(np.hypot(4 * (z - 7), y - 30), x - at) for at in (20, 80))
    r, c = (small < 12) | (large < 20), small < 12
    valid = (abs(small - 12) > 3) & (abs(large - 20) > 3)
    plain, rimmed = (mg.score(r, c, "surface", valid=v, spacing=(4, 1, 1)) for v in (None, valid))
    assert rimmed["hausdorff"] == pytest.approx(plain["hausdorff"], abs=3)
    assert rimmed["nsd"] == pytest.approx(plain["nsd"], abs=0.05)


def test_an_error_cannot_hide_in_a_wide_void():
    small, large = discs()
    valid = large | (np.arange(300) < 100)
    plain, island = (mg.score(small | large, small, FAMILIES, valid=x) for x in (None, valid))
    assert island["hausdorff"] == plain["hausdorff"]
    for name in ("hausdorff_area", "laplace_max", "laplace_mean"):
        assert island[name] == pytest.approx(plain[name], rel=0.1)
    assert island["sobolev"] > plain["sobolev"] / 2
    assert max(island[name] for name in SHARES) < 0.75


@pytest.mark.parametrize("width", [5, 40])
def test_right_on_all_scored_pixels_is_perfect(width):
    r, void = np.logical_or(*discs()), rims(width)
    scores = mg.score(r, r ^ void, FAMILIES, valid=~void)
    assert dict(scores) == {name: name in SHARES for name in scores}


def test_a_wide_void_adds_no_weight():
    r, c = disc(60, 150, 100, SHAPE), disc(60, 150, 104, SHAPE)
    families = ["surface", BY_AREA, "sobolev", "laplace"]
    narrower, wider = (
        mg.score(r[:, :end], c[:, :end], families, valid=np.indices((200, end))[1] < 150)
        for end in (170, 300)
    )
    assert dict(wider) == pytest.approx(narrower)
    whole = mg.score(r, c, families)
    assert [wider["assd"], wider["nsd"]] == pytest.approx([whole["assd"], whole["nsd"]], rel=0.1)
