import json

import numpy as np
import pytest
from PIL import Image

import maskgauge as mg
from annotation_files import encoded, mots_text, tracked_labels
from mask_files import clip, palette, refusal, run, save
from reference.kits import mots_kit, track_figures

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")


def assert_classes(report, expected):
    classes = report.classes()
    for place, name in enumerate(classes["name"]):
        figures = {figure: classes[figure][place] for figure in expected[name]}
        assert figures == pytest.approx(expected[name], abs=1e-12)
    assert list(classes["name"]) == list(expected)


def kitti(folder, seeds):
    for seed in seeds:
        truth, found = tracked_labels(seed)
        truth[-1] = 0  # Text has no line for this frame, but the tracker's masks in it count.
        mots_text(folder / f"gt/label_02/{seed:04}.txt", truth)
        mots_text(folder / f"trackers/ours/data/{seed:04}.txt", found)
    return folder / "gt", folder / "trackers"


@pytest.mark.parametrize("seeds", [[0], [1], [2, 3, 4], [5, 6, 7, 8]])
def test_figures_equal_trackeval(tmp_path, seeds):
    report = mg.evaluate(*kitti(tmp_path, seeds), protocol="mots")
    expected = mots_kit(tmp_path, {f"{seed:04}": 25 for seed in seeds})
    assert_classes(report, expected)
    assert report.summary()["hota"] == pytest.approx(
        np.mean([x["hota"] for x in expected.values()])
    )
    assert report.summary()["id_switches"] == sum(x["id_switches"] for x in expected.values())


@pytest.mark.parametrize("name", ["tracking", "tracking-second"])
def test_real_tracks_give_the_kits_figures(data, name):
    folder = data / "tasks" / name
    results = json.loads((folder / "expected.json").read_text())["trackeval"]["result"]
    report = mg.evaluate(folder / "gt", folder / "trackers", protocol="mots")
    assert_classes(report, {kind: track_figures(each) for kind, each in results.items()})


@pytest.mark.parametrize("as_text", [(False, False), (True, False), (False, True)])
def test_label_images_score_as_their_text(tmp_path, as_text):
    sides = tracked_labels(1)
    texts = [mots_text(tmp_path / f"{x}.txt", y) for x, y in enumerate(sides)]
    folders = [save(tmp_path / str(x), y, Image.fromarray) for x, y in enumerate(sides)]
    paths = [x if is_text else y for x, y, is_text in zip(texts, folders, as_text, strict=True)]
    expected = mg.evaluate(*texts, "perceptual", protocol="mots").summary()
    assert mg.evaluate(*paths, "perceptual", protocol="mots").summary() == pytest.approx(expected)


def swapped(tmp_path):
    truth = clip(count=10, objects=(1, 2))
    found = np.choose(truth, [0, 7, 4])
    found[6:] = np.choose(truth[6:], [0, 4, 7])
    found[2:4][truth[2:4] == 1] = 0
    found[8, 20:, :4] = 5
    return save(tmp_path / "a", truth, palette), save(tmp_path / "b", found, palette)


def test_any_label_sequence_has_its_events(tmp_path):
    report = mg.evaluate(*swapped(tmp_path), ["overlap", "perceptual"], protocol="mots")
    summary = report.summary()
    assert (summary["motsa"], summary["idf1"]) == (1 - 5 / 20, 10 / 19.5)
    assert (summary["iou"], summary["quality"]) == (1, 1)
    report.save(tmp_path / "report.json")
    events = mg.Report.load(tmp_path / "report.json").events()
    assert [(x.first, x.last, x.text) for x in events] == [
        (6, 9, "id switch from 7 to 4 on 1"),
        (6, 9, "id switch from 4 to 7 on 2"),
        (2, 3, "miss of 1 for 2 frames"),
        (8, 8, "false detection 5"),
    ]
    masks = report.masks("a", "00007", 1)
    np.testing.assert_array_equal(masks.prediction, masks.reference)


def test_comparisons_gates_and_resuming(tmp_path):
    reference, tracker = kitti(tmp_path, range(4))
    comparison = mg.compare(
        {"tracker": tracker, "truth": reference}, reference=reference, protocol="mots"
    )
    assert str(comparison).index("truth") < str(comparison).index("tracker")
    for gate, code in (("hota>=0.1", 0), ("id_switches<=1", 1)):
        assert run(reference, tracker, "--protocol", "mots", "--require", gate).exit_code == code
    runs = [mg.evaluate(reference, tracker, protocol="mots", resume=tmp_path / "x") for _ in "ab"]
    assert runs[0] == runs[1]


def test_bad_lines_are_named(tmp_path):
    reference = mots_text(tmp_path / "a.txt", clip(objects=(1001,)))
    line = "2 {} 1 24 40 " + encoded(clip()[2])["counts"]
    for extra, cause in [
        (line.format(9), "b.txt, line 5: it overlaps"),
        (line.format(1001), "b.txt, line 5: it has the track of"),
        ("2 9 1 40 24 0Pn0", "line 5: its mask is 40 x 24"),
        ("9 9 1 24 40 55", "line 5: the RLE's runs add up"),
        ("2,9,10,20,30,40,1,-1,-1,-1", "line 5: MOTS text has five whole numbers"),
    ]:
        (tmp_path / "b.txt").write_text(reference.read_text() + extra)
        assert cause in refusal(reference, tmp_path / "b.txt", "--protocol", "mots")


def test_windows_text_an_empty_file_and_motschallenge_folders(tmp_path):
    for name in ("MOTS20-02", "MOTS20-05"):
        path = mots_text(tmp_path / f"train/{name}/gt/gt.txt", clip(objects=(2001,)))
    (results := tmp_path / "results").mkdir()
    (results / "MOTS20-02.txt").write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    (results / "MOTS20-05.txt").touch()
    (results / "README.txt").write_text("Our results")
    assert mg.evaluate(tmp_path / "train", results, protocol="mots").summary()["motsa"] == 0.5
    (results / "MOTS20-05.txt").unlink()
    assert "MOTS20-05: the whole sequence" in refusal(
        tmp_path / "train", results, "--protocol", "mots"
    )
    report = mg.evaluate(tmp_path / "train", results, protocol="mots", missing="empty")
    assert report.summary()["motsa"] == 0.5
