"""3D Slicer's segmentations."""

import numpy as np
import pytest
import SimpleITK as sitk

import maskgauge as mg
from mask_files import clip
from maskgauge.errors import ReadError
from maskgauge.files.sources import Files

LABELS = clip(objects=(1, 2)).astype("u1")


def write(path, layers, segments, origin=(0, 0, 0), **fields):
    """Each segment is a name, a layer and a value."""
    image = sitk.GetImageFromArray(np.stack(layers, -1).squeeze(), isVector=len(layers) > 1)
    image.SetOrigin(origin)
    for index, segment in enumerate(segments):
        for key, value in zip(("Name", "Layer", "LabelValue"), segment, strict=False):
            image.SetMetaData(f"Segment{index}_{key}", str(value))
    for key, value in fields.items():
        image.SetMetaData(f"Segmentation_{key}", value)
    sitk.WriteImage(image, path, useCompression=True)
    return Files(str(path.parent)).read(path.name)


def test_segments_pair_by_name(tmp_path):
    paths = tmp_path / "a.seg.nrrd", tmp_path / "b.seg.nrrd"
    write(paths[0], [LABELS], [("liver", 0, 1), ("spleen", 0, 2)])
    swapped = np.array([0, 2, 1], "u1")[LABELS]
    write(paths[1], [swapped], [("spleen", 0, 1), ("liver", 0, 2)])
    assert list(mg.evaluate(*paths)["iou"]) == [1, 1]
    write(paths[1], [(x == LABELS).astype("u1") for x in (2, 1)], [("spleen",), ("liver",)])
    assert list(mg.evaluate(*paths)["iou"]) == [1, 1]


def test_layers_overlap(tmp_path):
    layers, segments = [LABELS, (LABELS > 0).astype("u1")], [("a", 0, 1), ("b", 0, 2), ("c", 1, 1)]
    stored = write(tmp_path / "a.seg.nrrd", layers, segments)
    assert stored.contents.names == ((1, "a"), (2, "b"), (3, "c"))
    assert [stored.mask.area(label) for label in (1, 2, 3)] == [240, 240, 480]
    with pytest.raises(ReadError, match="layer 1 holds the value 1, of no segment"):
        write(tmp_path / "a.seg.nrrd", layers, segments[:2])


def test_a_cropped_segmentation_returns_to_the_grid_of_its_image(tmp_path):
    grid = "-1;0;0;0;0;-1;0;0;0;0;1;0;0;0;0;1;0;39;0;23;0;3;"
    stored = write(
        tmp_path / "a.seg.nrrd",
        [LABELS[:, 1:14, 2:15]],
        [("a", 0, 1), ("b", 0, 2)],
        origin=(2, 1, 0),
        ConversionParameters=f"Smoothing factor|0.5|&Reference image geometry|{grid}|text&",
        ReferenceImageExtentOffset="2 1 0",
    )
    assert np.array_equal(stored.mask.unpack(), LABELS)
    assert stored.geometry.origin == (0, 0, 0)


def test_a_real_file_with_layers(data):
    path = data / "formats/slicer/SegmentationOverlapping.seg.nrrd"
    report = mg.evaluate(path, path)
    assert list(report["label"]) == list(range(1, 9))
    assert report["tp"].sum() == np.count_nonzero(sitk.GetArrayFromImage(sitk.ReadImage(path)))
