"""The page in Chromium, used as a person would use it."""

import shutil

import numpy as np
import pytest

import maskgauge as mg
from mask_files import clip, palette
from mask_files import save as save_frames
from maskgauge.reports.colours import COLOURS
from results import run, save_bars

playwright = pytest.importorskip("playwright.sync_api")

MARKUP = "<img src=x onerror=\"document.title='run'\">"
# The colour on screen at the centre of each of the frame's pixels.
READ_CANVAS = """(canvas, [height, width]) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return Array.from({ length: height * width }, (_, at) => {
    const y = Math.floor(((Math.floor(at / width) + 0.5) * canvas.height) / height);
    const x = Math.floor((((at % width) + 0.5) * canvas.width) / width);
    const start = 4 * (y * canvas.width + x);
    return [...data.slice(start, start + 3)];
  });
}"""


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if path is None:
        pytest.skip("needs Chromium or Chrome on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path).new_context()


@pytest.fixture
def visit(browser):
    """Opens a page, and afterwards checks that it raised nothing and fetched nothing."""
    problems, pages = [], []

    def open_page(path, link="", width=1100):
        pages.append(page := browser.new_page())
        page.set_viewport_size({"width": width, "height": 900})
        page.on("pageerror", problems.append)
        page.on("console", lambda x: x.type != "error" or problems.append(x.text))
        page.on("request", lambda x: x.is_navigation_request() or problems.append(x.url))
        page.goto(path.as_uri() + link)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []


def settled(page):
    page.wait_for_selector("[aria-busy=true]", state="detached")
    return page


def place(page):
    sequence = settled(page).locator("[name=sequence] :checked").text_content()
    return sequence.rpartition(":")[0], page.text_content("[name=place]")


def seen(page, shape, canvas=".pane canvas"):
    """A letter for each pixel: Found, Missed, Added, Confused, Ignored or a dot."""
    colours = np.array(settled(page).locator(canvas).first.evaluate(READ_CANVAS, shape))
    letters = np.where(colours[:, 0] > colours[:, 2], "M", "A")
    meanings = {"found": "F", "edge": "F", "confused": "C", "ignored": "I"}
    for colour, letter in [("#ffffff", "."), *((COLOURS[x], y) for x, y in meanings.items())]:
        letters[(colours == list(bytes.fromhex(colour[1:]))).all(axis=1)] = letter
    return letters.reshape(shape)


def expected(truth, found):
    cases = [truth == 255, (truth == 0) & (found == 0), truth == found, found == 0, truth == 0]
    return np.select(cases, list("I.FMA"), "C")


@pytest.fixture(scope="module")
def nightly(tmp_path_factory):
    """Frame 3 of "b" has the largest drop, although "a" is worse, and so is frame 1 of "b"."""
    folder = tmp_path_factory.mktemp("nightly")
    old = {"a": [20, 10, 20, 20, 20], "b": [100, 15, 100, 100, 90], MARKUP: [100] * 5}
    new = old | {"b": [100, 15, 100, 40, 90]}
    truth, before, after = save_bars(folder, old=old, new=new)
    mg.evaluate(truth, before, "overlap").save(folder / "old.json")
    options = ["--baseline", folder / "old.json", "--by", "iou", "--metrics", "overlap"]
    assert run("score", truth, after, *options, "--html", folder / "page.html").exit_code == 1
    return folder / "page.html"


def test_it_opens_on_the_largest_drop_and_follows_the_keys(visit, nightly):
    page = visit(nightly)
    assert place(page) == ("b", "frame 003")
    assert page.locator(".pane output").all_text_contents() == ["iou 1", "iou 0.4"]
    for key, sequence, frame in [
        ("ArrowLeft", "b", 2),
        ("Shift+ArrowRight", "b", 4),
        ("Home", "b", 0),
        ("n", "a", 1),
        ("n", MARKUP, 0),
        ("p", "a", 1),
    ]:
        page.keyboard.press(key)
        assert place(page) == (sequence, f"frame {frame:03}")
    page.keyboard.press("Space")
    playwright.expect(page.locator("[name=play]")).to_have_text("Pause")
    page.wait_for_selector("[name=place]:text('frame 004')")
    page.click("[name=play]")
    assert page.text_content("[name=play]") == "Play"
    assert page.title() == "baseline, new: iou - maskgauge"


def test_a_link_names_the_sequence_and_frame(visit, nightly):
    page = visit(nightly)
    page.select_option("[name=sequence]", index=2)
    page.locator("[name=frame]").fill("4")
    page.wait_for_url("**frame=004*")
    assert place(visit(nightly, "#" + page.url.partition("#")[2])) == (MARKUP, "frame 004")
    page.click("table.sequences a:text-is('a')")
    page.wait_for_url("**sequence=a&frame=001*")
    assert "does not hold c" in visit(nightly, "#sequence=c").text_content(".remark")


def test_charts_give_values_and_lead_to_frames(visit, nightly):
    page = visit(nightly)
    for chart, sequence, values in (
        ("#viewer", "b", ["0.9"] * 2),
        ("#charts > :nth-child(2)", "a", ["0.2"] * 2),
    ):
        plot = page.locator(f"{chart} .plot")
        point = {"x": 0.95 * plot.bounding_box()["width"], "y": 50}
        plot.hover(position=point)
        assert plot.locator(".tip").is_visible()
        assert plot.locator(".tip b").all_text_contents() == values
        plot.click(position=point)
        assert place(page) == (sequence, "frame 004")
    page.click(".moment canvas")
    assert place(page) == ("a", "frame 001")


def test_tables_sort(visit, nightly):
    table = visit(nightly).locator("table.sequences").first
    for order in (["a", "b", MARKUP], [MARKUP, "b", "a"]):
        table.locator("th button", has_text="new").click()
        assert table.locator("td:first-child").all_text_contents() == order


def test_it_fits_a_phone(visit, nightly):
    page = settled(visit(nightly, width=360))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    first, second = (each.bounding_box() for each in page.locator(".pane canvas").all())
    assert first["y"] < second["y"]
    assert min(first["width"], second["width"]) > 300


def test_every_pixel_is_drawn_as_it_was_scored(visit, tmp_path):
    truth, found = np.random.default_rng(0).choice([0, 0, 1, 2], (2, 40, 12, 150))
    truth[:, 3:5, 60:70], found[35] = 255, 0
    paths = save_frames(tmp_path / "a", truth, palette), save_frames(tmp_path / "b", found, palette)
    mg.write_html(mg.evaluate(*paths), tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    for frame in (0, 31, 32, 35):
        page.locator("[name=frame]").fill(str(frame))
        np.testing.assert_array_equal(seen(page, (12, 150)), expected(truth[frame], found[frame]))
    page.locator("[name=frame]").fill("39")
    page.select_option("[name=object]", "2")
    alone = expected(np.where(truth[39] == 1, 0, truth[39]), found[39] & 2)
    np.testing.assert_array_equal(seen(page, (12, 150)), alone)


def test_zoom_magnifies_about_the_pointer(visit, tmp_path):
    truth, found = clip(count=1, shape=(24, 40)), clip(2, count=1, shape=(24, 40))
    paths = save_frames(tmp_path / "a", truth), save_frames(tmp_path / "b", found)
    mg.write_html(mg.evaluate(*paths), tmp_path / "page.html")
    page = settled(visit(tmp_path / "page.html"))
    page.dblclick(".pane canvas", position={"x": 1, "y": 1})
    whole = expected(truth[0], found[0])
    np.testing.assert_array_equal(seen(page, (24, 40)), whole.repeat(3, 0).repeat(3, 1)[:24, :40])
    page.keyboard.press("0")
    np.testing.assert_array_equal(seen(page, (24, 40)), whole)


def test_a_volume_scrubs_by_slice_over_its_image(visit, tmp_path):
    nibabel = pytest.importorskip("nibabel")
    truth = clip(count=6, objects=(1, 2))
    found = truth.copy()
    found[4, :4] = 0
    for name, voxels in (
        ("a", truth),
        ("b", found),
        ("ct", 0 * truth + 99 * np.arange(6)[:, None, None]),
    ):
        (tmp_path / name).mkdir()
        image = nibabel.Nifti1Image(voxels.T.astype("i2"), np.diag([1, 2, 3, 1]))
        image.to_filename(tmp_path / name / "case.nii.gz")
    report = mg.evaluate(tmp_path / "a", tmp_path / "b")
    mg.write_html(report, tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert place(page) == ("case", "slice 4")
    assert page.text_content(".pane output") == "wrong voxels 30"
    np.testing.assert_array_equal(seen(page, (24, 40)), expected(truth[4], found[4]))
    box = page.locator(".pane canvas").bounding_box()
    assert box["width"] / box["height"] == pytest.approx(40 / 48, abs=0.01)
    assert "M" in seen(page, (24, 40), ".moment canvas")

    mg.write_html(report, tmp_path / "page.html", images=tmp_path / "ct")
    page = settled(visit(tmp_path / "page.html", "#sequence=case&slice=2"))
    corner = page.locator(".pane canvas").evaluate(READ_CANVAS, (24, 40))[-1]
    assert corner == pytest.approx([255 * 2 / 5] * 3, abs=2)


def test_a_video_lies_under_the_errors_and_trajectories(visit, tmp_path):
    from videos import encode

    paths = save_frames(tmp_path / "a", clip()), save_frames(tmp_path / "b", clip(2))
    video = encode(tmp_path / "v.mkv", 0 * clip() + 50 * np.arange(4)[:, None, None])
    options = ["--metrics", "perceptual,laplace", "--images", video]
    assert run("score", *paths, *options, "--html", tmp_path / "page.html").exit_code == 0
    page = settled(visit(tmp_path / "page.html", "#sequence=a&frame=00003"))
    assert page.locator(".pane canvas").evaluate(READ_CANVAS, (24, 40))[-1] == pytest.approx(
        [150] * 3, abs=2
    )
    assert '"lines":[[' in page.text_content("#data")


def test_soft_masks_show_their_signed_difference(visit, tmp_path):
    truth = np.tile(np.repeat([0, 100, 200, 255], 16), (2, 16, 1))
    found = np.tile(np.repeat([0, 160, 140, 255], 16), (2, 16, 1))
    paths = save_frames(tmp_path / "a", truth), save_frames(tmp_path / "b", found)
    assert run("score", *paths, "--metrics", "matte", "--html", tmp_path / "p.html").exit_code == 0
    assert "".join(seen(visit(tmp_path / "p.html"), (16, 64))[8, 8::16]) == ".AMF"
