"""A report's figures for its parts: by sequence, object, class, tag or size of object."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

import numpy as np

from maskgauge.analysis.series import sequence_means
from maskgauge.analysis.sources import Scored, as_report, score_of
from maskgauge.display import Printable, Tabular
from maskgauge.errors import OptionError, Remedy
from maskgauge.evaluation.report import Report
from maskgauge.protocols.tables import class_table, shown_scores
from maskgauge.scoring.aggregation import means_by

if TYPE_CHECKING:
    from numpy.typing import NDArray


Part: TypeAlias = Literal["sequence", "object", "class", "tag", "size"]
PARTS: tuple[Part, ...] = get_args(Part)
# The least share of its frame that an object of each size covers.
SIZES = {"tiny": 0, "small": 0.001, "medium": 0.01, "large": 0.1}
_SIZES_IN_WORDS = (
    "an object is tiny if its reference covers under 0.1% of the frame on average, small under 1%, "
    "medium under 10%, and else large"
)


def has_sizes(report: Report) -> bool:
    counts = ("tp", "fp", "fn", "tn")
    return bool(len(report.spurious)) and all(name in report.frames for name in counts)


def _sizes(report: Report) -> NDArray[np.intp]:
    """Each object's place in SIZES, or -1 if the reference lacks it."""
    if not has_sizes(report) and report.protocol.class_figures:
        name = report.settings["protocol"]
        raise OptionError(f"the protocol {name} pools its figures, so they have no value by size")
    if not has_sizes(report):
        raise OptionError(
            "this result holds no sizes of objects", Remedy("add overlap to {}", metrics=...)
        )
    area = report["tp"] + report["fn"]
    covered = area / np.maximum(area + report["fp"] + report["tn"], 1)
    owner = np.where(area > 0, report.row_objects, -1)
    mean = means_by(owner, len(report.spurious), {"covered": covered})["covered"]
    known = np.bincount(owner[owner >= 0], minlength=len(mean)) > 0
    return np.where(known, np.searchsorted(list(SIZES.values()), mean, "right") - 1, -1)


def _object_names(report: Report) -> list[str]:
    pairs = zip(report.sequences["sequence"], report.sequences["label"].tolist(), strict=True)
    return [f"{sequence}: {report.names.get(label, label)}" for sequence, label in pairs]


def class_names(report: Report, labels: NDArray[Any]) -> list[str]:
    """Labels that share a name are told apart by their numbers."""
    names = [report.names.get(label, str(label)) for label in labels.tolist()]
    if len(set(names)) == len(names):
        return names
    return [f"{x} ({y})" if names.count(x) > 1 else x for x, y in zip(names, labels, strict=True)]


def _object_groups(report: Report, part: Part) -> tuple[list[str], NDArray[np.intp]]:
    """The names of the groups that have an object, and each object's group or -1."""
    if part == "object":
        return _object_names(report), np.arange(len(report.spurious))
    keys = _sizes(report) if part == "size" else report.sequences["label"]
    found, group = np.unique(keys, return_inverse=True)
    if part == "class":
        return class_names(report, found), group
    return [list(SIZES)[x] for x in found if x >= 0], group - np.count_nonzero(found < 0)


def _by_objects(report: Report, part: Part, score: str) -> dict[str, float]:
    names, group = _object_groups(report, part)
    figures = report.figures
    if part == "object" and score in report.sequences:
        values = report.sequences[score]
    elif not figures.is_pooled(score):
        values = figures.means([score], group, np.full(len(names), len(report.lengths)))[score]
    elif len(group) and np.bincount(report.object_owners).max() == 1:
        of_sequence = np.full(len(report.lengths), -1)
        of_sequence[report.object_owners] = group
        values = figures.by_group([score], of_sequence, len(names))[score]
    else:
        raise OptionError(f"{score} is pooled over whole sequences, so it has no value by {part}")
    return dict(zip(names, values.tolist(), strict=True))


def _by_own_classes(report: Report, score: str) -> dict[str, float]:
    """A class that the protocol has no figure for is left out, as it is from the mean."""
    classes, column = report.classes(), report.protocol.class_means.get(score, score)
    if column not in classes:
        known = ", ".join(name for name in classes if name not in ("label", "name"))
        raise OptionError(f"{score} has no value by class; the classes have {known}")
    values = report.figures.defined(classes[column]).tolist()
    pairs = zip(class_names(report, classes["label"]), values, strict=True)
    return {name: value for name, value in pairs if not np.isnan(value)}


def _by_tag(report: Report, score: str) -> dict[str, float]:
    if not report.tags:
        raise OptionError("the sequences have no tags", Remedy("give them with {}", attributes=...))
    figures, values = report.figures, {}
    for tag, sequences in report.tags.items():
        group = np.full(len(report.lengths), -1)
        group[[report.places[name] for name in sequences]] = 0
        values[tag] = float(figures.by_group([score], group, 1)[score][0])
    return values


def values_by(report: Report, part: Part, score: str) -> dict[str, float]:
    """One figure for each sequence, object, class, tag or size, by name."""
    if part == "sequence":
        return sequence_means(report, score)
    if part == "tag":
        return _by_tag(report, score)
    if part == "class" and report.protocol.class_figures:
        return _by_own_classes(report, score)
    return _by_objects(report, part, score)


def members(report: Report, part: Part, name: str, score: str) -> dict[str, float]:
    """The figure of each sequence with a tag, or of each object of a class or size."""
    if part == "tag":
        own = set(report.tags.get(name, ()))
        return {x: value for x, value in sequence_means(report, score).items() if x in own}
    column = report.protocol.class_means.get(score, score)
    if part not in ("class", "size") or column not in report.sequences:
        return {}
    names, group = _object_groups(report, part)
    chosen = np.flatnonzero(group == names.index(name)).tolist() if name in names else []
    objects = _object_names(report)
    return {objects[index]: float(report.sequences[column][index]) for index in chosen}


class Breakdown(Printable, dict[str, list[Any]]):
    """What `breakdown` gives: columns by name. `pandas.DataFrame(result)` works."""

    caption = ""

    def tabular(self) -> Tabular:
        return Tabular(self, self.caption)


def _counts(report: Report, part: Part, names: list[str]) -> dict[str, list[Any]]:
    if part == "tag":
        heading = "cases" if report.of_cases else "sequences"
        return {heading: [len(report.tags.get(name, ())) for name in names]}
    if part == "size":
        sizes = _sizes(report)
        return {"objects": [int((sizes == list(SIZES).index(name)).sum()) for name in names]}
    return {}


def _table(first: Report, part: Part, columns: Mapping[str, Mapping[str, float]]) -> Breakdown:
    names = list(dict.fromkeys(name for column in columns.values() for name in column))
    table = Breakdown({part: names} | _counts(first, part, names))
    for heading, column in columns.items():
        table[f"{heading} (method)" if heading in table else heading] = [
            column.get(name, np.nan) for name in names
        ]
    table.caption = _SIZES_IN_WORDS if part == "size" else ""
    return table


def breakdown(result: Scored, part: Part, by: str | None = None) -> Breakdown:
    """A result's figures for each of its parts.

    Args:
        result: A Report, the path of a saved one, or Tables by sequence.
        part: "sequence", "object", "class", "tag" (see `Report.with_attributes`), or "size": tiny,
            small, medium and large objects cover up to 0.1%, 1%, 10% and all of their frame.
        by: The one score to give. By default, those of the result's table.

    Returns:
        Columns with a row for each part.

    Examples:
        >>> import maskgauge as mg
        >>> cases = {"a": [[1, 1]], "b": [[1, 0]]}
        >>> report = mg.merge({x: mg.score_labels([[1, 1]], y) for x, y in cases.items()})
        >>> mg.breakdown(report.with_attributes({"b": ["blurred"]}), "tag", by="iou")
        tag      cases     iou
        blurred      1  0.5000
    """
    if part not in PARTS:
        raise OptionError(f"part must be one of {', '.join(PARTS)}; got {part!r}")
    report = as_report(result)
    main = score_of(report, by)
    columns, refusals = {}, []
    for score in [main] if by else shown_scores(report, main):
        try:
            columns[score] = values_by(report, part, score)
        except OptionError as error:  # Some pooled figures have no value for such a part.
            refusals.append(error)
    if not columns:
        raise refusals[0]
    return _table(report, part, columns)


def side_by_side(reports: Mapping[str, Report], part: Part, score: str) -> Breakdown:
    """One score, with a row for each part and a column for each method."""
    columns = {name: values_by(report, part, score) for name, report in reports.items()}
    table = _table(next(iter(reports.values())), part, columns)
    table.caption = "; ".join(filter(None, [f"{score} of each method", table.caption]))
    return table


def breakdowns(reports: Report | Mapping[str, Report], by: str | None) -> dict[str, Tabular]:
    """By title, the tables that say more than the summary: of one result, or of several."""

    several = {} if isinstance(reports, Report) else dict(reports)
    first = reports if isinstance(reports, Report) else next(iter(several.values()))
    score = score_of(first, by)
    wanted: dict[str, Part] = {"By class": "class"} if first.by_class else {}
    wanted |= {"By tag": "tag", "By size of object": "size"}
    tables = {}
    for title, part in wanted.items():
        try:
            if len(several) > 1:
                tables[title] = side_by_side(several, part, score).tabular()
            elif part == "class":
                tables[title] = Tabular(class_table(first, score))
            else:
                tables[title] = breakdown(first, part).tabular()
        except OptionError:  # The result has no such parts.
            continue
    return tables
