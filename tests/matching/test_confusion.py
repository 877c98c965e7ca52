"""Confusion matrices of arrays, against NumPy and the kits' recorded results."""

import copy
import json
import pickle

import numpy as np
import pytest
from PIL import Image

import maskgauge as mg
from label_images import classes


def counted(reference, prediction, count):
    kept = (reference < count) & (prediction < count)
    return np.bincount(reference[kept] * count + prediction[kept], minlength=count**2).reshape(
        count, count
    )


@pytest.mark.parametrize("shape", [(), (50,), (9, 70), (2, 9, 70), (2, 1, 9, 70), (2, 0, 3, 4, 5)])
def test_any_shape_is_counted(shape):
    reference, prediction = np.random.default_rng(0).integers(0, 5, (2, *shape))
    confusion = mg.Confusion(5)
    confusion.update(reference, prediction.astype("f4"))
    np.testing.assert_array_equal(confusion.matrix, counted(reference, prediction, 5))


def test_the_scores_follow_from_the_matrix():
    rng = np.random.default_rng(1)
    confusion, matrix, missed = mg.Confusion(7, ignore=255), 0, 0
    for _ in range(5):
        reference, prediction = classes(rng, [0, 1, 2, 3, 4, 255])
        prediction[0, :9] = 5
        confusion.update(reference, prediction)
        matrix += counted(reference, prediction, 7)
        missed += np.bincount(reference[prediction == 255], minlength=7)[:7]
    np.testing.assert_array_equal(confusion.matrix, matrix)
    assert missed.any()
    right, true, predicted = np.diag(matrix)[:6], (matrix.sum(1) + missed)[:6], matrix.sum(0)[:6]
    iou = right / (true + predicted - right)
    np.testing.assert_allclose(confusion.per_class()["iou"], [*iou, np.nan])
    assert confusion.summary() == pytest.approx(
        {
            "miou": iou.mean(),
            "mean_dice": np.mean(2 * right / (true + predicted)),
            "mean_accuracy": np.mean(right[:5] / true[:5]),
            "pixel_accuracy": right.sum() / true.sum(),
            "fwiou": iou @ true / true.sum(),
        }
    )


def test_an_ignored_class_leaves_the_mean_and_predicting_it_is_a_miss():
    confusion = mg.Confusion({0: "void", 1: "wall", 7: "sky"}, ignore=0)
    confusion.update([0, 1, 1, 7], [7, 1, 0, 7])
    assert confusion.per_class()["name"].tolist() == ["wall", "sky"]
    assert confusion.summary()["miou"] == 0.75
    assert "sky" in repr(confusion)


def test_a_value_outside_the_classes_is_named_and_adds_nothing():
    confusion = mg.Confusion(3)
    with pytest.raises(mg.EncodingError, match=r"reference holds 255.*0 to 2") as caught:
        confusion.update([0, 255], [0, 1])
    with pytest.raises(mg.EncodingError, match="prediction holds -1"):
        confusion.update([0, 1], [0, -1])
    assert not confusion.matrix.any()
    assert np.isnan(confusion.summary()["miou"])
    advised = mg.Confusion(3, **caught.value.remedies[0].keywords)
    advised.update([0, 255], [0, 1])
    assert advised.summary()["miou"] == 1


@pytest.mark.parametrize("shape", [(2, 4, 4), (2, 3, 4, 4), (2, 4, 4, 3)])
def test_logits_are_told_to_take_the_argmax(shape):
    with pytest.raises(ValueError, match="argmax"):
        mg.Confusion(3).update(np.zeros((2, 4, 4), int), np.full(shape, 0.3))


def test_parts_merge_pickle_and_reset():
    rng = np.random.default_rng(2)
    whole, parts = mg.Confusion(9), [mg.Confusion(9), mg.Confusion(9)]
    for index in range(4):
        masks, valid = classes(rng, range(9)), rng.random((40, 70)) < 0.9
        whole.update(masks[0][valid], masks[1][valid])
        parts[index % 2].update(*masks, valid=valid)
    merged = copy.copy(parts[0])
    merged.merge(pickle.loads(pickle.dumps(parts[1])))
    np.testing.assert_array_equal(merged.matrix, whole.matrix)
    merged.reset()
    assert parts[0].matrix.any()
    assert not merged.matrix.any()
    with pytest.raises(ValueError, match="differ in their classes"):
        whole.merge(mg.Confusion(8))


def test_many_classes_need_no_matrix():
    labels = np.arange(300_000)
    confusion = mg.Confusion(len(labels))
    confusion.update(labels, labels // 2 * 2)
    assert confusion.summary()["miou"] == 0.25


@pytest.mark.parametrize(("task", "count"), [("semantic", 3), ("semantic-second", 5)])
def test_real_images_give_the_published_matrix(data, task, count):
    folder = data / "tasks" / task
    confusion = mg.Confusion(count, ignore=255)
    for path in folder.glob("gt/*.png"):
        confusion.update(Image.open(path), Image.open(folder / "pred" / path.name))
    kit = json.loads((folder / "expected.json").read_text())["mmseg"]
    assert confusion.matrix.tolist() == kit["confusion_gt_rows"]
    np.testing.assert_allclose(confusion.per_class()["accuracy"], kit["result"]["Acc"], 1e-6)
    assert confusion.summary()["miou"] == pytest.approx(kit["miou_float64"], 1e-12)
