"""Refusing to compare results that do not answer the same question."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from maskgauge.errors import OptionError, PairingError
from maskgauge.evaluation.captions import first_quality
from maskgauge.evaluation.report import Report
from maskgauge.evaluation.share import changes
from maskgauge.files.layout.pairing import some

# These say where the frames are, and differ from tool to tool. The frames themselves are checked.
_ABOUT_FILES = ("sequences", "resize", "offset", "step")


def _flat(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The order of the families changes no number."""
    families = {metric["family"] + metric["suffix"]: metric for metric in settings["metrics"]}
    flat = {**settings, "metrics": sorted(families)}
    for name, metric in families.items():
        flat |= {f"{name} {parameter}": value for parameter, value in metric.items()}
    return flat


def check_settings(
    names: tuple[str, str],
    one: Mapping[str, Any],
    other: Mapping[str, Any],
    action: str = "compare",
) -> None:
    """Raises OptionError, naming each difference."""
    first, second = _flat(one), _flat(other)
    differences = [
        f"{key} is {json.dumps(value)} against {json.dumps(second[key])}"
        for key, value in first.items()
        if key in second and key not in _ABOUT_FILES and value != second[key]
    ]
    if differences:
        raise OptionError(
            f"cannot {action} {names[0]} with {names[1]}, as their settings differ: "
            f"{'; '.join(differences)}. Score both in the same way"
        )


class _Frame(NamedTuple):
    """What no prediction changes. The counts are None where the overlap family was not scored."""

    diagonal: Any
    area: Any = None
    scored_pixels: Any = None


def _by_row(report: Report) -> _Frame:
    if "tn" not in report.frames:
        return _Frame(report.diagonal)
    area = report["tp"] + report["fn"]
    return _Frame(report.diagonal, area, area + report["fp"] + report["tn"])


def _by_frame(report: Report) -> dict[str, _Frame]:
    first = np.flatnonzero(changes(report["sequence"], report["frame"]))
    diagonal, area, scored_pixels = _by_row(report)
    columns = [diagonal[first]]
    if area is not None:
        columns += [np.add.reduceat(area, first), scored_pixels[first]]
    keys = report["sequence"][first] + "/" + report["frame"][first]
    return dict(zip(keys, map(_Frame, *(x.tolist() for x in columns)), strict=True))


def _check_frames(names: tuple[str, str], first: Report, second: Report) -> None:
    rows = ((x["sequence"], x["frame"], *_by_row(x)) for x in (first, second))
    if all(map(np.array_equal, *rows)):
        return
    frames = _by_frame(first), _by_frame(second)
    # With labels, a frame has no row until an object has appeared, which a false one may do early.
    labelled = any(x.settings.get("labels") or (x["label"] != 1).any() for x in (first, second))
    excused = ((0, None) if first.reference == second.reference else (0,)) if labelled else ()
    problems = []
    for name, own, other in zip(names, frames, frames[::-1], strict=True):
        if extra := [key for key, x in own.items() if key not in other and x.area not in excused]:
            problems.append(f"only {name} has {some(extra, 4)}")
    start = f"cannot compare {names[0]} with {names[1]}"
    if problems:
        raise PairingError(
            f"{start}, as their frames differ: {'; '.join(problems)}. Score both on the same frames"
        )
    if unlike := [key for key, x in frames[0].items() if frames[1].get(key, x) != x]:
        raise PairingError(
            f"{start}, as their references differ in {some(unlike, 4)}: in size, in area or in the "
            "pixels left out. Score both against the same masks"
        )


def _check_lengths(names: tuple[str, str], first: Report, second: Report) -> None:
    every = first.lengths | second.lengths
    if unlike := [x for x in every if first.lengths.get(x) != second.lengths.get(x)]:
        raise PairingError(
            f"cannot compare {names[0]} with {names[1]}, as their frames differ in "
            f"{some(unlike, 4)}. Score both on the same frames"
        )


def check_definitions(settings: Mapping[str, Mapping[str, Any]], score: str) -> None:
    """Raises OptionError unless one definition of `score` made all of the named results."""
    first = {name: first_quality(x["metrics"]) for name, x in settings.items()}
    older = [name for name, own in first.items() if own]
    changed = {
        name + x.removeprefix("quality")
        for own in first.values()
        for x in own
        for name in ("quality", "frame_quality", "flicker")
    }
    if score in changed and len(older) < len(settings):
        raise OptionError(
            f"cannot compare on {score}: {some(older)} holds the first definition of quality, "
            "whose numbers mean something else. Score its masks again, or compare on another "
            "score, such as iou"
        )


def check_alike(reports: Mapping[str, Report]) -> None:
    """Raises ValueError unless all have the same settings, frames and reference."""
    (first_name, first), *others = reports.items()
    for name, report in others:
        check_settings((first_name, name), first.settings, report.settings)
        # Under a protocol with pools, the rows, if any, may follow the prediction.
        by_length = first.pools and first.settings["protocol"] is not None
        (_check_lengths if by_length else _check_frames)((first_name, name), first, report)
