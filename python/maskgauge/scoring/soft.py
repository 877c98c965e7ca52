"""The keywords that say how to read soft masks, and the curves that summaries keep."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from maskgauge import _core
from maskgauge.errors import OptionError, Remedy

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


def check_trimap(metrics: Iterable[Mapping[str, Any]]) -> None:
    if not any(metric["family"].startswith("matte") for metric in metrics):
        raise OptionError(
            "a trimap limits the matte errors, but those are not asked for",
            Remedy("use {}", metrics="matte"),
        )


class Scale(NamedTuple):
    """The whites of both sides, and where the hard families cut the prediction."""

    threshold: float | None = None
    white: float | None = None
    reference_white: float | None = None

    def checked(self, gauge: _core.Gauge) -> Scale:
        """Refuses a keyword that would have no effect."""
        if self.threshold is not None and not gauge.hard:
            raise OptionError(
                "the soft families score the levels without a cut",
                Remedy("leave out {}", threshold=None),
                Remedy("add a family that scores the cut, such as overlap"),
            )
        if not gauge.soft and self.reference_white is not None:
            raise OptionError(
                "the reference is binary, as no soft family is asked for",
                Remedy("leave out {}", reference_white=None),
            )
        if not gauge.soft and self.white is not None and self.threshold is None:
            raise OptionError(
                "white is for soft masks", Remedy("say where to cut them, as in {}", threshold=0.5)
            )
        return self

    def pair(
        self, gauge: _core.Gauge, reference: Any, prediction: Any, trimap: Any = None
    ) -> tuple[Any, Any]:
        """The masks as the core takes them."""
        if trimap is not None:
            check_trimap(gauge.metrics)
        if trimap is not None or self.reference_white is not None:
            reference = _core.SoftMask(reference, "reference", self.reference_white, trimap=trimap)
        if self.white is not None or self.threshold is not None:
            prediction = _core.SoftMask(prediction, "prediction", self.white, self.threshold)
        return reference, prediction


NO_SCALE = Scale()


def named_curves(
    values: ArrayLike, metrics: Sequence[Mapping[str, Any]]
) -> dict[str, NDArray[np.float64]]:
    """The core's curves, which come one after another, under their names."""
    import numpy as np

    suffixes = [metric["suffix"] for metric in metrics if metric["family"] == "saliency"]
    names = [name + suffix for suffix in suffixes for name in _core.SALIENCY_CURVES]
    return dict(zip(names, np.reshape(values, (len(names), -1)), strict=True)) if names else {}
