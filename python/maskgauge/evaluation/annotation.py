"""What a report is told after the scoring: the names of its labels, and its sequences' tags."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from maskgauge.errors import PairingError, Remedy
from maskgauge.evaluation.settings import Settings
from maskgauge.files.attributes import read_attributes
from maskgauge.files.layout.pairing import composed, in_order, some
from maskgauge.files.names import names_of, read_label_names
from maskgauge.files.output import StrPath

if TYPE_CHECKING:
    from maskgauge.evaluation.report import Report


def named(report: Report, given: StrPath | Mapping[Any, Any]) -> Report:
    if not report.lengths:
        return report
    labels = report.figures.labels().tolist()
    if isinstance(given, Mapping):
        names = names_of(given.items())
    else:
        counts_zero = 0 in labels or report.protocol.class_figures is not None
        names = read_label_names(given, counts_zero)
    values = {label: frozenset([label]) for label in labels}
    listed = report.settings.get("labels")
    if isinstance(listed, list):
        values |= {x: frozenset(y) for x, y in Settings(labels=listed).regions.items()}
    found = {label: composed(names[own]) for label, own in values.items() if own in names}
    regions = sorted(sorted(own) for own in names if own != {0})
    notes = report.notes
    if any(len(own) > 1 and own not in values.values() for own in names):
        unscored = [
            name for own, name in names.items() if len(own) > 1 and own not in values.values()
        ]
        if not found:
            raise PairingError(
                f"the names are of regions that were not scored: {some(unscored)}",
                Remedy("score them with {}", labels=regions),
            )
        notes = [*notes, f"regions that are named but were not scored: {some(unscored)}"]
    elif labels and not found:
        raise PairingError(f"none of the labels {some(labels)} is among those that are named")
    # The other names are kept for a baseline, or another shard, that shows more labels.
    others = {
        min(own): composed(name)
        for own, name in names.items()
        if len(own) == 1 and min(own) not in values
    }
    return replace(report, names=others | report.names | found, notes=notes)


def _find(report: Report, names: Iterable[str]) -> dict[str, list[str]]:
    """Also by a file's name, and by a number from which a spreadsheet has dropped the zeros."""
    names = set(names)
    numbered = [x for x in report.lengths if x.isascii() and x.isdigit()]
    counts = Counter(x.lstrip("0") for x in numbered)
    by_number = {x.lstrip("0"): [x] for x in numbered if counts[x.lstrip("0")] == 1}
    stems = {x: os.path.splitext(x.removesuffix(".gz"))[0].removeprefix("'") for x in names}
    found = report.find({*names, *stems.values()})
    return {
        x: (found[x] or found[stems[x]] or by_number.get(x.lstrip("0"), [])) if x else []
        for x in names
    }


def tagged(report: Report, given: StrPath | Mapping[str, Iterable[str]]) -> Report:
    if not report.lengths:
        return report
    if isinstance(given, Mapping):
        found = report.find(given)
        each = {name: [x] if isinstance(x, str) else list(x) for name, x in given.items()}
        of_sequence = {sequence: each[name] for name in given for sequence in found[name]}
        if not of_sequence:
            raise PairingError(f"the attributes name none of {some(list(report.lengths))}")
    else:
        of_sequence = read_attributes(given, partial(_find, report))
    tags: dict[str, list[str]] = {}
    for sequence in report.lengths:
        for tag in {composed(str(x)) for x in of_sequence.get(sequence, ())}:
            tags.setdefault(tag, []).append(sequence)
    lacking = [name for name in report.lengths if name not in of_sequence]
    notes = [f"the attributes leave out {some(lacking, 4)}"] if lacking else []
    return replace(report, tags={x: tags[x] for x in in_order(tags)}, notes=report.notes + notes)
