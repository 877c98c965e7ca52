"""The layouts that data sets and tools have by default."""

import re

import numpy as np
import pytest

import maskgauge as mg
from mask_files import clip, grey, refusal
from maskgauge.files.layout.pairing import pair_names

TRUTH, FOUND = clip(count=2), clip(2, count=2)
IOUS = list(mg.score_sequence(TRUTH, FOUND)["iou"])


def write(path, mask):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.name.endswith(".nii.gz"):
        nibabel = pytest.importorskip("nibabel")
        nibabel.Nifti1Image(np.dstack([mask] * 3).astype("u1"), np.eye(4)).to_filename(path)
    elif path.suffix == ".npz":
        np.savez(path, probabilities=np.zeros((2, 3, 4, 5)))
    elif path.suffix == ".npy":
        np.save(path, {"masks": mask})
    elif path.suffix in (".json", ".pkl"):
        path.write_text("{}")
    else:
        grey(mask).save(path)


def lay_out(root, names, cases, masks):
    """The first of `names` is the mask. The others hold something else."""
    for case, mask in zip(cases, masks, strict=True):
        for index, name in enumerate(names.split()):
            path = root / name.format(case, city=case.partition("_")[0], n=case[-5:])
            write(path, np.eye(*mask.shape) if index else mask)
    return root


CITIES = "aachen_000000_000019", "bonn_000000_000019"
GT_FINE = " ".join(
    f"{{city}}/{{}}_gtFine_{end}"
    for end in ("labelIds.png", "color.png", "instanceIds.png", "polygons.json")
)
CASES = "case_00011", "case_00012"


@pytest.mark.parametrize(
    ("cases", "reference", "prediction"),
    [
        pytest.param(CITIES, GT_FINE, "{city}/{}_leftImg8bit.png", id="Cityscapes"),
        pytest.param(CITIES, GT_FINE, "{}_leftImg8bit.png", id="Cityscapes, flat results"),
        pytest.param(CITIES, "{}_gtFine_labelIds.png", "{city}/{}.png", id="flat Cityscapes"),
        pytest.param(
            CITIES,
            "gtFine/val/{city}/{}_gtFine_labelIds.png leftImg8bit/val/{city}/{}_leftImg8bit.png",
            "{}.png",
            id="Cityscapes' root",
        ),
        pytest.param(("cat", "dog"), "{}_mask.png", "{}.png", id="_mask"),
        pytest.param(("cat", "dog"), "{}.png", "pred_{}.png", id="pred_"),
        pytest.param(("cat", "dog"), "{}_L.png", "{}_unet_v2.png", id="CamVid"),
        pytest.param(("cat", "dog"), "{}_mask.png {}.jpg", "{}_OUT.png", id="Roboflow"),
        pytest.param(("cat", "dog"), "masks/{}.png images/{}.jpg", "{}.png", id="Kvasir"),
        pytest.param(("cat", "dog"), "{}.png", "{}.png {}_mask.png", id="a copied reference"),
        pytest.param(
            CASES,
            "{}_masks.tif {}.tif",
            "{}_cp_masks.png {}.tif {}_seg.npy {}_flows.tif",
            id="Cellpose",
        ),
        pytest.param(CASES, "{}/label.png {}/img.png {}/label_viz.png", "{}.png", id="labelme"),
        pytest.param(
            CASES,
            "labelsTr/{}.nii.gz imagesTr/{}_0000.nii.gz dataset.json",
            "{}.nii.gz {}.npz {}.pkl plans.json",
            id="nnU-Net",
        ),
        pytest.param(CASES, "{}.nii.gz", "{0}_0000/{0}_0000_trans.nii.gz", id="MONAI"),
        pytest.param(CASES, "{0}/{0}-seg.nii.gz {0}/{0}-t1c.nii.gz", "{}.nii.gz", id="BraTS"),
        pytest.param(
            CASES,
            "{}/segmentation.nii.gz {}/imaging.nii.gz",
            "prediction_{n}.nii.gz",
            id="KiTS",
        ),
    ],
)
def test_default_layouts_pair(tmp_path, cases, reference, prediction):
    truth = lay_out(tmp_path / "a", reference, cases, TRUTH)
    found = lay_out(tmp_path / "b", prediction, cases, FOUND)
    assert list(mg.evaluate(truth, found)["iou"]) == IOUS


def test_one_case_pairs_as_many_do(tmp_path):
    truth = lay_out(tmp_path / "a", "{}/label.png {}/img.png", ["cat"], TRUTH[:1])
    found = lay_out(tmp_path / "b", "{}_mask.png", ["cat", "dog"], FOUND)
    assert list(mg.evaluate(truth, found)["iou"]) == IOUS[:1]


@pytest.mark.parametrize("names", ["cat mask", "dog face face_mask"])
def test_a_still_may_be_named_like_a_mask(tmp_path, names):
    truth = lay_out(tmp_path, "{}.png", names.split(), clip(count=len(names.split())))
    assert list(mg.evaluate(truth, truth)["frame"]) == names.split()


def test_a_case_that_a_flat_folder_lacks_is_missing(tmp_path):
    truth = lay_out(tmp_path / "a", GT_FINE, CITIES, TRUTH)
    found = lay_out(tmp_path / "b", "{}_leftImg8bit.png", CITIES[:1], FOUND[:1])
    assert "bonn" in refusal(truth, found)
    assert list(mg.evaluate(truth, found, missing="empty")["iou"]) == [IOUS[0], 0]


@pytest.mark.parametrize(
    "names", ["{}_gtFine_labelIds.png {}_gtFine_labelTrainIds.png", "{}.png {}.jpg"]
)
def test_two_candidates_are_refused_with_a_pattern_that_chooses(tmp_path, names):
    truth = lay_out(tmp_path / "a", names, CITIES, TRUTH)
    found = lay_out(tmp_path / "b", "{}.png", CITIES, FOUND)
    pattern = re.search("such as '(.*)'", refusal(truth, found))[1]
    assert list(mg.evaluate(pattern, found)["iou"]) == IOUS


@pytest.mark.parametrize(
    ("wanted", "offered", "pairs"),
    [
        ("cat_mask", "dog cat", [1]),
        ("a_1_x b_1_x", "b_1_y a_1_y", [1, 0]),
        ("mask_9 mask_10", "09 10", [0, 1]),
        ("cat_a cat_b", "dog_a dog_b", [None, None]),
        ("cat cattle", "cattle_mask", [None, 0]),
    ],
)
def test_names_pair_by_their_case(wanted, offered, pairs):
    assert list(pair_names(wanted.split(), offered.split())) == pairs
