"""Matching cells and lesions, on one thread.

brats-evaluation needs older releases of NumPy and pandas than the other peers. Install it in an
environment of its own, and set BRATS_PYTHON to that environment's interpreter.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from stardist.matching import matching

import maskgauge as mg
from harness import Outcome, Race, close, duration, least_seconds
from suites import inputs

BRATS = """
import contextlib, json, sys, time, warnings
from importlib.resources import files
warnings.simplefilter("ignore")
with contextlib.redirect_stdout(sys.stderr):
    import SimpleITK
    from brats_evaluation.evaluation import Panoptica_Evaluator, evaluate_single_exam
    SimpleITK.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    config = files("brats_evaluation") / "configs/config_mets.yaml"
    kit = Panoptica_Evaluator.load_from_config(str(config))
    times = []
    for _ in range(2):
        start = time.perf_counter()
        result = evaluate_single_exam(sys.argv[2], sys.argv[1], "", kit)
        times.append(time.perf_counter() - start)
print(json.dumps([min(times), [result["et"][x] for x in ("rq", "sq_dsc", "sq_hd95", "sq_nsd")]]))
"""


def cell_images(count: int) -> tuple[np.ndarray, ...]:
    """Touching cells of about 300 pixels. The prediction's are moved, and numbered anew."""
    rng = np.random.default_rng(count)
    side = int(24 * count**0.5)
    centres = rng.random((count, 2)) * (side - 1)

    def drawn(points: np.ndarray) -> np.ndarray:
        seeds = np.zeros((side, side), np.int32)
        seeds[tuple(points.clip(0, side - 1).astype(int).T)] = rng.permutation(count) + 1
        distance, nearest = ndimage.distance_transform_edt(seeds == 0, return_indices=True)
        return seeds[tuple(nearest)] * (distance < 11)

    return drawn(centres), drawn(centres + rng.normal(0, 1.5, centres.shape))


def by_bincount(reference: np.ndarray, prediction: np.ndarray) -> int:
    """A dense table. Only the rows and columns that can match go to the assignment."""
    rows, columns = int(reference.max()) + 1, int(prediction.max()) + 1
    codes = reference.ravel().astype(np.intp) * columns + prediction.ravel()
    table = np.bincount(codes, minlength=rows * columns).reshape(rows, columns)
    row, column = np.nonzero(table[1:, 1:])
    shared = table[row + 1, column + 1]
    iou = shared / (table.sum(1)[row + 1] + table.sum(0)[column + 1] - shared)
    row, column = row[iou >= 0.5], column[iou >= 0.5]
    contested = (np.bincount(row)[row] > 1) | (np.bincount(column)[column] > 1)
    places = [np.unique(x[contested], return_inverse=True)[1] for x in (row, column)]
    weights = np.zeros([x.max(initial=-1) + 1 for x in places])
    weights[tuple(places)] = 1
    return int((~contested).sum() + weights[linear_sum_assignment(-weights)].sum())


def matches(reference: np.ndarray, prediction: np.ndarray) -> float:
    return mg.match(reference, prediction, threads=1).summary()["tp"]


def lesion_row(case: str) -> Outcome:
    folder = inputs.data_folder() / "tasks/lesion"
    paths: list[Any] = [next(folder.glob(f"{side}/*{case}*")) for side in ("ref", "pred")]
    python = os.environ.get("BRATS_PYTHON", sys.executable)
    peer = subprocess.run([python, "-c", BRATS, *paths], capture_output=True, check=False)
    if peer.returncode:
        raise inputs.MissingData("it needs brats-evaluation; set BRATS_PYTHON")
    seconds, theirs = json.loads(peer.stdout)
    labels = [3, 4, [1, 3], [1, 2, 3]]
    work = partial(mg.evaluate, *paths, protocol="lesions", labels=labels, threads=1)
    if not close([work().classes()[x][0] for x in ("f1", "dice", "hd95", "nsd")], theirs):
        raise AssertionError("brats-evaluation gives other scores")
    ours, name = least_seconds(work), f"lesion-wise scores of BraTS-MET {case}, from its files"
    return Outcome(
        name, duration(ours), f"brats-evaluation, {duration(seconds)}", seconds / ours, 50
    )


def rows() -> Iterator[Race | Outcome]:
    for count in (1_000, 10_000):
        images, name = [cell_images(count)], f"matching {count:,} cells"
        yield Race(name, images, matches, {"a bincount table": by_bincount}, 10)
        yield Race(name, images, matches, {"stardist": lambda *masks: matching(*masks).tp}, 30)
    yield from map(lesion_row, ("00132-000", "00217-000"))
