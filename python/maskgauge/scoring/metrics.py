"""The score families' parameters, and the settings that the core is given."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias

from maskgauge import _core

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A score family with its parameters. `suffix` is added to the names of its scores."""

    family: ClassVar[str]
    suffix: str = ""

    def __post_init__(self) -> None:
        _core.Gauge([self.settings()])  # Bad parameters fail where they are written.

    def settings(self) -> dict[str, Any]:
        """The family's name and parameters as plain data. `metrics` arguments take this too."""
        return {"family": self.family, **vars(self)}


@dataclass(frozen=True, kw_only=True)
class Overlap(Metric):
    """tp, fp, fn, tn, iou, dice, precision and recall."""

    family = "overlap"


@dataclass(frozen=True, kw_only=True)
class Perceptual(Metric):
    """The score of Cavallaro, Drelie Gelasca and Ebrahimi (2002), and `quality`.

    The alphas weigh added pixels, missed pixels and change over time. "object" divides errors by
    the cost of missing the whole object; "paper" takes Eq. 4, 5 and 9 as printed.
    """

    family = "perceptual"
    alpha_p: float = 3.0
    alpha_n: float = 2.5
    alpha_t: float = 0.5
    normalization: Literal["object", "paper"] = "object"


@dataclass(frozen=True, kw_only=True)
class Sobolev(Metric):
    """The mean squared difference of the signed distances (share `alpha`) and of their gradients.

    `band` is the reach around the contours, in smallest spacings; None is the whole frame.
    """

    family = "sobolev"
    alpha: float = 0.5
    band: float | None = 3.0


@dataclass(frozen=True, kw_only=True)
class Laplace(Metric):
    """The lengths of the non-crossing trajectories between the two contours."""

    family = "laplace"


@dataclass(frozen=True, kw_only=True)
class Boundary(Metric):
    """DAVIS's F. `tolerance` is the matching radius as a share of the diagonal."""

    family = "boundary"
    tolerance: float = 0.008


@dataclass(frozen=True, kw_only=True)
class BoundaryIoU(Metric):
    """Boundary IoU (Cheng et al., 2021). `width` is the rim's, as a share of the diagonal."""

    family = "boundary_iou"
    width: float = 0.02


@dataclass(frozen=True, kw_only=True)
class Surface(Metric):
    """hausdorff, hd95, assd, and nsd within `tolerance` spacing units.

    hd95 is the larger directed percentile (MONAI's), or with `pooled` that of both (MedPy's).
    """

    family = "surface"
    tolerance: float = 1.0
    pooled: bool = False


Mask: TypeAlias = "ArrayLike | _core.PackedMask | _core.Reference | Mapping[str, Any]"
MetricLike: TypeAlias = str | Metric | dict[str, Any]
Metrics: TypeAlias = MetricLike | Iterable[MetricLike] | None
Spacing: TypeAlias = float | Iterable[float] | None
Labels: TypeAlias = Literal["all"] | Iterable[int] | None


def make_gauge(
    metrics: Metrics,
    *,
    labels: Labels = None,
    ignore: int | Iterable[int] = (),
    spacing: Spacing = None,
    threads: int | None = None,
) -> _core.Gauge:
    """Validated settings. With `labels=None` the masks are binary."""
    families: Any = [metrics] if isinstance(metrics, (str, Metric, dict)) else metrics
    if isinstance(families, (list, Iterable)):
        families = tuple([x.settings() if isinstance(x, Metric) else x for x in families])
    plain = spacing is None and isinstance(ignore, tuple) and not ignore
    if plain and (labels is None or isinstance(labels, str)):
        try:
            return _gauge_by_names(families, labels, threads)
        except TypeError:
            pass  # Families with parameters are no key.
    return _core.Gauge(families, labels, ignore, spacing, threads)


@functools.lru_cache(maxsize=32, typed=True)
def _gauge_by_names(
    names: tuple[str, ...] | None, labels: Labels, threads: int | None
) -> _core.Gauge:
    """Remembered, since making a gauge takes longer than scoring a small image."""
    return _core.Gauge(names, labels, threads=threads)
