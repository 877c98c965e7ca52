"""The protocols semantic and cityscapes, against arrays and against the Cityscapes kit."""

import copy
import json

import numpy as np
import pytest
from PIL import Image

import maskgauge as mg
from label_images import classes, regions
from mask_files import grey, palette, refusal, rgb, run, save


def images(values, count=12, seed=0):
    rng = np.random.default_rng(seed)
    return zip(*(classes(rng, values, (30 + index, 70)) for index in range(count)), strict=True)


def folders(root, references, predictions, image=grey):
    return save(root / "truth", references, image), save(root / "found", predictions, image)


def confusion_of(references, predictions, *arguments, **options):
    confusion = mg.Confusion(*arguments, **options)
    for masks in zip(references, predictions, strict=True):
        confusion.update(*masks)
    return confusion


@pytest.mark.parametrize("image", [grey, palette])
@pytest.mark.parametrize(
    ("options", "ignore"),
    [({}, [255]), ({"ignore": 0}, [0, 255]), ({"ignore": 255, "labels": range(6)}, [255])],
)
def test_files_score_as_arrays_and_a_predicted_void_is_a_miss(tmp_path, image, options, ignore):
    masks = [*images([0, 1, 2, 3, 255])]
    report = mg.evaluate(*folders(tmp_path, *masks, image), protocol="semantic", **options)
    expected = confusion_of(*masks, 4, ignore=ignore)
    assert dict(report.summary()) == pytest.approx(expected.summary())
    scores = expected.per_class()
    np.testing.assert_allclose(report.classes()["iou"][: len(scores["iou"])], scores["iou"])
    assert report["fn"].sum() == scores["fn"].sum()


@pytest.mark.parametrize(
    ("values", "image"),
    [
        ([0, 255], grey),
        ([0, 1, 2], rgb),
        ([0, 254, 255], grey),
        ([1, 255, 300], lambda mask: Image.fromarray(mask.astype("u2"))),
    ],
)
def test_255_is_a_class_where_it_is_no_mark(tmp_path, values, image):
    masks = [*images(values)]
    report = mg.evaluate(*folders(tmp_path, *masks, image), protocol="semantic")
    assert dict(report.summary()) == pytest.approx(confusion_of(*masks, values).summary())


def test_a_value_outside_the_listed_classes_is_named(tmp_path):
    paths = folders(tmp_path, *images([0, 1, 9]))
    message = refusal(*paths, "--protocol", "semantic", "--labels", "0,1")
    assert "00000.png: reference holds 9" in message
    assert "--ignore 9" in message


def test_pooled_figures_are_saved_selected_merged_gated_and_compared(tmp_path):
    references, predictions = images([0, 1, 2], 24)
    truth, found = folders(tmp_path, references, predictions)
    report = mg.evaluate(truth, found, ["overlap", "surface"], protocol="semantic")
    report.save(tmp_path / "report.json")
    assert mg.Report.load(tmp_path / "report.json") == report
    names = list(report.lengths)
    first, rest = report.select(names[:5]), report.select(names[5:])
    assert (
        first.summary()["miou"]
        == confusion_of(references[:5], predictions[:5], 3).summary()["miou"]
    )
    assert dict(mg.merge([first, rest]).summary()) == pytest.approx(dict(report.summary()))
    worst = report.classes()["iou"].min()
    assert mg.gate(report, f"worst class iou>{worst - 0.01}")
    assert not mg.gate(report, f"worst class iou>{worst + 0.01}")
    perfect = mg.evaluate(truth, truth, ["overlap", "surface"], protocol="semantic")
    table = repr(mg.compare({"found": report, "perfect": perfect}))
    assert "miou" in table
    assert table.index("perfect") < table.index("found")


@pytest.mark.parametrize(
    ("task", "options"),
    [("semantic", {}), ("semantic-second", {}), ("semantic-ade", {"ignore": 0})],
)
def test_real_images_score_as_in_mmseg(data, task, options):
    folder = data / "tasks" / task
    report = mg.evaluate(folder / "gt", folder / "pred", protocol="semantic", **options)
    kit = json.loads((folder / "expected.json").read_text())["mmseg"]["result"]
    assert report.summary()["pixel_accuracy"] == pytest.approx(kit["aAcc"], 1e-6)
    assert report.summary()["miou"] == pytest.approx(np.nanmean(np.array(kit["IoU"], float)), 1e-6)


def assert_equals_kit(report, kit):
    names = {"miou": "Classes", "iiou": "InstClasses"}
    names |= {"category_miou": "Categories", "category_iiou": "InstCategories"}
    expected = {name: kit["averageScore" + its] for name, its in names.items()}
    assert dict(report.summary()) == pytest.approx(expected, 1e-12)
    table = report.classes()
    for name, its in {"iou": "classScores", "iiou": "classInstScores"}.items():
        np.testing.assert_allclose(table[name], [float(kit[its][x]) for x in table["name"]], 1e-12)


def write_cities(root):
    rng = np.random.default_rng(1)
    (root / "results").mkdir()
    for index, city in enumerate(["bonn", "bonn", "ulm"]):
        true = rng.integers(0, 34, 150)
        predicted = np.where(rng.random(150) < 0.4, rng.integers(0, 34, 150), true)
        ids = np.where((true >= 24) & (rng.random(150) < 0.9), true * 1000 + np.arange(150), true)
        reference, prediction = regions(rng, (64, 128), 150)
        stem, folder = f"{city}_{index:06}_000019", root / "gtFine/val" / city
        folder.mkdir(parents=True, exist_ok=True)
        grey(true[reference]).save(folder / f"{stem}_gtFine_labelIds.png")
        Image.fromarray(ids[reference].astype("u2")).save(folder / f"{stem}_gtFine_instanceIds.png")
        grey(predicted[prediction]).save(root / f"results/{stem}_leftImg8bit.png")
    return root / "gtFine/val", root / "results"


@pytest.mark.filterwarnings("ignore")
def test_cityscapes_equals_its_kit(tmp_path, monkeypatch):
    monkeypatch.setattr(np, "in1d", np.isin, raising=False)  # The kit predates NumPy 2.4.
    from cityscapesscripts.evaluation import evalPixelLevelSemanticLabeling as kit

    truth, found = write_cities(tmp_path)
    options = copy.copy(kit.args)
    options.quiet, options.JSONOutput = True, False
    files = [sorted(map(str, x)) for x in (found.iterdir(), truth.glob("*/*labelIds.png"))]
    report = mg.evaluate(truth, found, protocol="cityscapes")
    assert_equals_kit(report, kit.evaluateImgLists(*files, options))

    next(truth.glob("*/*instanceIds.png")).unlink()
    without = mg.evaluate(truth, found, protocol="cityscapes").summary()
    assert without["miou"] == report.summary()["miou"]
    assert np.isnan(without["iiou"])
    assert "category: vehicle" in run(truth, found, "--protocol", "cityscapes").stdout


def test_train_ids_are_not_taken_for_label_ids(tmp_path):
    truth, found = write_cities(tmp_path)
    for path in found.iterdir():
        grey(np.asarray(Image.open(path)) % 19).save(path)
    assert "train ids" in refusal(truth, found, "--protocol", "cityscapes")


def test_real_street_scenes_score_as_in_the_kit(data):
    folder = data / "tasks/semantic-cityscapes"
    kit = json.loads((folder / "expected.json").read_text())["cityscapesScripts"]["result"]
    assert_equals_kit(
        mg.evaluate(folder / "gtFine", folder / "results", protocol="cityscapes"), kit
    )
