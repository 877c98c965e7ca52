"""maskgauge filter without a gain, and maskgauge monitor."""

import csv
import json
import shlex
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import maskgauge as mg
from footage import disc, flickering, shot
from maskgauge.cli import main
from maskgauge.files.formats.video_writer import write_video

IMAGES, TRUTHS = shot()
FOUND = flickering(TRUTHS)
ONE_BAD = [mask | (disc(48, 100, 30) & (time == 11)) for time, mask in enumerate(TRUTHS)]


def save(folder, frames):
    Path(folder).mkdir(parents=True)
    for index, frame in enumerate(frames):
        Image.fromarray(frame).save(f"{folder}/{index:02}.png")


def load(folder):
    return np.array([Image.open(path) for path in sorted(Path(folder).iterdir())])


def run(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line))
    assert result.exit_code == status, result.output
    return result.output


def expected(tracker, masks, ahead=8):
    return np.array([x.mask for x in mg.look_ahead(map(tracker.update, masks, IMAGES), ahead)])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("images", IMAGES)
    save("found", FOUND)


@pytest.mark.parametrize(("flag", "ahead"), [("", 8), ("--look-ahead 0", 0)])
def test_the_filter_needs_only_the_frames(flag, ahead):
    run(f"filter found out --images images {flag}")
    np.testing.assert_array_equal(load("out"), 255 * expected(mg.ShapeFilter(), FOUND, ahead))


def test_probabilities_on_another_scale_are_refused_until_their_white_is_given():
    save("percent", [np.uint8(10 + 80 * mask) for mask in TRUTHS])
    line = "filter percent out --images images --probabilities"
    assert "--white 100" in run(line, 2)
    run(f"{line} --white 100")
    np.testing.assert_array_equal(load("out") > 0, TRUTHS)


def test_videos_are_read_and_written():
    with write_video("images.mkv", 12) as write:
        for image in IMAGES:
            write(image)
    labels = [(mask + 2 * (disc(8, 10, 6) & ~mask)).astype("u1") for mask in FOUND]
    save("labels", labels)
    assert ".mkv" in run("filter labels out.mp4 --images images.mkv", 2)
    assert not Path("out.mp4").exists()
    run("filter labels out.mkv --images images.mkv")
    run("filter found out.mp4 --images images.mkv")
    with av.open("out.mkv") as exact, av.open("out.mp4") as lossy:
        assert exact.streams.video[0].average_rate == 12
        kept, cut = ([x.to_ndarray(format="gray") for x in y.decode()] for y in (exact, lossy))
    np.testing.assert_array_equal(kept, expected(mg.LabelShapeFilter(), labels))
    np.testing.assert_array_equal(np.array(cut) > 127, expected(mg.ShapeFilter(), FOUND))
    assert "in the input" in run("filter found images.mkv --images images.mkv --overwrite", 2)


@pytest.mark.parametrize("command", ["filter found out", "monitor found --csv out"])
def test_frames_of_another_size_and_a_missing_extra_are_explained(command, monkeypatch):
    save("small", [image[::2, ::2] for image in IMAGES])
    message = run(f"{command} --images small", 2)
    assert "00.png is 160 x 96" in message
    assert "80 x 48" in message
    monkeypatch.setitem(sys.modules, "cv2", None)
    assert "[flow]" in run(f"{command} --images images", 2)
    assert not Path("out").exists()


def test_the_monitor_writes_what_python_gives_and_names_the_worst_frame():
    save("masks", ONE_BAD)
    run("monitor masks --images images --csv rows.csv --json summary.json")
    with open("rows.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    for time, wanted in enumerate(map(mg.Monitor().update, ONE_BAD, IMAGES)):
        names = {"sequence": "masks", "frame": f"{time:02}", "label": "1"}
        assert rows[time] == names | {name: str(value) for name, value in wanted.items()}
    summary = json.loads(Path("summary.json").read_text())
    assert summary["moments"][0]["frame"] == "11"
    assert summary["sequences"]["risk"] == pytest.approx(
        [np.mean([float(x["risk"]) for x in rows])]
    )


@pytest.mark.parametrize(
    ("rule", "status", "words"),
    [
        ("risk<0.4", 0, "passed"),
        ("worst risk<0.3", 1, "shaky ("),
        ("worst frame drift<0.3", 1, "calm, frame 11"),
        ("worst frame vanished<1", 0, "passed"),
        ("quality>0.5", 2, "worst frame risk<0.8"),
    ],
)
def test_gates(rule, status, words):
    for name, masks in {"calm": ONE_BAD, "shaky": FOUND}.items():
        save(f"masks/{name}", masks)
        save(f"frames/{name}", IMAGES)
    assert words in run(f"monitor masks --images frames --require '{rule}' --junit out.xml", status)
    assert status == 2 or ("<failure" in Path("out.xml").read_text()) == status


def test_masks_without_any_object_pass_no_gate():
    save("empty", [mask & False for mask in TRUTHS])
    assert "no object" in run("monitor empty --images images --html page.html --require risk<1", 1)


def test_the_page_opens_on_the_riskiest_moment_and_keeps_names_as_text():
    save("a&amp;b", ONE_BAD)
    run("monitor 'a&amp;b' --images images --html page.html")
    page = Path("page.html").read_text("utf-8")
    assert "<b>a&amp;amp;b</b>: risk" in page
    reel = json.loads(page.partition('id="data">')[2].partition("</script>")[0])["reels"][0]
    assert reel["parts"][0]["frames"][reel["start"]] == "11"
    assert all(reel["pictures"])


@pytest.mark.parametrize(
    "line",
    [
        "filter found out --images late.mkv",
        "monitor found --images late.mkv",
        "contrast late.mkv found",
    ],
)
def test_frames_that_do_not_pair_are_called_images_and_masks(line):
    with write_video("late.mkv", 12) as write:
        for image in [*IMAGES[:2], *IMAGES]:
            write(image)
    refusal = run(line, 2)
    assert f"the images have {len(FOUND) + 2} frames, but the masks {len(FOUND)}" in refusal
    assert "give both the same frames" in refusal
    assert "reference" not in refusal


def test_the_offset_that_is_advised_pairs_each_mask_with_its_frame():
    save("late", [*IMAGES[:1], *IMAGES])
    Path("late/00.png").unlink()
    refusal = run("filter found out --images late", 2)
    assert "the images count from 1, but the masks from 0; use --offset 1 if" in refusal
    run("filter found out --images late --offset 1")
    np.testing.assert_array_equal(load("out"), 255 * expected(mg.ShapeFilter(), FOUND))
