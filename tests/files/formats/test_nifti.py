"""NIfTI as nibabel writes it."""

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk

import maskgauge as mg
from mask_files import assert_scores, clip, refusal
from maskgauge.errors import ReadError
from maskgauge.files.formats import nifti
from maskgauge.files.sources import Files

LABELS = clip(objects=(1, 2, 7), count=5)
AFFINE = np.array([[0, -0.75, 0, 9], [0.5, 0, 0, -4], [0, 0, 3, 20], [0, 0, 0, 1]])


def image_of(volume, affine=AFFINE, dtype="u1", kind=nibabel.Nifti1Image):
    return kind(volume.T, affine, dtype=dtype)


def read(path, image=None):
    if image is not None:
        nibabel.save(image, path)
    return Files(str(path.parent)).read(path.name)


def test_the_named_file_is_read_and_not_its_sibling(tmp_path):
    read(tmp_path / "a.nii", image_of(0 * LABELS))
    assert np.array_equal(read(tmp_path / "a.nii.gz", image_of(LABELS)).mask.unpack(), LABELS)
    assert read(tmp_path / "a.nii").contents.values == ()


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("dtype", ["u1", "<i2", ">i2", "i8"])
def test_versions_types_and_slabs(tmp_path, monkeypatch, kind, dtype):
    monkeypatch.setattr(nifti, "_SLAB_BYTES", 4000)
    header = kind.header_class(endianness=">" if ">" in dtype else "<")
    image = kind(LABELS.T[..., None].astype(dtype), AFFINE, header, dtype=dtype)
    stored = read(tmp_path / "a.nii.gz", image)
    assert np.array_equal(stored.mask.unpack(), LABELS)
    assert stored.geometry.spacing == (3, 0.75, 0.5)


@pytest.mark.parametrize("form", ["sform", "qform", "metres"])
def test_the_grid_is_that_of_the_same_volume_as_nrrd(tmp_path, form):
    image = image_of(LABELS)
    if form == "qform":
        image.set_qform(AFFINE, 1)
        image.set_sform(None)
    image.header.set_xyzt_units("meter" if form == "metres" else "mm")
    geometry = read(tmp_path / "a.nii", image).geometry
    sitk.WriteImage(sitk.ReadImage(tmp_path / "a.nii"), tmp_path / "a.nrrd")
    for ours, theirs in zip(geometry, read(tmp_path / "a.nrrd").geometry, strict=True):
        assert ours == pytest.approx(theirs, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_numbers_that_are_no_labels_are_refused(tmp_path, value):
    read(tmp_path / "a.nii", image_of(np.where(LABELS == 7, value, LABELS), dtype="f4"))
    assert str(value) in refusal(tmp_path / "a.nii", tmp_path / "a.nii").lower()


@pytest.mark.parametrize("dtype", ["u1", "i2", "i4"])
def test_labels_that_were_stored_with_a_slope(tmp_path, dtype):
    stored = read(tmp_path / "a.nii.gz", image_of(LABELS.astype(float), dtype=dtype))
    assert nibabel.load(tmp_path / "a.nii.gz").dataobj.slope != 1
    assert np.array_equal(stored.mask.unpack(), LABELS)
    soft = read(tmp_path / "a.nii.gz", image_of(LABELS / 7, dtype=dtype))
    assert soft.levels == pytest.approx(LABELS / 7, abs=0.002)


def test_axes_may_be_a_little_off_right_angles(tmp_path):
    sheared = np.eye(4)
    for name, shear in (("a.nii", 0), ("b.nii", 0.0004)):
        sheared[0, 1] = shear
        read(tmp_path / name, image_of(LABELS, sheared))
    report = mg.evaluate(tmp_path / "a.nii", tmp_path / "b.nii", "surface")
    assert_scores(report, mg.score_labels(LABELS, LABELS, "surface"))
    sheared[0, 1] = 0.2
    with pytest.raises(ReadError, match="right angles"):
        read(tmp_path / "b.nii", image_of(LABELS, sheared))


def test_the_tolerance_of_a_spacing_is_a_share_of_itself(tmp_path):
    for name, step in (("a.nii", 5), ("b.nii", 5.004), ("c.nii", 5.006)):
        read(tmp_path / name, image_of(LABELS, np.diag([0.5, 0.5, step, 1])))
    assert mg.evaluate(tmp_path / "a.nii", tmp_path / "b.nii").summary()["iou"] == 1
    assert "spacing" in refusal(tmp_path / "a.nii", tmp_path / "c.nii")


def test_a_label_table_gives_names(tmp_path):
    image = image_of(LABELS)
    table = (
        '<?xml version="1.0"?><CaretExtension><VolumeInformation Index="0"><LabelTable>'
        '<Label Key="2" Red="1"><![CDATA[kidney]]></Label><Label Key="1">spleen</Label>'
        "</LabelTable></VolumeInformation></CaretExtension>"
    )
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension(0, table.encode()))
    stored = read(tmp_path / "a.nii.gz", image)
    assert stored.contents.names == ((1, "spleen"), (2, "kidney"))
    assert np.array_equal(stored.mask.unpack(), LABELS)
