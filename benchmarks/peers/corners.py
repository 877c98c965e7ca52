"""Inputs that nothing was tuned to. Each must be within twice the time to read it, or else at least
three times as fast as its peer. Peers are spared the spacing."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import recipes
from harness import Outcome, Race, close, duration, least_seconds
from peers.distance import PEERS as EDT_PEERS
from peers.standard import SURFACE_PEERS
from suites import corners
from suites.corners import Case

# For each family, the score that is compared, and the recipes that give it.
RECIPES: dict[str, tuple[str, dict[str, Callable[..., Any]]]] = {
    "overlap": ("iou", {"NumPy": recipes.iou}),
    "perceptual": ("weighted_accuracy", {"transforms and NumPy": recipes.weighted_accuracy}),
    "sobolev": ("sobolev", {"transforms and NumPy": recipes.sobolev}),
    "boundary": ("boundary_f", {"vos-benchmark": lambda *pair: recipes.j_and_f(*pair)[1][0]}),
    "boundary_iou": ("boundary_iou", {"OpenCV and NumPy": recipes.boundary_iou}),
    "surface": ("hausdorff", SURFACE_PEERS),
}


def as_bytes(mask: np.ndarray) -> np.ndarray:
    return mask.view("u1") if mask.dtype == bool else np.ascontiguousarray(mask, "u1")


def scored_pixels(case: Case) -> np.ndarray | None:
    if "ignore" in case.options:
        return case.reference != case.options["ignore"][0]
    return case.options.get("valid")


def on_bytes(recipe: Callable[..., Any], case: Case) -> Any:
    masks, valid = map(as_bytes, case[:2]), scored_pixels(case)
    return recipe(*(masks if valid is None else (recipes.filled(x, valid) for x in masks)))


def counted(case: Case) -> float:
    valid = scored_pixels(case)
    return recipes.iou(*(case[:2] if valid is None else (x & valid for x in case[:2])))


def agree(name: str, ours: Any, theirs: Any) -> bool:
    # surface-distance measures between the corners of pixels.
    return close(ours[name], theirs, 1e-3) or (name == "hausdorff" and close(ours[name], theirs, 1))


def judged(
    name: str, ours: Callable[[Case], Any], case: Case, peers: Any, check: Any
) -> Race | Outcome:
    spent = least_seconds(partial(ours, case))
    read = least_seconds(partial(corners.read, case))
    if spent <= 2 * read and not name.startswith("edt"):
        return Outcome(name, duration(spent), f"reading, {duration(read)}", spent / read, at_most=2)
    calls = 1 if spent > 1e-3 else 3 if spent > 1e-4 else 30
    return Race(name, [(case,)] * calls, ours, peers, 3, check)


def binary_rows(name: str, case: Case) -> Iterator[Race | Outcome]:
    # The recipes do not provide for a mask without a contour.
    comparable = not case.options and 0 < np.count_nonzero(case.prediction) < case.prediction.size
    if corners.applies("edt", case):
        peers = {
            peer: lambda case, transform=transform: transform(as_bytes(case.prediction))
            for peer, transform in EDT_PEERS.items()
            if peer == "edt" or (peer == "OpenCV" and case.prediction.ndim == 2)
        }
        check = partial(close, tolerance=1e-3) if comparable else None
        yield judged(f"edt, {name}", partial(corners.run, "edt"), case, peers, check)
    for family, (score, peers) in RECIPES.items():
        if corners.applies(family, case):
            peers = {peer: partial(on_bytes, recipe) for peer, recipe in peers.items()}
            if family == "overlap":
                peers = {"NumPy": counted}
            check = partial(agree, score) if comparable else None
            yield judged(f"{family}, {name}", partial(corners.run, family), case, peers, check)


def labelled_rows(name: str, case: Case) -> Iterator[Race | Outcome]:
    for family in ("overlap", "perceptual", "surface"):
        score, peers = RECIPES[family]
        peers = {
            f"{peer}, on crops": lambda case, recipe=recipe: recipes.by_label(recipe, *case[:2])
            for peer, recipe in peers.items()
            if peer != "surface-distance" or "speckle" not in name  # It would take an hour.
        }
        if family == "overlap":
            peers = {"numpy.bincount": lambda case: recipes.iou_by_label(*case[:2])}
        ours = partial(corners.run_labelled, family)
        yield judged(f"{family}, {name}", ours, case, peers, partial(agree, score))


def rows() -> Iterator[Race | Outcome]:
    for name, make in corners.BINARY.items():
        yield from binary_rows(name, make())
    for name, make in corners.LABELLED.items():
        yield from labelled_rows(name, make())
