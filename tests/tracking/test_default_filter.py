"""The shape filter without a gain."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import maskgauge as mg
from footage import SHAPE, SPEED, disc, flickering, flow_of, shot, texture, wrong_pixels

IMAGES, TRUTHS = shot()
FOUND = flickering(TRUTHS)
EMPTY = np.zeros(SHAPE, bool)


def steps_of(masks, images=IMAGES, tracker=None):
    tracker = tracker or mg.ShapeFilter()
    return [tracker.update(mask, image) for mask, image in zip(masks, images, strict=False)]


def masks_of(steps):
    return np.array([step.mask for step in steps])


def test_steady_masks_pass_untouched_even_where_they_are_wrong():
    for masks in (TRUTHS, [np.roll(truth, 3, 0) for truth in TRUTHS]):
        steps = steps_of(masks)
        np.testing.assert_array_equal(masks_of(steps), masks)
        np.testing.assert_array_equal(masks_of(mg.look_ahead(steps)), masks)
        assert [step.status for step in steps[:2]] == ["started", "corrected"]
        assert steps[-1].velocity == pytest.approx((2, 0))


def test_a_line_that_swings_too_fast_for_the_flow_is_kept():
    masks = np.array(TRUTHS)
    for time, mask in enumerate(masks):
        mask[:30, 35 + 9 * (time % 3) : 37 + 9 * (time % 3)] = True
    np.testing.assert_array_equal(masks_of(mg.look_ahead(steps_of(masks))), masks)


def test_flicker_is_removed():
    steps = steps_of(FOUND)
    streamed, revised = (wrong_pixels(masks_of(x), TRUTHS) for x in (steps, mg.look_ahead(steps)))
    assert revised == streamed == 0 < wrong_pixels(FOUND, TRUTHS)
    np.testing.assert_array_equal(steps[9].mask, steps[9].probability > 0.5)


def test_motion_trims_a_coarse_mask_where_colour_cannot():
    images, truths = shot(back=(70, 110, 80), front=(70, 110, 80))
    coarse = [disc(48, 40 + SPEED * time, 26) for time in range(len(truths))]
    steps = mg.look_ahead(steps_of(flickering(coarse), images))
    assert wrong_pixels(masks_of(steps), truths) < 0.7 * wrong_pixels(coarse, truths)


def test_a_lasting_change_is_accepted_against_prediction_and_colour():
    images, truths = shot(40)
    patch = disc(12, 20, 9)
    masks = [
        mask | (patch & (time >= 5))
        for time, mask in enumerate(flickering(truths)[:5] + truths[5:])
    ]
    assert steps_of(masks, images)[-1].mask[patch].mean() > 0.9


def test_looking_ahead_shortens_the_lag_behind_a_lasting_change():
    masks = [truth & ~(disc(48, 50, 12) & (time < 6)) for time, truth in enumerate(TRUTHS)]
    steps = steps_of(masks, [np.full(SHAPE, 90, "u1")] * len(masks))
    ways = steps, mg.look_ahead(steps)
    streamed, revised = (wrong_pixels(masks_of(x)[6:10], TRUTHS[6:10]) for x in ways)
    assert revised < streamed


@pytest.mark.parametrize(
    "form",
    [
        lambda image: image.astype(np.float32) / 255,
        lambda image: image * np.uint16(4),
        lambda image: (image - 110.0) / 60,
        lambda image: np.dstack([image, 0 * image[..., 0]]),
        lambda image: image[..., 0],
    ],
)
def test_images_of_any_scale_serve(form):
    steps = steps_of(FOUND, list(map(form, IMAGES)))
    assert wrong_pixels(masks_of(steps), TRUTHS) < 0.25 * wrong_pixels(FOUND, TRUTHS)


def test_bgr_is_as_rgb():
    turned = [image[..., ::-1] for image in IMAGES]
    np.testing.assert_array_equal(masks_of(steps_of(FOUND, turned)), masks_of(steps_of(FOUND)))


def test_a_larger_frame_gives_the_same_shapes():
    def enlarged(frames, factor):
        return [frame.repeat(factor, 0).repeat(factor, 1) for frame in frames[:5]]

    small, large = (masks_of(steps_of(enlarged(FOUND, x), enlarged(IMAGES, x))) for x in (3, 9))
    assert wrong_pixels(large, enlarged(small, 3)) < 0.01 * large.sum()
    assert wrong_pixels(large, enlarged(TRUTHS, 9)) < 0.5 * 81 * wrong_pixels(FOUND[:5], TRUTHS[:5])


def test_a_given_flow_needs_no_opencv_and_its_lack_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    tracker = mg.ShapeFilter()
    flows = [None, *map(flow_of, TRUTHS)]
    masks = [tracker.update(*each).mask for each in zip(FOUND, IMAGES, flows, strict=False)]
    assert wrong_pixels(masks, TRUTHS) < 0.15 * wrong_pixels(FOUND, TRUTHS)
    with pytest.raises(ImportError, match=r"\[flow\]"):
        tracker.update(FOUND[0], IMAGES[0])


def test_steady_probabilities_come_back_as_they_were():
    soft = [np.float32(0.1 + 0.7 * truth) for truth in TRUTHS]
    np.testing.assert_allclose(steps_of(soft)[-1].probability, soft[-1], atol=1e-5)


def test_a_cut_starts_afresh_and_is_not_looked_across():
    images, truths = shot(6, back=(200, 200, 230), front=(30, 30, 30), seed=5)
    after = flickering(truths, 3)
    steps = steps_of([*FOUND[:7], *after], [*IMAGES[:7], *images])
    assert [x for x, step in enumerate(steps) if step.status == "started"] == [0, 7]
    apart = [*mg.look_ahead(steps_of(FOUND[:7]), 20), *mg.look_ahead(steps_of(after, images), 20)]
    np.testing.assert_array_equal(masks_of(mg.look_ahead(steps, 20)), masks_of(apart))


def test_repeated_frames_and_heavy_noise_are_no_cuts():
    random = np.random.default_rng(0)
    noisy = [(x + random.normal(0, 25, x.shape)).clip(0, 255).astype("u1") for x in IMAGES]
    for images in (noisy, [noisy[time // 2] for time in range(16)]):
        assert all(step.status == "corrected" for step in steps_of(TRUTHS, images)[5:])


def test_a_dropout_is_bridged_and_a_departure_is_let_go():
    steps = steps_of([*TRUTHS[:5], EMPTY, *TRUTHS[6:9], *[EMPTY] * 7])
    assert steps[5].status == "coasting"
    assert wrong_pixels(steps[5].mask, TRUTHS[5]) < 0.05 * TRUTHS[5].sum()
    assert steps[-1].status == "absent"


def test_a_blip_is_not_prolonged():
    steps = steps_of([EMPTY, TRUTHS[1], EMPTY])
    assert [step.status for step in steps] == ["absent", "started", "absent"]


def test_without_measurements_the_shape_follows_the_flow_for_its_patience():
    masks, flows = [*TRUTHS[:2], *[None] * 5], [None, *map(flow_of, TRUTHS)]
    steps = list(map(mg.ShapeFilter(patience=4).update, masks, IMAGES, flows))
    assert mg.score(TRUTHS[5], steps[5].mask)["iou"] > 0.88 > mg.score(TRUTHS[5], TRUTHS[1])["iou"]
    assert [step.status for step in steps[5:]] == ["coasting", "absent"]


def test_each_label_is_filtered_as_it_would_be_alone():
    corner = disc(8, 10, 6)
    labels = [7 * mask + 300 * (corner & ~mask) for mask in FOUND]
    steps = list(mg.look_ahead(steps_of(labels, tracker=mg.LabelShapeFilter())))
    np.testing.assert_array_equal(masks_of(steps) == 7, masks_of(mg.look_ahead(steps_of(FOUND))))
    np.testing.assert_array_equal(steps[-1].mask == 300, corner)


@pytest.mark.parametrize(
    ("image", "flow", "message"),
    [
        (None, None, "image is missing"),
        (IMAGES[4][:50], None, r"\(50, 160, 3\)"),
        (np.full(SHAPE, np.nan), None, "NaN"),
        (IMAGES[4], np.zeros((5, 5, 2)), "flow has shape"),
    ],
)
def test_a_refused_frame_leaves_the_filter_as_it_was(image, flow, message):
    tracker = mg.ShapeFilter()
    steps = steps_of(FOUND[:4], tracker=tracker)
    with pytest.raises(ValueError, match=message):
        tracker.update(FOUND[4], image, flow)
    with pytest.raises(ValueError, match="probabilities"):
        tracker.update(np.arange(np.prod(SHAPE)).reshape(SHAPE), IMAGES[9])
    steps += steps_of(FOUND[4:], IMAGES[4:], tracker)
    np.testing.assert_array_equal(masks_of(steps), masks_of(steps_of(FOUND)))


def test_misuse_is_refused():
    with pytest.raises(mg.OptionError, match="deformation"):
        mg.ShapeFilter(k21=0.1)
    with pytest.raises(ValueError, match="came next"):
        list(mg.look_ahead(steps_of(FOUND)[::2]))
    with pytest.raises(ValueError, match="no gain"):
        list(mg.look_ahead(steps_of(FOUND, tracker=mg.ShapeFilter(0.5))))


@pytest.mark.parametrize(
    "shape", [(0, 5), (1, 1), (1, 300), (300, 1), (7, 9), (20, 3000), (701, 333)]
)
def test_frames_of_any_size_serve(shape):
    image, mask = texture(0, (99, 99, 99), shape), disc(0, 0, 5, shape)
    steps = steps_of([mask] * 3, [image] * 3)
    np.testing.assert_array_equal(masks_of(mg.look_ahead(steps)), [mask] * 3)


def test_every_instruction_set_gives_the_same_bits():
    program = (
        "import hashlib, maskgauge as mg, footage as f; images, true = f.shot(5);"
        # Smooth flow and rough flow are sampled in different ways.
        "flows = [f.flow_of(x) + f.texture(n, (99,) * 3)[..., :2] / (99, 4)[n % 2] % 5"
        " for n, x in enumerate(true)];"
        "steps = map(mg.ShapeFilter().update, f.flickering(true), images, flows);"
        "print(hashlib.sha1(b''.join(x.probability for x in mg.look_ahead(steps))).hexdigest())"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program],
            env=os.environ | {"MASKGAUGE_SIMD": level},
            cwd=Path(__file__).parents[1],
        )
        for level in mg._core.simd_levels()
    }
    assert len(outputs) == 1


def test_a_real_method_gains_and_its_reference_is_left_alone(data):
    def read(folder, pattern):
        paths = sorted((data / "davis2016" / folder / "libby").glob(pattern))
        return [np.array(Image.open(path)) for path in paths]

    images = read("DAVIS/JPEGImages/480p", "*.jpg")
    truths, found = (read(x, "*.png") for x in ("DAVIS/Annotations/480p", "results/osvos"))
    before, after, kept = (
        mg.score_sequence(truths, masks).summary()
        for masks in (
            found,
            *(masks_of(mg.look_ahead(steps_of(x, images))) for x in (found, truths)),
        )
    )
    assert after["quality"] > before["quality"] + 0.015
    assert after["flicker"] < 0.6 * before["flicker"]
    assert kept["quality"] > 0.98
