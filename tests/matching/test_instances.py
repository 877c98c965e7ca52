"""Matching instances and finding components, against StarDist, scikit-image and panoptica."""

import pickle

import numpy as np
import pytest
from skimage.measure import label
from stardist.matching import matching, matching_dataset

import maskgauge as mg
from label_images import cells, lesions

STARDIST_NAMES = {
    **{name: name for name in ("tp", "fp", "fn", "precision", "recall", "f1")},
    "sq": "mean_matched_score",
    "pq": "panoptic_quality",
    "threat_score": "accuracy",
}
THRESHOLDS = [0.1, 0.25, 0.5, 0.6, 0.9]


def assert_equals_stardist(found, results):
    for result in results:
        ours = found.at(result.thresh).summary()
        theirs = {name: getattr(result, its) for name, its in STARDIST_NAMES.items()}
        assert {name: ours[name] for name in theirs} == pytest.approx(theirs, 1e-6)


def test_cells_score_as_in_stardist_alone_and_together():
    rng = np.random.default_rng(0)
    images = [cells(rng) for _ in range(10)]
    # Short runs give ties, and IoUs that lie on the thresholds.
    images += [rng.integers(0, 6, (2, 1, 8)).repeat(2, 2) for _ in range(60)]
    together = None
    for masks in images:
        found = mg.match(*masks, threshold=THRESHOLDS)
        assert_equals_stardist(found, matching(*masks, THRESHOLDS))
        together.merge(found) if together else (together := pickle.loads(pickle.dumps(found)))
    references, predictions = zip(*images, strict=True)
    results = matching_dataset(references, predictions, THRESHOLDS, show_progress=False)
    assert_equals_stardist(together, results)
    assert together.pairs["image"].max() == len(images) - 1


def test_a_threshold_stands_for_its_decimal():
    found = mg.match([1] * 5, [1, 1, 1, 0, 0], threshold=np.arange(0.5, 0.7, 0.05))
    assert found.by_threshold()["tp"].tolist()[:4] == [1, 1, 1, 0]


def test_dice_prefers_one_good_match_to_two_poor_ones():
    reference, prediction = [1] * 10 + [2], [7] + [8] * 10
    assert mg.match(reference, prediction, threshold=0).summary()["tp"] == 2
    assert mg.match(reference, prediction, threshold=0, by="dice").summary()["tp"] == 1


@pytest.mark.parametrize("shape", [(200,), (31, 150), (1, 9, 70), (7, 9, 70), (70, 5, 4), (0, 3)])
def test_components_are_those_of_scikit_image(shape):
    rng = np.random.default_rng(1)
    for density in (0.1, 0.35, 0.7):
        mask = (rng.random(shape) < density) * rng.choice([1, 1, 1, 9], shape)
        turned = np.moveaxis(np.moveaxis(mask, 0, -1).copy(), -1, 0)
        for connectivity in range(1, len(shape) + 1):
            expected = label(mask, connectivity=connectivity) if mask.size else mask
            for stored in (mask, np.asfortranarray(mask), turned):
                np.testing.assert_array_equal(
                    mg.connected_components(stored, connectivity), expected
                )


def test_each_pair_has_the_scores_of_its_two_masks():
    masks = lesions(np.random.default_rng(2))
    metrics, spacing = ["perceptual", "surface"], (1, 0.5, 2)
    found = mg.match(*masks, metrics, components=True, threshold=[0.3, 0.6], spacing=spacing)
    reference, prediction = (np.where(mask, label(mask), -1) for mask in masks)
    for threshold in found.thresholds:
        pairs, summary = found.at(threshold).pairs, found.at(threshold).summary()
        assert min(summary["tp"], summary["fp"], summary["fn"]) > 0
        for row, (one, other) in enumerate(
            zip(pairs["reference"], pairs["prediction"], strict=True)
        ):
            scores = mg.score(reference == one, prediction == other, metrics, spacing=spacing)
            assert {name: pairs[name][row] for name in scores} == scores
        assert summary["hd95"] == pytest.approx(pairs["hd95"][pairs["iou"] > 0].mean())


def test_finding_nothing_scores_the_worst_and_nothing_to_find_scores_nan():
    empty, spot = np.zeros((3, 4)), np.eye(3, 4)
    missed = mg.match(spot, empty, "surface").summary()
    assert [missed[name] for name in ("fn", "precision", "sq", "pq", "hd95")] == [1, 0, 0, 0, 5]
    nothing = mg.match(empty, empty, "surface")
    assert len(nothing.pairs["hd95"]) == nothing.summary()["tp"] == 0
    assert np.isnan([nothing.summary()["f1"], nothing.summary()["hd95"]]).all()


@pytest.mark.parametrize("components", [False, True])
def test_void_leaves_the_union_and_excuses_what_lies_mostly_on_it(components):
    reference = np.array([1, 9, 9, 0, 9, 9, 0, 0, 9, 0])
    prediction = np.array([4, 4, 4, 0, 5, 5, 5, 0, 6, 6])
    for void in ({"ignore": 9}, {"valid": reference != 9}):
        found = mg.match(reference, prediction, "overlap", components=components, **void)
        assert [found.summary()[name] for name in ("tp", "fp", "fn", "sq")] == [1, 1, 0, 1]
        assert found.pairs["fp"].tolist() == [0, 1]


def test_a_hundred_thousand_cells_need_no_dense_table():
    reference = np.arange(1, 100_001).repeat(4)
    found = mg.match(reference, np.roll(reference, 2) * 2**40, threshold=0.3)
    assert found.summary()["tp"] == 100_000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 50}, "threshold is 50"),
        ({"threshold": []}, "threshold is empty"),
        ({"by": "area"}, "'iou' or 'dice'"),
        ({"components": True, "connectivity": 26}, r"3 \(26\)"),
        ({"connectivity": 1}, "components=True"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        mg.match([1], [1], **options)


@pytest.mark.filterwarnings("ignore")
def test_lesions_score_as_in_panoptica():
    kit = pytest.importorskip("panoptica", reason="panoptica needs NumPy below 2.3")
    from panoptica.instance_matcher import MaxBipartiteMatching

    metric = kit.Metric
    evaluator = kit.Panoptica_Evaluator(
        expected_input=kit.InputType.SEMANTIC,
        instance_approximator=kit.ConnectedComponentsInstanceApproximator(),
        instance_matcher=MaxBipartiteMatching(metric.DSC, 1e-6),
        instance_metrics=[metric.DSC, metric.IOU, metric.HD95],
    )
    rng = np.random.default_rng(3)
    names = {"tp": "tp", "fp": "fp", "f1": "rq", "pq": "pq", "dice": "sq_dsc", "hd95": "sq_hd95"}
    for _ in range(5):
        reference, prediction = lesions(rng)
        theirs = evaluator.evaluate(prediction, reference)["ungrouped"].to_dict()
        ours = mg.match(
            reference, prediction, mg.Surface(pooled=True), threshold=0, by="dice", components=True
        ).summary()
        assert [ours[x] for x in names] == pytest.approx([theirs[x] for x in names.values()])


def test_masks_that_hold_no_instances_are_refused_with_advice_that_works():
    spots, colours = np.eye(5, dtype=bool) & [True, True, False, True, True], np.ones((9, 9, 3))
    for mask, count in ((spots, 2), (colours, 1)):
        with pytest.raises(mg.InputError) as caught:
            mg.match(mask, mask)
        [keywords] = [each.keywords for each in caught.value.remedies if each.keywords]
        assert mg.match(mask, mask, **keywords).summary()["tp"] == count


@pytest.mark.parametrize("call", [mg.match, mg.score, mg.score_labels])
@pytest.mark.parametrize("shape", [(8, 8), (5, 8, 8), (1, 5, 8, 8)])
def test_logits_are_told_to_take_the_argmax(call, shape):
    with pytest.raises(mg.InputError, match="argmax"):
        call(np.zeros((8, 8)), np.random.default_rng(0).normal(size=shape))
