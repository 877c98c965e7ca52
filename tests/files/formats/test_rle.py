import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as coco

import maskgauge as mg
from annotation_files import encoded, write
from mask_files import assert_scores, clip, grey, palette, refusal, rle, run, save
from maskgauge._core import PackedMask

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=70)))
def test_every_form_of_counts_decodes_to_the_mask(mask):
    for form in (rle(mask), encoded(mask), coco.encode(np.asfortranarray(mask, "u1"))):
        np.testing.assert_array_equal(PackedMask(form).unpack(), mask)


def test_dicts_score_as_their_arrays():
    references, predictions = clip() > 0, clip(2) > 0
    families = ["overlap", "perceptual", "sobolev", "laplace", "boundary", "surface"]
    expected = pytest.approx(mg.score(references[0], predictions[0], families))
    for reference in (references[0], encoded(references[0]), mg.Reference(rle(references[0]))):
        assert mg.score(reference, encoded(predictions[0]), families) == expected
    assert mg.Scorer(families).update(rle(references[0]), predictions[0]) == expected
    table = mg.score_sequence(map(encoded, references), map(rle, predictions))
    assert table.summary() == pytest.approx(mg.score_sequence(references, predictions).summary())


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"size": [4, 4], "counts": [3, 4]}, "add up to 7 pixels.*16"),
        ({"size": [4, 4], "counts": [3, 40]}, "add up to 43"),
        ({"size": [4, 4], "counts": [20, -4]}, "a run of -4"),
        ({"size": [4, 4], "counts": [1 << 62] * 4 + [16]}, "a run of"),
        ({"size": [4, 4], "counts": "3 4"}, "character"),
        ({"size": [4, 4], "counts": "o" * 40}, "does not end"),
        ({"size": [100_000, 100_000], "counts": [10**10]}, "limit"),
        ({"size": [1, 1 << 29], "counts": [0, 1 << 29]}, "limit"),
        ({"size": [16], "counts": [16]}, "height, width"),
        ({"counts": [16]}, "'size' and 'counts'"),
    ],
)
def test_bad_runs_are_refused(bad, cause):
    with pytest.raises(ValueError, match=f"prediction: .*{cause}"):
        mg.score(np.zeros((4, 4), bool), bad)


REFERENCES, PREDICTIONS = clip(objects=(1, 2)), clip(2, objects=(1, 2))
PREDICTIONS[1][PREDICTIONS[1] == 2] = 0
NAMES = ["00000", "00001", "00002", "00003"]


def objects_of(frames):
    for time, frame in enumerate(frames):
        yield from ((time, label, encoded(frame == label)) for label in (1, 2) if label in frame)


def sav(frames):
    masklet = [[encoded(frame == label) for label in (1, 2)] for frame in frames]
    return {"video_id": "clip", "masklet": masklet, "masklet_id": [0, 1]}


def vis_results(frames):
    tracks = ([rle(x == label) if label in x else None for x in frames] for label in (1, 2))
    return [{"video_id": 7, "segmentations": track} for track in tracks]


def vis(frames):
    video = {"id": 7, "height": 24, "width": 40, "file_names": [f"clip/{x}.jpg" for x in NAMES]}
    return {"videos": [video], "annotations": vis_results(frames)}


def coco_results(frames):
    return [
        {"image_id": 90 + time, "category_id": label, "instance_id": 50 + label, "segmentation": x}
        for time, label, x in objects_of(frames)
    ]


def coco_images(frames):
    image = {"height": 24, "width": 40, "video_id": 7}
    images = [
        image | {"id": 90 + time, "frame_id": time, "file_name": f"clip/{name}.jpg"}
        for time, name in enumerate(NAMES)
    ]
    return {"images": images, "annotations": coco_results(frames)}


def coco_video(frames):
    return coco_images(frames) | {"videos": [{"id": 7, "name": "clip"}]}


@pytest.mark.parametrize(
    ("first", "second"),
    [(sav, sav), (vis, vis_results), (coco_video, vis_results), (None, sav), (vis, None)],
)
def test_video_layouts_score_as_arrays(tmp_path, first, second):
    def stored(layout, frames, name):
        folder = tmp_path / name
        return write(tmp_path / f"{name}.json", layout(frames)) if layout else save(folder, frames)

    report = mg.evaluate(stored(first, REFERENCES, "a"), stored(second, PREDICTIONS, "b"))
    expected = mg.score_sequence(REFERENCES, PREDICTIONS, labels="all")
    assert report.summary() == pytest.approx(expected.summary())
    assert list(report["frame"][::2]) == NAMES


def test_coco_images_are_stills_and_one_without_detections_is_empty(tmp_path):
    predictions = PREDICTIONS.copy()
    predictions[2] = 0
    reference = write(tmp_path / "a.json", coco_images(REFERENCES))
    report = mg.evaluate(reference, write(tmp_path / "b.json", coco_results(predictions)))
    folders = save(tmp_path / "a", REFERENCES, palette), save(tmp_path / "b", predictions, palette)
    assert report.summary() == pytest.approx(mg.evaluate(*folders, stills=True).summary())
    assert mg.evaluate(reference, write(tmp_path / "b.json", [])).summary()["iou"] == 0


def test_overlapping_objects_keep_all_their_pixels(tmp_path):
    big, small = np.zeros((2, 9, 9), bool)
    big[1:8, 1:8] = small[3:5, 3:5] = True
    path = write(tmp_path / "a.json", {"video_id": "v", "masklet": [[rle(big), rle(small)]]})
    assert list(mg.evaluate(path, path)["tp"]) == [49, 4]
    assert list(mg.evaluate(path, path, binary=True)["tp"]) == [49]


def test_a_folder_of_bare_rles(tmp_path):
    folder = save(tmp_path / "b", clip(1), lambda x: json.dumps(rle(x)).encode(), suffix=".json")
    report = mg.evaluate(save(tmp_path / "a", clip() * 255, grey), folder, "overlap")
    assert_scores(report, mg.score_sequence(clip(), clip(1), "overlap"))


def test_bad_documents_name_the_file_and_the_cause(tmp_path):
    reference = write(tmp_path / "a.json", coco_images(REFERENCES))
    entry = {"image_id": 90, "category_id": 1}
    for document, cause in [
        ([entry | {"segmentation": [[1, 1, 5, 1, 5]]}], "5 coordinates"),
        (
            [entry | {"segmentation": {"size": [24, 40], "counts": [5]}}],
            "frame 90, entry 1: the RLE's runs",
        ),
        ([{"segmentation": rle(clip()[0])}], "no 'image_id'"),
        ({"accuracy": 1}, "holds no masks"),
    ]:
        message = refusal(reference, write(tmp_path / "b.json", document))
        assert "b.json" in message
        assert cause in message


def test_sav_sample_equals_pycocotools(data):
    paths = [data / "formats/sav" / f"sav_000001_{kind}.json" for kind in ("manual", "auto")]
    manual, auto = (json.loads(path.read_text())["masklet"] for path in paths)
    report = mg.evaluate(*paths, "overlap", labels=range(1, 6))
    expected = [
        coco.area(coco.merge(pair, intersect=True))
        for frames in zip(manual, auto, strict=True)
        for pair in zip(*frames, strict=False)
    ]
    assert list(report["tp"]) == expected


def test_youtube_vis_and_coco_samples(data):
    folder = data / "formats/youtube_vis"
    report = mg.evaluate(folder / "ann.json", folder / "results.json")
    truth = json.loads((folder / "ann.json").read_text())["annotations"][0]["segmentation"]
    result = json.loads((folder / "results.json").read_text())["track_masks"][0][0][0]
    iou = coco.iou([result], [coco.frPyObjects(truth, *truth["size"])], [0]).item()
    assert list(report["iou"]) == [pytest.approx(iou)]

    folder = data / "formats/coco_panoptic"
    paths = folder / "panoptic_coco_detection_format.json", folder / "panoptic_examples"
    assert list(mg.evaluate(*paths, binary=True)["iou"]) == [1, 1]


def test_a_folder_of_rles_loses_no_frame(tmp_path):
    for index, frame in enumerate(clip()):
        (tmp_path / f"{index}.json").write_text(json.dumps(rle(frame)))
    assert "replace a mask" in refusal(tmp_path, tmp_path, "--json", tmp_path / "1.json")
    for _ in range(2):
        assert run(tmp_path, tmp_path, "--json", tmp_path / "report.json").exit_code == 0
    (tmp_path / "1.json").write_text('{"counts": [960]}')
    assert "1.json: an RLE must be a dict with the keys 'size'" in refusal(tmp_path, tmp_path)


def test_a_lone_rle_may_have_floats_and_names_a_bad_size(tmp_path):
    reference = save(tmp_path / "a", clip(count=1)) / "00000.png"
    floats = {key: list(map(float, values)) for key, values in rle(clip()[0]).items()}
    assert mg.evaluate(reference, write(tmp_path / "b.json", floats)).summary()["iou"] == 1
    message = refusal(reference, write(tmp_path / "b.json", floats | {"size": [None, 40]}))
    assert "the RLE's size must be [height, width]" in message
