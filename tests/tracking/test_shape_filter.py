import gc
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy.special import expit

import maskgauge as mg
from maskgauge import _core

FRAME = (96, 240)
Y, X = np.indices(FRAME)
EMPTY = np.zeros(FRAME, bool)
SCHEDULE = mg.GainSchedule([0.6, 0.98], [1, 0.2])


def disc(x, y=48, radius=20):
    return np.hypot(X - x, Y - y) <= radius


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def run(tracker, measurements):
    return [tracker.update(each) for each in measurements]


def settled(gain=0.3, **options):
    """A filter that has followed a disc at 3 pixels a frame, as far as x = 87."""
    tracker = mg.ShapeFilter(gain, **options)
    run(tracker, (disc(30 + 3 * frame) for frame in range(20)))
    return tracker


@pytest.mark.parametrize("velocity", [(3, 0), (-3, 0.5), (1.37, -0.41)])
@pytest.mark.parametrize("still_frames", [0, 5])
def test_moving_disc_is_followed_with_no_lag_and_no_deformation(velocity, still_frames):
    times = np.maximum(np.arange(40) - still_frames, 0)
    discs = [disc(120 + velocity[0] * (t - 20), 48 + velocity[1] * (t - 20)) for t in times]
    steps = run(mg.ShapeFilter(0.3), discs)
    for step, truth in zip(steps[25:], discs[25:], strict=True):
        assert X[step.mask].mean() == pytest.approx(X[truth].mean(), abs=0.15)
        assert Y[step.mask].mean() == pytest.approx(Y[truth].mean(), abs=0.15)
        assert iou(step.mask, truth) > 0.98
    assert steps[-1].velocity == pytest.approx(velocity, abs=0.15)
    assert np.abs(steps[-1].deformation[discs[-1]]).mean() < 0.05


@pytest.mark.parametrize("options", [{}, {"k21": 0.1, "k22": 0}, {"k21": 0, "k22": 0.3}])
def test_growing_disc_lags_less_with_the_deformation_field(options):
    discs = [disc(120, radius=10 + frame) for frame in range(30)]

    def lag(**gains):
        return 39 - np.sqrt(run(mg.ShapeFilter(0.3, **gains), discs)[-1].mask.sum() / np.pi)

    rigid = lag(k21=0, k22=0)
    assert rigid > 1.5
    assert abs(lag(**options)) < rigid / 2


def test_deformation_points_the_way_the_contour_moves():
    step = run(mg.ShapeFilter(0.5), (disc(120, radius=10 + frame) for frame in range(25)))[-1]
    assert step.deformation[48, 154] == pytest.approx([1, 0], abs=0.4)
    assert step.deformation[14, 120] == pytest.approx([0, -1], abs=0.4)


@pytest.mark.parametrize("gain", [0.1, 0.3, 0.9])
def test_still_shape_keeps_its_area_for_1000_frames(gain):
    shape = disc(60) | ((abs(Y - 48) < 1) & (X > 60) & (X < 130)) | ((X < 9) & (Y < 5))
    tracker = mg.ShapeFilter(gain)
    for _ in range(1000):
        step = tracker.update(shape)
    np.testing.assert_array_equal(step.mask, shape)


def test_a_noisy_contour_is_steadied_and_does_not_shrink():
    random = np.random.default_rng(0)
    truth = disc(120, radius=30)
    angle = np.arctan2(Y - 48, X - 120)
    wobbles = (sum(np.cos(k * angle + random.uniform(0, 7)) for k in (5, 7, 11)) for _ in range(80))
    measured = [disc(120, radius=30 + wobble) for wobble in wobbles]
    filtered = [step.mask for step in run(mg.ShapeFilter(0.2), measured)]
    assert np.sum(filtered[20:] ^ truth) < 0.6 * np.sum(measured[20:] ^ truth)
    assert np.mean(filtered[20:]) == pytest.approx(truth.mean(), rel=0.02)


def test_jitter_in_position_is_damped():
    random = np.random.default_rng(0)
    measured = [disc(*random.normal((120, 48), 2)) for _ in range(100)]
    filtered = [step.mask for step in run(mg.ShapeFilter(0.2), measured)]
    assert np.sum(filtered[20:] ^ disc(120)) < 0.9 * np.sum(measured[20:] ^ disc(120))


frame_shapes = st.tuples(st.just(5), st.integers(0, 20), st.integers(0, 70))


@given(arrays.arrays(bool, frame_shapes))
def test_gain_one_returns_masks_exactly(masks):
    for step, mask in zip(run(mg.ShapeFilter(1), masks), masks, strict=True):
        np.testing.assert_array_equal(step.mask, mask)
        np.testing.assert_array_equal(step.probability > 0.5, mask)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_gain_one_returns_probabilities_exactly(dtype):
    frames = np.random.default_rng(0).random((4, *FRAME)).astype(dtype)
    frames[:, 0, :5] = 0, 1, 1e-6, 0.5, np.nextafter(dtype(0.5), dtype(1))
    frames[2] *= dtype(1e-4)
    for step, given_ in zip(run(mg.ShapeFilter(1), frames), frames, strict=True):
        np.testing.assert_array_equal(step.mask, given_ > 0.5)
        np.testing.assert_array_equal(step.probability > 0.5, step.mask)
        np.testing.assert_allclose(step.probability, given_, rtol=2e-7 * (dtype == np.float64))


@given(arrays.arrays(np.float32, frame_shapes, elements=st.sampled_from([0, 0.25, 0.5, 0.75, 1])))
def test_any_input_gives_probabilities_that_agree_with_the_mask(frames):
    tracker = mg.ShapeFilter(0.4, k21=1, k22=1)
    for step in run(tracker, [frames[0], frames[1] > 0, None, *frames[2:], None]):
        assert ((step.probability >= 0) & (step.probability <= 1)).all()
        np.testing.assert_array_equal(step.probability > 0.5, step.mask)


def test_correction_is_the_normalized_weighted_product():
    distance = np.hypot(X - 120, Y - 48)
    first, second = (expit(np.clip(radius - distance, -5, 5)) for radius in (20, 23))
    step = run(mg.ShapeFilter(0.3), [first, second])[-1]
    inside, outside = first**0.7 * second**0.3, (1 - first) ** 0.7 * (1 - second) ** 0.3
    np.testing.assert_allclose(step.probability, inside / (inside + outside), atol=1e-4)


@pytest.mark.parametrize("share", [0.002, 0.05, 0.5, 0.95, 0.998, 1])
@pytest.mark.parametrize("shape", [(1, 300), (300, 1), (65, 63), (40, 64), (37, 201)])
def test_a_hard_mask_becomes_its_clipped_signed_distance(shape, share):
    mask = np.random.default_rng(0).random(shape) < share
    for each in (mask, np.pad(mask, (11, 75))):
        distance = mg.signed_distance(each)
        expected = np.where(abs(distance) < 8, expit(-distance), each)
        np.testing.assert_allclose(
            mg.ShapeFilter(0.3).update(each).probability, expected, atol=1e-6
        )


@pytest.mark.parametrize("gain", [0.25, 0.5, 0.75])
def test_the_gain_is_no_mere_switch_for_hard_masks(gain):
    step = run(mg.ShapeFilter(gain), [disc(120, radius=30), disc(120, radius=34)])[-1]
    assert np.sqrt(step.mask.sum() / np.pi) == pytest.approx(30 + 4 * gain, abs=0.35)


@pytest.mark.parametrize("gain", [0.3, 1])
def test_coasts_through_missing_measurements(gain):
    tracker = settled(gain)
    for frame in range(1, 9):
        step = tracker.update(None)
        assert step.status == "coasting"
        assert iou(step.mask, disc(87 + 3 * frame)) > 0.97
    step = tracker.update(disc(114))
    assert step.status == "corrected"
    assert iou(step.mask, disc(114)) > 0.97


def test_coasting_ends_with_patience():
    statuses = [step.status for step in run(settled(patience=2), [None] * 4)]
    assert statuses == ["coasting", "coasting", "absent", "absent"]


def test_coasts_through_a_dropout():
    steps = run(settled(), [EMPTY, EMPTY, disc(96)])
    assert all(iou(step.mask, disc(x)) > 0.97 for step, x in zip(steps, (90, 93, 96), strict=True))


@pytest.mark.parametrize(("gain", "frames"), [(0, 5), (0.1, 5), (0.3, 3), (0.7, 1), (1, 0)])
def test_lets_go_of_an_object_that_has_gone(gain, frames):
    steps = run(settled(gain), [EMPTY] * 8)
    assert [step.mask.any() for step in steps] == [True] * frames + [False] * (8 - frames)
    assert steps[-1].status == "absent"
    assert not steps[-1].probability.any()


def test_lets_go_when_only_specks_or_low_probabilities_remain():
    specks = np.random.default_rng(0).random((12, *FRAME)) < 0.02
    assert not run(settled(), specks)[-1].mask.any()
    assert not run(settled(), [np.full(FRAME, 0.05)] * 12)[-1].mask.any()


def test_takes_up_an_object_that_appears():
    steps = run(mg.ShapeFilter(0.1), [EMPTY, None, disc(60), *[EMPTY] * 6, disc(180)])
    assert [step.status for step in steps[:3]] == ["absent", "absent", "started"]
    np.testing.assert_array_equal(steps[2].mask, disc(60))
    np.testing.assert_array_equal(steps[-1].mask, disc(180))


def test_takes_up_a_second_part_far_from_the_first():
    both = disc(40) | disc(200)
    steps = run(mg.ShapeFilter(0.3), [disc(40)] * 3 + [both] * 12)
    np.testing.assert_array_equal(steps[3].mask, disc(40))
    assert iou(steps[-1].mask, both) > 0.97


def test_one_far_measurement_is_an_outlier_but_two_are_the_object():
    steps = run(settled(), [disc(200), disc(93), disc(200), disc(200)])
    assert iou(steps[0].mask, disc(90)) > 0.6
    assert iou(steps[1].mask, disc(93)) > 0.7
    np.testing.assert_array_equal(steps[3].mask, disc(200))


def test_follows_a_small_object_that_outruns_its_own_width():
    balls = [disc(10 + 17 * frame, radius=4) for frame in range(12)]
    for step, ball in zip(run(mg.ShapeFilter(0.3), balls), balls, strict=True):
        assert iou(step.mask, ball) > 0.9


def test_follows_an_object_into_the_frame_and_out():
    discs = [disc(x) for x in range(-24, 290, 4)]
    steps = run(mg.ShapeFilter(0.4), discs)
    assert max((step.mask ^ truth).sum() for step, truth in zip(steps, discs, strict=True)) < 130
    assert steps[-1].status == "absent"


def test_far_specks_neither_show_nor_pull():
    random = np.random.default_rng(0)
    tracker = settled()
    for x in range(90, 120, 3):
        step = tracker.update(disc(x) | ((random.random(FRAME) < 0.05) & (X > 160)))
        assert iou(step.mask, disc(x)) > 0.99


def test_reset_forgets_the_object_and_the_size():
    tracker, fresh = settled(), mg.ShapeFilter(0.3)
    tracker.reset()
    for frame in range(4):
        mask = disc(100, radius=15 + frame)[:80]
        assert np.array_equal(tracker.update(mask).probability, fresh.update(mask).probability)


def test_contrast_is_measured_over_the_predicted_shape():
    image = mg.noisy_image(disc(60), 30)
    tracker = mg.ShapeFilter(SCHEDULE)
    for measurement in (disc(60), disc(60), image > 128):
        step = tracker.update(measurement, image)
        assert step.contrast == pytest.approx(
            mg.bhattacharyya(image, disc(60), margin=10), abs=0.01
        )
        assert step.gain == SCHEDULE(step.contrast)
    assert mg.bhattacharyya(image, image > 128, margin=10) < 0.2  # Its own mask would flatter it.


def test_contrast_is_measured_as_the_schedule_was():
    how = mg.Contrast(margin=None, bins=16, range=(0, 255))
    image = np.dstack([mg.noisy_image(disc(60), 20, seed=seed) for seed in range(3)])
    tracker = mg.ShapeFilter(mg.GainSchedule([0.5], [0.5], contrast=how))
    assert tracker.update(disc(60), image).contrast == how(image, disc(60))


def test_a_fixed_gain_needs_no_image():
    step = settled().update(disc(90))
    assert step.gain == 0.3
    assert np.isnan(step.contrast)


def test_optical_flow_less_the_motion_is_the_measured_deformation():
    tracker = mg.ShapeFilter(0.3, k21=0, k22=1)
    for frame in range(12):
        before = disc(57 + 3 * frame)
        # The background's flow must play no part.
        step = tracker.update(disc(60 + 3 * frame), flow=before[..., None] * [3.0, 0.0])
    assert np.abs(step.deformation).max() < 0.1

    radii = 15 * 1.04 ** np.arange(20)
    swelling = np.dstack([X - 120, Y - 48]) * np.float32(0.04)
    errors = []
    for flow in (swelling, 0 * swelling, -swelling):
        tracker = mg.ShapeFilter(0.3, k21=0, k22=0.5)
        steps = [tracker.update(disc(120, radius=radius), flow=flow) for radius in radii]
        errors.append((steps[-1].mask ^ disc(120, radius=radii[-1])).sum())
    assert 2 * errors[0] < errors[1] < errors[2]


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        lambda mask: mask * np.uint8(255),
        lambda mask: mask.astype(">f4"),
        lambda mask: mask * 255.0,
        lambda mask: np.repeat(mask, 2, axis=1)[:, ::2],
        lambda mask: mask[::-1].copy()[::-1],
        _core.PackedMask,
    ],
)
def test_any_form_of_a_mask_gives_the_same_result(form):
    discs = [disc(60 + 2 * frame, radius=15 + frame) for frame in range(4)]
    expected = run(mg.ShapeFilter(0.4), discs)[-1].probability
    np.testing.assert_array_equal(
        run(mg.ShapeFilter(0.4), map(form, discs))[-1].probability, expected
    )


def test_steps_outlive_later_updates_and_the_filter():
    tracker = mg.ShapeFilter(1)
    first = tracker.update(disc(60))
    for x in range(20):
        tracker.update(disc(x))
    del tracker
    gc.collect()
    np.testing.assert_array_equal(first.mask, disc(60))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_is_constant():
    def resident():
        with open("/proc/self/statm") as file:
            return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    images = [disc(60 + x) * np.int64(1) for x in range(4)]
    tracker = mg.LabelShapeFilter(0.5)
    for frame in range(1500):
        step = tracker.update(images[frame % 4] * (1 + frame // 10))
        if frame == 300:
            before = resident()
    assert len(step.objects) == 1
    assert resident() - before < 2e6


def test_threads_may_share_a_filter():
    tracker = mg.ShapeFilter(1)
    discs = [disc(30 + x, radius=5 + x % 30) for x in range(100)]
    with ThreadPoolExecutor(4) as pool:
        masks = list(pool.map(lambda mask: tracker.update(mask).mask, discs))
    np.testing.assert_array_equal(masks, discs)


def test_every_instruction_set_gives_the_same_masks():
    script = """
import hashlib, numpy as np, maskgauge as mg
y, x = np.indices((63, 131))
specks = np.random.default_rng(0).random((12, 63, 131)) < 0.03
tracker = mg.ShapeFilter(0.4)
masks = [tracker.update((np.hypot(x - 9 * t, y - 30) < 12 + t) ^ specks[t]).mask for t in range(12)]
print(np.sum(masks), hashlib.sha256(np.array(masks)).hexdigest())
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"MASKGAUGE_SIMD": x}
        )
        for x in _core.simd_levels()
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"gain": 1.5}, ValueError, "gain"),
        ({"gain": -0.1}, ValueError, "gain"),
        ({"gain": float("nan")}, ValueError, "gain"),
        ({"gain": "high"}, TypeError, "GainSchedule"),
        ({"gain": 1, "k21": -1}, ValueError, "k21"),
        ({"gain": 1, "k22": "low"}, TypeError, "k22"),
        ({"gain": 1, "patience": -1}, ValueError, "patience"),
    ],
)
def test_bad_settings_are_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        mg.ShapeFilter(**arguments)


@pytest.mark.parametrize("gain", [None, 1])
def test_doubles_beyond_the_reach_of_floats_are_still_probabilities(gain):
    image = mg.noisy_image(disc(90), 5)
    noise = np.random.default_rng(0).random(FRAME)
    confident = expit(np.where(disc(90), 25, -120) + noise)
    np.testing.assert_array_equal(mg.ShapeFilter(gain).update(confident, image).mask, disc(90))
    assert not mg.ShapeFilter(gain).update(np.full(FRAME, 1e-60), image).mask.any()


def test_labels_get_the_filters_advice_and_not_the_scorers():
    labels = disc(90) + 2 * disc(180)
    with pytest.raises(mg.EncodingError, match="LabelShapeFilter") as caught:
        mg.ShapeFilter(1).update(labels)
    assert "score" not in str(caught.value)
    np.testing.assert_array_equal(mg.LabelShapeFilter(1).update(labels).mask, labels)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"measurement": EMPTY[1:]}, r"\(95, 240\).*\(96, 240\).*reset"),
        ({"measurement": EMPTY[None]}, "one frame"),
        ({"measurement": disc(90) + 2 * disc(180)}, "LabelShapeFilter"),
        ({"measurement": np.where(disc(90), np.nan, 0)}, r"NaN at \(28, 90\)"),
        ({"measurement": np.where(disc(90), 3, 0.2)}, "from 0 to 1"),
        ({"image": None}, "image is missing"),
        ({"image": np.zeros((5, 5))}, "image"),
        ({"image": np.full(FRAME, np.nan)}, "image"),
        ({"flow": np.zeros((2, *FRAME))}, r"\(96, 240, 2\)"),
        ({"flow": np.zeros((*FRAME, 2), int)}, "floats"),
        ({"flow": np.full((*FRAME, 2), np.inf)}, "flow is not finite"),
    ],
)
def test_a_bad_frame_is_refused_and_changes_nothing(arguments, message):
    image = mg.noisy_image(disc(90), 30)
    tracker, twin = mg.ShapeFilter(SCHEDULE), mg.ShapeFilter(SCHEDULE)
    for each in (tracker, twin):
        each.update(disc(88, radius=18), image)
    with pytest.raises(mg.InputError, match=message):
        tracker.update(**{"measurement": disc(90), "image": image, **arguments})
    after = [each.update(disc(90), image).probability for each in (tracker, twin)]
    np.testing.assert_array_equal(*after)


def test_a_first_frame_without_a_measurement_takes_its_size_from_the_image():
    assert mg.ShapeFilter(0.5).update(None, np.zeros((4, 5, 3))).mask.shape == (4, 5)
    with pytest.raises(ValueError, match="size is unknown"):
        mg.ShapeFilter(0.5).update(None)


@pytest.mark.parametrize("labels", [(1, 2), (7, 300), (-3, 26001), (1, 2**40)])
def test_each_label_has_a_state_of_its_own(labels):
    tracker = mg.LabelShapeFilter(0.3)
    singles = [mg.ShapeFilter(0.3) for _ in labels]
    for frame in range(16):
        masks = (
            disc(30 + 3 * frame) & (frame < 10),
            disc(210 - 2 * frame, radius=frame) & (frame > 2),
        )
        step = tracker.update(None if frame == 7 else masks[0] * labels[0] + masks[1] * labels[1])
        for label, single, mask in zip(labels, singles, masks, strict=True):
            alone = single.update(None if frame == 7 else mask)
            np.testing.assert_array_equal(step.mask == label, alone.mask)
            assert (label in step.objects) == (alone.status != "absent")
    assert list(step.objects) == [labels[1]]


def test_overlapping_objects_go_to_the_more_probable():
    tracker = mg.LabelShapeFilter(0.5)
    run(tracker, (disc(70 + 3 * frame) + 2 * disc(170 - 3 * frame) for frame in range(10)))
    step = run(tracker, [None] * 3)[-1]
    first, second = step.objects[1], step.objects[2]
    both = first.mask & second.mask
    assert both.sum() > 100
    assert (step.mask[both & (X < 120)] == 1).all()
    assert (step.mask[both & (X > 120)] == 2).all()


@given(arrays.arrays(np.uint8, frame_shapes, elements=st.integers(0, 3)))
def test_gain_one_returns_labels_exactly(images):
    np.testing.assert_array_equal(
        [step.mask for step in run(mg.LabelShapeFilter(1), images)], images
    )


def test_a_grey_image_is_refused_as_labels_before_it_fills_the_memory():
    grey = np.random.default_rng(0).integers(0, 4096, (300, 400))
    with pytest.raises(ValueError, match=r"4095 labels.*floats"):
        mg.LabelShapeFilter(0.5).update(grey)


def test_a_shape_that_changes_abruptly_on_a_clean_image_keeps_the_highest_gain():
    before, after = disc(100), disc(100, radius=12) | (disc(112, radius=30) & (X > 105))
    schedule = mg.GainSchedule([0.6, 0.9], [1, 0.2])
    image = mg.noisy_image(after, 6)
    assert mg.bhattacharyya(image, before, margin=10) > 0.8  # The prediction alone reads as noise.
    tracker = mg.ShapeFilter(schedule)
    for _ in range(3):
        tracker.update(before, mg.noisy_image(before, 6))
    np.testing.assert_array_equal(tracker.update(after, image).mask, after)


def test_a_measurement_that_strays_does_not_change_the_contrast():
    image = mg.noisy_image(disc(100), 15)
    tracker = mg.ShapeFilter(SCHEDULE)
    first = tracker.update(disc(100), image)
    assert tracker.update(disc(115), image).contrast == first.contrast
