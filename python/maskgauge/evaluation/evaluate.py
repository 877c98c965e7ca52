"""Scoring the files of one or several predictions against those of a reference."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from maskgauge._core import default_threads
from maskgauge.errors import OptionError
from maskgauge.evaluation.plan import make_plan
from maskgauge.evaluation.report import Report
from maskgauge.evaluation.resume import Store
from maskgauge.evaluation.run import Run
from maskgauge.evaluation.settings import Options, Settings
from maskgauge.evaluation.stretch import Watcher
from maskgauge.evaluation.thresholds import sweep_methods
from maskgauge.evaluation.workers import Progress, Workers
from maskgauge.files.output import StrPath
from maskgauge.scoring.metrics import Metrics

if TYPE_CHECKING:
    from concurrent.futures import Executor


def evaluate(
    reference: StrPath,
    prediction: StrPath,
    metrics: Metrics = None,
    *,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    resume: StrPath | None = None,
    keep_going: bool = False,
    names: StrPath | Mapping[Any, Any] | None = None,
    attributes: StrPath | Mapping[str, Iterable[str]] | None = None,
    **options: Unpack[Options],
) -> Report:
    """Scores the masks at one path against those at another, as `maskgauge score` does.

    The result is the same, bit for bit, for any executor or number of threads.

    Args:
        reference: A file, a folder of frames, a folder of such folders, or a zip of these.
        prediction: The same, for the masks to score.
        metrics: The score families, as for `score`.
        executor: Its workers read the files, so they must see them at the same paths.
        threads: The most threads to use without an executor. By default, one for each CPU.
        progress: Is called with the number of frames done and their total.
        resume: A folder that keeps each finished sequence. The next run with it scores only those
            whose files or settings have changed.
        keep_going: Leave out what cannot be read, and list it in the report's `failures`.
        names: The names of the labels, as `Report.with_names` takes them.
        attributes: The tags of the sequences, as `Report.with_attributes` takes them.
        **options: The options of `maskgauge score` that say how to read the files, such as
            `protocol`, `stills`, `labels`, `ignore` and `threshold`.

    Returns:
        A row for each frame and object, their summaries, and how they were made.

    Raises:
        InputError: A file is missing, damaged or ambiguous. It names the file and the remedy.

    Examples:
        >>> import numpy as np, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     np.save(f"{folder}/truth.npy", [[1, 1, 1, 1, 0]])
        ...     np.save(f"{folder}/mask.npy", [[0, 1, 1, 1, 0]])
        ...     report = evaluate(f"{folder}/truth.npy", f"{folder}/mask.npy", "overlap")
        >>> report.summary()["iou"]
        0.75
    """
    how: dict[str, Any] = {"executor": executor, "threads": threads, "progress": progress}
    how |= {"resume": resume, "keep_going": keep_going}
    (report,) = evaluate_many(reference, [prediction], metrics, **how, **options)
    report = report if names is None else report.with_names(names)
    return report if attributes is None else report.with_attributes(attributes)


def evaluate_many(
    reference: StrPath,
    predictions: Sequence[StrPath],
    metrics: Metrics = None,
    *,
    thresholds: Sequence[float] | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    resume: StrPath | None = None,
    keep_going: bool = False,
    watch: Callable[[str, Settings], Watcher | None] | None = None,
    **options: Unpack[Options],
) -> list[Report]:
    """As `evaluate`, with a report for each prediction, and each reference read once.

    With `thresholds`, each prediction gets a report for each in turn, and is itself read once.
    `watch` is given each prediction's path and settings, unless there is an executor.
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
        raise OptionError(f"threads must be at least 1, got {threads}")
    common = Settings(metrics, **options)
    cuts = [common] if thresholds is None else [replace(common, threshold=x) for x in thresholds]
    paths, settings = [path for path in predictions for _ in cuts], cuts * len(predictions)
    if not paths:
        raise OptionError("there is nothing to score; give at least one prediction and threshold")

    plan = make_plan(reference, paths, common, keep_going, settings)
    watchers = []
    if watch and not executor:
        watchers = list(map(watch, map(os.path.abspath, paths), settings))
    methods, clips = [each.method() for each in settings], plan.clips
    # Results that are kept or watched are those of single thresholds.
    if thresholds is not None and resume is None and not any(watchers):
        methods, clips = sweep_methods(common, thresholds, clips) or (methods, clips)
    total = sum(len(clip.frames) for clip in clips)
    with Workers(executor, threads or default_threads(), total, progress) as workers:
        run = Run(methods, workers, None if resume is None else Store(resume), keep_going, watchers)
        run.score(clips)
    run.check_scored(plan.failures)

    fields = (
        {
            "settings": dict(vars(own)),
            "readings": run.readings(which, own.threshold),
            "names": method.names(clips[0]) | common.region_names(),
            "failures": [*plan.failures, *run.failures],
            **method.summarize(shares),
        }
        for which, method in enumerate(methods)
        for own, shares in method.by_report(run.shares[which])
    )
    return [
        Report(
            reference=os.path.abspath(reference),
            prediction=os.path.abspath(path),
            notes=notes,
            **own,
        )
        for path, notes, own in zip(paths, plan.notes, fields, strict=True)
    ]
