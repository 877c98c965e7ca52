"""Scoring a stream of frames in constant memory."""

from __future__ import annotations

from collections.abc import Iterable
from copy import deepcopy
from typing import Self

from maskgauge import _core
from maskgauge.scoring.metrics import Labels, Mask, Metrics, Spacing, make_gauge
from maskgauge.scoring.results import Scores, Summary, Table


class _Stream:
    def __init__(self, gauge: _core.Gauge) -> None:
        self._gauge = gauge
        self._metrics = gauge.metrics
        self._scorer = _core.Scorer(gauge)

    def __copy__(self) -> Self:
        return deepcopy(self)  # A shallow copy would add its frames to this scorer too.

    def end_sequence(self) -> None:
        """Closes the current objects: the next frame starts a new sequence."""
        self._scorer.end_sequence()

    def summary(self) -> Summary:
        """The means over frames, then over objects, of all that was seen so far."""
        return Summary(self._scorer.summary(), self._gauge)

    def reset(self) -> None:
        """Forgets every frame."""
        self._scorer.reset()

    def merge(self, other: _Stream) -> None:
        """Adds the sequences that `other` has seen, as whole ones. The settings must be equal."""
        if not isinstance(other, _Stream):
            raise TypeError(f"other must be a {type(self).__name__}, got {type(other).__name__}")
        self._scorer.merge(other._scorer)


class Scorer(_Stream):
    """Scores binary masks frame by frame. It can be pickled. The arguments are those of `score`.

    >>> scorer = Scorer(["perceptual"])
    >>> scorer.update([[0, 1]], [[0, 1]])["zeta"]
    0.5
    >>> scorer.summary()["quality"]
    1.0
    """

    def __init__(
        self,
        metrics: Metrics = None,
        *,
        ignore: int | Iterable[int] = (),
        spacing: Spacing = None,
        threads: int | None = None,
    ) -> None:
        super().__init__(make_gauge(metrics, ignore=ignore, spacing=spacing, threads=threads))

    def update(
        self,
        reference: Mask,
        prediction: Mask,
        *,
        valid: Mask | None = None,
        frame: int | None = None,
    ) -> Scores:
        """Scores the next frame. A gap in the `frame` numbers restarts the temporal terms.

        A frame that is refused leaves the scorer as it was.
        """
        scores = Scores()
        self._scorer.update(reference, prediction, valid, frame, scores)
        scores.metrics = self._metrics
        return scores


class LabelScorer(_Stream):
    """A `Scorer` for label images. The arguments are those of `score_labels`."""

    def __init__(
        self,
        metrics: Metrics = None,
        *,
        labels: Labels = "all",
        ignore: int | Iterable[int] = (),
        spacing: Spacing = None,
        threads: int | None = None,
    ) -> None:
        super().__init__(
            make_gauge(metrics, labels=labels, ignore=ignore, spacing=spacing, threads=threads)
        )

    def update(
        self,
        reference: Mask,
        prediction: Mask,
        *,
        valid: Mask | None = None,
        frame: int | None = None,
    ) -> Table:
        """Scores the next frame: a row for each object that the sequence has shown so far."""
        self._scorer.push(reference, prediction, valid, frame)
        return Table(self._scorer, self._gauge)
