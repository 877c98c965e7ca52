"""Scoring the files of one or several predictions against those of a reference."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar, Unpack

from maskgauge._core import default_threads
from maskgauge.evaluation import proposals
from maskgauge.evaluation.measure import Candidate, Method, Tally
from maskgauge.evaluation.plan import Unit, make_plan
from maskgauge.evaluation.report import Report
from maskgauge.evaluation.settings import Options, Settings
from maskgauge.evaluation.share import Share
from maskgauge.evaluation.summaries import record, summarize
from maskgauge.evaluation.workers import Job, Progress, Workers
from maskgauge.files.encoding.values import (
    Reading,
    Rules,
    Seen,
    final_readings,
    first_reading,
    objects_of,
)
from maskgauge.files.output import StrPath
from maskgauge.scoring.metrics import Metrics

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
Key: TypeAlias = tuple[int, int]  # the indices of a unit and of a prediction


def evaluate(
    reference: StrPath,
    prediction: StrPath,
    metrics: Metrics = None,
    *,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Report:
    """Scores the masks at one path against those at another.

    A path is a file, a folder of frames, a folder of such folders, or a zip of either. `protocol`
    is "davis", "davis-unsupervised" or "cdnet"; `Options` lists the other keywords, which are those
    of `maskgauge score`. With an `executor`, its workers read the files, so they must see them at
    the same paths. `progress` is called with the frames done and their total.

    Raises ValueError, naming the files and the remedy, for whatever is missing, damaged or
    ambiguous. The result is the same for any executor or number of threads.
    """
    common: dict[str, Any] = {"executor": executor, "threads": threads, "progress": progress}
    return evaluate_many(reference, [prediction], metrics, **common, **options)[0]


def evaluate_many(
    reference: StrPath,
    predictions: Sequence[StrPath],
    metrics: Metrics = None,
    *,
    thresholds: Sequence[float] | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> list[Report]:
    """As `evaluate`, with a report for each prediction, and each reference read once.

    With `thresholds`, each prediction gets a report for each in turn, and is itself read once.
    """
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(
            f"unknown keyword {min(unknown)!r}; see {', '.join(Options.__annotations__)}"
        )
    if isinstance(predictions, (str, os.PathLike)) or not all(
        isinstance(path, (str, os.PathLike)) for path in (reference, *predictions)
    ):
        raise TypeError("reference and prediction must be paths; for arrays, use score_sequence")
    if threads is not None and operator.index(threads) < 1:
        raise ValueError(f"threads must be at least 1, got {threads}")
    common = Settings(metrics, **options)
    cuts = [common] if thresholds is None else [replace(common, threshold=x) for x in thresholds]
    paths, settings = [path for path in predictions for _ in cuts], cuts * len(predictions)
    if not paths:
        raise ValueError("there is nothing to score; give at least one prediction and threshold")

    units, notes = make_plan(reference, paths, common)
    workers = Workers(executor, threads or default_threads(), progress)
    scored = _score(units, settings, workers)
    return [
        Report(
            reference=os.path.abspath(reference),
            prediction=os.path.abspath(path),
            settings=dict(vars(settings[which])),
            notes=notes[which],
            readings={
                unit.name: _plain(scored.readings[index, which]) for index, unit in enumerate(units)
            },
            **summarize([scored.outcomes[i, which] for i in range(len(units))], settings[which]),
        )
        for which, path in enumerate(paths)
    ]


def _plain(reading: Reading) -> list[list[list[Any]]]:
    def entries(meaning: dict[Any, int]) -> list[list[Any]]:
        return sorted(([*value, label] for value, label in meaning.items()), key=repr)

    return [entries(meaning) for meaning in reading]


class _Passes(Generic[T]):
    """Measures units, and makes an outcome of each as soon as its last frame is in.

    What values mean is known only once all have been seen, but one frame's values nearly always
    suggest the same. So frames are measured as their own values suggest, and the few units for
    which that proves wrong are measured again.
    """

    def __init__(
        self,
        units: Sequence[Unit],
        rules: Sequence[Rules],
        measure: Callable[[Sequence[Job]], Any],
        conclude: Callable[[Key, Tally, Reading], T],
    ) -> None:
        self._units, self._rules, self._measure, self._conclude = units, rules, measure, conclude
        self._seen: dict[Key, Seen] = {}
        self.readings: dict[Key, Reading] = {}
        self.outcomes: dict[Key, T] = {}

    def settle(self) -> _Passes[T]:
        every = range(len(self._units))
        self.run({(index, which): None for index in every for which in range(len(self._rules))})
        revised = {}
        for which, rules in enumerate(self._rules):
            seen = {self._units[index].name: self._seen[index, which] for index in every}
            for index, reading in enumerate(final_readings(seen, rules).values()):
                if reading != self.readings.get((index, which)):
                    revised[index, which] = reading
        return self.run(revised)

    def run(self, readings: dict[Key, Any]) -> _Passes[T]:
        by_unit: dict[int, list[int]] = {}
        for index, which in sorted(readings):
            by_unit.setdefault(index, []).append(which)

        def job(index: int) -> Job:
            unit = self._units[index]
            chosen = (
                (unit.predictions[x], self._rules[x], readings[index, x]) for x in by_unit[index]
            )
            return Job(unit, [Candidate(*each) for each in chosen])

        with closing(self._measure(list(map(job, by_unit)))) as measured:
            for (index, chosen), tallies in zip(by_unit.items(), measured, strict=True):
                for which, tally in zip(chosen, tallies, strict=True):
                    self._take((index, which), tally, readings[index, which])
        return self

    def _take(self, key: Key, tally: Tally, reading: Reading | None) -> None:
        if reading is None:
            first, second = ({value for value, _ in applied} for applied in tally.applied)
            self._seen[key] = first | tally.given, second
            reading = first_reading(self._seen[key], self._rules[key[1]])
        if all(x <= y.items() for x, y in zip(tally.applied, reading, strict=True)):
            self.readings[key] = reading
            self.outcomes[key] = self._conclude(key, tally, reading)


def _labels_to_score(reading: Reading, settings: Settings) -> Any:
    if settings.description.objects != "either":
        return sorted(objects_of(reading.reference))
    if settings.labels is not None:
        return settings.labels
    labels = objects_of(reading.reference) | objects_of(reading.prediction)
    return "all" if len(labels) > 1 else list(labels) or [1]  # Binary masks get a row a frame.


def _score(units: Sequence[Unit], settings: Sequence[Settings], workers: Workers) -> _Passes[Share]:
    protocol, rules = settings[0].description, [each.rules() for each in settings]
    method = Method(settings[0].metrics, settings[0].spacing, protocol.void == "erased")

    def recorded(key: Key, tally: Tally, reading: Reading) -> Share:
        return record(
            units[key[0]],
            tally.earlier,
            _labels_to_score(reading, settings[key[1]]),
            settings[key[1]],
        )

    scoring = _Passes(units, rules, partial(workers.measure, method=method), recorded)
    if protocol.objects != "matched":
        return scoring.settle()
    survey = proposals.survey_method(method)

    def assigned(key: Key, tally: Tally, reading: Reading) -> Reading:
        return proposals.assign(units[key[0]].name, tally, reading)

    matching = _Passes(units, rules, partial(workers.measure, method=survey), assigned)
    return scoring.run(matching.settle().outcomes)
