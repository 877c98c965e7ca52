import json
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from pycocotools import mask as coco

import maskgauge as mg
from annotation_files import box, detection_files, encoded, track_files, write, written
from mask_files import clip, refusal, run, save
from reference.kits import coco_kit, youtube_vis_kit

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")
NAMES = (
    *("ap", "ap50", "ap75", "ap_small", "ap_medium", "ap_large"),
    *("ar1", "ar10", "ar100", "ar_small", "ar_medium", "ar_large"),
)


def assert_figures(summary, expected, prefix=""):
    np.testing.assert_allclose([summary[prefix + x] for x in NAMES], expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("seed", range(6))
def test_figures_equal_pycocotools(tmp_path, seed):
    truth, results = detection_files(seed)
    if seed % 2:  # The kit then takes the results' areas from their boxes.
        results = [x | {"bbox": coco.toBbox(x["segmentation"]).tolist()} for x in results]
    report = mg.evaluate(*written(tmp_path, truth, results), "boundary_iou", protocol="coco")
    kit = coco_kit(truth, results)
    assert_figures(report.summary(), kit.stats)
    assert_figures(report.summary(), coco_kit(truth, results, True).stats, "boundary_")
    expected = dict(
        zip(kit.params.catIds, kit.eval["precision"][..., 0, 2].mean((0, 1)), strict=True)
    )
    classes = report.classes()
    assert list(classes["ap"]) == pytest.approx([expected[x] for x in classes["label"]], abs=1e-12)
    assert list(classes["name"]) == [f"kind {x}" for x in classes["label"]]


@pytest.mark.parametrize("seed", range(5))
def test_tracks_equal_the_youtube_vis_rules(tmp_path, seed):
    truth, results = track_files(seed)
    report = mg.evaluate(*written(tmp_path, truth, results), protocol="youtube-vis")
    assert_figures(report.summary(), youtube_vis_kit(truth, results).stats)


@pytest.mark.parametrize("name", ["instance", "instance-second", "instance-yolact"])
def test_real_detections_give_the_kits_figures(data, name):
    folder = data / "tasks" / name
    expected = json.loads((folder / "expected.json").read_text())
    report = mg.evaluate(folder / "gt.json", folder / "pred.json", "boundary_iou", protocol="coco")
    assert_figures(report.summary(), expected["segm"]["result"])
    assert_figures(report.summary(), expected["boundary"]["result"], "boundary_")


def test_real_tracks_give_the_kits_figures(data):
    folder = data / "tasks/vis"
    report = mg.evaluate(folder / "gt.json", folder / "pred.json", protocol="youtube-vis")
    expected = json.loads((folder / "expected.json").read_text())["ytvis"]["result"]
    assert_figures(report.summary(), expected)


def test_an_export_pairs_by_its_names(tmp_path):
    truth, results = detection_files(1)
    expected = mg.evaluate(*written(tmp_path, truth, results), protocol="coco").summary()
    export = {
        "images": [x | {"id": 500 - x["id"]} for x in truth["images"]],
        "categories": [x | {"id": 9 - x["id"]} for x in truth["categories"]],
        "annotations": [
            x | {"image_id": 500 - x["image_id"], "category_id": 9 - x["category_id"]}
            for x in results
        ],
    }
    assert mg.evaluate(*written(tmp_path, truth, export), protocol="coco").summary() == expected


def test_threads_workers_resuming_and_merging_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("maskgauge.evaluation.routes.STILLS_IN_A_PART", 5)
    paths = written(tmp_path, *detection_files(2))
    report = mg.evaluate(*paths, protocol="coco", threads=1)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert mg.evaluate(*paths, protocol="coco", executor=pool) == report
    assert mg.evaluate(*paths, protocol="coco", threads=3, resume=tmp_path / "kept") == report
    monkeypatch.delattr("maskgauge._core.DetectionScorer")
    assert mg.evaluate(*paths, protocol="coco", resume=tmp_path / "kept") == report
    names = list(report.lengths)
    merged = mg.merge([report.select(names[1::2]), report.select(names[::2])])
    assert merged.summary() == report.summary()
    report.save(tmp_path / "report.json")
    assert mg.Report.load(tmp_path / "report.json") == report


def one_image(*results):
    shape = (20, 30)
    entry = {"image_id": 1, "category_id": 1}
    masks = box(shape, 0, 0, 10, 10), box(shape, 10, 20, 10, 10)
    truth = {
        "images": [{"id": 1, "file_name": "a.jpg", "height": 20, "width": 30}],
        "categories": [{"id": 1, "name": "cell"}],
        "annotations": [entry | {"segmentation": encoded(x)} for x in masks],
    }
    good = entry | {"segmentation": encoded(box(shape, 0, 2, 10, 10)), "score": 0.5}
    return truth, [good, *(good | each for each in results)]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"image_id": 8}, "entry 2 is for the image 8"),
        ({"category_id": 8}, "entry 2 has the category 8"),
        ({"score": float("nan")}, "entry 2: its confidence is NaN"),
        ({"score": None}, "$[1].score"),
        ({"segmentation": encoded(np.ones((30, 20)))}, "entry 2: its mask has the size [30, 20]"),
        ({"segmentation": {"size": [20, 30], "counts": "4"}}, "entry 2: the RLE's runs add up"),
        (
            {"segmentation": None, "bbox": [0, 0, 5, 5]},
            "entry 2 has no segmentation. Boxes and key",
        ),
    ],
)
def test_errors_name_the_entry(tmp_path, entry, cause):
    message = refusal(*written(tmp_path, *one_image(entry)), "--protocol", "coco")
    assert "results.json" in message
    assert cause in message


def test_tracks_of_an_unknown_video_or_length_are_named(tmp_path):
    truth, results = track_files(0)
    for change, cause in [
        ({"video_id": 99}, f"entry {len(results) + 1} is for the video 99"),
        ({"segmentations": [None] * 9}, f"entry {len(results) + 1} has 9 segmentations"),
    ]:
        paths = written(tmp_path, truth, [*results, results[0] | change])
        assert cause in refusal(*paths, "--protocol", "youtube-vis")


def test_other_files_and_no_results(tmp_path):
    truth, _ = one_image()
    folder = save(tmp_path / "masks", clip())
    assert "COCO JSON" in refusal(folder, folder, "--protocol", "coco")
    assert mg.evaluate(*written(tmp_path, truth, []), protocol="coco").summary()["ap"] == 0
    paths = written(tmp_path, track_files(0)[0], [])
    assert mg.evaluate(*paths, protocol="youtube-vis").summary()["ap"] == 0


def test_families_score_the_matched_pairs_and_events_list_the_rest(tmp_path):
    stray = {"segmentation": encoded(box((20, 30), 12, 0, 4, 4)), "score": 0.9}
    report = mg.evaluate(*written(tmp_path, *one_image(stray)), "overlap", protocol="coco")
    assert (list(report["label"]), list(report["prediction"])) == ([1], [1])
    assert report.summary()["iou"] == 80 / 120
    assert [each.text for each in report.events()] == [
        "miss of 2",
        "false detection 2, confidence 0.9",
    ]
    masks = report.masks("a", "a", 1)
    assert (masks.reference & masks.prediction).sum() == 80
    assert masks.prediction.sum() == 100


def test_options_apply_or_are_refused(tmp_path):
    truth, results = one_image()
    truth["annotations"][1]["score"] = 0.1
    paths = written(tmp_path, truth, results)
    assert mg.evaluate(*paths, protocol="coco").summary()["ar100"] == 0.2
    assert mg.evaluate(*paths, protocol="coco", reference_threshold=0.5).summary()["ar100"] == 0.4
    assert mg.evaluate(*paths, protocol="coco", threshold=0.6).summary()["ar100"] == 0
    assert "leave out --binary" in refusal(*paths, "--protocol", "coco", "--binary")
    gate = "--protocol", "coco", "--require", "boundary_ap>=0"
    assert "--metrics boundary_iou" in run(*paths, *gate).stderr
    assert run(*paths, *gate, "--metrics", "boundary_iou").exit_code == 0
    counts = mg.evaluate(*paths, protocol="instances").summary()
    assert (counts["tp"], counts["fp"], counts["fn"]) == (1, 0, 1)


def test_comparisons_and_gates(tmp_path):
    truth, results = detection_files(3, images=24)
    reference, worse = written(tmp_path, truth, results)
    exact = [x | {"score": 1} for x in truth["annotations"]]
    better = write(tmp_path / "better.json", exact)
    comparison = mg.compare(
        {"worse": worse, "better": better}, reference=reference, protocol="coco"
    )
    assert str(comparison).index("better") < str(comparison).index("worse")
    assert run(reference, better, "--protocol", "coco", "--require", "ap>=0.99").exit_code == 0
    assert run(reference, worse, "--protocol", "coco", "--require", "ap>=0.99").exit_code == 1


def streamed(truth, results, images, **options):
    scorer = mg.DetectionScorer(**options)
    for image in images:
        size = image["height"], image["width"]
        objects = [x for x in truth["annotations"] if x["image_id"] == image["id"]]
        found = [x for x in results if x["image_id"] == image["id"]]
        shapes = [x["segmentation"] for x in objects]
        runs = [coco.merge(coco.frPyObjects(x, *size)) if type(x) is list else x for x in shapes]
        scorer.update(
            np.array([coco.decode(x) for x in runs], bool).reshape(-1, *size),
            [x["segmentation"] for x in found],
            [x["score"] for x in found],
            reference_categories=[x["category_id"] for x in objects],
            prediction_categories=[x["category_id"] for x in found],
            crowds=[x["iscrowd"] for x in objects],
            image=image["id"],
        )
    return scorer


def test_the_streaming_scorer_merges_across_processes():
    truth, results = detection_files(4)
    halves = [streamed(truth, results, truth["images"][x::2], boundary=True) for x in (0, 1)]
    scorer = halves[1].merge(pickle.loads(pickle.dumps(halves[0])))
    assert_figures(scorer.summary(), coco_kit(truth, results).stats)
    assert_figures(scorer.summary(), coco_kit(truth, results, True).stats, "boundary_")
    with pytest.raises(mg.InputError, match="twice"):
        scorer.merge(halves[0])
    with pytest.raises(mg.InputError, match="same options"):
        scorer.merge(mg.DetectionScorer())


@pytest.mark.parametrize(
    ("predictions", "confidences", "cause"),
    [
        (np.ones((2, 4, 4)), [0.5, np.nan], "prediction 1: its confidence is NaN"),
        (np.ones((1, 4, 5)), [0.5], "prediction 0.*4, 5"),
        (np.ones((2, 4, 4)), [0.5], "2 masks"),
        (np.ones((4, 4)), [0.5], "a mask for each instance"),
        (np.linspace(0, 1, 16).reshape(1, 1, 4, 4), [0.5], "prediction 0 holds"),
    ],
)
def test_a_bad_update_is_named_and_adds_nothing(predictions, confidences, cause):
    scorer = mg.DetectionScorer()
    with pytest.raises(mg.InputError, match=cause):
        scorer.update(np.ones((1, 4, 4)), predictions, confidences)
    assert scorer.summary()["ap"] == -1
