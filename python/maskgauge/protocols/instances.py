"""Instances that each side numbers for itself: cells, lesions, and COCO's panoptic segments."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge import _core
from maskgauge.files.layout.brats import list_cases
from maskgauge.matching.totals import OWN_SCORES, grouped_scores
from maskgauge.protocols.base import Protocol, Totals
from maskgauge.protocols.tables import Cells, class_table
from maskgauge.scoring.aggregation import Columns, ScoreKind, kinds_of

if TYPE_CHECKING:
    from maskgauge.evaluation.report import Report

Settings = Mapping[str, Any]

_LEAST_DICE = 1e-6  # BraTS's
_AT_EACH_THRESHOLD = ("f1", "pq", "threat_score")
_PANOPTIC_SCORES = {"pq": "pq", "sq": "sq", "rq": "f1"}
_PANOPTIC_NAMES = tuple(x + y for y in ("", "_things", "_stuff") for x in _PANOPTIC_SCORES)


def pair_families(metrics: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each pair has its overlap anyway, and here `tp` counts instances."""
    return [each for each in metrics if each["family"] != "overlap" or each["suffix"]]


def thresholds_of(settings: Settings) -> list[float]:
    default = _LEAST_DICE if settings["protocol"] == "lesions" else 0.5
    return list(settings["match_threshold"] or [default])


def _family_kinds(settings: Settings) -> dict[str, ScoreKind]:
    families = pair_families(settings["metrics"])
    return kinds_of(_core.Gauge(families)) if families else {}


def _name_at(score: str, threshold: float) -> str:
    """As in f1_75."""
    return f"{score}_{100 * threshold:g}".replace(".", "_")


def figure_kinds(settings: Settings) -> dict[str, ScoreKind]:
    names = [*OWN_SCORES, *(_PANOPTIC_NAMES if settings["protocol"] == "panoptic" else ())]
    if len(thresholds := thresholds_of(settings)) > 1:
        names += [_name_at(x, y) for x in _AT_EACH_THRESHOLD for y in thresholds]
        names += [f"mean_{x}" for x in _AT_EACH_THRESHOLD]
    return {x: ScoreKind(x not in ("fp", "fn")) for x in names} | _family_kinds(settings)


def _scores(
    totals: Totals, settings: Settings, place: int = 0, rows: Any = True
) -> tuple[Columns, dict[str, float]]:
    """The scores of each class and their mean, at one of the thresholds."""
    matches, families = totals["matches"], list(_family_kinds(settings))
    chosen = (matches["threshold"] == place) & rows
    labels = matches["label"][chosen]
    sums = np.reshape(matches["sums"][chosen], (-1, 5 + 2 * len(families)))
    return grouped_scores(np.c_[labels, sums], labels, families, pooled=False)


def _figures(totals: Totals, settings: Settings) -> dict[str, float]:
    """Those of the first threshold, and a few of each if there are several."""
    thresholds = thresholds_of(settings)
    each = [_scores(totals, settings, place)[1] for place in range(len(thresholds))]
    figures = dict(each[0])
    for score in _AT_EACH_THRESHOLD if len(each) > 1 else ():
        figures |= {_name_at(score, x): y[score] for x, y in zip(thresholds, each, strict=True)}
        figures[f"mean_{score}"] = float(np.mean([own[score] for own in each]))
    return figures


def _class_figures(totals: Totals, settings: Settings) -> Columns:
    return _scores(totals, settings)[0]


def _totals_of(report: Report) -> Totals:
    return {"matches": report.pools["matches"].total()}


def _narrowed(table: Cells, hidden: Iterable[str] = ()) -> Cells:
    """Leaves to the JSON what a terminal has no room for."""
    details = ("weighted_error", "accuracy", "zeta", "weighted_zeta", *hidden)
    return {name: cells for name, cells in table.items() if not name.startswith(details)}


def _threshold_table(report: Report) -> Cells:
    thresholds, totals = thresholds_of(report.settings), _totals_of(report)
    rows = [_scores(totals, report.settings, place)[1] for place in range(len(thresholds))]
    table: Cells = {"threshold": [f"{each:g}" for each in thresholds]}
    return _narrowed(table | {name: [row[name] for row in rows] for name in rows[0]})


def counted_class_table(report: Report, hidden: Iterable[str] = ()) -> Cells:
    table = _narrowed(class_table(report), hidden)
    return table | {x: [int(count) for count in table[x]] for x in ("tp", "fp", "fn")}


INSTANCES = Protocol(
    default_metrics=(),
    method="maskgauge.evaluation.instances:Instances",
    nature="cases",
    options=("match_threshold", "components"),
    rules=lambda rules: rules._replace(labels="all", own_numbers=True),
    figures=_figures,
    class_figures=_class_figures,
    figure_names=OWN_SCORES,
    score="f1",
    table=_threshold_table,
)

LESIONS = INSTANCES._replace(
    default_metrics=({"family": "surface", "pooled": True, "balanced": True},),
    method="maskgauge.evaluation.instances:Lesions",
    rules=None,
    listing=list_cases,
    table=lambda report: counted_class_table(report, ("sq", "pq", "threat_score")),
)


def _panoptic_figures(totals: Totals, settings: Settings) -> dict[str, float]:
    is_thing = totals["matches"]["thing"] == 1
    groups = {"": True, "_things": is_thing, "_stuff": ~is_thing}
    each = {suffix: _scores(totals, settings, rows=rows)[1] for suffix, rows in groups.items()}
    return {
        x + suffix: each[suffix][y] for suffix in each for x, y in _PANOPTIC_SCORES.items()
    } | each[""]


def _panoptic_classes(totals: Totals, settings: Settings) -> Columns:
    scores = _class_figures(totals, settings)
    return {"label": scores["label"]} | {x: scores[y] for x, y in _PANOPTIC_SCORES.items()} | scores


def _panoptic_table(report: Report) -> Cells:
    table = counted_class_table(report, ("precision", "recall", "f1", "threat_score", "dice"))
    for group in ("things", "stuff"):
        for name, cells in table.items():
            cells.append(group if name == "class" else report.overall.get(f"{name}_{group}", ""))
    return table


def _list_panoptic(*arguments: Any) -> Any:
    from maskgauge.files.formats.panoptic import list_panoptic

    return list_panoptic(*arguments)


PANOPTIC = INSTANCES._replace(
    method="maskgauge.evaluation.instances:Panoptic",
    options=(),
    listing=_list_panoptic,
    figures=_panoptic_figures,
    class_figures=_panoptic_classes,
    figure_names=(*_PANOPTIC_NAMES, *OWN_SCORES),
    score="pq",
    table=_panoptic_table,
)
