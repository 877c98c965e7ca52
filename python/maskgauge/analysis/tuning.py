"""Choosing a segmenter's parameters, or a soft prediction's threshold."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from maskgauge import _core
from maskgauge.analysis.comparison import Comparison, check_score
from maskgauge.analysis.sources import ONLY_SEQUENCE, as_report, choose_score, is_path, metrics_for
from maskgauge.errors import EncodingError, OptionError, Remedy
from maskgauge.evaluation.evaluate import evaluate_many
from maskgauge.evaluation.report import Report
from maskgauge.files.encoding.census import Census
from maskgauge.files.encoding.levels import (
    FLOATS,
    check_float_scale,
    check_tops,
    cut_levels,
    levels_of,
)
from maskgauge.scoring.axes import frames_of, in_step, is_array
from maskgauge.scoring.metrics import Labels, Mask, Metrics, Spacing, make_gauge
from maskgauge.scoring.results import Table

Setting = dict[str, Any]
THRESHOLDS = tuple(step / 20 for step in range(1, 20))
MOST_SETTINGS = 1024  # Each is tested against each.


class Tuning(Comparison):
    """What `tune` and `sweep` give: a `Comparison` of settings.

    Attributes:
        parameters: Each setting's keywords by its name, in the grid's order.

    Examples:
        >>> list(sweep([[[0, 0, 1]]], [[[0.1, 0.4, 0.9]]], [0.3, 0.6]).parameters)
        ['threshold=0.3', 'threshold=0.6']
    """

    def __init__(
        self, settings: Sequence[Setting], reports: Sequence[Report], by: str | None
    ) -> None:
        self.parameters: dict[str, Setting] = {}
        for index, setting in enumerate(settings):
            name = _name(setting)
            self.parameters[f"{name} #{index}" if name in self.parameters else name] = setting
        super().__init__(dict(zip(self.parameters, reports, strict=True)), by)

    @property
    def best(self) -> Setting:
        """The keywords that rank first."""
        return self.parameters[self.ranking[0].name]

    def _method_columns(self) -> dict[str, list[Any]]:
        settings = [self.parameters[name] for name in self.reports]
        taken = ("rank", self.by, "low", "high")
        return {
            f"{key} (parameter)" if key in taken else key: [_shown(x[key]) for x in settings]
            for key in settings[0]
        }


def _shown(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, (int, float)) else getattr(value, "__name__", str(value))


def _name(setting: Setting) -> str:
    return ", ".join(f"{key}={_shown(value)}" for key, value in setting.items())


def _settings(grid: Mapping[str, Iterable[Any]]) -> list[Setting]:
    if not isinstance(grid, Mapping) or not grid:
        raise TypeError(
            f'grid must map parameters to values, as {{"window": [3, 5]}}; got {grid!r}'
        )
    axes = {}
    for key, values in grid.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"grid[{key!r}] must list the values to try, as [{values!r}]")
        axes[key] = values.tolist() if isinstance(values, np.ndarray) else list(values)
        if not axes[key]:
            raise ValueError(f"there is no {key} to try; give at least one value")
    if (count := math.prod(map(len, axes.values()))) > MOST_SETTINGS:
        raise ValueError(f"there are {count} settings to try; the limit is {MOST_SETTINGS}")
    return [dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values())]


def _sequences(sources: dict[str, Any], stills: bool) -> Iterator[tuple[str, Iterable[Any]]]:
    """Each sequence's name, and its pairs of an input and a reference."""
    (what, inputs), (_, references) = sources.items()
    if not isinstance(inputs, Mapping) and not isinstance(references, Mapping):
        inputs, references = {ONLY_SEQUENCE: inputs}, {ONLY_SEQUENCE: references}
    if not all(isinstance(x, Mapping) for x in (inputs, references)) or {*inputs} != {*references}:
        raise ValueError(f"{what} and references must both be one sequence, or name the same ones")
    for name in references:
        frames, masks = inputs[name], frames_of(references[name], "references")
        # The segmenter knows its inputs, be they colour images, tensors or file names.
        if not isinstance(frames, Iterable) or isinstance(frames, (str, memoryview)):
            frames = frames_of(frames, what)
        pairs = in_step({what: frames, "references": masks})
        if stills:
            yield from ((f"{name}/{index}", [pair]) for index, pair in enumerate(pairs))
        else:
            yield name, pairs


def _score_settings(
    start: Callable[[Setting], Callable[[Any], Mask]],
    settings: Sequence[Setting],
    sources: dict[str, Any],
    by: str | None,
    *,
    soft: _SoftFrames | None = None,
    metrics: Metrics = None,
    valid: Mask | None = None,
    stills: bool = False,
    **options: Any,
) -> Tuning:
    """Takes each frame through all settings, so that its reference is prepared once."""
    gauge = make_gauge(metrics_for(by, metrics), **options)
    by = choose_score(by, gauge.names)
    tables: list[dict[str, Table]] = [{} for _ in settings]
    only_overlap = all(metric["family"] == "overlap" for metric in gauge.metrics)
    by_histogram = soft is not None and only_overlap and options.get("labels") is None
    for sequence, pairs in _sequences(sources, stills):
        runs = [(setting, start(setting), _core.Scorer(gauge)) for setting in settings]
        for index, (frame, mask) in enumerate(pairs):
            source = soft.take(frame) if soft else frame
            if soft and by_histogram:
                cuts = _core.measure_thresholds(gauge, mask, source, soft.levels(source), valid)
                for (_, _, scorer), measurement in zip(runs, cuts, strict=True):
                    scorer.record(measurement)
                continue
            # A Reference would lose the levels that a soft family needs.
            keep = gauge.soft or isinstance(mask, _core.Reference)
            reference = mask if keep else _core.Reference(mask)
            for setting, segment, scorer in runs:
                try:
                    scorer.push(reference, segment(source), valid)
                except Exception as error:
                    error.add_note(f"in frame {index} of {sequence}, with {_name(setting)}")
                    raise
        for own, (_, _, scorer) in zip(tables, runs, strict=True):
            own[sequence] = Table(scorer, gauge)
    if not any(table.summary().frames for table in tables[0].values()):
        raise ValueError("references is empty; give at least one frame")
    return Tuning(settings, [as_report(each) for each in tables], by)


def tune(
    segment: Callable[..., Any],
    grid: Mapping[str, Iterable[Any]],
    frames: Any,
    references: Any,
    by: str | None = None,
    *,
    metrics: Metrics = None,
    stateful: bool = False,
    stills: bool = False,
    labels: Labels = None,
    ignore: int | Iterable[int] = (),
    valid: Mask | None = None,
    spacing: Spacing = None,
    threads: int | None = None,
) -> Tuning:
    """Calls `segment(frame, **setting)` with every combination in `grid`, and ranks the settings.

    Args:
        segment: Gives a frame's mask. It gets a copy of an array, which it may change.
        grid: For each keyword of `segment`, the values to try.
        frames: One sequence, as an array or any iterable, or a dict of sequences by name.
        references: The true masks, in the same form. Both are gone through once.
        by: The score to rank by, in its own direction. By default, `quality`.
        stateful: For a segmenter that remembers earlier frames: `segment(**setting)` makes a new
            one for each sequence, which is then called with each frame.
        stills: The frames are unrelated images.
        valid: One mask of the pixels to score, for all frames.

    The other arguments are those of `score_sequence`.

    Returns:
        A comparison of the settings, whose `best` holds the keywords that rank first.

    Examples:
        >>> frames, references = np.array([[[0, 4, 9]]]), [[[0, 0, 1]]]
        >>> tune(lambda frame, least: frame >= least, {"least": [2, 6]}, frames, references).best
        {'least': 6}
    """
    if not callable(segment):
        raise TypeError(f"segment must be callable, got {type(segment).__name__}")

    def start(setting: Setting) -> Callable[[Any], Any]:
        run = segment(**setting) if stateful else partial(segment, **setting)
        return lambda frame: run(deepcopy(frame) if is_array(frame) else frame)

    return _score_settings(
        start,
        _settings(grid),
        {"frames": frames, "references": references},
        by,
        metrics=metrics,
        valid=valid,
        stills=stills,
        labels=labels,
        ignore=ignore,
        spacing=spacing,
        threads=threads,
    )


class _SoftFrames:
    """Cuts arrays, and checks that the thresholds are on their scale, as it is done for files."""

    def __init__(self, thresholds: Sequence[float], white: float | None) -> None:
        self._thresholds, self._white = thresholds, white
        self._census = Census()

    def take(self, frame: Any) -> Any:
        levels = _core.as_array(frame, "predictions")
        if math.isnan(top := float(levels.max(initial=0))):
            raise EncodingError("predictions holds NaN; replace that with 0")
        if self._white is None and levels.dtype.kind == "f":
            self._census.add_top(0, top)
            check_float_scale(levels, top, self._thresholds)
        elif self._white is None:
            self._census.add_top(_white_of(levels), top)
        return levels

    def cut(self, levels: Any, threshold: float) -> Any:
        return cut_levels(levels, threshold, self._white or _white_of(levels))

    def levels(self, frame: Any) -> list[float]:
        """The thresholds on the frame's scale."""
        return levels_of(self._thresholds, self._white or _white_of(frame), frame.dtype)

    def check_all(self) -> None:
        check_tops(self._census.tops, min(self._thresholds))


def _white_of(levels: Any) -> float:
    return np.iinfo(levels.dtype).max if levels.dtype in (np.uint8, np.uint16) else FLOATS


def sweep(
    references: Any,
    predictions: Any,
    thresholds: Iterable[float] = THRESHOLDS,
    by: str | None = None,
    *,
    metrics: Metrics = None,
    **options: Any,
) -> Tuning:
    """Ranks the thresholds at which to cut soft predictions. The object is all from the value up.

    If `metrics` is overlap alone, all thresholds come from one histogram of each frame.

    Args:
        references: A path, or arrays in the forms that `tune` takes.
        predictions: The soft masks, likewise.
        thresholds: The values to try. One of at most 1 is a share of white.
        by: The score to rank by. By default, `quality`.
        metrics: The score families, as for `score`.
        **options: For paths the keywords of `evaluate`, and for arrays those of `tune` and `white`.

    Returns:
        The ranking, with the best threshold in `best`.

    Examples:
        >>> sweep([[[0, 0, 1]]], [[[0.1, 0.4, 0.9]]], [0.3, 0.6]).best
        {'threshold': 0.6}
    """
    settings = _settings({"threshold": thresholds})
    cuts = [float(setting["threshold"]) for setting in settings]
    if not all(map(math.isfinite, cuts)):
        raise ValueError(f"thresholds must be finite numbers, got {cuts}")
    if options.pop("threshold", None) is not None:
        raise ValueError("a sweep tries many thresholds; list them in thresholds")
    if make_gauge(metrics_for(by, metrics)).soft:
        raise OptionError(
            "the soft families score the levels without a cut, so no threshold changes them",
            Remedy("rank by a score of binary masks, as in {}", by="iou", metrics="overlap"),
        )
    if not is_path(references) and not is_path(predictions):
        sources = {"predictions": predictions, "references": references}
        soft = _SoftFrames(cuts, options.pop("white", None))
        tuning = _score_settings(
            lambda setting: partial(soft.cut, **setting),
            settings,
            sources,
            by,
            soft=soft,
            metrics=metrics,
            **options,
        )
        soft.check_all()
        return tuning
    metrics = make_gauge(metrics_for(by, metrics)).metrics
    check_score(by, metrics, options)
    reports = evaluate_many(references, [predictions], metrics, thresholds=cuts, **options)
    return Tuning(settings, reports, by)
