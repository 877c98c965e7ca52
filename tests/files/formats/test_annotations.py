import json
import os

import numpy as np
import pytest
from pycocotools import mask as coco

import maskgauge as mg
from annotation_files import box, encoded, mots_text, polygon, write, written
from mask_files import advised, clip, palette, refusal, save

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")
SHAPE = (32, 40)
FRAMES = clip(count=11, objects=(1, 2, 3, 4), shape=SHAPE)
SIZE = {"height": SHAPE[0], "width": SHAPE[1]}


def iou(*paths, **options):
    return mg.evaluate(*paths, "overlap", **options).summary()["iou"]


def coco_video(times, ids=(1, 2, 3, 4), video=7):
    """Track i of the frames has the id ids[i - 1], or with None is left out."""
    images = [
        SIZE | {"id": 50 - x, "frame_id": x, "video_id": video, "file_name": f"clip/{x:05}.jpg"}
        for x in times
    ]
    annotations = [
        {"image_id": 50 - x, "instance_id": track, "segmentation": encoded(FRAMES[x] == label)}
        for x in times
        for label, track in enumerate(ids, 1)
        if track is not None
    ]
    return {"videos": [{"id": video, "name": "clip"}], "images": images, "annotations": annotations}


def tracks(times, labels=(1, 2, 3, 4)):
    masks = ([encoded(FRAMES[time] == label) for time in times] for label in labels)
    return [{"video_id": 7, "category_id": 1, "segmentations": each} for each in masks]


def vis(times):
    video = SIZE | {"id": 7, "file_names": [f"clip/{time:05}.jpg" for time in times]}
    return {"videos": [video], "annotations": tracks(times)}


def sav(frames, **more):
    masklet = [[encoded(frame == label) for label in (1, 2, 3, 4)] for frame in frames]
    return {"video_id": "clip", "masklet": masklet, **more}


def pictures(folder, times, names=None, frames=FRAMES):
    return save(folder, frames[list(times)], palette, [f"{x:05}" for x in names or times])


@pytest.mark.parametrize("declared", [{}, {"video_frame_count": 11.0}])
def test_sav_pairs_with_either_rate(tmp_path, declared):
    reference = write(tmp_path / "clip.json", sav(FRAMES[::4], **declared))
    assert iou(reference, pictures(tmp_path / "24", range(11))) == 1
    assert iou(reference, pictures(tmp_path / "6", [0, 4, 8], range(3))) == 1
    assert iou(reference, pictures(tmp_path / "named", [0, 4, 8])) == 1


def test_too_few_frames_leave_the_rate_open(tmp_path):
    reference = write(tmp_path / "clip.json", sav(FRAMES[::4], video_frame_count=11))
    short = pictures(tmp_path / "6", [0, 4], range(2))
    remedies, _ = advised(reference, short, missing="empty")
    assert iou(reference, short, missing="empty", **remedies[0]) == pytest.approx(2 / 3)


def test_a_folder_of_manual_and_automatic_masks(tmp_path):
    write(tmp_path / "sav/clip_manual.json", sav(FRAMES[:3]))
    write(tmp_path / "sav/clip_auto.json", sav(FRAMES[5:8]))
    assert list(mg.evaluate(tmp_path / "sav", tmp_path / "sav").lengths) == ["clip", "clip_auto"]
    pictures(tmp_path / "results/clip", range(3))
    report = mg.evaluate(tmp_path / "sav", tmp_path / "results")
    assert report.summary()["iou"] == 1
    assert "clip_auto" in str(report.notes)


def test_sparse_frames_pair_by_their_numbers(tmp_path):
    sparse, every = [0, 5, 10], range(11)
    folder = pictures(tmp_path / "masks", sparse)
    for truth in (coco_video(sparse), vis(sparse), None):
        reference = write(tmp_path / "a.json", truth) if truth else folder
        for found in (coco_video(every, video=3), vis(every), tracks(every), tracks(sparse)):
            assert iou(reference, write(tmp_path / "b.json", found)) == 1
        assert "7 frames" in refusal(reference, write(tmp_path / "b.json", tracks(range(7))))


def test_tracks_pair_by_id_or_else_by_overlap(tmp_path):
    times = range(3)
    folder = pictures(tmp_path / "masks", times)
    for truth, found, expected in [
        (coco_video(times), coco_video(times, (None, 2, 3, 4)), 0.75),
        (coco_video(times), coco_video(times, (2, 1, 3, 4)), 0.5),
        (coco_video(times), coco_video(times, ("d", "c", None, "a")), 0.75),
        (vis(times), tracks(times, (3, 1, 4, 2)), 1),
        (vis(times), tracks(times, (3, 4, 2)), 0.75),
        (None, tracks(times, (3, 4, 2)), 0.75),
        (None, coco_video(times, (None, 2, 3, 4)), 0.75),
    ]:
        reference = write(tmp_path / "a.json", truth) if truth else folder
        assert iou(reference, write(tmp_path / "b.json", found)) == expected
    reference = write(tmp_path / "a.json", coco_video(times, (3, 4, 5, 6)))
    assert iou(reference, folder) == 1
    assert (
        iou(reference, pictures(tmp_path / "ids", times, frames=(FRAMES + 2) * (FRAMES > 0))) == 1
    )


def export(image_ids=(1, 2), category_ids=(1, 2), **more):
    images = [SIZE | {"id": x, "file_name": y} for x, y in zip(image_ids, "ab", strict=True)]
    annotations = [
        {"image_id": x, "category_id": y, "segmentation": encoded(FRAMES[9 * time] == label)} | more
        for time, x in enumerate(image_ids)
        for label, y in enumerate(category_ids, 1)
    ]
    names = [{"id": x, "name": y} for x, y in zip(category_ids, ("cat", "dog"), strict=True)]
    return {"images": images, "annotations": annotations, "categories": names}


@pytest.mark.parametrize("categories", [(1, 2), (2, 1), (0, 1), (1, 0), (7, 3)])
def test_names_decide_between_exports(tmp_path, categories):
    other = export((2, 1), categories)
    assert iou(*written(tmp_path, export(), other)) == 1
    assert iou(*written(tmp_path, other, export())) == 1
    assert iou(*written(tmp_path, other, other["annotations"])) == 1
    assert iou(*written(tmp_path, other, other["annotations"][1::2])) == 0.5


def renamed(document, *names):
    pairs = zip(document["categories"], names, strict=True)
    return document | {"categories": [each | {"name": name} for each, name in pairs]}


@pytest.mark.parametrize("names", [("Big Cat", "dog"), ("BIG_CAT", "Dog "), ("big-cat", "DOG")])
def test_a_category_is_the_same_in_another_case(tmp_path, names):
    sides = renamed(export(), "big cat", "dog"), renamed(export((2, 1), (2, 1), score=1), *names)
    assert iou(*written(tmp_path, *sides)) == 1
    assert mg.evaluate(*written(tmp_path, *sides), protocol="coco").summary()[
        "ap"
    ] == pytest.approx(1)


def test_categories_that_one_file_tells_apart_by_case_stay_apart(tmp_path):
    both = renamed(export(), "cat", "Cat")
    assert iou(*written(tmp_path, both, renamed(export((2, 1), (2, 1)), "cat", "Cat"))) == 1
    for sides in ((both, renamed(export(), "CAT", "dog")), (export(), both)):
        with pytest.raises(mg.InputError, match="do not pair one to one"):
            mg.evaluate(*written(tmp_path, *sides))


def test_results_may_write_an_id_as_text(tmp_path):
    results = [x | {"image_id": str(x["image_id"])} for x in export()["annotations"]]
    assert iou(*written(tmp_path, export(iscrowd=0.0), results)) == 1


def test_images_of_one_name_in_two_folders(tmp_path):
    first, second = export(), export((2, 1))
    for document in (first, second):
        for image in document["images"]:
            image["file_name"] += "\\0001.jpg"
    assert iou(*written(tmp_path, first, second)) == 1


@pytest.mark.parametrize(
    ("make", "part", "change", "cause"),
    [
        (export, "annotations", {"image_id": 9}, "annotation 2 has the image_id 9"),
        (export, "annotations", {"image_id": "1"}, "write both ids as numbers"),
        (export, "annotations", {"category_id": 9}, "annotation 2 has the category_id 9"),
        (export, "images", {"id": 1}, "the image id 1 more than once"),
        (export, "images", {"file_name": "a"}, "the file name 'a' more than once"),
        (export, "images", {"height": 33}, "entry 3: its mask has the size [32, 40]"),
        (export, "images", {"height": 1.5}, "$.images[1].height"),
        (export, "images", {"height": 1 << 70}, "$.images[1].height"),
        (export, "categories", {"id": 1}, "the category id 1 more than once"),
        (lambda: coco_video([0, 1]), "images", {"frame_id": 0}, "frame_id 0 more than once"),
        (lambda: coco_video([0, 1]), "images", {"video_id": 8}, "image 2 has the video_id 8"),
        (lambda: coco_video([0, 1]), "annotations", {"video_id": 8}, "its image is in the video 7"),
        (lambda: vis([0, 1]), "annotations", {"video_id": 8}, "annotation 2 has the video_id 8"),
        (lambda: vis([0, 1]), "annotations", {"segmentations": [None]}, "entry 2 has 1 segm"),
    ],
)
def test_contradictions_are_refused(tmp_path, make, part, change, cause):
    document = make()
    document[part][1] |= change
    path = write(tmp_path / "a.json", document)
    assert cause in refusal(path, path)


def test_crowds_are_not_scored_but_objects_in_them_are(tmp_path):
    truth, results = export(), export()["annotations"]
    entry = {"image_id": 1, "category_id": 1}
    truth["annotations"].append(
        entry | {"segmentation": encoded(box(SHAPE, 0, 0, 32, 30)), "iscrowd": 1}
    )
    results.append(entry | {"segmentation": encoded(box(SHAPE, 20, 0, 5, 5))})
    assert iou(*written(tmp_path, truth, results)) == 1
    assert iou(*written(tmp_path, truth, results[1:])) == 0.75


def test_confidences_need_a_threshold(tmp_path):
    results = export(score=0.9)["annotations"]
    results.append(results[0] | {"segmentation": encoded(np.ones(SHAPE)), "score": 0.2})
    paths = written(tmp_path, export(), results)
    remedies, cause = advised(*paths)
    assert "confidences from 0.2 to 0.9" in cause
    assert iou(*paths, **remedies[0]) == iou(*paths, threshold=0.9) == 1
    assert mg.evaluate(*paths, **remedies[1]).summary()["ap"] == pytest.approx(1)
    assert len(set(mg.evaluate(*paths, threshold=0.5)["label"])) == 2
    assert iou(*paths, threshold=0.2) < 0.8
    assert iou(*paths, **advised(*paths, threshold=50)[0][0]) == 1
    assert mg.sweep(*paths, thresholds=[0.1, 0.5, 0.95], by="iou").best == {"threshold": 0.5}


def test_polygons_have_the_kits_pixels(tmp_path):
    random = np.random.default_rng(0)
    images, drawn, expected = [], [], []
    for image in range(1500):
        shape = random.integers(1, 70, 2).tolist()
        tangle = random.uniform(-30, 100, 2 * random.integers(3, 9)).round(random.integers(3))
        shapes = [polygon(random, shape), tangle.tolist()][random.integers(2) :]
        if image % 3 == 0:
            shapes = [(np.round(np.array(each) * 2) / 2).tolist() for each in shapes]
        runs = coco.merge(coco.frPyObjects(shapes, *shape))
        images.append({"id": image, "height": shape[0], "width": shape[1]})
        entry = {"image_id": image, "category_id": 1}
        drawn.append(entry | {"segmentation": shapes})
        expected.append(entry | {"segmentation": runs | {"counts": runs["counts"].decode()}})
    paths = written(tmp_path, {"images": images, "annotations": expected}, drawn)
    report = mg.evaluate(*paths, "overlap")
    assert report["tp"].sum() == sum(int(coco.area(x["segmentation"])) for x in expected)
    assert report["fp"].sum() == report["fn"].sum() == 0


def test_polygons_take_their_size_from_a_picture(tmp_path):
    square = {"image_id": 0, "category_id": 1, "segmentation": [[2, 1, 12, 1, 12, 7, 2, 7]]}
    assert iou(save(tmp_path / "a", clip(count=1)), write(tmp_path / "b.json", [square])) == 1


@pytest.mark.parametrize(
    "spell",
    [
        lambda x: json.dumps(x, indent=2, sort_keys=True).encode("utf-8-sig"),
        lambda x: json.dumps(x).encode("utf-16"),
        lambda x: json.dumps(x | {"info": {"loss": np.nan, "note": ":NaN,"}}).encode(),
        lambda x: json.dumps(x).replace("0000", "\\u0030000").replace("32,", "32.0,").encode(),
        lambda x: json.dumps(x).replace('"size"', '"more": [{"a": "}"}], "size"').encode(),
    ],
)
def test_other_spellings_of_json(tmp_path, spell):
    (tmp_path / "b.json").write_bytes(spell(export()))
    assert iou(write(tmp_path / "a.json", export()), tmp_path / "b.json") == 1


def test_entries_without_masks(tmp_path):
    truth = export()
    truth["annotations"].append({"image_id": 1, "category_id": 1, "segmentation": []})
    report = mg.evaluate(*written(tmp_path, truth, export()))
    assert "1 of the entries of truth.json have no mask" in str(report.notes)
    boxes = [{"image_id": 1, "category_id": 1, "bbox": [0, 0, 4, 4], "score": 1}]
    assert "Boxes and keypoints are out of scope" in refusal(*written(tmp_path, export(), boxes))


def test_what_is_past_a_limit_is_refused_quickly(tmp_path):
    side = 1 << 15
    full = {"size": [side, side], "counts": [0, side * side]}
    image = {"id": 1, "height": side, "width": side}
    for shapes, cause in [
        ([full] * 9, "limit of 1 GiB"),
        ([[[0, 0, 1e30, 0, 5, 5]]], "limit is 2^24"),
        ([[[0, 0, side, 9] * 2000]], "limit of 2^26"),
    ]:
        entries = [{"image_id": 1, "category_id": 1, "segmentation": x} for x in shapes]
        path = write(tmp_path / "a.json", {"images": [image], "annotations": entries})
        assert cause in refusal(path, path)
    os.truncate(path, 3 << 30)
    assert "limit of 2048 MiB" in refusal(path, path)


def test_mots_text_scores_as_its_label_images(tmp_path):
    truth, found = clip(objects=(1001, 2001)), clip(1, objects=(1001, 2001))
    paths = mots_text(tmp_path / "a.txt", truth), mots_text(tmp_path / "b.txt", found)
    assert iou(*paths) == mg.score_sequence(truth, found, "overlap", labels="all").summary()["iou"]
