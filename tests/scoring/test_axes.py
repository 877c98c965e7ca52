"""Axes of length 1, channels, batches and volumes."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import maskgauge as mg
from masks import SQUARE, box, generators, random_mask, random_shape

FAMILIES = [
    *["overlap", "perceptual", "sobolev", "laplace", "boundary", "boundary_iou", "surface"],
    mg.Surface(weighted=True, suffix="_area"),
    "volume",
]
SHIFTED = box((10, 20), (12, 22))
BATCH = np.stack([SQUARE] * 5), np.stack([np.roll(SQUARE, x, 1) for x in (0, 2, -2, 5, 30)])


@given(generators, st.integers(0, 2))
def test_an_axis_of_length_1_is_no_axis(rng, axis):
    shape = random_shape(rng, 2)
    r, c, valid = (random_mask(rng, shape) for _ in range(3))
    valid |= rng.random() < 0.5
    expected = mg.score(r, c, FAMILIES, valid=valid, spacing=(2, 3))
    r, c, valid = (np.expand_dims(each, axis) for each in (r, c, valid))
    for spacing in [np.insert([2.0, 3.0], axis, 0.1), (2, 3)][: 1 if 1 in shape else 2]:
        assert mg.score(r, c, FAMILIES, valid=valid, spacing=spacing) == expected
        assert mg.score(mg.Reference(r), c, FAMILIES, valid=valid, spacing=spacing) == expected


def test_frames_may_have_a_channel_axis_of_length_1():
    expected = mg.score_sequence(*BATCH, FAMILIES)
    assert mg.score(SQUARE[None], SHIFTED[None], "surface")["hd95"] == 2
    assert mg.Scorer().update(SQUARE[None], SHIFTED[None]) == mg.score(SQUARE, SHIFTED)
    for axis in (1, 3):
        assert mg.score_sequence(*(np.expand_dims(x, axis) for x in BATCH), FAMILIES) == expected


def test_a_single_column_keeps_its_trajectories_upright():
    field = mg.laplace_field([[1], [0], [0]], [[1], [1], [0]])
    assert field.trajectories()[0].tolist() == [[0.5, 0], [1.5, 0]]


@pytest.mark.parametrize(("channels", "axis"), [(2, 2), (3, 2), (4, 2), (3, 0)])
@pytest.mark.parametrize("call", [mg.score, mg.score_labels])
def test_channels_never_pass_for_a_volume(call, channels, axis):
    r, c = (np.stack([each] * channels, axis) for each in (SQUARE, SHIFTED))
    with pytest.raises(mg.InputError, match="seems to include channels") as caught:
        call(r, c)
    meant = call(r, c, **caught.value.remedies[-1].keywords)
    assert meant["tp"] == call(r, c, spacing=(1, 1, 1))["tp"] == 80 * channels


def test_an_image_with_channels_never_passes_for_a_sequence():
    r, c = (np.dstack([each] * 3) for each in (SQUARE, SHIFTED))
    with pytest.raises(mg.InputError, match="one image with channels") as caught:
        mg.score_sequence(r, c)
    for meant in (caught.value.remedies[-1].keywords, {"spacing": (1, 1)}):
        assert mg.score_sequence(r, c, **meant)["tp"].sum() == 240


@pytest.mark.parametrize("form", [np.stack, list, iter])
def test_frames_with_channels_never_pass_for_volumes(form):
    frames = [np.dstack([SQUARE] * 3)] * 2
    with pytest.raises(mg.InputError, match="seems to include channels") as caught:
        mg.score_sequence(form(frames), form(frames))
    meant = caught.value.remedies[-1].keywords
    assert mg.score_sequence(form(frames), form(frames), **meant)["tp"].tolist() == [300, 300]


@pytest.mark.parametrize("kind", [mg.Scorer, mg.LabelScorer])
def test_update_takes_three_axes_only_as_a_declared_volume(kind):
    for scorer in (kind(), kind(spacing=2)):
        for form in (np.asarray, np.ndarray.tolist):
            with pytest.raises(mg.InputError, match=r"update_batch.*stack='volume'"):
                scorer.update(*map(form, BATCH))
    for scorer in (kind(stack="volume"), kind(spacing=(1, 1, 1))):
        copy = pickle.loads(pickle.dumps(scorer))
        assert copy.update(*BATCH)["quality"] == mg.score(*BATCH)["quality"]
    with pytest.raises(mg.OptionError, match="stack is 'frames'"):
        kind(stack="frames")


@pytest.mark.parametrize("kind", [mg.Scorer, mg.LabelScorer])
@pytest.mark.parametrize("form", [np.asarray, list, iter, lambda x: x[:, None]])
def test_a_batch_scores_as_unrelated_images(kind, form):
    batched, single = kind(), kind()
    for scorer in (batched, single):
        scorer.update(SQUARE, SHIFTED)
    table = batched.update_batch(*map(form, BATCH))
    for pair in zip(*BATCH, strict=True):
        single.end_sequence()
        single.update(*pair)
    assert table["frame"].tolist() == [0, 1, 2, 3, 4]
    assert table["quality"].tolist() == [mg.score(*x)["quality"] for x in zip(*BATCH, strict=True)]
    assert batched.summary() == single.summary()
    assert batched.update(SQUARE, SQUARE)["flicker"] == 0


def test_a_batch_of_volumes_with_valid_pixels():
    r, c = (np.stack([each, each[::-1]]) for each in BATCH)
    expected = [mg.score(*pair, valid=pair[0])["quality"] for pair in zip(r, c, strict=True)]
    assert mg.Scorer().update_batch(r, c, valid=r)["quality"].tolist() == expected
    assert mg.Scorer().update_batch(r[:, None], c[:, None], valid=r)["quality"].tolist() == expected
    with pytest.raises(mg.InputError, match=r"channels.*argmax"):
        mg.Scorer().update_batch(r[:, :2], c[:, :2])


@pytest.mark.parametrize("form", [list, iter])
def test_a_refused_batch_changes_nothing(form):
    scorer = mg.Scorer()
    scorer.update(SQUARE, SHIFTED)
    with pytest.raises(mg.EncodingError, match="image 1: prediction holds both"):
        scorer.update_batch(form([SQUARE] * 2), form([SQUARE, SQUARE + 2 * SHIFTED]))
    scorer.update(SQUARE, SQUARE)
    assert scorer.summary() == mg.score_sequence([SQUARE] * 2, [SHIFTED, SQUARE]).summary()


CLASSES = SQUARE + 2 * box((22, 28), (5, 30)), SHIFTED + 2 * box((23, 28), (5, 30))


@pytest.mark.parametrize(("count", "axis"), [(3, 0), (4, 0), (21, 0), (21, 2)])
@pytest.mark.parametrize("dtype", [bool, "u1", "f4"])
def test_one_hot_masks_never_pass_for_a_volume(count, axis, dtype):
    r, c = (np.moveaxis(np.eye(count, dtype=dtype)[x], 2, axis) for x in CLASSES)
    for call in (mg.score, mg.score_labels, mg.match):
        with pytest.raises(mg.InputError, match=f"each class.*argmax over axis {axis}") as caught:
            call(r, c)
    assert mg.score_labels(r.argmax(axis), c.argmax(axis)) == mg.score_labels(*CLASSES)
    assert mg.score(r, c, **caught.value.remedies[-1].keywords)["tp"] == np.equal(*CLASSES).sum()
    with pytest.raises(mg.InputError, match=r"each class|channels"):
        mg.Scorer().update_batch(r[None], c[None])


@pytest.mark.parametrize(
    "planes",
    [
        [CLASSES[0] == 1, CLASSES[0] == 2],
        [box((3, 4), (3, 4)), SQUARE & False, box((9, 10), (9, 10))],
        [box((12, 18), (12, 18)), SQUARE, box((14, 16), (14, 16))],
        [np.where(box((0, 5), (0, 40)), 255, CLASSES[0] == x) for x in range(6)],
        [SQUARE | True, *[SQUARE & False] * 5],
    ],
    ids=["no background", "specks", "nested", "void", "only background"],
)
def test_other_planes_of_classes_are_refused_too(planes):
    with pytest.raises(mg.InputError, match="a plane for each class"):
        mg.score(np.stack(planes), np.stack(planes), ignore=255)


@pytest.mark.parametrize("depth", [2, 4, 12])
def test_thin_volumes_are_still_scored(depth):
    moving = np.stack([np.roll(SQUARE, x, 1) for x in range(depth)])
    one_slice = moving * (np.arange(depth) == 1)[:, None, None]
    speck = np.stack([box((3, 4), (3, 4))] * depth)
    for volume in (moving, one_slice, speck, moving & False, moving | True):
        assert mg.score(volume, volume)["tp"] == volume.sum()


def test_small_lesions_in_thick_slices_are_a_volume():
    volume = np.stack([box((3, 5), (3, 5)), *[SQUARE & False] * 7, box((9, 12), (9, 12))])
    assert mg.score(volume, volume)["tp"] == 13
