import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import maskgauge as mg
from mask_files import advised, assert_scores, clip, grey, npy, palette, refusal, run, save
from maskgauge import _core


def linear(levels, shape):
    zoom = np.divide(shape, levels.shape)
    return ndimage.zoom(levels.astype(float), zoom, order=1, mode="nearest", grid_mode=True)


def nearest(labels, shape):
    places = (
        (2 * np.arange(y) + 1) * x // (2 * y) for x, y in zip(labels.shape, shape, strict=True)
    )
    return labels[np.ix_(*places)]


@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("order", "CF")
def test_the_core_agrees_with_plain_versions(rank, order):
    random = np.random.default_rng(rank)
    for _ in range(20):
        old, new = random.integers(1, [400, 150, 20][rank - 1], (2, rank)).tolist()
        labels = np.asarray(random.integers(0, 3, old), order=order)
        resized = _core.resize_nearest(_core.PackedMask(labels), new).unpack()
        np.testing.assert_array_equal(resized, nearest(labels, new))
        for dtype, error in (("u1", 0.501), ("u2", 0.51), ("f4", 1e-4)):
            levels = np.asarray(255 * random.random(old), dtype, order=order)
            assert abs(_core.resize_linear(levels, new) - linear(levels, new)).max() <= error


def test_labels_take_the_nearest(tmp_path):
    truth = clip(objects=(1, 3), shape=(48, 80)).repeat(2, axis=1).repeat(2, axis=2)
    found = clip(1, objects=(1, 3), shape=(24, 40))
    paths = save(tmp_path / "a", truth, palette), save(tmp_path / "b", found, palette)
    assert advised(*paths)[0] == [{"resize": True}]
    expected = [
        np.asarray(grey(each).resize((160, 96), Image.Resampling.NEAREST)) for each in found
    ]
    report = mg.evaluate(*paths, resize=True)
    assert_scores(report, mg.score_sequence(truth, expected, labels="all"))
    assert (report.masks("a", "00001", 3).prediction == (expected[1] == 3)).all()
    assert run(*paths, "--resize").exit_code == 0


@pytest.mark.parametrize(
    ("image", "suffix"),
    [
        (grey, ".png"),
        (lambda x: palette(255 - x, np.arange(255, -1, -1).repeat(3)), ".png"),
        (lambda x: Image.fromarray(257 * x.astype("u2")), ".png"),
        (lambda x: npy(x / 255), ".npy"),
    ],
)
def test_soft_values_are_resized_before_the_cut(tmp_path, image, suffix):
    soft = 255 * np.random.default_rng(0).integers(0, 4, (3, 6, 10)) // 3
    soft[1] = 0
    truth = [linear(each, (12, 20)) >= 0.49 * 255 for each in soft]
    paths = save(tmp_path / "a", truth), save(tmp_path / "b", soft, image, suffix=suffix)
    report = mg.evaluate(*paths, threshold=0.49, resize=True)
    assert (report["fp"].sum(), report["fn"].sum(), report["tp"].sum()) == (0, 0, np.sum(truth))


@pytest.mark.parametrize(("shape", "fits"), [((54, 96), True), ((27, 47), True), ((48, 48), False)])
def test_other_proportions_are_refused(tmp_path, shape, fits):
    paths = save(tmp_path / "a", clip(shape=(48, 85))), save(tmp_path / "b", clip(shape=shape))
    if fits:
        assert run(*paths, "--resize").exit_code == 0
    else:
        assert "aspect ratio" in refusal(*paths, "--resize")
        assert "--resize" not in refusal(*paths)


@pytest.mark.parametrize(("depth", "start", "fits"), [(2, 0.5, True), (2, 0, True), (1, 0, False)])
def test_volumes_must_fill_the_same_box(tmp_path, depth, start, fits):
    nibabel = pytest.importorskip("nibabel")
    coarse = clip().T.astype("u1")
    affine = np.diag([1.0, 1, depth, 1])
    affine[2, 3] = start
    nibabel.Nifti1Image(coarse.repeat(2, axis=2), np.eye(4)).to_filename(tmp_path / "a.nii")
    nibabel.Nifti1Image(coarse, affine).to_filename(tmp_path / "b.nii")
    paths = tmp_path / "a.nii", tmp_path / "b.nii"
    if fits:
        assert mg.evaluate(*paths, resize=True).summary()["iou"] == 1
    else:
        assert "does not fit" in refusal(*paths, "--resize")
