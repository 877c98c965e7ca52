"""What scoring returns: one object's scores, a table of them, and a summary."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from maskgauge import _core
from maskgauge.display import Printable, Tabular
from maskgauge.scoring.soft import named_curves

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

Settings: TypeAlias = Sequence[Mapping[str, Any]]


def normalization_note(metrics: Settings) -> str:
    """Names the perceptual normalizations in use, for a table's caption."""
    return "; ".join(
        f"normalization{metric['suffix']}: {metric['normalization']}"
        for metric in metrics
        if "normalization" in metric
    )


class Scores(Printable, dict[str, float]):
    """One object's scores: a dict by name, which prints as a table.

    Attributes:
        metrics: The families and parameters that gave the scores.

    Examples:
        >>> from maskgauge import score
        >>> scores = score([[1, 1]], [[1, 0]], ["overlap"])
        >>> scores["iou"], scores.metrics[0]["family"]
        (0.5, 'overlap')
    """

    metrics: Settings

    def tabular(self) -> Tabular:
        return Tabular({"score": list(self), "value": list(self.values())}, self._caption())

    def _caption(self) -> str:
        return normalization_note(self.metrics)


class Summary(Scores):
    """Each score's mean over frames, and then over objects.

    No distance counts for more than the frame's diagonal.

    Attributes:
        frames: How many frames were seen.
        objects: How many objects the means are over.
        infinite: For each score that had any, how many infinite values counted as the diagonal.

    Examples:
        >>> from maskgauge import score_labels
        >>> summary = score_labels([[1, 1, 2, 2]], [[1, 1, 2, 0]]).summary()
        >>> summary["iou"], summary.objects
        (0.75, 2)
    """

    def __init__(self, summary: _core.Summary, gauge: _core.Gauge) -> None:
        super().__init__(zip(gauge.names, summary.means, strict=True))
        self.metrics = gauge.metrics
        self.infinite = {
            name: count for name, count in zip(self, summary.infinite, strict=True) if count
        }
        self.objects = summary.objects
        self.frames = summary.frames
        self._curves = summary.curves

    @property
    def curves(self) -> dict[str, NDArray[np.float64]]:
        """The saliency family's mean precision, recall, f and e, at the thresholds 0 to 255."""
        return named_curves(self._curves, self.metrics)

    def _caption(self) -> str:
        notes = [f"frames: {self.frames}", f"objects: {self.objects}", super()._caption()]
        notes += [f"{name}: {count} infinite" for name, count in self.infinite.items()]
        return "; ".join(filter(None, notes))


class Table(Printable, Mapping[str, "NDArray[Any]"]):
    """NumPy columns by name, with a row per frame and object.

    They are `frame`, `label` and the scores. `pandas.DataFrame(dict(table))` works.

    Attributes:
        counted: Which rows count toward their object's mean.
        diagonal: For each row, the most that a distance counts for in a mean.
        spurious: Which rows are of an object that only the prediction holds.
        metrics: The families and parameters that gave the scores.
        length: How many frames the rows are of.
        of_cases: Whether those are unrelated images, as in a batch.
        curves: The saliency family's mean curves, end to end, for the sequence or for each image.

    Examples:
        >>> from maskgauge import score_labels
        >>> table = score_labels([[1, 1, 2, 2]], [[1, 1, 2, 0]])
        >>> table["label"].tolist(), table["iou"].tolist()
        ([1, 2], [1.0, 0.5])
    """

    _columns: dict[str, NDArray[Any]]
    counted: NDArray[np.bool_]
    diagonal: NDArray[np.float64]
    spurious: NDArray[np.bool_]

    def __init__(
        self,
        scorer: _core.Scorer,
        gauge: _core.Gauge,
        length: int | None = None,
        of_cases: bool = False,
        curves: Sequence[ArrayLike] | None = None,
    ) -> None:
        self._columns, self.counted, self.diagonal, self.spurious = scorer.take_rows()
        self._summary = scorer.summary()
        self.length = self._summary.frames if length is None else length
        self.of_cases = of_cases
        self.curves = [self._summary.curves] * bool(self.length) if curves is None else curves
        self._absent = scorer.absent()
        self._gauge = gauge
        self.metrics = gauge.metrics

    @property
    def absent(self) -> dict[str, float]:
        """The scores of an object that is in neither mask."""
        return dict(zip(self._gauge.names, self._absent, strict=False))

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Table):
            return NotImplemented
        import numpy as np

        return self.settings == other.settings and all(
            np.array_equal(column, other[name]) for name, column in self.items()
        )

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments that decide the numbers, as plain data."""
        metrics, labels, ignore, spacing, _ = self._gauge.arguments
        return {"metrics": list(metrics), "labels": labels, "ignore": ignore, "spacing": spacing}

    def summary(self) -> Summary:
        """Sums up the table. A scorer's table also takes in the frames before it.

        Returns:
            The means over frames, then over objects.

        Examples:
            >>> from maskgauge import score_labels
            >>> score_labels([[1, 1, 2, 2]], [[1, 1, 2, 0]]).summary()["iou"]
            0.75
        """
        return Summary(self._summary, self._gauge)

    def tabular(self) -> Tabular:
        return Tabular(self._columns, normalization_note(self.metrics))
