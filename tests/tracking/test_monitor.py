"""The monitor."""

import numpy as np
import pytest

import maskgauge as mg
from footage import SHAPE, disc, flickering, shot
from maskgauge.tracking.monitor import PARTS

IMAGES, TRUTHS = shot()
EMPTY = np.zeros(SHAPE, bool)


def watched(masks, images=IMAGES, monitor=None):
    monitor = monitor or mg.Monitor()
    return [monitor.update(mask, image) for mask, image in zip(masks, images, strict=False)]


def test_the_risk_is_the_mean_of_its_parts_and_low_for_true_masks():
    for row in watched(flickering(TRUTHS)):
        assert row["risk"] == pytest.approx(np.mean([row[name] for name in PARTS]))
        assert all(0 <= value <= 1 for value in row.values())
    assert max(row["risk"] for row in watched(TRUTHS)) < 0.1
    assert min(row["risk"] for row in watched(flickering(TRUTHS))[1:]) > 0.35


def test_the_first_beta_is_the_contrast_near_the_mask():
    mask = np.roll(TRUTHS[0], 9, 0)
    expected = mg.bhattacharyya(IMAGES[0], mask, margin=5)
    assert mg.Monitor().update(mask, IMAGES[0])["beta"] == expected > 0.3


def test_a_camouflaged_object_is_told_from_the_ground_by_its_motion():
    images, truths = shot(back=(70, 110, 80), front=(70, 110, 80))
    first, *later = (row["beta"] for row in watched(truths, images))
    assert max(later) < 0.2 < 0.9 < first
    assert min(row["beta"] for row in watched([disc(48, 130, 22)] * 16, images)) > 0.8


@pytest.mark.parametrize(
    ("spoil", "part"),
    [
        (lambda mask: mask & ~disc(48, 60, 12), "unsteadiness"),
        (lambda mask: mask | disc(48, 90, 25), "drift"),
        (lambda mask: np.roll(mask, 25, 0), "beta"),
        (lambda mask: mask | disc(9, 9, 2) | disc(9, 140, 2) | disc(80, 140, 2), "fragmentation"),
    ],
)
def test_one_bad_frame_is_the_riskiest_and_its_part_says_why(spoil, part):
    rows = watched([spoil(mask) if time == 10 else mask for time, mask in enumerate(TRUTHS)])
    assert np.argmax([row["risk"] for row in rows]) == 10
    assert rows[10][part] > rows[9][part] + 0.2


def test_an_object_that_vanishes_is_a_risk_until_it_returns():
    masks = [EMPTY, TRUTHS[0], *[EMPTY] * 35, TRUTHS[0]]
    rows = watched(masks, [IMAGES[0]] * len(masks))
    assert [row["vanished"] for row in rows] == [0, 0, *[1] * 35, 0]
    assert [row["risk"] for row in rows[:-1]] == [0, rows[1]["beta"] / 4, *[1] * 35]


def test_a_full_mask_has_a_risk():
    assert watched([~EMPTY] * 2)[-1]["beta"] == 1


def test_a_cut_starts_afresh():
    images, truths = shot(4, back=(200, 200, 230), front=(30, 30, 30), seed=5)
    for after in (truths, [EMPTY] * 4):
        rows = watched([*flickering(TRUTHS)[:6], *after], [*IMAGES[:6], *images])
        assert rows[6:] == watched(after, images)


def test_labels_are_watched_apart_and_forgotten_after_their_patience():
    labels = [2 * mask + 9 * (disc(8, 10, 6) & (time < 3)) for time, mask in enumerate(TRUTHS)]
    rows = watched(labels, monitor=mg.LabelMonitor(patience=2))
    assert [row[2] for row in rows] == watched(TRUTHS)
    assert [row[9]["vanished"] for row in rows if 9 in row] == [0, 0, 0, 1, 1]


def test_a_refused_frame_leaves_the_monitor_as_it_was():
    monitor = mg.Monitor()
    rows = watched(TRUTHS[:3], monitor=monitor)
    for mask, image in [(TRUTHS[3], IMAGES[3][1:]), (TRUTHS[3], None), (EMPTY[1:], IMAGES[3][1:])]:
        with pytest.raises(ValueError, match=r"shape|missing"):
            monitor.update(mask, image)
    assert rows + watched(TRUTHS[3:], IMAGES[3:], monitor) == watched(TRUTHS)
    monitor.reset()
    assert monitor.update(EMPTY[1:], IMAGES[3][1:])["risk"] == 0
