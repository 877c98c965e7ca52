"""Every kind of result as a Report, and the choice of a score in it."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

import numpy as np

from maskgauge import _core
from maskgauge.analysis.series import capped
from maskgauge.evaluation.report import Report, ScoreKind
from maskgauge.files.documents import parse_json
from maskgauge.files.output import StrPath
from maskgauge.scoring.metrics import Metrics, make_gauge
from maskgauge.scoring.results import Table

Scored: TypeAlias = Report | Table | Mapping[str, Table] | StrPath
ONLY_SEQUENCE = "sequence"


def is_path(value: object) -> bool:
    return isinstance(value, (str, os.PathLike))


def is_saved_report(path: StrPath) -> bool:
    """A JSON file may as well hold masks, as run lengths."""
    if not (os.fspath(path).lower().endswith(".json") and os.path.isfile(path)):
        return False
    with open(path, "rb") as file:
        document = parse_json(file.read(), path)
    return isinstance(document, dict) and document.get("kind") == "report"


def as_report(result: Scored, name: str = "result") -> Report:
    """Takes a Report, the path of a saved one, a Table, or a Table for each sequence."""
    if isinstance(result, Report):
        return result
    if isinstance(result, (str, os.PathLike)):
        return Report.load(result)
    tables: Any = {ONLY_SEQUENCE: result} if isinstance(result, Table) else result
    if isinstance(tables, Mapping) and {type(each) for each in tables.values()} == {Table}:
        return _report_of(tables)
    raise TypeError(
        f"{name} must be a Report, the path of a saved one, or a Table from score_sequence; "
        f"got {type(result).__name__}"
    )


def _report_of(tables: Mapping[str, Table]) -> Report:
    parts = list(tables.values())
    settings: dict[str, Any] = {}
    for key, first in parts[0].settings.items():
        each = {str(name): part.settings[key] for name, part in tables.items()}
        settings[key] = first if all(x == first for x in each.values()) else each
    if isinstance(settings["metrics"], dict):
        raise ValueError("the sequences were scored with different metrics; use the same for all")
    columns = make_gauge(settings["metrics"]).columns
    kinds = {x.name: ScoreKind(x.higher_is_better, x.unit) for x in columns}
    names = np.array([str(name) for name in tables], dtype=object)
    sequence = np.repeat(np.arange(len(parts)), [len(part.counted) for part in parts])
    rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    report = Report(
        reference="",
        prediction="",
        settings={
            **settings,
            "protocol": None,
            "frames": sum(part.summary().frames for part in parts),
        },
        kinds=kinds,
        frames={"sequence": names[sequence], **rows},
        counted=np.concatenate([part.counted for part in parts]),
        diagonal=np.concatenate([part.diagonal for part in parts]),
        sequences={},
        overall=dict(parts[0].summary()),
    )
    report.frames["frame"] = rows["frame"].astype(str).astype(object)
    labels, label = np.unique(rows["label"][report.counted], return_inverse=True)
    keys, which, counts = np.unique(
        sequence[report.counted] * len(labels) + label, return_inverse=True, return_counts=True
    )
    owner, label = np.divmod(keys, max(len(labels), 1))
    means = {x: np.bincount(which, capped(report, x)[report.counted]) / counts for x in kinds}
    report.sequences = {"sequence": names[owner], "label": labels[label], "frames": counts, **means}
    infinite = {x: int(np.isinf(report[x][report.counted]).sum()) for x in kinds}
    report.infinite = {name: count for name, count in infinite.items() if count}
    if len(keys):
        report.overall = {name: float(values.mean()) for name, values in means.items()}
    return report


def _family_of(score: str | None) -> str | None:
    return next((x for x in _core.family_names() if score in make_gauge(x).names), None)


def metrics_for(score: str | None, metrics: Metrics) -> Metrics:
    """Where no metrics are named, the default ones and the family that has `score`."""
    if metrics is not None or score in make_gauge(None).names or not (family := _family_of(score)):
        return metrics
    return [*make_gauge(None).metrics, family]


def choose_score(score: str | None, known: Collection[str]) -> str:
    """`score` if it is known. None is `quality`, or else the first figure that is no count."""
    if score is None:
        details = ("tp", "fp", "fn", "tn", "weighted_error")
        return min(known, key=lambda x: (not x.startswith("quality"), x.startswith(details)))
    if score in known:
        return score
    if family := _family_of(score):
        raise ValueError(f"{score} is not among the scores; add {family} to the metrics")
    raise ValueError(f"there is no score {score!r}; choose from {', '.join(known)}")
