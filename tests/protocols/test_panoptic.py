"""The protocol panoptic, against the copy of COCO's kit that the Cityscapes scripts carry."""

import json
import shutil

import numpy as np
import pytest
from cityscapesscripts.evaluation.evalPanopticSemanticLabeling import pq_compute_single_core
from PIL import Image

import maskgauge as mg
from label_images import regions
from mask_files import refusal, run

CATEGORIES = [{"id": 3 * x, "name": f"class {x}", "isthing": int(x < 3)} for x in range(5)]


@pytest.fixture
def scenes(tmp_path):
    """Two documents with void and crowds, which a test may change before it calls `written`."""
    rng = np.random.default_rng(0)
    documents = [{"annotations": [], "categories": CATEGORIES}, {"annotations": []}]
    arrays = [[], []]
    for image in range(8):
        true = 3 * rng.integers(0, 5, 30)
        predicted = np.where(rng.random(30) < 0.2, 3 * rng.integers(0, 5, 30), true)
        sides = zip(regions(rng, (40, 70), 30), (true, predicted), strict=True)
        for side, (region, category) in enumerate(sides):
            ids = rng.choice(2**24, 30, replace=False) * (rng.random(30) < 0.85)
            segments = [
                {"id": int(ids[x]), "category_id": int(category[x]), "area": int(area)}
                | {"iscrowd": int(side == 0 and rng.random() < 0.2)}
                for x, area in zip(*np.unique(region, return_counts=True), strict=True)
                if ids[x]
            ]
            name = f"{image:03}.png"
            annotation = {"image_id": image, "file_name": name, "segments_info": segments}
            documents[side]["annotations"].append(annotation)
            arrays[side].append(ids[region])
            (tmp_path / "ab"[side]).mkdir(exist_ok=True)
            colours = np.stack([ids[region] >> shift & 255 for shift in (0, 8, 16)], -1)
            Image.fromarray(colours.astype("u1")).save(tmp_path / "ab"[side] / name)
    return documents, arrays


def written(root, documents):
    for name, document in zip("ab", documents, strict=True):
        (root / f"{name}.json").write_text(json.dumps(document))
    return root / "a.json", root / "b.json"


def assert_equals_kit(report, groups, by_class):
    for suffix, group in zip(("", "_things", "_stuff"), groups, strict=True):
        for name in ("pq", "sq", "rq"):
            assert report.summary()[name + suffix] == pytest.approx(group[name], 1e-12)
    table = report.classes()
    assert table["pq"] == pytest.approx([by_class[x]["pq"] for x in table["label"]], 1e-12)


def test_files_and_arrays_score_as_in_the_kit(tmp_path, scenes):
    documents, arrays = scenes
    paths = written(tmp_path, documents)
    report = mg.evaluate(*paths, ["surface"], protocol="panoptic")
    pairs = [*zip(*(each["annotations"] for each in documents), strict=True)]
    categories = {each["id"]: each for each in CATEGORIES}
    totals = pq_compute_single_core(0, pairs, tmp_path / "a", tmp_path / "b", categories)
    groups = [totals.pq_average(categories, thing) for thing in (None, True, False)]
    assert_equals_kit(report, [group for group, _ in groups], groups[0][1])

    found, *others = (
        mg.match_segments(one, x["segments_info"], other, y["segments_info"], ["surface"])
        for one, other, (x, y) in zip(*arrays, pairs, strict=True)
    )
    for other in others:
        found.merge(other)
    assert {x: report.summary()[x] for x in found.summary()} == pytest.approx(found.summary())
    assert "class 4" in run(*paths, "--protocol", "panoptic").stdout
    np.testing.assert_array_equal(report.masks("000", "000", 3).valid, arrays[0][0] != 0)


def test_other_forms_of_the_same_files_score_alike(tmp_path, scenes):
    documents, _ = scenes
    expected = dict(mg.evaluate(*written(tmp_path, documents), protocol="panoptic").summary())
    documents[1]["categories"] = [each | {"id": each["id"] + 1} for each in CATEGORIES]
    documents[1]["annotations"].reverse()
    for annotation in documents[1]["annotations"]:
        path = tmp_path / "b" / annotation["file_name"]
        annotation["file_name"] = f"found{9 - annotation['image_id']}.png"
        indexed = Image.open(path).convert("P", palette=Image.Palette.ADAPTIVE)
        indexed.save(tmp_path / "b" / annotation["file_name"])
        for segment in annotation["segments_info"]:
            segment["category_id"] += 1
    reference, _ = written(tmp_path, documents)
    shutil.make_archive(tmp_path / "a", "zip", tmp_path, "a")
    shutil.rmtree(tmp_path / "a")
    for _ in range(2):
        report = mg.evaluate(
            reference, tmp_path / "b", protocol="panoptic", resume=tmp_path / "kept"
        )
        assert dict(report.summary()) == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x[0]["segments_info"].pop(), "not in its list of segments"),
        (lambda x: x[0]["segments_info"].append({"id": 1, "category_id": 3}), "has no pixel"),
        (lambda x: x[0]["segments_info"][0].update(category_id=1), "the category 1"),
        (lambda x: x[0].update(file_name="../a/000.png"), "outside the folder"),
        (lambda x: x[0].update(image_id=77), "the image_id 77"),
        (lambda x: x[0].pop("segments_info"), "not COCO's panoptic JSON"),
        (lambda x: x.pop(), "missing 007"),
    ],
)
def test_a_prediction_that_contradicts_itself_is_refused(tmp_path, scenes, change, message):
    change(scenes[0][1]["annotations"])
    assert message in refusal(*written(tmp_path, scenes[0]), "--protocol", "panoptic")


@pytest.mark.parametrize("task", ["panoptic", "panoptic-second"])
def test_real_scenes_score_as_in_the_kit(data, task):
    folder = data / "tasks" / task
    kit = json.loads((folder / "expected.json").read_text())["pq"]["result"]
    report = mg.evaluate(folder / "gt.json", folder / "pred.json", protocol="panoptic")
    by_class = {int(label): scores for label, scores in kit["per_class"].items()}
    assert_equals_kit(report, [kit[x] for x in ("All", "Things", "Stuff")], by_class)


def test_categories_pair_by_name_in_any_case(tmp_path, scenes):
    documents, _ = scenes
    expected = mg.evaluate(*written(tmp_path, documents), protocol="panoptic").summary()
    documents[1]["categories"] = [
        {"id": 12 - each["id"], "name": each["name"].upper()} for each in CATEGORIES
    ] + [{"id": 99, "name": "never predicted"}]
    for annotation in documents[1]["annotations"]:
        for segment in annotation["segments_info"]:
            segment["category_id"] = 12 - segment["category_id"]
    assert mg.evaluate(*written(tmp_path, documents), protocol="panoptic").summary() == expected
