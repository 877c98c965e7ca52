"""One job through each interface: Python beside C++, and the command beside Pillow's decoding."""

import os
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import maskgauge as mg
from harness import Outcome, duration, least_seconds, seconds_each
from peers.files import PILLOW_READS, best_run
from suites import corners, inputs

SIZES = {"64x64": ((64, 64), 4000), "480p": ((480, 854), 400), "8K": ((4320, 7680), 4)}
METRICS = {"default": ["overlap", "perceptual"], "all": [*corners.FAMILIES, "laplace"]}


def build_host(folder: Path) -> Path:
    include, source = Path(mg.get_include()), Path(__file__).parents[1] / "host.cpp"
    flags = ["-std=c++20", "-O2", "-pthread", f"-I{include}", f"-L{include.parent / 'lib'}"]
    command = [os.environ.get("CXX", "c++"), *flags, source, "-lmaskgauge", "-o", folder / "host"]
    subprocess.run(command, check=True)
    return folder / "host"


def in_memory(name: str, clip: np.ndarray, which: str, host: Path) -> Iterator[Outcome]:
    metrics, pairs = METRICS[which], [tuple(pair) for pair in clip]
    arguments = [host.with_name("clip"), len(clip), *clip.shape[2:], *["all"][: which == "all"]]
    native, quality = map(float, subprocess.check_output([host, *map(str, arguments)]).split())
    sequence = partial(mg.score_sequence, clip[:, 0], clip[:, 1], metrics, threads=1)
    if sequence().summary()["quality"] != quality:
        raise AssertionError(f"{name}: C++ gives another answer")

    for interface, seconds in {
        "score": partial(seconds_each, partial(mg.score, metrics=metrics, threads=1), pairs),
        "Scorer": partial(seconds_each, mg.Scorer(metrics, threads=1).update, pairs),
        "score_sequence": lambda: least_seconds(sequence) / len(clip),
    }.items():
        spent = min(seconds() for _ in range(2))
        against = f"C++, {duration(native)}"
        yield Outcome(f"{interface}, {name}, {which}", duration(spent), against, native / spent)


def from_files(name: str, clip: np.ndarray, folder: Path) -> Iterator[Outcome]:
    sides = [folder / f"{name}-{side}" for side in ("reference", "prediction")]
    for side, masks in zip(sides, clip.swapaxes(0, 1), strict=True):
        side.mkdir()
        for frame, mask in enumerate(masks):
            Image.fromarray(mask * 255).save(side / f"{frame}.png")
    reading = best_run("-c", PILLOW_READS, *sides, rounds=2).seconds
    against = f"Pillow reads them, {duration(reading)}"
    for which, metrics in METRICS.items():
        options = ["--threads", 1, "--metrics", ",".join(metrics)]
        spent = best_run("-m", "maskgauge", "score", *sides, *options, rounds=2).seconds
        work = f"command, {len(clip):,} frames of {name}, {which}"
        yield Outcome(work, duration(spent), against, reading / spent)


def rows() -> Iterator[Outcome]:
    with TemporaryDirectory() as scratch:
        host = build_host(Path(scratch))
        for name, (shape, frames) in SIZES.items():
            clip = np.array([inputs.blob_pair(shape, seed) for seed in range(frames)])
            clip.tofile(host.with_name("clip"))
            for which in METRICS:
                yield from in_memory(name, clip, which, host)
            yield from from_files(name, clip, Path(scratch))
