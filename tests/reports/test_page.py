import html
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import maskgauge as mg
from results import bars, run, save, save_bars

MARKUP = "<img src=x onerror=\"document.title='run'\">"
# Added to a copy of the page. It clicks as a user would, and leaves what it saw in the title.
PROBE = """<script nonce="sort">addEventListener("load", () => {
  const all = (query) => [...document.querySelectorAll(query)];
  const sorted = (column) => {
    all("#table th button")[column].click();
    return all("#table tbody tr").map((row) => row.cells[0].textContent);
  };
  document.title = JSON.stringify({
    title: document.title,
    orders: [sorted(3), sorted(3), sorted(0)],
    pictures: all("img").map((image) => image.naturalWidth),
    curves: all(".chart path").map((path) => path.getTotalLength()),
    trajectories: all(".picture path").map((path) => path.getTotalLength()),
    fetched: performance.getEntriesByType("resource").length,
    overflow: document.documentElement.scrollWidth > innerWidth,
  });
});</script>"""


@pytest.fixture
def folders(tmp_path):
    lengths = {"s10": [100, 90, 100], MARKUP: [100, 20, 100], "s9": [60, 100, 100]}
    return save_bars(tmp_path, m=lengths)


def page_of(result, tmp_path, **options):
    mg.write_html(result, tmp_path / "page.html", **options)
    return (tmp_path / "page.html").read_text("utf-8")


def test_in_a_browser(folders, tmp_path):
    browser = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if browser is None:
        pytest.skip("needs Chromium or Chrome on the PATH")
    path = tmp_path / "page.html"
    options = ["--metrics", "perceptual,laplace", "--html", path, "--images", folders[0]]
    assert run("score", *folders, *options).exit_code == 0
    path.write_text(path.read_text("utf-8") + PROBE, "utf-8")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += [
        "--disable-component-update",
        "--no-first-run",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    command = [
        browser,
        *flags,
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        path.as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))
    assert seen["title"] == "m: quality - maskgauge"
    assert seen["orders"] == [[MARKUP, "s9", "s10"], ["s10", "s9", MARKUP], [MARKUP, "s9", "s10"]]
    assert seen["pictures"] == [104] * 3
    assert [np.count_nonzero(seen[name]) for name in ("curves", "trajectories")] == [3, 3]
    assert (seen["fetched"], seen["overflow"]) == (0, False)


def test_names_stay_text_and_nothing_is_linked(folders, tmp_path):
    report = mg.evaluate(*folders)
    result = mg.compare({"</title><b>x</b>": report, "\u202e{{7*7}}": report})
    page = page_of(result, tmp_path, verdict=mg.gate(report, "worst iou>0.9"))
    assert not re.search("<img src=x|<b>x|\u202e|https?:|href=", page)
    assert "&lt;b&gt;x" in page
    assert "{{7*7}}" in page
    assert set(re.findall(r'src="([^;"]*)', page)) == {"data:image/png"}
    assert "Laplace trajectories" not in page


def test_masks_that_changed_or_went_get_no_picture(folders, tmp_path):
    mg.evaluate(*folders).save(saved := tmp_path / "saved.json")
    Image.fromarray(bars([99])[0]).save(folders[1] / "s9/000.png")
    page = page_of(saved, tmp_path)
    assert (page.count("<img"), page.count("have changed")) == (2, 1)
    shutil.rmtree(folders[1])
    assert page_of(saved, tmp_path).count("No picture") == 3


def test_images_may_be_absent_for_some_frames_but_not_for_all(folders, tmp_path):
    report = mg.evaluate(*folders)
    some = save(tmp_path / "some", {"s9": bars([5] * 3), "other": bars([5])})
    page = page_of(report, tmp_path, images=some)
    assert (page.count("data:image/jpeg"), page.count("no image of this frame")) == (1, 2)
    Image.new("L", (7, 7)).save(some / "s9/000.png")
    page = page_of(report, tmp_path, images=some)
    assert (page.count("data:image/png"), page.count("the image has the shape (7, 7)")) == (3, 1)
    with pytest.raises(ValueError, match="no image for any mask"):
        page_of(report, tmp_path, images=some / "other")


def test_stills_find_their_images_and_have_no_charts(folders, tmp_path):
    for where in (folders, [path / "s9" for path in folders]):
        page = page_of(mg.evaluate(*where, stills=True), tmp_path, images=where[0])
        assert page.count("data:image/jpeg") == page.count("<img") > 0
        assert "over time" not in page


@pytest.mark.parametrize("sequences", [1, 2000])
def test_a_hundred_thousand_frames_stay_small(tmp_path, sequences):
    found = np.random.default_rng(0).random((100_000, 4, 4)) < 0.97
    found[:, 1:3], found[54_321] = True, False
    tables = {
        f"clip{index}": mg.score_sequence(np.ones_like(part), part, threads=1)
        for index, part in enumerate(np.split(found, sequences))
    }
    page = page_of(tables, tmp_path, by="iou")
    assert len(page) < 500_000
    curves = re.findall(r'<path class="m0" d="([^"]*)"', page)
    assert re.findall("[0-9]+", curves[0])[1::2].count("300") == 1  # The one lost frame.
    assert sequences == 1 or "The worst 300 of 2000 sequences" in page


def test_a_missing_extra_is_named_before_scoring(folders, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    result = run("score", *folders, "--html", tmp_path / "page.html")
    assert (result.exit_code, result.stdout) == (2, "")
    assert 'pip install ".[plot]"' in result.stderr
