"""torchmetrics Metrics, for training loops. They take (preds, target), and merge across ranks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge import _core
from maskgauge.errors import InputError, OptionError, PairingError, Remedy
from maskgauge.extras import import_extra
from maskgauge.matching.confusion import Classes, Confusion
from maskgauge.scoring.metrics import Labels, Metrics, Spacing, make_gauge
from maskgauge.scoring.results import Summary

if not TYPE_CHECKING:
    import_extra("torchmetrics", "torch", "maskgauge.torch")

import torch
from torch import Tensor
from torchmetrics import Metric

__all__ = ["ConfusionMetric", "FamilyMetric"]


class ConfusionMetric(Metric):
    """A `Confusion` as a Metric. `compute` gives `miou` and the other figures of its summary.

    Args:
        classes: As for `Confusion`. The channels of logits follow their ascending values.
        ignore: Target values whose pixels are not scored.
        threshold: Where to cut a single channel of floats: 0.5 for probabilities. Logits of a
            single channel are cut at 0 without it.
        threads: The most to use for one batch. The default is every core.
        **kwargs: For `torchmetrics.Metric`.

    Examples:
        >>> metric = ConfusionMetric(2)
        >>> logits = torch.tensor([[[2.0, 1.0, -1.0], [0.0, 3.0, 4.0]]])
        >>> metric.update(logits, torch.tensor([[0, 0, 1]]))
        >>> metric.compute()["miou"].item()
        0.5
    """

    is_differentiable = False
    higher_is_better = True
    full_state_update = False
    counts: Tensor

    def __init__(
        self,
        classes: Classes,
        *,
        ignore: int | Iterable[int] = (),
        threshold: float | None = None,
        threads: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._batch = Confusion(classes, ignore=ignore, threads=threads)
        self._threshold = threshold
        self._classes = self._batch.classes
        # An ignored value has a column too, since predicting it is a miss.
        self._values = np.union1d(self._classes, self._batch.ignore).astype(np.int64)
        self.add_state("counts", torch.zeros((len(self._values),) * 2, dtype=torch.int64), "sum")

    def update(self, preds: Tensor, target: Tensor) -> None:
        """Adds a batch.

        Args:
            preds: Logits or probabilities as (B, C, ...), or labels in the shape of `target`.
            target: Labels as (B, ...) or (B, 1, ...).
        """
        labels = _hard(preds, target, self._threshold, self._classes)
        self._batch.reset()
        self._batch.update(_array(target), _array(labels))
        cells = self._batch.cells
        places = np.searchsorted(self._values, cells[:, :2])
        rows, columns, pixels = torch.from_numpy(np.c_[places, cells[:, 2]]).to(self.device).T
        self.counts.index_put_((rows, columns), pixels, accumulate=True)

    def compute(self) -> dict[str, Tensor]:
        """Scores all that every rank has seen.

        Returns:
            The figures of `Confusion.summary`.
        """
        return _tensors(self._gathered().summary())

    def confusion(self) -> Confusion:
        """Gathers the counts of every rank, so each rank must call it.

        Returns:
            A `Confusion`, which has the matrix and each class's scores.
        """
        with self.sync_context(should_sync=self.sync_on_compute):
            return self._gathered()

    def _gathered(self) -> Confusion:
        counts = self.counts.cpu().numpy()
        rows, columns = counts.nonzero()
        self._batch.reset()
        confusion = self._batch.__copy__()
        confusion.add_cells(np.c_[self._values[rows], self._values[columns], counts[rows, columns]])
        return confusion


class FamilyMetric(Metric):
    """Score families as a Metric. `compute` gives their means over all objects of all images.

    Args:
        metrics: The families, as for `score`.
        labels: None for binary masks, "all" for every label but 0, or the labels to score.
        ignore: Target values whose pixels are not scored.
        spacing: A pixel's size along each axis.
        threshold: As for `ConfusionMetric`.
        threads: The most to use for one batch. The default is every core.
        **kwargs: For `torchmetrics.Metric`.

    Examples:
        >>> metric = FamilyMetric(["overlap", "surface"])
        >>> metric.update(torch.tensor([[[-2.0, 3.0, -1.0]]]), torch.tensor([[[1, 1, 0]]]))
        >>> metric.compute()["iou"].item()
        0.5
    """

    is_differentiable = False
    full_state_update = False
    totals: Tensor

    def __init__(
        self,
        metrics: Metrics = None,
        *,
        labels: Labels = None,
        ignore: int | Iterable[int] = (),
        spacing: Spacing = None,
        threshold: float | None = None,
        threads: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        gauge = make_gauge(metrics, labels=labels, ignore=ignore, spacing=spacing, threads=threads)
        if gauge.soft:
            raise OptionError(
                "this Metric scores labels, and a matte or a saliency map would be cut first",
                Remedy("give those, from 0 to 1, to the update_batch of a Scorer"),
            )
        self._gauge, self._threshold = gauge, threshold
        # A scorer's state grows by a few numbers for each score, and ranks must send equal sizes.
        room = 1 + len(_core.Scorer(gauge).save()) + 4 * len(gauge.names)
        self.add_state("totals", torch.zeros(room, dtype=torch.int64), partial(_merged, gauge))

    def update(self, preds: Tensor, target: Tensor) -> None:
        """Adds a batch of unrelated images or volumes.

        Args:
            preds: Logits or probabilities as (B, C, ...), or labels in the shape of `target`.
            target: Labels as (B, H, W) or (B, D, H, W). A channel axis of length 1 may follow B.
        """
        if target.ndim < 3:
            raise InputError(f"target has the shape {tuple(target.shape)}; add a batch axis")
        pair = [_array(target), _array(_hard(preds, target, self._threshold))]
        references, predictions = (x[:, 0] if x.ndim > 3 and x.shape[1] == 1 else x for x in pair)
        frames = [(*masks, None, False) for masks in zip(references, predictions, strict=True)]
        scorer = _restored(self._gauge, self.totals[None])
        scorer.record_all(_measured(self._gauge, frames), np.arange(len(frames)), True)
        self.totals = _saved(self._gauge, scorer, self.totals)

    def compute(self) -> dict[str, Tensor]:
        """Scores all that every rank has seen.

        Returns:
            The means of `Scorer.summary`.
        """
        return _tensors(Summary(_restored(self._gauge, self.totals[None]).summary(), self._gauge))


def _measured(gauge: _core.Gauge, frames: list[Any]) -> _core.Measurements:
    try:
        return gauge.measure_all(frames)
    except _core.FrameError as refused:
        raise refused.error.within(f"image {refused.index}") from None


def _saved(gauge: _core.Gauge, scorer: _core.Scorer, like: Tensor) -> Tensor:
    """A length, and the bits of the state's doubles: not every device has doubles."""
    closed = _core.Scorer(gauge)
    closed.merge(scorer)
    state = np.array(closed.save()).view(np.int64)
    padded = np.pad(np.r_[len(state), state], (0, len(like) - 1 - len(state)))
    return torch.from_numpy(padded).to(like.device)


def _restored(gauge: _core.Gauge, states: Tensor) -> _core.Scorer:
    whole, part = _core.Scorer(gauge), _core.Scorer(gauge)
    for state in states.cpu().numpy():
        if length := state[0]:
            part.restore(state[1 : 1 + length].view(np.float64).tolist())
            whole.merge(part)
    return whole


def _merged(gauge: _core.Gauge, states: Tensor) -> Tensor:
    return _saved(gauge, _restored(gauge, states), states[0])


def _tensors(figures: Mapping[str, float]) -> dict[str, Tensor]:
    return {name: torch.tensor(value, dtype=torch.float64) for name, value in figures.items()}


def _array(tensor: Tensor) -> Any:
    tensor = tensor.detach().cpu()
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy()


def _hard(
    preds: Tensor, target: Tensor, threshold: float | None, classes: list[int] | None = None
) -> Tensor:
    """Labels in the shape of `target`, made on the device so that less has to leave it."""
    preds = preds.detach()
    pixels = preds.shape[:1] + preds.shape[2:]
    has_channels = target.shape not in (preds.shape, (*preds.shape[:1], 1, *preds.shape[1:]))
    if has_channels and target.shape not in (pixels, (*pixels[:1], 1, *pixels[1:])):
        raise PairingError(
            f"preds has the shape {tuple(preds.shape)} but target has {tuple(target.shape)}",
            Remedy("give (preds, target), with any channels of preds on axis 1"),
        )
    if has_channels and (channels := preds.shape[1]) > 1:
        if classes is not None and channels != len(classes):
            raise PairingError(f"preds has {channels} channels for {len(classes)} classes")
        places = preds.max(1).indices  # On a CPU, this is several times quicker than argmax.
    elif (cut := _cut_of(preds, threshold)) is None:
        return preds.reshape(target.shape)
    elif classes is not None and len(classes) != 2:
        raise InputError(
            f"preds holds one float for each pixel, but there are {len(classes)} classes",
            Remedy("give a channel for each class, or their argmax"),
        )
    else:
        places, channels = preds > cut, 2
    if classes is not None and classes != list(range(channels)):
        return torch.tensor(classes, device=places.device)[places.long()].reshape(target.shape)
    return places.to(torch.uint8 if channels <= 256 else torch.int32).reshape(target.shape)


def _cut_of(preds: Tensor, threshold: float | None) -> float | None:
    """None where a single channel holds labels."""
    if not preds.is_floating_point() or not preds.numel():
        return None
    least, most = map(float, preds.aminmax())
    if np.isnan(least):
        raise InputError("preds holds NaN")
    if threshold is not None:
        return threshold
    if least >= 0 and torch.equal(preds, preds.round()):
        return None
    if least < 0 or most > 1:
        return 0.0
    raise InputError(
        "preds holds fractions from 0 to 1, which may be probabilities or logits",
        Remedy("make the metric with {} for probabilities", threshold=0.5),
        Remedy("{} for logits", threshold=0),
    )
