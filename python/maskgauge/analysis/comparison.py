"""Ranking methods, with intervals, and with tests of which differences are real."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from os.path import realpath
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from maskgauge.analysis.alike import check_alike, check_definitions
from maskgauge.analysis.series import badness, summary_of
from maskgauge.analysis.sources import (
    Scored,
    as_report,
    is_path,
    is_saved_report,
    run_metrics,
    score_of,
)
from maskgauge.analysis.sources import check_score as check_score
from maskgauge.analysis.statistics import LEVEL, Resampler, holm
from maskgauge.analysis.units import split
from maskgauge.display import Printable, Tabular
from maskgauge.errors import OptionError, Remedy
from maskgauge.evaluation.captions import definition_notes
from maskgauge.evaluation.evaluate import evaluate_many
from maskgauge.evaluation.report import Report
from maskgauge.evaluation.settings import Settings
from maskgauge.files.documents import write_document
from maskgauge.files.encoding.readings import readings_text
from maskgauge.files.layout.pairing import some
from maskgauge.files.output import StrPath, write_csv
from maskgauge.scoring.metrics import Metrics
from maskgauge.scoring.results import Table

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Sums of the same numbers in another order differ by about this share.
ROUNDING = 1e-12
PAIRS_AT_ONCE = 32
MOST_RANGES = 6
_HOW_TO_RUN = {"executor", "threads", "progress", "watch", "sequences"}
_NO_VERDICT = (
    "too little data for intervals or tests, so the order may be chance: they need two sequences, "
    "or one that is long beside its own slow changes"
)


class Standing(NamedTuple):
    """A method's place, and its summary with the ends of the 95% interval."""

    rank: int
    name: str
    mean: float
    low: float
    high: float


class Comparison(Printable, dict[str, list[Any]]):
    """What `compare` gives: the ranking's columns by name, best first.

    They are `rank`, `method`, the score, `low` and `high`. `pandas.DataFrame(result)` works.

    Attributes:
        by: The score that ranks.
        ranking: A `Standing` for each method, best first.
        reports: Each method's Report, best first.
        pairs: Columns with a row per pair: `better`, `worse`, their `difference`, the paired
            test's `p`, and `p_holm`, which allows for the number of pairs.
        resampled: What was taken as independent, such as "20 sequences". If it is empty, the data
            support no test, and the intervals and p-values are NaN.

    Examples:
        >>> import maskgauge as mg
        >>> result = mg.compare({"half": mg.score_labels([[1, 1]], [[1, 0]])}, by="iou")
        >>> result["method"], result["iou"]
        (['half'], [0.5])
    """

    def __init__(self, reports: Mapping[str, Report], by: str | None, seed: int = 0) -> None:
        first = next(iter(reports.values()))
        settings = {name: report.settings for name, report in reports.items()}
        check_definitions(settings, by or "")
        self.by = by = score_of(first, by)
        check_definitions(settings, by)
        summaries = {name: summary_of(x, score_of(x, by)) for name, x in reports.items()}
        names = sorted(reports, key=lambda x: float(badness(first, by, summaries[x])))
        self.reports = {name: reports[name] for name in names}
        means = np.array([summaries[name] for name in names])
        values, self.resampled = split(list(self.reports.values()), by)
        resampler = Resampler(values.shape[1], seed)

        below, above = resampler.margins(values)
        low, high = np.clip([means - below, means + above], *_range(reports.values(), by))
        order = badness(first, by, means)
        ranks = (np.searchsorted(order, order) + 1).tolist()
        numbers = {by: means.tolist(), "low": low.tolist(), "high": high.tolist()}
        if not self.resampled:  # One NaN object, so that equal rankings compare equal.
            numbers |= {end: [np.nan] * len(names) for end in ("low", "high")}
        super().__init__({"rank": ranks, **self._method_columns(), **numbers})
        self.ranking = list(map(Standing, ranks, names, *numbers.values()))

        better, worse = np.triu_indices(len(names), 1)
        difference = means[better] - means[worse]
        difference[abs(difference) <= ROUNDING * abs(means[better])] = 0
        # A few pairs at a time, so that their resamples stay in the cache.
        batches = (slice(x, x + PAIRS_AT_ONCE) for x in range(0, len(better) or 1, PAIRS_AT_ONCE))
        p = np.concatenate(
            [
                resampler.p_values(values[better[x]] - values[worse[x]], difference[x])
                for x in batches
            ]
        )
        self.pairs: dict[str, NDArray[Any]] = {
            "better": np.array(names, object)[better],
            "worse": np.array(names, object)[worse],
            "difference": difference,
            "p": p,
            "p_holm": holm(p),
        }
        self._apart = np.zeros((len(names), len(names)), bool)
        self._apart[better, worse] = self._apart[worse, better] = self.pairs["p_holm"] < LEVEL

    @property
    def best(self) -> Any:
        """The name of the method that ranks first."""
        return self.ranking[0].name

    def ties(self, name: str) -> list[str]:
        """The methods that can't be told apart from this one: all, where there is no test."""
        if name not in self.reports:
            raise OptionError(f"there is no method {name!r}; choose from {', '.join(self.reports)}")
        apart = self._apart[list(self.reports).index(name)]
        return [x for x, told in zip(self.reports, apart, strict=True) if not told and x != name]

    def _method_columns(self) -> dict[str, list[Any]]:
        return {"method": list(self.reports)}

    def tied_ranks(self) -> list[str]:
        """For each method, the ranks that it can't be told apart from, as in "1, 3-5"."""
        if not self.resampled:
            return [""] * len(self.ranking)
        ranks = {each.name: each.rank for each in self.ranking}
        every = sorted(set(ranks.values()))
        return [_ranges(every, {ranks[other] for other in self.ties(name)}) for name in ranks]

    def notes(self) -> list[str]:
        """How to read the ranking."""
        first = next(iter(self.reports.values()))
        direction = "higher" if first.kinds[self.by].higher_is_better else "lower"
        notes = [f"{direction} is better", *definition_notes(first.settings["metrics"], [self.by])]
        counts = {name: report.infinite.get(self.by) for name, report in self.reports.items()}
        if infinite := [f"{count} of {name}" for name, count in counts.items() if count]:
            notes.append(
                "an object that one mask lacks is infinitely far off, and counted as the "
                f"diagonal: {some(infinite)}"
            )
        if failed := {
            x.sequence: None for report in self.reports.values() for x in report.failures
        }:
            notes.append(f"left out, as they could not be scored: {some(list(failed))}")
        if not self.resampled:
            return [*notes, _NO_VERDICT]
        notes.append(f"low to high is the 95% interval, from {self.resampled}")
        if len(self.ranking) > 1:
            notes.append(
                "methods are told apart by paired tests, with a 5% chance of any false finding"
            )
        return notes

    def tabular(self) -> Tabular:
        # A parameter is shown as it was given: rounded as scores are, 1e-05 would read 0.0000.
        columns = dict(self) | {x: [*map(str, y)] for x, y in self._method_columns().items()}
        if not self.resampled:
            del columns["low"], columns["high"]
        if any(tied := self.tied_ranks()):
            columns["can't be told apart from"] = [x and f"rank {x}" for x in tied]
        readings = (each for report in self.reports.values() for each in report.readings.values())
        return Tabular(columns, "; ".join(self.notes()), [readings_text(readings)])

    def to_csv(self, path: StrPath) -> None:
        """Writes the ranking."""
        write_csv(path, self)

    def to_json(self, path: StrPath) -> None:
        """Writes the ranking and the pairs, as columns."""
        settings = next(iter(self.reports.values())).settings
        body = {"by": self.by, "settings": settings, "resampled": self.resampled}
        pairs = {name: column.tolist() for name, column in self.pairs.items()}
        write_document(path, "comparison", body | {"ranking": self, "pairs": pairs})


def _range(reports: Collection[Report], score: str) -> tuple[float, float]:
    """The values that a score can take. The paper's normalization shows itself by leaving them."""
    kind = next(iter(reports)).kinds[score]
    seen = np.concatenate([x.frames.get(score, [x.overall[score]]) for x in reports])
    signed = score.endswith("_decay") or (seen < 0).any()
    share = kind.higher_is_better and kind.unit == "none" and not (seen > 1).any()
    return -np.inf if signed else 0, 1 if share else np.inf


def _ranges(ranks: Sequence[int], chosen: Collection[int]) -> str:
    """Those of the ascending `ranks` that are chosen, as in "1, 3-5"."""
    runs = [list(run) for is_chosen, run in groupby(ranks, chosen.__contains__) if is_chosen]
    texts = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join(texts if len(texts) <= MOST_RANGES else [*texts[:MOST_RANGES], "..."])


def compare(
    methods: Mapping[str, Scored],
    by: str | None = None,
    *,
    reference: StrPath | None = None,
    metrics: Metrics = None,
    seed: int = 0,
    **options: Any,
) -> Comparison:
    """Ranks methods that were run on the same frames, and says which can't be told apart.

    Args:
        methods: By name: a Report, the path of a saved one, a Table from `score_sequence`, or a
            dict with such a Table for each sequence. With `reference`, also paths of masks.
        by: The score to rank by, in its own direction. By default, `quality`.
        reference: The true masks. Each is read once for all the methods.
        metrics: The families with which to score the paths of masks.
        seed: For the resampling.
        **options: The other keywords of `evaluate`. `sequences` also cuts down what is scored
            already.

    Returns:
        The ranking, with intervals and tests where the data can support them.

    Raises:
        ValueError: For results that were made with different settings or on different frames.

    Examples:
        >>> import maskgauge as mg
        >>> found = {"half": [[1, 0]], "all": [[1, 1]]}
        >>> mg.compare({x: mg.score_labels([[1, 1]], y) for x, y in found.items()}, "iou").best
        'all'
    """
    if not isinstance(methods, Mapping) or isinstance(methods, (Report, Table, Comparison)):
        raise TypeError(f"methods must map names to results, got {type(methods).__name__}")
    results: dict[str, Any] = {str(name): result for name, result in methods.items()}
    if not results or len(results) < len(methods):
        raise OptionError("methods must hold at least one result, each under a name of its own")
    masks = {name: x for name, x in results.items() if is_path(x) and not is_saved_report(x)}
    reports = {x: as_report(results[x], f"methods[{x!r}]") for x in results if x not in masks}
    if options.get("sequences") is not None:
        options["sequences"] = Settings(sequences=options["sequences"]).sequences
        reports = {name: x.select(options["sequences"]) for name, x in reports.items()}
    scored_against = {realpath(report.reference) for report in reports.values()}
    if masks and reference is not None:
        metrics = run_metrics(by, metrics, options.get("protocol"))
        check_score(by, metrics, options)
        coming = {name: {"metrics": metrics} for name in masks}
        saved = {name: report.settings for name, report in reports.items()}
        check_definitions(coming | saved, by or "quality" * (options.get("protocol") is None))
        scored = evaluate_many(reference, list(masks.values()), metrics, **options)
        reports |= zip(masks, scored, strict=True)
    elif masks:
        path = next(iter(masks.values()))
        raise OptionError(f"{path} is not a saved report; to score masks, give the reference too")
    elif reference is not None and realpath(reference) not in scored_against:
        # On the command line, this would otherwise drop a method that stands first.
        raise OptionError(
            f"{reference} is given as the reference, but these results were scored against "
            "another path; leave it out, or if it is a method, give the reference too"
        )
    elif metrics is not None or options.keys() - _HOW_TO_RUN:
        unused = "metrics" if metrics is not None else min(options.keys() - _HOW_TO_RUN)
        raise OptionError(
            f"these results are scored already, so {unused} has no effect",
            Remedy("leave out {}", **{unused: None}),
        )
    reports = {name: reports[name] for name in results}
    check_alike(reports)
    return Comparison(reports, by, seed)
