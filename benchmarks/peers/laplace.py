"""The Laplace distance beside pyezzi and SciPy's splu, and its growth with the error's area."""

import multiprocessing
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyezzi
from scipy.sparse.linalg import splu

import maskgauge as mg
from harness import Outcome, Race, duration, seconds_each
from suites import inputs
from suites.laplace import FRAMES, HALF_WRONG, half_wrong, ring, score

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from reference import laplace as twin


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


def with_system(reference: np.ndarray, prediction: np.ndarray) -> tuple:
    """The pair, and one ready-made system for all its matched regions."""
    # Each kind of error has its own links, so that the two stay apart.
    matched = (reference != prediction) & ~mg.laplace_field(reference, prediction).unmatched
    inner, outer = (reference & prediction) > 0, (reference | prediction) == 0
    first, second = (
        twin.links_of(matched & (m > 0), inner, outer) for m in (reference, prediction)
    )
    links = np.vstack([first, np.where(second >= 0, second + len(first), second)])
    return reference, prediction, *twin.system(links)


def splu_race(name: str, pairs: list, target: float | None = None) -> Race:
    symmetric = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
    return Race(
        f"laplace, {name}",
        [with_system(*pair) for pair in pairs],
        lambda reference, prediction, *_: score(reference, prediction),
        {
            "splu alone": lambda *given: splu(given[2]).solve(given[3]),
            "splu alone, symmetric mode": lambda *given: splu(
                given[2], "MMD_AT_PLUS_A", **symmetric
            ).solve(given[3]),
        },
        target,
        None,
    )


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
    if sys.platform == "linux":
        for kind in HALF_WRONG:
            yield from scaling_rows(kind)
    yield splu_race("DAVIS", inputs.davis_pairs(60), 5)
    yield splu_race("vessels", inputs.vessel_pairs())
