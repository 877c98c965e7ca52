"""The Laplace distance beside pyezzi and SciPy's splu, and its growth with the error's area."""

import multiprocessing
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pyezzi
from scipy.ndimage import find_objects
from scipy.sparse.linalg import splu

import maskgauge as mg
from harness import Outcome, Race, duration, least_seconds, seconds_each
from suites import corners, inputs
from suites.laplace import FRAMES, HALF_WRONG, half_wrong, ring, score

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from reference import laplace as twin

CORNERS = [
    *["64x64", "8K", "50% speckle", "checkerboard", "far apart", "spacing"],
    *["20 labels, uint8", "1,000 labels"],
]


def thickness(inner: np.ndarray, outer: np.ndarray) -> np.ndarray:
    return pyezzi.compute_thickness(pyezzi.Domain(endo=inner, epi=outer, spacing=(1, 1)))


def ring_rows(width: int, target: float) -> Iterator[Race | Outcome]:
    inner, outer = ring(width)
    name = f"laplace, ring of width {width}"
    yield Race(name, [(inner, outer)] * (60 // width), score, {"pyezzi": thickness}, target, None)
    ours, theirs = (
        float(abs(lengths[outer & ~inner] - width).mean())
        for lengths in (mg.laplace_field(inner, outer).length, thickness(inner, outer))
    )
    yield Outcome(f"{name}: mean error", f"{ours:.3f}", f"pyezzi, {theirs:.3f}", theirs / ours, 1)


def links_of(reference: np.ndarray, prediction: np.ndarray) -> list[np.ndarray]:
    """The matched false negatives' links, and the matched false positives'."""
    matched = (reference != prediction) & ~mg.laplace_field(reference, prediction).unmatched
    inner, outer = (reference & prediction) > 0, (reference | prediction) == 0
    return [twin.links_of(matched & (m > 0), inner, outer) for m in (reference, prediction)]


def one_system(parts: list[np.ndarray], spacing: tuple[float, float] = (1, 1)) -> tuple:
    """A ready-made matrix and its right-hand sides, in which the parts stay apart."""
    starts = np.cumsum([0, *map(len, parts)])
    moved = [np.where(each >= 0, each + at, each) for each, at in zip(parts, starts, strict=False)]
    return twin.system(np.vstack(moved), spacing)


# Each is given our input, then the system.
SPLU = {
    "splu alone": lambda _, matrix, sides: splu(matrix).solve(sides),
    "splu alone, symmetric mode": lambda _, matrix, sides: splu(
        matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
    ).solve(sides),
}


def splu_race(name: str, pairs: list, target: float) -> Race:
    given = [(pair, *one_system(links_of(*pair))) for pair in pairs]
    return Race(f"laplace, {name}", given, lambda pair, *_: score(*pair), SPLU, target, None)


def links_by_label(case: corners.Case) -> Iterator[np.ndarray]:
    for label, box in enumerate(find_objects(case.reference), 1):
        if box:  # The margin holds the prediction, but for what wraps around the frame.
            near = tuple(slice(max(each.start - 4, 0), each.stop + 4) for each in box)
            yield from links_of(case.reference[near] == label, case.prediction[near] == label)


def corner_row(name: str) -> Race | Outcome:
    """Beside splu where there is a system to solve, and else beside reading the masks."""
    if name in corners.LABELLED:
        case = corners.LABELLED[name]()
        ours, parts = partial(corners.run_labelled, "laplace"), list(links_by_label(case))
    else:
        case = corners.BINARY[name]()
        ours, parts = partial(corners.run, "laplace"), links_of(*case[:2])
    if not any(map(len, parts)):
        spent, read = (least_seconds(partial(work, case)) for work in (ours, corners.read))
        peer = f"reading, {duration(read)}"
        return Outcome(f"laplace, {name}", duration(spent), peer, spent / read, at_most=2)
    given = [(case, *one_system(parts, case.options.get("spacing", (1, 1))))]
    calls = 30 if case.reference.size < 10_000 else 1
    return Race(f"laplace, {name}", given * calls, lambda case, *_: ours(case), SPLU, 3, None)


def status_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def cost(pair: tuple[np.ndarray, np.ndarray]) -> tuple[float, int]:
    """Seconds, and the peak of memory beyond the input's. For a fresh process, on Linux."""
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = status_bytes("VmRSS")
    seconds = min(seconds_each(score, [pair]) for _ in range(2))
    return seconds, status_bytes("VmHWM") - before


def scaling_rows(kind: str) -> Iterator[Outcome]:
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        small, large = pool.map(cost, [half_wrong(kind, shape) for shape in FRAMES.values()])
    for index, (what, text) in enumerate({"time": duration, "memory": megabytes}.items()):
        name = f"laplace, 4K half wrong, {kind}: {what}"
        tenth = f"a tenth of the area, {text(small[index])}"
        yield Outcome(name, text(large[index]), tenth, large[index] / small[index], at_most=20)


def megabytes(size: float) -> str:
    return f"{size / 1e6:.0f} MB"


def rows() -> Iterator[Race | Outcome]:
    for width, target in ((4, 10), (20, 25), (60, 60)):
        yield from ring_rows(width, target)
    yield from map(corner_row, CORNERS)
    if sys.platform == "linux":
        for kind in HALF_WRONG:
            yield from scaling_rows(kind)
    yield splu_race("DAVIS", inputs.davis_pairs(60), 5)
    yield splu_race("vessels", inputs.vessel_pairs(), 3)
