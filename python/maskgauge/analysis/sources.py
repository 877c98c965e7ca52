"""Every kind of result as a Report, and the choice of a score in it."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

from maskgauge import _core
from maskgauge.errors import OptionError, Remedy
from maskgauge.evaluation.captions import first_quality
from maskgauge.evaluation.figures import summary_fields
from maskgauge.evaluation.report import Report
from maskgauge.evaluation.settings import Settings
from maskgauge.evaluation.share import Share
from maskgauge.files.documents import parse_json
from maskgauge.files.output import StrPath
from maskgauge.protocols import PROTOCOLS
from maskgauge.protocols.curves import curve_pools
from maskgauge.scoring.aggregation import joined, kinds_of
from maskgauge.scoring.metrics import Metrics, make_gauge
from maskgauge.scoring.results import Table

Scored: TypeAlias = Report | Table | Mapping[str, Table] | StrPath
ONLY_SEQUENCE = "sequence"
_REPORT_START = b'{"format": 2,\n"kind": "report"'


def is_path(value: object) -> bool:
    return isinstance(value, (str, os.PathLike))


def is_saved_report(path: StrPath) -> bool:
    """A JSON file may as well hold masks, as run lengths."""
    if not (os.fspath(path).lower().endswith(".json") and os.path.isfile(path)):
        return False
    with open(path, "rb") as file:
        text = file.read()
    if text.startswith(_REPORT_START):  # As it was saved, so it need not be parsed twice.
        return True
    # Any encoding that JSON allows spells the word so, if its zero bytes are dropped.
    document = parse_json(text, path) if b'"report"' in text.replace(b"\0", b"") else None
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
        raise OptionError("the sequences were scored with different metrics; use the same for all")
    kinds = kinds_of(make_gauge(settings["metrics"]))
    lengths: dict[str, int] = {}
    rows = []
    for name, part in tables.items():
        sequence = len(lengths) + part["frame"] * part.of_cases
        own = {"sequence": sequence, "frame": part["frame"].astype(str), "counted": part.counted}
        rows.append(dict(part) | own | {"diagonal": part.diagonal, "spurious": part.spurious})
        if part.of_cases:
            lengths |= {f"{name}/{place}": 1 for place in range(part.length)}
        elif part.length:
            lengths[str(name)] = part.length
    share = Share.of(lengths, kinds, joined(rows))
    share.absent = next((part.absent for part in parts if part.length), {})
    share.pools |= curve_pools([row for part in parts for row in part.curves])
    settings["protocol"] = None
    return Report(reference="", prediction="", settings=settings, **summary_fields(share, settings))


def _family_of(score: str | None) -> str | None:
    return next((x for x in _core.family_names() if score in make_gauge(x).names), None)


def metrics_for(score: str | None, metrics: Metrics) -> Metrics:
    """Where no metrics are named, the default ones and the family that has `score`.

    A soft family comes alone, since the default ones would need a threshold.
    """
    if metrics is not None or score in make_gauge(None).names or not (family := _family_of(score)):
        return metrics
    return [family] if make_gauge(family).soft else [*make_gauge(None).metrics, family]


def run_metrics(score: str | None, metrics: Metrics, protocol: str | None) -> Metrics:
    """The families that ranking files by `score` takes. A protocol's own figure may need none."""
    if metrics is None and protocol is not None:
        rims = protocol == "coco" and (score or "").startswith("boundary_a")
        settings = Settings("boundary_iou" if rims else None, protocol)
        if score is None or score in settings.description.figure_names:
            families: Metrics = settings.metrics
            return families
    return make_gauge(metrics_for(score, metrics)).metrics


def choose_score(score: str | None, known: Collection[str]) -> str:
    """`score` if it is known. None is `quality`, or else the first figure that is no count."""
    if score is None and known:
        details = ("tp", "fp", "fn", "tn", "weighted_error")
        return min(known, key=lambda x: (not x.startswith("quality"), x.startswith(details)))
    if score is None:
        raise OptionError("this result holds no score")
    if score in known:
        return score
    if family := _family_of(score):
        raise OptionError(
            f"{score} is not among the scores", Remedy(f"add {family} to {{}}", metrics=...)
        )
    if score.startswith("boundary_") and score in PROTOCOLS["coco"].figure_names:
        raise OptionError(
            f"{score} is not among the scores",
            Remedy("score with {}", protocol="coco", metrics="boundary_iou"),
        )
    if owners := [name for name, x in PROTOCOLS.items() if name and score in x.figure_names]:
        raise OptionError(
            f"{score} is a benchmark's figure, and not among the scores",
            *(Remedy("score with {}", protocol=name) for name in owners),
        )
    raise OptionError(f"there is no score {score!r}; choose from {', '.join(known)}")


def score_of(report: Report, score: str | None) -> str:
    """As `choose_score`, where None is first the protocol's main figure."""
    if score is None and report.protocol.score in report.overall:
        score = report.protocol.score
    older = score not in report.overall and first_quality(report.settings["metrics"])
    if older and _family_of(score) == "perceptual":
        raise OptionError(f"this report was made before there was {score}; score it again")
    return choose_score(score, report.overall)


def check_score(score: str | None, metrics: Metrics, options: Mapping[str, Any]) -> None:
    """Refuses an unknown score before the work, where all the figures are known by then."""
    name = options.get("protocol")
    protocol = PROTOCOLS.get(name)
    if score is not None and protocol is not None and (name is None or protocol.per_object):
        families = (x for family in protocol.families for x in make_gauge(family).names)
        known = (*make_gauge(metrics).names, *families, *protocol.figure_names)
        choose_score(score, dict.fromkeys(known))
