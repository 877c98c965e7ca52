"""Whole processes on files, start-up included, with every CPU for both sides."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from PIL import Image

from harness import Outcome, duration
from suites import inputs
from suites.files import write_small_masks

VOS_BENCHMARK = """
import sys
from vos_benchmark.benchmark import benchmark
print("Global", benchmark([sys.argv[1]], [sys.argv[2]], verbose=False)[0][0])
"""
PILLOW_READS = """
import os, sys, numpy, PIL.Image
for folder in sys.argv[1:]:
    for name in os.listdir(folder):
        numpy.asarray(PIL.Image.open(os.path.join(folder, name)))
"""
# A child's ru_maxrss starts from its parent's, so the child reports its own peak.
SCORE = """
import atexit, runpy
atexit.register(lambda: print(open("/proc/self/status").read()))
runpy.run_module("maskgauge", run_name="__main__")
"""


class Run(NamedTuple):
    seconds: float
    output: str

    def number_after(self, word: str) -> float:
        return float(re.findall(rf"{word}\s+([\d.]+)", self.output)[0])


def best_run(*arguments: object, rounds: int = 5) -> Run:
    # Installed packages have their bytecode, so a checkout gets to keep its own.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    command, runs = [sys.executable, *map(str, arguments)], []
    for _ in range(rounds):
        start = time.perf_counter()
        output = subprocess.check_output(command, env=environment, text=True)
        runs.append(Run(time.perf_counter() - start, output))
    return min(runs)


def davis(reference: Path, prediction: Path, *options: object, rounds: int = 5) -> Run:
    arguments = ("score", reference, prediction, "--protocol", "davis", *options)
    return best_run("-m", "maskgauge", *arguments, rounds=rounds)


def copied(folder: Path, copies: int, target: Path) -> Path:
    for sequence, copy in product(folder.iterdir(), range(copies)):
        shutil.copytree(sequence, target / f"{sequence.name}-{copy}", copy_function=shutil.copyfile)
    return target


def against_vos_benchmark(reference: Path, prediction: Path, scratch: Path) -> Outcome:
    """The peer cannot pair 0/255 with 0/1, so it gets references with a palette."""
    for path in reference.glob("*/*.png"):
        copy = scratch / "palette" / path.relative_to(reference)
        copy.parent.mkdir(parents=True, exist_ok=True)
        image = Image.fromarray(inputs.read_binary(path))
        image.putpalette([0, 0, 0, 128, 0, 0] + [0] * 762)
        image.save(copy)
    folders = {"ours": reference, "theirs": scratch / "palette", "results": prediction}
    own, theirs, results = (copied(x, 5, scratch / name) for name, x in folders.items())
    turns = [
        (
            davis(own, results, "--metrics", "overlap,boundary", rounds=3),
            best_run("-c", VOS_BENCHMARK, theirs, results, rounds=1),
        )
        for _ in range(2)
    ]
    ours, peer = map(min, zip(*turns, strict=True))
    if abs(ours.number_after("Global") - peer.number_after("Global")) > 0.05:
        raise AssertionError("vos-benchmark gives another J&F")
    peer_text = f"vos-benchmark, {duration(peer.seconds)}"
    name = "DAVIS 2016 five times, J and F, whole process"
    return Outcome(name, duration(ours.seconds), peer_text, peer.seconds / ours.seconds, 40)


def resuming(reference: Path, prediction: Path, scratch: Path) -> Iterator[Outcome]:
    folders = copied(reference, 10, scratch / "truth10"), copied(prediction, 10, scratch / "stm10")
    turns = [
        (davis(*folders, rounds=1), davis(*folders, "--resume", scratch / f"kept{n}", rounds=1))
        for n in range(5)
    ]
    plain, first = map(min, zip(*turns, strict=True))
    yield time_ratio(
        "time of a first run with --resume, DAVIS ten times", first, "without", plain, 1.1
    )
    again = davis(*folders, "--resume", scratch / "kept0")
    yield time_ratio("time with nothing changed", again, "the first run", first, 0.2)


def time_ratio(name: str, run: Run, base_name: str, base: Run, at_most: float) -> Outcome:
    against = f"{base_name}, {duration(base.seconds)}"
    return Outcome(name, duration(run.seconds), against, run.seconds / base.seconds, None, at_most)


def other_forms(reference: Path, results: Path) -> Iterator[Outcome]:
    palette = davis(reference, results / "stm")
    for form, method in {"grey": "andiff", "1-bit": "osvos", "4-bit": "agame"}.items():
        run = davis(reference, results / method)
        yield time_ratio(f"time for {form} results ({method})", run, "palette (stm)", palette, 1.5)


def ten_times(reference: Path, prediction: Path, scratch: Path) -> Iterator[Outcome]:
    """As one long sequence, which is the harder case for both threads and memory."""
    runs = []
    for copies in (1, 10):
        folders = [scratch / f"{side}{copies}" for side in ("reference", "prediction")]
        for folder, source in zip(folders, (reference, prediction), strict=True):
            folder.mkdir()
            for index, path in enumerate(sorted(source.glob("*/*.png")) * copies):
                (folder / f"{index:06}.png").symlink_to(path.resolve())
        runs.append(best_run("-c", SCORE, "score", *folders, "--protocol", "davis", rounds=2))
    yield time_ratio("time at ten times the data", runs[1], "once", runs[0], 11)
    once, tenfold = (run.number_after("VmHWM:") / 1024 for run in runs)
    name = "peak memory at ten times the data"
    yield Outcome(name, f"{tenfold:.0f} MiB", f"once, {once:.0f} MiB", tenfold / once, None, 1.5)


def small_files(scratch: Path) -> Iterator[Outcome]:
    folders = write_small_masks(scratch, 50_000, 64)
    two, one = (
        best_run("-m", "maskgauge", "score", *folders, "--threads", threads, rounds=3)
        for threads in (2, 1)
    )
    peer = best_run("-c", PILLOW_READS, *folders, rounds=2)
    name = "100,000 files of 64x64"
    for against, run, least in (("Pillow only reading them", peer, None), ("one thread", one, 1)):
        text = f"{against}, {duration(run.seconds)}"
        yield Outcome(name, duration(two.seconds), text, run.seconds / two.seconds, least)


def rows() -> Iterator[Outcome]:
    imports = [best_run("-c", f"import {name}", rounds=15) for name in ("maskgauge", "numpy")]
    yield time_ratio("time of import maskgauge", imports[0], "import numpy", imports[1], 1.3)
    with TemporaryDirectory() as folder:
        yield from small_files(Path(folder))
        root = inputs.data_folder() / "davis2016"
        reference, results = root / "DAVIS" / "Annotations" / "480p", root / "results"
        yield against_vos_benchmark(reference, results / "stm", Path(folder))
        yield from resuming(reference, results / "stm", Path(folder))
        yield from other_forms(reference, results)
        if sys.platform == "linux":
            yield from ten_times(reference, results / "stm", Path(folder))
