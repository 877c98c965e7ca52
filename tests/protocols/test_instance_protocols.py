"""The protocols instances and lesions, against arrays and the kits' recorded results."""

import json

import nibabel
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import maskgauge as mg
from label_images import cells, lesions
from mask_files import refusal, run, save


def wide(mask):
    return Image.fromarray(mask.astype("u2"))


def test_cells_score_as_their_arrays_at_each_threshold(tmp_path):
    rng = np.random.default_rng(0)
    images = [cells(rng, (30 + index, 70), 60) for index in range(6)] + [[np.zeros((5, 5))] * 2]
    paths = [
        save(tmp_path / x, y, wide, suffix=".tif")
        for x, y in zip("ab", zip(*images, strict=True), strict=True)
    ]
    metrics, thresholds = ["perceptual", "surface"], [0.5, 0.75]
    report = mg.evaluate(*paths, metrics, protocol="instances", match_threshold=thresholds)
    found, *others = (mg.match(*masks, metrics, threshold=thresholds) for masks in images)
    for other in others:
        found.merge(other)
    summary = report.summary()
    assert {name: summary[name] for name in found.summary()} == pytest.approx(found.summary())
    assert summary["f1_75"] == found.at(0.75).summary()["f1"]
    assert summary["mean_pq"] == pytest.approx(found.by_threshold()["pq"].mean())
    for name in ("reference", "prediction", "quality"):
        np.testing.assert_array_equal(report[name], found.pairs[name])
    report.save(tmp_path / "report.json")
    assert mg.Report.load(tmp_path / "report.json") == report
    assert mg.gate(report, f"f1_75>={summary['f1_75']}")
    np.testing.assert_array_equal(report.masks("00000", "00000", 1).prediction, images[0][1] > 0)


def test_binary_masks_need_components(tmp_path):
    masks = [255 * each[:, :, 10] for each in lesions(np.random.default_rng(1))]
    paths = [save(tmp_path / name, [mask]) for name, mask in zip("ab", masks, strict=True)]
    assert "--components" in refusal(*paths, "--protocol", "instances")
    assert "--protocol instances" in refusal(*paths, "--components")
    report = mg.evaluate(*paths, protocol="instances", components=True)
    assert dict(report.summary()) == pytest.approx(mg.match(*masks, components=True).summary())


def test_lesions_are_matched_in_each_region_and_averaged_over_cases(tmp_path):
    rng, spacing, cases = np.random.default_rng(2), (1, 1, 2.5), []
    for index in range(3):
        masks = [
            np.maximum(x, 2 * y * (index > 0))
            for x, y in zip(lesions(rng), lesions(rng), strict=True)
        ]
        cases.append(masks)
        for name, mask in zip("ab", masks, strict=True):
            (tmp_path / name).mkdir(exist_ok=True)
            image = nibabel.Nifti1Image(mask.T.astype("u1"), np.diag([*spacing[::-1], 1]))
            image.to_filename(tmp_path / name / f"case{index}.nii.gz")
    report = mg.evaluate(tmp_path / "a", tmp_path / "b", protocol="lesions", labels=[2, [1, 2]])
    rule = {"threshold": 0, "by": "dice", "components": True, "spacing": spacing}
    for row, region in enumerate([[2], [1, 2]]):
        each = [
            mg.match(*np.isin(masks, region), mg.Surface(pooled=True), **rule).summary()
            for masks in cases
        ]
        for name, combine in {
            "tp": sum,
            "f1": np.nanmean,
            "dice": np.nanmean,
            "hd95": np.nanmean,
        }.items():
            assert report.classes()[name][row] == pytest.approx(combine([x[name] for x in each]))
    assert (
        "1+2"
        in run(tmp_path / "a", tmp_path / "b", "--protocol", "lesions", "--labels", "1+2").stdout
    )


def test_real_cells_score_as_in_stardist(data):
    folder = data / "tasks/cells"
    for kit in json.loads((folder / "expected.json").read_text())["stardist"]["result"]:
        ours = mg.evaluate(
            folder / "gt", folder / "pred", protocol="instances", match_threshold=kit["thresh"]
        ).summary()
        names = {"tp": "tp", "fp": "fp", "pq": "panoptic_quality", "threat_score": "accuracy"}
        assert [ours[x] for x in names] == pytest.approx([kit[x] for x in names.values()], 1e-6)


def test_real_lesions_score_as_in_the_kit_of_brats(data):
    folder = data / "tasks/lesion"
    options = {"protocol": "lesions", "labels": [3, 4, [1, 3], [1, 2, 3]]}
    report = mg.evaluate(folder / "ref", folder / "pred", **options)
    names = {"tp": "tp", "fp": "fp", "fn": "fn", "f1": "rq", "dice": "sq_dsc", "hd95": "sq_hd95"}
    names["nsd"] = "sq_nsd"
    for kit in json.loads((folder / "expected.json").read_text())["brats2026"]["result"]:
        reference = folder / "ref" / kit["subject_name"]
        ours = report.select([reference.name.removesuffix(".nii.gz")]).classes()
        if len(set(zooms := nibabel.load(reference).header.get_zooms())) > 1:
            # The kit applies the spacing of (x, y, z) to the axes (z, y, x).
            [prediction] = folder.glob(f"pred/*{reference.name[10:19]}*")
            surface = mg.Surface(pooled=True, balanced=True, tolerance=min(zooms))
            ours = mg.evaluate(reference, prediction, surface, spacing=zooms, **options).classes()
        for region, name in {"et": "3", "tc": "1+3", "wt": "1+2+3"}.items():
            row = ours["name"].tolist().index(name)
            expected = [kit[region][its] for its in names.values()]
            assert [ours[x][row] for x in names] == pytest.approx(expected, 1e-5)


def plain_brats_2023(reference, prediction, dilation, ignored_volume):
    """The challenge's rules, one lesion at a time."""
    around, cube = ndimage.generate_binary_structure(3, 2), np.ones((3, 3, 3))
    near, count = ndimage.label(ndimage.binary_dilation(reference, around, dilation), cube)
    parts, part_count = ndimage.label(prediction, cube)
    rows = []
    for number in range(1, count + 1):
        lesion = (near == number) & (reference > 0)
        found = np.isin(parts, parts[near == number]) & (prediction > 0)
        scores = mg.score(lesion, found, ["overlap", mg.Surface(weighted=True)])
        rows += [(scores["dice"], min(scores["hd95"], 374))] * int(lesion.sum() > ignored_volume)
    rows += [(0, 374)] * (part_count - len({*parts[near > 0]} - {0}))
    return np.mean(rows, 0) if rows else (1, 0)


@pytest.mark.parametrize(("challenge", "rule"), [("gli", (3, 50)), ("met", (1, 2))])
def test_brats_2023_follows_its_rules(tmp_path, challenge, rule):
    rng = np.random.default_rng(3)
    cases = [lesions(rng, (20, 24, 70)) for _ in range(2)] + [np.zeros((2, 9, 9, 9), "u1")]
    cases[0][0][:, :, :30] = 0
    for side, name in enumerate("ab"):
        (tmp_path / name).mkdir()
        for index, masks in enumerate(cases):
            np.save(tmp_path / name / f"{index}.npy", masks[side])
    paths = tmp_path / "a", tmp_path / "b"
    report = mg.evaluate(*paths, protocol=f"brats2023-{challenge}", stack="volume")
    expected = np.array([plain_brats_2023(*masks, *rule) for masks in cases])
    np.testing.assert_allclose(np.c_[report["dice"], report["hd95"]], expected)
    assert report.summary()["hd95"] == pytest.approx(expected[:, 1].mean())


def test_real_lesions_score_as_in_brats_2023(data):
    folder = data / "tasks/lesion"
    regions = {"ET": "3", "TC": "1+3", "WT": "1+2+3"}
    labels = [3, [1, 3], [1, 2, 3]]
    report = mg.evaluate(folder / "ref", folder / "pred", protocol="brats2023-met", labels=labels)
    names = {"tp": "Num_TP", "fp": "Num_FP", "fn": "Num_FN"}
    names |= {"dice": "LesionWise_Score_Dice", "hd95": "LesionWise_Score_HD95"}
    results = json.loads((folder / "expected.json").read_text())["brats2023"]["result"]
    for case, rows in results.items():
        ours = report.select([case.removesuffix(".nii.gz")]).classes()
        for kit in rows:
            row = ours["name"].tolist().index(regions[kit["Labels"]])
            expected = [kit[its] for its in names.values()]
            assert [ours[x][row] for x in names] == pytest.approx(expected, 1e-5)


def test_cells_without_the_protocol_are_pointed_to_it(tmp_path):
    masks = cells(np.random.default_rng(4), count=100)
    paths = [save(tmp_path / x, [y], wide) for x, y in zip("ab", masks, strict=True)]
    assert "the protocol instances" in run(*paths).stdout
    assert "the protocol instances" not in run(paths[0], paths[0]).stdout
