"""Joining the reports of runs that each scored some of the sequences."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from maskgauge.analysis.alike import check_settings
from maskgauge.analysis.sources import Scored, as_report, is_path
from maskgauge.display import counted
from maskgauge.errors import PairingError
from maskgauge.evaluation.captions import first_quality
from maskgauge.evaluation.figures import summary_fields
from maskgauge.evaluation.report import Report
from maskgauge.evaluation.share import Share
from maskgauge.files.layout.pairing import in_order, some
from maskgauge.scoring.results import Table


def _named(results: Iterable[Scored]) -> list[tuple[str, Report]]:
    names = [
        (os.fspath(x) if isinstance(x, (str, os.PathLike)) else f"result {index + 1}", x)
        for index, x in enumerate(results)
    ]
    return [(name, as_report(result, name)) for name, result in names]


def _check(reports: list[tuple[str, Report]]) -> None:
    owners: dict[str, str] = {}
    first_name, first = reports[0]
    for name, report in reports:
        check_settings((first_name, name), first.settings, report.settings, "merge")
        if first_quality(report.settings["metrics"]) != first_quality(first.settings["metrics"]):
            raise PairingError(
                f"cannot merge {first_name} with {name}, as they have different definitions of "
                "quality; score the older one again"
            )
        if shared := [x for x in report.lengths if x in owners]:
            raise PairingError(
                f"cannot merge {owners[shared[0]]} with {name}, as both hold "
                f"{some([x for x in shared if owners[x] == owners[shared[0]]])}; give each "
                "sequence to one run"
            )
        owners |= dict.fromkeys(report.lengths, name)


def _notes(reports: list[tuple[str, Report]], share: Share) -> list[str]:
    frames = sum(share.lengths.values())
    size = f"{counted(len(share.lengths), 'sequence')}, {counted(frames, 'frame')}"
    notes = [counted(len(share.lengths), "case") if share.of_cases else size]
    notes.append(f"merged from {counted(len(reports), 'report')}")
    for name, report in reports:
        # The first note says how much a report holds. Any other count is also its own.
        for note in report.notes[1:]:
            common = not note[:1].isdigit() and all(note in x.notes for _, x in reports)
            notes.append(note if common else f"{os.path.basename(name)}: {note}")
    if len({report.prediction for _, report in reports}) > 1:
        notes.append("the reports name different predictions")
    return list(dict.fromkeys(notes))


def _mended(report: Report, others: list[Report]) -> Report:
    """Without what failed in it, where another run has scored that whole."""
    failed = {x.sequence for x in report.failures}
    mended = {name for other in others for name in failed & other.whole_sequences}
    return report.restricted({*report.lengths, *failed} - mended) if mended else report


def merge(results: Iterable[Scored] | Mapping[str, Table]) -> Report:
    """Joins results that hold different sequences, and were scored with the same settings.

    A sequence that failed in one of them is taken from another that has it whole.

    Args:
        results: Reports or the paths of saved ones; or a Table for each sequence, by name.

    Returns:
        The Report with the numbers that one run over all the sequences would give.

    Raises:
        ValueError: If two results hold the same sequence, or differ in a setting.

    Examples:
        >>> import maskgauge as mg
        >>> first = {"a": mg.score_sequence([[[1, 1]]], [[[1, 1]]])}
        >>> second = {"b": mg.score_sequence([[[1, 1]]], [[[1, 0]]])}
        >>> mg.merge([first, second]).summary()["iou"]
        0.75
    """
    if isinstance(results, Mapping):
        return as_report(results)
    if is_path(results) or not (named := _named(results)):
        raise ValueError("results must list at least one report")
    named = [(name, _mended(report, [x for _, x in named])) for name, report in named]
    _check(named)
    reports = [report for _, report in named]
    share = Share.join(reports)
    # Sums depend on their order in the last bit, and a ranking of detections where they tie.
    if all(in_order(x.lengths) == list(x.lengths) for x in reports):
        share = share.part(in_order(share.lengths))
    first = next((x for x in reports if x.lengths), reports[0])
    chosen = [report.settings.get("sequences") for report in reports]
    settings: dict[str, Any] = first.settings
    if "sequences" in settings:
        every = sorted({x for names in chosen for x in names or ()}) if all(chosen) else None
        settings = settings | {"sequences": every}
    tags: dict[str, list[str]] = {}
    for report in reports:
        for tag, own in report.tags.items():
            tags.setdefault(tag, []).extend(own)
    return Report(
        reference=first.reference,
        prediction=first.prediction,
        settings=settings,
        notes=_notes(named, share),
        readings={name: x for report in reports for name, x in report.readings.items()},
        names={label: x for report in reports for label, x in report.names.items()},
        tags={tag: sorted(own, key=share.places.__getitem__) for tag, own in tags.items()},
        failures=list(dict.fromkeys(x for report in reports for x in report.failures)),
        **summary_fields(share, settings),
    )
