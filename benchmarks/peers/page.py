"""What the page adds to a run, and how fast its viewer draws."""

import io
import shutil
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import nibabel
import numpy as np
from playwright.sync_api import sync_playwright

import maskgauge as mg
from harness import Outcome, duration
from maskgauge.cli import main
from peers.formats import cpu_seconds, organs, write_sides
from suites import inputs

# Moves the slider a frame at a time, and waits until each is drawn and on the screen.
SCRUB = """async () => {
  const slider = document.querySelector("[name=frame]"), viewer = document.getElementById("viewer");
  const start = performance.now();
  for (let frame = 0; frame <= slider.max; frame++) {
    slider.value = frame;
    slider.dispatchEvent(new Event("input"));
    do await new Promise(requestAnimationFrame);
    while (viewer.getAttribute("aria-busy") === "true");
  }
  return (1000 * (Number(slider.max) + 1)) / (performance.now() - start);
}"""


def over_the_run(name: str, page: Path, *arguments: object) -> Outcome:
    def seconds(*more: object) -> float:
        with redirect_stdout(io.StringIO()):
            words = list(map(str, [*arguments, *more]))
            return cpu_seconds(lambda: main(words, standalone_mode=False))

    plain, ours = seconds(), seconds("--html", page)
    size = f"{duration(ours)}, {page.stat().st_size / 1e6:.1f} MB"
    peer = f"without, {duration(plain)}"
    return Outcome(f"CPU time with --html, {name}", size, peer, ours / plain, None, 2)


def scrubbing(name: str, page: Path) -> Outcome:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 900})
        tab.goto(page.as_uri())
        rate = max(tab.evaluate(SCRUB) for _ in range(2))
    return Outcome(f"scrubbing, {name}", f"{rate:.0f} frames/s", "30 frames/s", rate / 30, 1)


def rows() -> Iterator[Outcome]:
    with TemporaryDirectory() as scratch:
        page = Path(scratch, "page.html")

        def save_volume(path: Path, volume: np.ndarray) -> None:
            nibabel.save(nibabel.Nifti1Image(volume.T, np.eye(4)), path)

        scans = write_sides(Path(scratch, "ct"), ".nii.gz", [organs()] * 3, save_volume)
        yield over_the_run(
            "three CT pairs of 512 x 512 x 300", page, "score", *sorted(scans.iterdir())
        )

        davis = inputs.data_folder() / "davis2016"
        truth, methods = davis / "DAVIS/Annotations/480p", sorted((davis / "results").iterdir())
        yield over_the_run("DAVIS 2016", page, "score", truth, davis / "results/osvos")
        yield over_the_run(
            "six methods on DAVIS 2016", page, "compare", truth, *methods, "--protocol", "davis"
        )

        old, new = (mg.evaluate(truth, path, sequences=["breakdance"]) for path in methods[-2:])
        mg.write_html(new, page, baseline=old, images=davis / "videos")
        yield scrubbing("480p, two methods over the images", page)
