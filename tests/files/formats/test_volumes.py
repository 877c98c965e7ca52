import csv
import shutil
import sys

import numpy as np
import pytest
import SimpleITK as sitk

import maskgauge as mg
from mask_files import assert_scores, clip, npy, refusal

VOLUMES = clip(objects=(1, 2)), clip(2, objects=(1, 2))


def write(path, volume, dtype="u1", spacing=(0.5, 0.75, 3), origin=(0, 0, 0), direction=(1, 1, 1)):
    path.parent.mkdir(exist_ok=True)
    image = sitk.GetImageFromArray(volume.astype(dtype))
    image.SetSpacing(spacing)
    image.SetOrigin(origin)
    image.SetDirection(np.diag(direction).ravel().astype(float))
    sitk.WriteImage(image, path, useCompression=path.suffix != ".nii")
    return path


@pytest.mark.parametrize("suffix", [".nii", ".nii.gz", ".nrrd", ".mha"])
def test_volumes_are_scored_in_their_spacing(tmp_path, suffix):
    reference = write(tmp_path / "a.nii.gz", VOLUMES[0])
    prediction = write(tmp_path / f"b/a{suffix}", VOLUMES[1], "f4")
    expected = mg.score_labels(*VOLUMES, "surface", spacing=(3, 0.75, 0.5))
    archive = shutil.make_archive(tmp_path / "b", "zip", prediction.parent)
    for each in (prediction, archive):
        assert_scores(mg.evaluate(reference, each, "surface"), expected)
    prediction.write_bytes(prediction.read_bytes()[:-40])
    assert f"cannot read {prediction}" in refusal(reference, prediction)


def test_an_array_takes_the_other_sides_spacing(tmp_path):
    (tmp_path / "b.npy").write_bytes(npy(VOLUMES[1]))
    paths = write(tmp_path / "a.mha", VOLUMES[0]), tmp_path / "b.npy"
    for given, spacing in ((None, (3, 0.75, 0.5)), (2, 2)):
        report = mg.evaluate(*paths, "surface", stack="volume", spacing=given)
        assert_scores(report, mg.score_labels(*VOLUMES, "surface", spacing=spacing))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"spacing": (0.5, 0.75, 2.5)}, "spacing (2.5, 0.75, 0.5) against (3, 0.75, 0.5)"),
        ({"origin": (0, 1, 0)}, "origin (0, 1, 0) against (0, 0, 0)"),
        ({"direction": (-1, 1, 1)}, "orientation (-1, 0"),
    ],
)
def test_other_grids_are_refused(tmp_path, change, named):
    reference = write(tmp_path / "a.mha", VOLUMES[0])
    assert named in refusal(reference, write(tmp_path / "b.mha", VOLUMES[0], **change))


def test_volumes_are_separate_cases_of_one_label_set(tmp_path):
    for side, label in (("a", 1), ("b", 2)):
        write(tmp_path / side / "case1.nrrd", VOLUMES[0])
        write(tmp_path / side / "case2.nrrd", label * clip(count=6))
    report = mg.evaluate(tmp_path / "a", tmp_path / "b")
    assert list(report["sequence"]) == ["case1", "case1", "case2", "case2"]
    assert list(report["dice"]) == [1, 1, 0, 0]


def test_a_missing_extra_gives_the_install_command(tmp_path, monkeypatch):
    path = write(tmp_path / "a.mha", VOLUMES[0])
    monkeypatch.setitem(sys.modules, "SimpleITK", None)
    assert 'pip install ".[volumes]"' in refusal(path, path)


def test_rounding_in_real_headers_is_no_difference(data):
    folder = data / "volumes/spine/semantic"
    assert 0.5 < mg.evaluate(folder / "ref.nii.gz", folder / "pred.nii.gz").summary()["dice"] < 1


def test_published_dice_of_hntsmrg2024(data):
    root = data / "volumes/hntsmrg2024"
    report = mg.evaluate(root / "groundtruth_masks", root / "prediction_masks", "overlap")
    ours = {
        (frame.split("_")[0], label): dice
        for frame, label, dice in zip(report["frame"], report["label"], report["dice"], strict=True)
    }
    cases = list(csv.DictReader((root / "published_dice.csv").read_text().splitlines()))
    assert len(cases) == 15
    for case in cases:
        for label in (1, 2):
            # The table has 0 for a label that is in neither volume, which has no row here.
            published = float(case[f"dice_label_{label}"])
            assert ours.get((case["case"], label), 0) == pytest.approx(published, abs=1e-9)


@pytest.mark.parametrize("suffix", [".nii.gz", ".nrrd", ".nhdr", ".mha", ".mhd"])
def test_damage_in_compressed_voxels_is_refused(tmp_path, suffix):
    volume = np.random.default_rng(0).random((20, 40, 40)) < 0.9
    reference = write(tmp_path / "a.nii", volume)
    path = write(tmp_path / "b" / f"a{suffix}", volume)
    assert mg.evaluate(reference, path).summary()["iou"] == 1
    voxels = max(path.parent.iterdir(), key=lambda each: each.stat().st_size)
    sound = voxels.read_bytes()
    for place in range(1000, 2000, 100):
        voxels.write_bytes(sound[:place] + bytes([sound[place] ^ 8]) + sound[place + 1 :])
        assert f"cannot read {path}" in refusal(reference, path)
