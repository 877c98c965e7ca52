"""Finding the gain that suits a segmenter at each contrast."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from maskgauge import _core
from maskgauge._core import K21, K22
from maskgauge.tracking.characterization import packed_result, packed_shape
from maskgauge.tracking.contrast import LOCAL_MARGIN, Contrast
from maskgauge.tracking.fitting import monotone_curve
from maskgauge.tracking.gain_schedule import GainSchedule, GainSweep
from maskgauge.tracking.segmenters import Segmenter, make_segmenter, segmenter_name
from maskgauge.tracking.shape_filter import FilterStep, ShapeFilter
from maskgauge.tracking.shapes import builtin_sequences
from maskgauge.tracking.simulation import INSIDE, OUTSIDE, Gaussian, noise_levels, noisy_image
from maskgauge.tracking.trials import Progress, ordered_map

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from maskgauge._core import _Mask
    from maskgauge.tracking.characterization import Shape

# An image, its prediction, and its reference, which is None where the frame is not annotated.
# All three are None for a frame that is missing.
Triple: TypeAlias = "tuple[ArrayLike | None, _Mask | None, _Mask | None]"

GAINS = (0.1, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, 1.0)
# Real frames are grouped by contrast, as simulated ones are by their noise.
MOST_GROUPS = 10
FRAMES_PER_GROUP = 10


class _Sample(NamedTuple):
    """One frame, as the filter saw and scored it at each gain."""

    run: int
    contrasts: list[float]
    errors: list[float]


def calibrate_gain(
    sequences: Iterable[Iterable[Shape]] | None = None,
    segmenter: Segmenter | str | None = None,
    *,
    noise: float | Iterable[float] | None = None,
    inside: Gaussian = INSIDE,
    outside: Gaussian = OUTSIDE,
    seed: int = 0,
    gains: Iterable[float] = GAINS,
    margin: float | None = LOCAL_MARGIN,
    bins: int | None = None,
    range: tuple[float, float] | None = None,
    k21: float = K21,
    k22: float = K22,
    threads: int | None = None,
    progress: Progress | None = None,
) -> GainSchedule:
    """Finds a segmenter's gain schedule, from simulated noise on sequences of true masks.

    At each level of noise, every frame is drawn, segmented and filtered at each gain. The gain with
    the least mean Laplace error is kept, and a schedule that never rises is fitted through those.

    Args:
        sequences: Each a list of binary masks. By default, `builtin_sequences()`.
        segmenter: As for `characterize`.
        noise: The deviations of the added noise. By default twelve, from faint to drowning.
        inside: The mean and deviation of the grey levels within a shape.
        outside: The same outside it.
        seed: One seed gives one result, whatever the threads.
        gains: Those to try.
        margin: How beta is measured, as in `bhattacharyya`.
        bins: Likewise.
        range: Likewise.
        k21: The filter's setting of that name, which the schedule keeps.
        k22: Likewise.
        threads: By default, all usable CPUs.
        progress: Called with the work done and its total.

    Returns:
        The schedule, with the errors that were measured as its `sweep`.

    Examples:
        >>> import maskgauge as mg
        >>> schedule = calibrate_gain(mg.builtin_sequences(1, 8), noise=[4, 45], gains=[0.3, 1])
        >>> schedule.gains
        (1.0, 0.3)
    """
    segment = make_segmenter(segmenter, inside, outside)
    levels = noise_levels(noise, inside, outside)
    truths = _read_sequences(builtin_sequences(4, 24) if sequences is None else sequences)
    sweep = _Sweep(gains, Contrast(margin=margin, bins=bins, range=range), k21, k22)

    def simulated(level: int, sequence: int) -> Iterator[Triple]:
        for frame, truth in enumerate(truths[sequence]):
            key = (seed, level, sequence, frame)
            image = noisy_image(truth, levels[level], inside=inside, outside=outside, seed=key)
            # A copy, since a segmenter may write to its argument.
            prediction = segment(image.copy())
            packed_result(prediction, image)  # Only for its checks: the filter takes it as it is.
            yield image, prediction, truth

    runs = (simulated(*run) for run in np.ndindex(len(levels), len(truths)))
    samples = sweep.run(runs, threads, progress, len(levels) * sum(map(len, truths)))
    groups = [list(group) for _, group in groupby(samples, lambda each: each.run // len(truths))]
    inside, outside = _core.scene(inside, outside)
    scene = {"noise": levels, "inside": list(inside), "outside": list(outside), "seed": int(seed)}
    return sweep.fit(groups, {"segmenter": segmenter_name(segment), **scene})


def fit_gain(
    sequences: Iterable[Iterable[Triple]],
    *,
    segmenter: str = "",
    gains: Iterable[float] = GAINS,
    margin: float | None = LOCAL_MARGIN,
    bins: int | None = None,
    range: tuple[float, float] | None = None,
    k21: float = K21,
    k22: float = K22,
    threads: int | None = None,
    progress: Progress | None = None,
) -> GainSchedule:
    """Finds a gain schedule from real footage.

    The frames are grouped by contrast, and then treated as in `calibrate_gain`.

    Args:
        sequences: Each a list of (image, prediction, reference). A reference may be None: that
            frame is filtered but not scored.
        segmenter: A name, which the schedule keeps.
        gains: Those to try.
        margin: How beta is measured, as in `bhattacharyya`.
        bins: Likewise.
        range: Likewise.
        k21: The filter's setting of that name, which the schedule keeps.
        k22: Likewise.
        threads: By default, all usable CPUs.
        progress: Called with the work done and its total.

    Returns:
        The schedule.

    Examples:
        >>> import maskgauge as mg
        >>> [masks] = mg.builtin_sequences(1, 12)
        >>> triples = [(mg.noisy_image(mask, 5), mask, mask) for mask in masks]
        >>> fit_gain([triples], gains=[0.3, 1])(0.5)
        1.0
    """
    sweep = _Sweep(gains, Contrast(margin=margin, bins=bins, range=range), k21, k22)
    runs = list(sequences)
    total = sum(len(run) for run in runs if isinstance(run, Sized))
    samples = sweep.run(runs, threads, progress, total)
    order = np.argsort([np.median(each.contrasts) for each in samples], kind="stable")
    count = min(max(len(samples) // FRAMES_PER_GROUP, 1), MOST_GROUPS)
    groups = [[samples[index] for index in part] for part in np.array_split(order, count)]
    return sweep.fit(groups, {"segmenter": segmenter})


def _read_sequences(sequences: Iterable[Iterable[Shape]]) -> list[list[_core.PackedMask]]:
    """Packed, as each mask is wanted again at every level of noise."""
    truths: list[list[_core.PackedMask]] = []
    for index, sequence in enumerate(sequences):
        truths.append([])
        for frame, mask in enumerate(sequence):
            name = f"sequences[{index}][{frame}]"
            packed = packed_shape(mask, name, "a list of sequences, each a list of masks")
            if frame > 0 and packed.shape != truths[-1][0].shape:
                raise ValueError(
                    f"{name} has the shape {packed.shape}, but the frames before it "
                    f"{truths[-1][0].shape}; give each size a sequence of its own"
                )
            truths[-1].append(packed)
    return truths


class _Sweep:
    """Filters the same measurements at several gains."""

    def __init__(self, gains: Iterable[float], contrast: Contrast, k21: float, k22: float) -> None:
        self.contrast = contrast
        # Level schedules, so that each filter measures contrast as the final one will.
        level = [GainSchedule([0], [gain], contrast=self.contrast) for gain in gains]
        if not level:
            raise ValueError("gains is empty; give the gains to try, such as [0.3, 0.6, 1]")
        self.gains = [each.gains[0] for each in level]
        self.filters = [ShapeFilter(each, k21=k21, k22=k22) for each in level]
        self.settings = {"k21": float(k21), "k22": float(k22)}
        self.gauge = _core.Gauge(["laplace"], threads=1)

    def run(
        self,
        runs: Iterable[Iterable[Triple]],
        threads: int | None,
        progress: Progress | None,
        total: int,
    ) -> list[_Sample]:
        """Frames are filtered here, in order. Scoring takes far longer, and goes to the pool."""
        samples = []
        for done, sample in enumerate(ordered_map(self._score, self._filter(runs), threads), 1):
            if sample is not None:
                samples.append(sample)
            if progress is not None:
                progress(done, max(done, total))
        return samples

    def _filter(
        self, runs: Iterable[Iterable[Triple]]
    ) -> Iterator[tuple[int, list[FilterStep], _Mask | None]]:
        for run, triples in enumerate(runs):
            for each in self.filters:
                each.reset()
            for frame, triple in enumerate(triples):
                if not isinstance(triple, (tuple, list)) or len(triple) != 3:
                    raise ValueError(
                        "sequences must be a list of sequences, each a list of (image, prediction, "
                        f"reference); frame {frame} of sequence {run} is not such a triple"
                    )
                image, prediction, reference = triple
                steps = [each.update(prediction, image) for each in self.filters]
                if not isinstance(reference, (_core.PackedMask, _core.Reference, type(None))):
                    reference = np.array(reference)  # Its owner may reuse it before it is scored.
                yield run, steps, reference

    def _score(self, frame: tuple[int, list[FilterStep], _Mask | None]) -> _Sample | None:
        run, steps, reference = frame
        seen = [step.contrast for step in steps if not math.isnan(step.contrast)]
        if reference is None or not seen or all(step.status == "started" for step in steps):
            return None  # The frame says nothing about the gain.
        # As in a summary, no distance counts for more than the diagonal.
        diagonal = math.hypot(*steps[0].mask.shape)
        errors = [self.gauge.measure(reference, step.mask).values[0, 0] for step in steps]
        contrasts = [seen[0] if math.isnan(step.contrast) else step.contrast for step in steps]
        return _Sample(run, contrasts, [min(error, diagonal) for error in errors])

    def fit(self, groups: Sequence[Sequence[_Sample]], settings: dict[str, Any]) -> GainSchedule:
        groups = [group for group in groups if group]
        if not groups:
            raise ValueError(
                "there is nothing to calibrate on: give a sequence in which the segmenter finds "
                "the object on two frames or more, and those frames' references"
            )
        errors: list[NDArray[np.float64]] = []
        contrasts = []
        for group in groups:
            errors.append(np.mean([each.errors for each in group], axis=0))
            # The contrast that the filter will see, when it runs at the gain that it should.
            best = int(np.argmin(errors[-1]))
            contrasts.append(float(np.median([each.contrasts[best] for each in group])))
        sweep = GainSweep(contrasts, self.gains, [row.tolist() for row in errors])
        knots, gains = monotone_curve(
            contrasts, sweep.best_gains(), weights=list(map(len, groups)), increasing=False
        )
        return GainSchedule(
            knots.tolist(),
            np.clip(gains, min(self.gains), max(self.gains)).tolist(),
            contrast=self.contrast,
            settings={**settings, **self.settings},
            sweep=sweep,
        )
