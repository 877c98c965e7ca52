"""How time and memory grow with the job."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import maskgauge as mg
from harness import Outcome, duration, least_seconds
from suites import corners

# Both sizes of each are too large for the CPU's inner caches, so that like is compared with like.
TENFOLD = {
    "2D": ((1366, 2429), (4320, 7680)),
    "3D": ((238, 238, 238), (512, 512, 512)),
}

PEAK_OF_EDT = """
import resource, numpy, maskgauge
mask = numpy.ones((4320, 7680), bool)
mask[::500, ::700] = False
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
before = peak()
print(maskgauge.edt(mask).nbytes, peak() - before)
"""


def growth(name: str, work: Callable[[Any], Any], small: Any, large: Any) -> Outcome:
    before, after = (least_seconds(partial(work, each)) for each in (small, large))
    return Outcome(name, duration(after), f"a tenth of it, {duration(before)}", after / before)


def rows() -> Iterator[Outcome]:
    for name, shapes in TENFOLD.items():
        cases = [corners.blobs(shape) for shape in shapes]
        size = "x".join(map(str, shapes[1]))
        yield growth(f"NumPy reads both masks, {size}", corners.read, *cases)
        yield growth(f"NumPy fills new floats, {size}", partial(np.ones, dtype="f4"), *shapes)
        for work in ["edt", *corners.FAMILIES]:
            if name == "2D" or corners.applies(work, cases[0]):
                yield growth(f"{work}, {size}", partial(corners.run, work), *cases)

    clips = [np.stack([np.stack(corners.blobs((64, 64))[:2])] * n, 1) for n in (2_000, 20_000)]
    yield growth(
        "score_sequence, 20,000 frames", lambda clip: mg.score_sequence(*clip, threads=1), *clips
    )

    # Through a shell, since a direct child would inherit this process's peak.
    command = ["sh", "-c", '"$0" -c "$1"; true', sys.executable, PEAK_OF_EDT]
    output, peak = map(int, subprocess.check_output(command).split())
    against = f"its output, {output / 1e6:.0f} MB"
    yield Outcome("memory of edt, 8K", f"{peak / 1e6:.0f} MB", against, peak / output, at_most=1.5)
