"""What the page holds. test_viewer.py drives it in a browser."""

import json
import re
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

import maskgauge as mg
from mask_files import clip
from maskgauge.reports.footage import Replay
from results import bars, run, save, save_bars

MARKUP = "<img src=x onerror=\"document.title='run'\">"


@pytest.fixture
def folders(tmp_path):
    lengths = {"s10": [100, 90, 100], MARKUP: [100, 20, 100], "s9": [60, 100, 100]}
    return save_bars(tmp_path, m=lengths)


def page_of(result, tmp_path, **options):
    """The text, and the data for its script."""
    mg.write_html(result, tmp_path / "page.html", **options)
    page = (tmp_path / "page.html").read_text("utf-8")
    return page, data_in(page)


def data_in(page):
    return json.loads(re.search('id="data">(.*?)</script>', page)[1])


def names(reels):
    return [reel["name"] for reel in reels]


def test_names_stay_text_and_nothing_is_linked(folders, tmp_path):
    report = mg.evaluate(*folders)
    result = mg.compare({"</script><b>x</b>": report, "\u202e{{7*7}}": report})
    page, data = page_of(result, tmp_path, verdict=mg.gate(report, "worst iou>0.9"))
    assert not re.search('<img src=x|<b>x|\u202e|href=| src="', page)
    assert re.findall('https?:[^"]*', page) == ["http://www.w3.org/2000/svg"]
    assert "&lt;b&gt;x" in page
    assert data["methods"] == ["</script><b>x</b>", r"\u202e{{7*7}}"]


@pytest.mark.parametrize("options", [{}, {"protocol": "davis"}, {"stills": True}])
def test_frames_kept_from_the_run_give_the_page_that_reading_again_does(
    tmp_path, options, monkeypatch
):
    paths = save_bars(tmp_path, m={"long": list(range(30, 100)), "short": [100, 20, 100]})
    _, expected = page_of(mg.evaluate(*paths, **options), tmp_path)
    flags = [f"--{x}" if y is True else f"--{x}={y}" for x, y in options.items()]
    monkeypatch.delattr(Replay, "_read_again")
    assert run("score", *paths, *flags, "--threads", 3, "--html", tmp_path / "p").exit_code == 0
    assert data_in((tmp_path / "p").read_text("utf-8")) == expected


def test_masks_that_changed_or_went_get_no_picture(folders, tmp_path):
    mg.evaluate(*folders).save(saved := tmp_path / "saved.json")
    Image.fromarray(bars([99])[0]).save(folders[1] / "s9/000.png")
    page, data = page_of(saved, tmp_path)
    assert names(data["reels"]) == names(data["cards"]) == [MARKUP, "s10"]
    assert page.count("have changed") == 2
    shutil.rmtree(folders[1])
    page, data = page_of(saved, tmp_path)
    assert (page.count("No picture:"), data["reels"], len(data["charts"])) == (3, [], 3)


@pytest.mark.parametrize("metrics", [None, "perceptual"])
def test_a_baseline_whose_folder_was_overwritten_is_not_drawn(tmp_path, metrics):
    paths = save_bars(tmp_path, m={"s": [100, 90]})
    old = mg.evaluate(*paths, metrics)
    save(paths[1], {"s": bars([100, 30])})
    _, data = page_of(mg.evaluate(*paths, metrics), tmp_path, baseline=old)
    assert [bool(fault) for fault in data["reels"][0]["faults"]] == [True, False]


def test_images_may_be_absent_for_some_frames_but_not_for_all(folders, tmp_path):
    report = mg.evaluate(*folders)
    some = save(tmp_path / "some", {"s9": bars([5] * 3), "other": bars([5])})
    page, data = page_of(report, tmp_path, images=some)
    assert names(x for x in data["reels"] + data["cards"] if "pictures" in x) == ["s9", "s9"]
    assert page.count("no image of this frame") == 2
    Image.new("L", (7, 7)).save(some / "s9/000.png")
    page, data = page_of(report, tmp_path, images=some)
    assert (len(data["cards"]), page.count("the image is 7 x 7")) == (3, 2)
    with pytest.raises(ValueError, match="no image for any mask"):
        page_of(report, tmp_path, images=some / "other")


def test_shifted_images_get_no_advice_that_would_shift_the_prediction(folders, tmp_path):
    images = save(tmp_path / "images", {"s9": bars([5] * 4)})
    (images / "s9/000.png").unlink()
    message = run("score", *folders, "--html", tmp_path / "p", "--images", images).stderr
    assert "images do not pair" in message
    assert "--offset 1" not in message


def test_stills_find_their_images_and_have_no_charts(folders, tmp_path):
    for where in (folders, [path / "s9" for path in folders]):
        page, data = page_of(mg.evaluate(*where, stills=True), tmp_path, images=where[0])
        assert {len(x["pictures"]) for x in data["reels"] + data["cards"]} == {1}
        assert "over time</h2>" not in page


def test_tables_break_down_by_class_tag_and_size(folders, tmp_path):
    report = mg.evaluate(*folders).with_names({1: "bar"}).with_attributes({"s9": ["dusk"]})
    page, _ = page_of(report, tmp_path)
    assert all(x in page for x in ("By class", "<td>bar", "By tag", "<td>dusk", "<td>large"))


@pytest.mark.parametrize(
    ("protocol", "headline"),
    [
        ("semantic", "iou 0.0000"),
        ("instances", "1 missed, 0 false"),
        ("lesions", "1 missed, 0 false"),
    ],
)
def test_protocols_that_pool_have_their_moments(tmp_path, protocol, headline):
    truth = clip(objects=(1, 2)).astype("u1")
    found = truth.copy()
    found[2][found[2] == 2] = 0
    paths = save(tmp_path / "a", {"s": truth}), save(tmp_path / "b", {"s": found})
    page, data = page_of(mg.evaluate(*paths, protocol=protocol), tmp_path)
    assert names(data["reels"]) == ["002", "000", "001", "003"]
    assert f"<b>002</b>: {headline}" in page
    assert "No picture" not in page


def speckled(lengths):
    """Masks that do not compress. Each sequence is worse than the one before."""
    random = np.random.default_rng(0)
    truth = {f"s{x}": random.random((y, 40, 64)) < 0.5 for x, y in enumerate(lengths)}
    found = {x: y & (random.random(y.shape) > int(x[1:]) / 20) for x, y in truth.items()}
    return truth, found


@pytest.mark.parametrize("with_images", [False, True])
def test_the_best_sequences_are_left_out_to_keep_the_size(tmp_path, with_images):
    truth, found = speckled([20] * 10)
    paths = save(tmp_path / "a", truth), save(tmp_path / "b", found)
    images = ["--images", paths[0]] if with_images else []
    assert (
        run("score", *paths, "--html", tmp_path / "p", "--html-size", 0.25, *images).exit_code == 0
    )
    page = (tmp_path / "p").read_text("utf-8")
    kept = names(data_in(page)["reels"])
    assert 150_000 < (tmp_path / "p").stat().st_size <= 250_000
    assert kept == [f"s{9 - x}" for x in range(len(kept))] != []
    assert f"leaves out the best {10 - len(kept)} of 10 sequences" in page
    assert run("score", *paths, "--html", tmp_path / "p", "--html-size", 0.01).stdout == ""


def test_a_sequence_past_the_size_keeps_the_frames_around_its_worst(tmp_path):
    truth, found = speckled([400])
    found["s0"][300] = False
    report = mg.evaluate(save(tmp_path / "a", truth), save(tmp_path / "b", found))
    page, data = page_of(report, tmp_path, html_size=0.2, by="iou")
    [reel] = data["reels"]
    frames = [int(frame) for part in reel["parts"] for frame in part["frames"]]
    assert len(page.encode()) <= 200_000
    assert frames[reel["start"]] == 300
    assert frames == list(range(frames[0], frames[-1] + 1))
    assert f"only frames {frames[0]} to {frames[-1]}" in reel["remarks"][0]


@pytest.mark.parametrize("sequences", [1, 2000])
def test_a_hundred_thousand_frames_stay_small(tmp_path, sequences):
    found = np.random.default_rng(0).random((100_000, 4, 4)) < 0.97
    found[:, 1:3], found[54_321] = True, False
    tables = {
        f"clip{index}": mg.score_sequence(np.ones_like(part), part, threads=1)
        for index, part in enumerate(np.split(found, sequences))
    }
    page, data = page_of(tables, tmp_path, by="iou")
    assert len(page) < 500_000
    assert data["charts"][0]["values"][0].count(0) == 1  # The one lost frame.
    assert sequences == 1 or "The worst 300 of 2000 sequences" in page


def test_a_missing_extra_is_named_before_scoring(folders, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    result = run("score", *folders, "--html", tmp_path / "page.html")
    assert (result.exit_code, result.stdout) == (2, "")
    assert 'pip install ".[plot]"' in result.stderr
