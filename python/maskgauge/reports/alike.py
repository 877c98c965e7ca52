"""Refusing to compare results that do not answer the same question."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from maskgauge.evaluation.report import Report
from maskgauge.files.pairing import some
from maskgauge.reports.series import changes


def _flat(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The order of the families changes no number."""
    families = {metric["family"] + metric["suffix"]: metric for metric in settings["metrics"]}
    flat = {**settings, "metrics": sorted(families)}
    for name, metric in families.items():
        flat |= {f"{name} {parameter}": value for parameter, value in metric.items()}
    return flat


def check_settings(names: tuple[str, str], *settings: Mapping[str, Any]) -> None:
    """Raises ValueError, naming each difference."""
    first, second = map(_flat, settings)
    differences = [
        f"{key} is {json.dumps(value)} against {json.dumps(second[key])}"
        for key, value in first.items()
        if key in second and value != second[key]
    ]
    if differences:
        raise ValueError(
            f"cannot compare {names[0]} with {names[1]}, as their settings differ: "
            f"{'; '.join(differences)}. Score both in the same way"
        )


def _reference_areas(report: Report) -> dict[tuple[str, str], float | None]:
    """By sequence and frame; None where the overlap family was not scored."""
    first = changes(report["sequence"], report["frame"])
    keys = zip(report["sequence"][first], report["frame"][first], strict=True)
    if "tp" not in report.frames:
        return dict.fromkeys(keys)
    areas = np.bincount(np.cumsum(first) - 1, report["tp"] + report["fn"])
    return dict(zip(keys, areas.tolist(), strict=True))


def _check_frames(names: tuple[str, str], first: Report, second: Report) -> None:
    if all(np.array_equal(first[x], second[x]) for x in ("sequence", "frame")) and (
        "tp" not in first.frames
        or np.array_equal(first["tp"] + first["fn"], second["tp"] + second["fn"])
    ):
        return
    areas = _reference_areas(first), _reference_areas(second)
    # With labels, a frame has no row until an object has appeared, which a false one may do early.
    labelled = any(
        x.settings.get("labels") == "all" or (x["label"] != 1).any() for x in (first, second)
    )
    excused = ((0, None) if first.reference == second.reference else (0,)) if labelled else ()
    problems = []
    for name, own, other in zip(names, areas, areas[::-1], strict=True):
        if extra := [key for key, area in own.items() if key not in other and area not in excused]:
            problems.append(f"only {name} has {some(['/'.join(key) for key in extra], 4)}")
    start = f"cannot compare {names[0]} with {names[1]}"
    if problems:
        raise ValueError(
            f"{start}, as their frames differ: {'; '.join(problems)}. Score both on the same frames"
        )
    if other_size := [key for key, area in areas[0].items() if areas[1].get(key, area) != area]:
        raise ValueError(
            f"{start}, as their references differ in {some(['/'.join(x) for x in other_size], 4)}. "
            "Score both against the same masks"
        )


def check_alike(reports: Mapping[str, Report]) -> None:
    """Raises ValueError unless all have the same settings, frames and reference."""
    (first_name, first), *others = reports.items()
    for name, report in others:
        check_settings((first_name, name), first.settings, report.settings)
        _check_frames((first_name, name), first, report)
