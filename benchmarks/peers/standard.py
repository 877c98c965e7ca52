"""The field's standard scores beside the tools that define them."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import mikan
import numpy as np

import maskgauge as mg
import recipes
from harness import Outcome, Race, duration, seconds_each
from suites import inputs

score = partial(mg.score, threads=1)
SURFACE_PEERS = {"MedPy": recipes.medpy_surface, "surface-distance": recipes.deepmind_surface}


def j_and_f(reference: np.ndarray, prediction: np.ndarray) -> list[Any]:
    scores = score(reference, prediction, ["overlap", "boundary"])
    return [[scores["iou"]], [scores["boundary_f"]]]


def j_and_f_by_label(reference: np.ndarray, prediction: np.ndarray) -> list[Any]:
    table = mg.score_labels(reference, prediction, ["overlap", "boundary"], threads=1)
    return [table["iou"], table["boundary_f"]]


def mikan_surface(reference: np.ndarray, prediction: np.ndarray, spacing: Any, labels: Any) -> Any:
    evaluator = mikan.ArrayEvaluator(reference, prediction, spacing=spacing[::-1])
    scores = evaluator.labels(labels).metrics(["hd", "hd95", "assd"])
    return scores[0] if len(labels) == 1 else [scores[str(label)]["hd"] for label in labels]


def volume_races() -> Iterator[Race]:
    reference, prediction, spacing = inputs.spine_pair()
    # surface-distance measures between voxel corners, so it may differ by a voxel.
    agree = partial(np.allclose, atol=float(np.linalg.norm(spacing)))

    binary = [(mask > 0).astype("u1") for mask in (reference, prediction)]
    yield Race(
        "surface, spine, binary",
        [(*binary, spacing)],
        lambda r, c, spacing: score(r, c, ["surface"], spacing=spacing)["hausdorff"],
        {**SURFACE_PEERS, "mikan-rs": partial(mikan_surface, labels=[1])},
        30,
        agree,
    )

    labels = np.intersect1d(reference, prediction)[1:].tolist()

    def each_label(peer: Any, r: np.ndarray, c: np.ndarray, spacing: Any) -> list[float]:
        return [peer(r == label, c == label, spacing) for label in labels]

    yield Race(
        f"surface, spine, {len(labels)} labels",
        [(reference.astype("u1"), prediction.astype("u1"), spacing)],
        lambda r, c, spacing: mg.score_labels(
            r, c, ["surface"], labels=labels, spacing=spacing, threads=1
        )["hausdorff"],
        {
            **{name: partial(each_label, peer) for name, peer in SURFACE_PEERS.items()},
            "mikan-rs": partial(mikan_surface, labels=labels),
        },
        30,
        agree,
    )


def weighted_races(pairs: list[tuple[np.ndarray, np.ndarray]]) -> Iterator[Race]:
    family = mg.Surface(weighted=True)
    peers = {"surface-distance": recipes.deepmind_surface}

    def hausdorff(reference: np.ndarray, prediction: np.ndarray, spacing: Any = None) -> float:
        return score(reference, prediction, family, spacing=spacing)["hausdorff"]

    reference, prediction, spacing = inputs.spine_pair()
    binary = [(mask > 0).astype("u1") for mask in (reference, prediction)]
    yield Race("surface by area, spine", [(*binary, spacing)], hausdorff, peers, 40)
    blobs = [(*inputs.blob_pair((96, 128, 128), seed), (2.5, 0.8, 0.8)) for seed in range(2)]
    yield Race("surface by area, 96x128x128", blobs, hausdorff, peers, 40)
    found = [pair for pair in pairs[::3] if pair[1].any()]
    yield Race("surface by area, DAVIS", found, hausdorff, peers, 40)


def shared_work(pairs: list[tuple[np.ndarray, np.ndarray]]) -> Outcome:
    def seconds(families: list[str]) -> float:
        return min(seconds_each(partial(score, metrics=families), pairs) for _ in range(5))

    families = ["overlap", "perceptual", "sobolev", "boundary", "boundary_iou", "surface"]
    together, alone = seconds(families), sum(seconds([family]) for family in families)
    against = f"each alone, {duration(alone)}"
    return Outcome(
        "six families at once", duration(together), against, together / alone, at_most=0.75
    )


def rows() -> Iterator[Race | Outcome]:
    pairs = inputs.davis_pairs()
    vos = {"vos-benchmark": recipes.j_and_f}
    yield Race("J and F, one object", pairs, j_and_f, vos, 80)
    yield Race("J and F, many objects", inputs.davis_label_pairs(), j_and_f_by_label, vos, 80)
    yield Race(
        "boundary IoU",
        pairs,
        lambda *pair: score(*pair, ["boundary_iou"])["boundary_iou"],
        {"OpenCV and NumPy": recipes.boundary_iou},
        30,
    )
    yield Race(
        "surface, DAVIS",
        [pair for pair in pairs if pair[1].any()],
        lambda *pair: score(*pair, ["surface"])["hausdorff"],
        SURFACE_PEERS,
        60,
        partial(np.allclose, atol=1.5),
    )
    yield shared_work(pairs)
    yield from volume_races()
    yield from weighted_races(pairs)
