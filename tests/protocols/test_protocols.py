import json
import shutil
from itertools import permutations

import numpy as np
import pytest
from PIL import Image

import maskgauge as mg
from mask_files import clip, grey, palette, refusal, run, save

J_AND_F = ["overlap", "boundary"]


def j_and_f(reference, prediction):
    scores = mg.score(reference, prediction, J_AND_F)
    return (scores["iou"] + scores["boundary_f"]) / 2


def test_davis_rules(tmp_path):
    references, predictions = clip(count=40, objects=(1, 2, 255)), clip(1, 40, objects=(1, 2, 4))
    references[:30][references[:30] == 2] = 0
    predictions[:25][predictions[:25] == 2] = 0
    references[0, -1, -1] = 3  # Given in the first frame, and never seen again.
    save(tmp_path / "a", references, palette)
    save(tmp_path / "b", predictions[1:-1], palette, [f"{x:05}" for x in range(1, 39)])
    report = mg.evaluate(tmp_path / "a", tmp_path / "b", protocol="davis")
    assert list(report.sequences["label"]) == [1, 2, 3]
    for label, mean in zip((1, 2, 3), report.sequences["j_and_f"], strict=True):
        frames = list(map(j_and_f, references[1:-1] == label, predictions[1:-1] == label))
        assert list(report["j_and_f"][report["label"] == label]) == frames
        assert mean == pytest.approx(np.mean(frames))
    assert report.sequences["j_recall"][1] == 33 / 38


def test_an_object_that_appears_late_is_scored_from_then_on(tmp_path):
    frames = clip(count=40, objects=(1, 2))
    frames[:30][frames[:30] == 2] = 0
    report = mg.evaluate(save(tmp_path, frames, palette), tmp_path)
    assert list(report.sequences["frames"]) == [40, 10]


def test_decay_past_256_frames(tmp_path):
    references = clip(count=402)
    predictions = references * (np.arange(402) <= 300)[:, None, None]
    paths = save(tmp_path / "a", references), save(tmp_path / "b", predictions)
    summary = mg.evaluate(*paths, protocol="davis").summary()
    assert summary["j_decay"] == summary["f_decay"] == pytest.approx(100 / 101)
    assert summary["j_recall"] == 0.75


def test_a_davis_root_scores_its_validation_set(tmp_path):
    for name in ("seen", "unseen"):
        save(tmp_path / "DAVIS/Annotations/480p" / name, clip(), palette)
        save(tmp_path / "DAVIS/JPEGImages/480p" / name, clip(), suffix=".jpg")
    (tmp_path / "DAVIS/ImageSets/2017").mkdir(parents=True)
    (tmp_path / "DAVIS/ImageSets/2017/val.txt").write_text("unseen\n")
    save(tmp_path / "b/unseen", clip(), palette)
    arguments = "--protocol", "davis", "--metrics", "surface:pooled=true"
    lines = run(tmp_path / "DAVIS", tmp_path / "b", *arguments).stdout.splitlines()
    assert lines[0].split()[:3] == ["Sequence", "J&F-Mean", "J-Mean"]
    assert "hd95" in lines[0]
    assert [line.split()[:2] for line in lines[1:3]] == [["unseen_1", "100.0"], ["Global", "100.0"]]
    assert "val.txt" in lines[3]

    save(tmp_path / "DAVIS/Annotations_unsupervised/480p/unseen", clip(objects=(1, 2)), palette)
    for protocol, scores in (("davis", [1]), ("davis-unsupervised", [1, 0])):
        report = mg.evaluate(tmp_path / "DAVIS", tmp_path / "b", protocol=protocol)
        assert list(report.sequences["j_and_f"]) == scores


def test_davis_needs_frames_and_objects(tmp_path):
    short, empty = save(tmp_path / "a", clip(count=2)), save(tmp_path / "b", 0 * clip())
    assert "none is left" in refusal(short, short, "--protocol", "davis")
    assert "reference is empty" in refusal(empty, empty, "--protocol", "davis")


@pytest.mark.parametrize("proposals", [(3, 1, 2), (2, 3, 0), (0, 1, 0)])
def test_unsupervised_takes_the_best_matching(tmp_path, proposals):
    references, predictions = clip(count=6, objects=(1, 2)), clip(1, 6, objects=proposals)
    references[:4][references[:4] == 2] = 0
    references[1:3, :, 5:8] = 255
    predictions[5] = 0
    paths = save(tmp_path / "a", references, palette), save(tmp_path / "b", predictions, palette)
    report = mg.evaluate(*paths, protocol="davis-unsupervised")
    predictions[references == 255] = 0
    best = max(
        np.mean(
            [list(map(j_and_f, references == x, predictions == y)) for x, y in enumerate(ids, 1)]
        )
        for ids in permutations(range(1, max(2, *proposals) + 1), 2)
    )
    assert report.summary()["j_and_f"] == pytest.approx(best)
    assert len(report["frame"]) == 12
    assert j_and_f(*report.masks("a", "00001", 1)[:2]) == report["j_and_f"][2]


def test_unsupervised_allows_twenty_proposals(tmp_path):
    many = np.arange(1, 22).reshape(1, 1, 21).repeat(3, 0)
    paths = save(tmp_path / "a", many > 9, palette), save(tmp_path / "b", many, palette)
    assert "21 proposals" in refusal(*paths, "--protocol", "davis-unsupervised")


def test_cdnet_pools_videos_then_averages_categories(tmp_path):
    reference = clip(count=6, objects=(255, 50, 170))
    reference[:, 3] = 85
    region = np.arange(40) < 12
    scores = {}
    for video, shift in (("night/a", 1), ("night/b", 2), ("shadow/c", 0)):
        folder, prediction = tmp_path / "dataset" / video, clip(shift, 6, objects=(255, 255, 255))
        save(folder / "groundtruth", reference, names=[f"gt{x:06}" for x in range(1, 7)])
        save(folder / "input", reference, suffix=".jpg")
        palette(np.tile(~region, (24, 1)), [[255] * 3, [0] * 3]).save(folder / "ROI.bmp")
        (folder / "temporalROI.txt").write_text("3 5\r\n")
        save(tmp_path / "results" / video, prediction[2:5], grey, ["bin003", "bin004", "bin005"])
        truth, claim = reference[2:5, :, region], prediction[2:5, :, region] > 0
        tp, fn = (claim & (truth == 255)).sum(), (~claim & (truth == 255)).sum()
        scores[video] = 2 * tp / (2 * tp + fn + (claim & (truth <= 50)).sum())
    report = mg.evaluate(tmp_path / "dataset", tmp_path / "results", protocol="cdnet")
    a, b, c = scores.values()
    assert list(report.sequences["f_measure"]) == [a, b, c]
    assert report.summary()["f_measure"] == pytest.approx(((a + b) / 2 + c) / 2)
    masks = report.masks("night/b", "gt000004", 1)
    assert mg.score(*masks[:2], valid=masks.valid)["tn"] == report["tn"][4]

    archive = shutil.make_archive(tmp_path / "all", "zip", tmp_path, "dataset")
    assert mg.evaluate(archive, tmp_path / "results", protocol="cdnet").overall == report.overall
    (folder / "temporalROI.txt").write_text("3")
    paths = tmp_path / "dataset", tmp_path / "results"
    assert "temporalROI.txt must hold" in refusal(*paths, "--protocol", "cdnet")


@pytest.mark.parametrize("colour", [(255, 0, 0), (40, 40, 40), (255, 255, 255)])
def test_cdnet_scores_all_that_is_not_black_in_the_roi(tmp_path, colour):
    reference = 255 * clip()
    reference[:, 20:] = 85
    paths = tmp_path / "video", save(tmp_path / "results", 0 * clip())
    save(tmp_path / "video/groundtruth", reference)
    region = np.zeros((24, 40, 3), "u1")
    region[:4], region[4:10, :20] = colour, 255
    Image.fromarray(region).save(tmp_path / "video/ROI.bmp")
    summary = mg.evaluate(*paths, protocol="cdnet").summary()
    assert (summary["f_measure"], summary["fn"] + summary["tn"]) == (0, 4 * (160 + 120))

    for rows, cause in ((slice(0), "all black"), (slice(20, None), "nothing is scored")):
        region[:], region[rows] = 0, colour
        Image.fromarray(region).save(tmp_path / "video/ROI.bmp")
        assert cause in refusal(*paths, "--protocol", "cdnet")
    assert "nothing is scored" in refusal(*paths, "--ignore", "0,85,255")


@pytest.mark.parametrize("method", ["agame", "andiff", "cut", "lvo", "osvos", "stm"])
def test_published_davis_2016_frames(data, method):
    root = data / "davis2016"
    report = mg.evaluate(root / "DAVIS", root / "results" / method, J_AND_F, protocol="davis")
    published = json.loads((root / "published" / f"{method}_davis.json").read_text())
    assert len(report["frame"]) == 1336
    for theirs, ours in (("J", "iou"), ("F", "boundary_f")):
        expected = [x for name in report.sequences["sequence"] for x in published[name][theirs]]
        np.testing.assert_allclose(report[ours], np.array(expected, float), rtol=0, atol=0.0006)
    if method == "stm":
        assert round(100 * report.summary()["j_and_f"], 1) == 89.4


# From vos-benchmark 0.1.0, as benchmark([osvos], [rvos]): J and F in percent, by object.
VOS_BENCHMARK = {
    ("bike-packing", 1): (18.175933550, 40.614875520),
    ("bike-packing", 2): (1.775239606, 30.283334780),
    ("gold-fish", 1): (2.214006834, 11.848580088),
    ("gold-fish", 2): (1.337086519, 9.675086607),
    ("gold-fish", 3): (2.670992107, 3.480668525),
    ("gold-fish", 4): (3.582993958, 43.555493681),
    ("gold-fish", 5): (0.489823604, 3.818020173),
    ("india", 1): (0.172738257, 6.197590543),
    ("india", 2): (0.535665475, 2.239873783),
    ("india", 3): (0.492232138, 8.997502350),
    ("judo", 1): (59.711646781, 68.509231430),
    ("judo", 2): (0.000000000, 0.039058566),
    ("lab-coat", 1): (0.027931573, 0.272980879),
    ("lab-coat", 2): (0.052205776, 2.158921806),
    ("lab-coat", 3): (0.066607078, 4.468512720),
    ("lab-coat", 4): (0.054018965, 3.620014829),
    ("lab-coat", 5): (4.481768001, 17.088634033),
}


def test_davis_2017_equals_vos_benchmark(data):
    paths = data / "davis2017/osvos", data / "davis2017/rvos"
    objects = mg.evaluate(*paths, J_AND_F, protocol="davis").sequences
    rows = zip(*(objects[x] for x in ("sequence", "label", "iou", "boundary_f")), strict=True)
    ours = {(sequence, label): (100 * j, 100 * f) for sequence, label, j, f in rows}
    assert ours.keys() == VOS_BENCHMARK.keys()
    for key, expected in VOS_BENCHMARK.items():
        assert ours[key] == pytest.approx(expected, abs=1e-8), key


@pytest.mark.parametrize(
    ("method", "counts"),
    [("test_A", [569355, 199580, 84229, 14205016]), ("test_B", [312799, 44261, 340785, 14360335])],
)
def test_cdnet_highway_counts(data, method, counts):
    prediction = data / "cdnet/results_highway" / method
    for below in ("", "baseline/highway", "baseline/highway/groundtruth"):
        report = mg.evaluate(data / "cdnet/dataset" / below, prediction, protocol="cdnet")
        assert [report.summary()[name] for name in ("tp", "fp", "fn", "tn")] == counts
        assert report.summary()["pwc"] == pytest.approx(100 * sum(counts[1:3]) / sum(counts))
        assert repr(report).splitlines()[1].split()[:2] == ["baseline", "highway"]
