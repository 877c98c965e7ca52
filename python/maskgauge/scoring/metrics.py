"""The score families' parameters, and the settings that the core is given."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias

from maskgauge import _core

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A score family with its parameters.

    Args:
        suffix: Added to the names of its scores, so that one family can be asked for twice.
    """

    family: ClassVar[str]
    suffix: str = ""

    def __post_init__(self) -> None:
        _core.Gauge([self.settings()])  # Bad parameters fail where they are written.

    def settings(self) -> dict[str, Any]:
        """The family as plain data, which `metrics` arguments take too.

        Returns:
            The family's name under "family", and each parameter under its own.

        Examples:
            >>> Boundary(tolerance=0.01).settings()
            {'family': 'boundary', 'suffix': '', 'tolerance': 0.01}
        """
        return {"family": self.family, **vars(self)}


@dataclass(frozen=True, kw_only=True)
class Overlap(Metric):
    """The pixel counts tp, fp, fn and tn, and iou, dice, precision and recall.

    Args:
        suffix: Added to the names of the scores.

    Examples:
        >>> from maskgauge import score
        >>> score([[1, 1, 1, 0]], [[1, 0, 0, 0]], Overlap())["dice"]
        0.5
    """

    family = "overlap"


@dataclass(frozen=True, kw_only=True)
class Perceptual(Metric):
    """`quality`, and the scores of Cavallaro, Drelie Gelasca and Ebrahimi (ICIP 2002).

    `quality` is an IoU in which each wrong pixel counts by how far wrong it is, and an error
    lingers for one frame after it vanishes. `frame_quality` leaves that second part out, and
    `flicker` is the difference. They have not been checked against viewers' ratings. The paper's
    scores are weighted_error, accuracy, weighted_accuracy, zeta and weighted_zeta.

    Args:
        alpha_p: The weight of added pixels in the paper's scores.
        alpha_n: The weight of missed pixels in the paper's scores.
        alpha_t: The weight of change over time, from 0 to 1, in the zetas and in `quality`.
        normalization: For the paper's accuracies. "object" divides errors by the cost of missing
            the whole object, and "paper" takes Eq. 4, 5 and 9 as printed.
        reach: The unit of distance in `quality`, as a share of the object's size. A smaller one is
            stricter.
        suffix: Added to the names of the scores.

    Examples:
        >>> from maskgauge import score
        >>> score([1, 1, 1, 1, 1, 0], [1, 1, 1, 0, 0, 0], Perceptual())["quality"]
        0.3333333333333333
    """

    family = "perceptual"
    alpha_p: float = 3.0
    alpha_n: float = 2.5
    alpha_t: float = 0.5
    normalization: Literal["object", "paper"] = "object"
    reach: float = 0.1


@dataclass(frozen=True, kw_only=True)
class Sobolev(Metric):
    """The mean squared difference of the signed distances and of their gradients: `sobolev`.

    Args:
        alpha: The share of the distances, from 0 to 1. The gradients have the rest.
        band: How far from the contours pixels count, in smallest spacings. None is the whole frame.
        suffix: Added to the names of the scores.

    Examples:
        >>> from maskgauge import score
        >>> score([1, 1, 0, 0], [1, 1, 1, 0], Sobolev(alpha=1))["sobolev"]
        1.0
    """

    family = "sobolev"
    alpha: float = 0.5
    band: float | None = 3.0


@dataclass(frozen=True, kw_only=True)
class Laplace(Metric):
    """The lengths of the non-crossing trajectories between two contours, in 2D.

    The scores are laplace_mean, laplace_max and laplace_unmatched.

    Args:
        suffix: Added to the names of the scores.

    Examples:
        >>> from maskgauge import score
        >>> score([[1, 0, 0, 0]], [[1, 1, 1, 0]], Laplace())["laplace_max"]
        2.0
    """

    family = "laplace"


@dataclass(frozen=True, kw_only=True)
class Boundary(Metric):
    """The contour accuracy F of DAVIS (Perazzi et al., CVPR 2016), in 2D: `boundary_f`.

    Args:
        tolerance: The matching radius, as a share of the diagonal.
        suffix: Added to the names of the scores.

    Examples:
        >>> from maskgauge import score
        >>> score([[1, 1, 0, 0]], [[1, 1, 1, 0]], Boundary(tolerance=0.25))["boundary_f"]
        1.0
    """

    family = "boundary"
    tolerance: float = 0.008


@dataclass(frozen=True, kw_only=True)
class BoundaryIoU(Metric):
    """The IoU of the two masks' rims (Cheng et al., CVPR 2021), in 2D: `boundary_iou`.

    Args:
        width: The rim's width, as a share of the diagonal.
        suffix: Added to the names of the scores.

    Examples:
        >>> from maskgauge import score
        >>> score([[1, 1, 0, 0]], [[1, 1, 1, 1]], BoundaryIoU())["boundary_iou"]
        0.5
    """

    family = "boundary_iou"
    width: float = 0.02


@dataclass(frozen=True, kw_only=True)
class Surface(Metric):
    """Distances between two surfaces, in spacing units: hausdorff, hd95, assd and nsd.

    Args:
        tolerance: The distance that nsd accepts.
        pooled: Take hd95 over both directions together, as MedPy does. By default it is the larger
            of the two, as in MONAI.
        weighted: Count the elements of marching cubes by their areas, as the surface-distance
            package does (Nikolov et al., JMIR 2021). By default surface pixels are counted.
        balanced: Take assd and nsd as the mean of the two directions' own. By default the larger
            surface weighs more.
        tolerances: A tolerance for each of some labels, as {label: distance}. The others take
            `tolerance`.
        suffix: Added to the names of the scores.

    Examples:
        >>> from maskgauge import score
        >>> score([0, 1, 1, 0, 0], [0, 1, 1, 1, 1], Surface(), spacing=0.5)["hausdorff"]
        1.0
    """

    family = "surface"
    tolerance: float = 1.0
    pooled: bool = False
    weighted: bool = False
    balanced: bool = False
    tolerances: Mapping[int, float] | Sequence[tuple[int, float]] = ()

    def settings(self) -> dict[str, Any]:
        """As `Metric.settings`, with the tolerances as a list of [label, distance]."""
        return dict(_core.Gauge([super().settings()]).metrics[0])


@dataclass(frozen=True, kw_only=True)
class Volume(Metric):
    """The masks' sizes in the spacing's units: volumes in 3D, and areas in 2D.

    The scores are reference_volume, prediction_volume, volume_difference (without its sign) and
    volume_similarity, which is 1 less the difference over the sum.

    Args:
        suffix: Added to the names of the scores.

    Examples:
        >>> from maskgauge import score
        >>> score([[1, 1], [1, 0]], [[1, 0], [0, 0]], Volume(), spacing=(2, 3))["volume_difference"]
        12.0
    """

    family = "volume"


@dataclass(frozen=True, kw_only=True)
class Matte(Metric):
    """The errors of an alpha matte: sad, mad, mse, grad and conn, and dtssd in a sequence.

    They are those of Rhemann et al. (CVPR 2009) and Erofeev et al. (BMVC 2015), in the units that
    papers print: sums over 1000, means times 1000, and dtssd times 100.

    Args:
        suffix: Added to the names of the scores.

    Examples:
        >>> from maskgauge import score
        >>> score([[1.0, 0.0]], [[0.5, 0.0]], Matte())["mad"]
        250.0
    """

    family = "matte"


@dataclass(frozen=True, kw_only=True)
class MatteDifference(Metric):
    """Of the matte errors, only sad, mad, mse and dtssd, which are many times quicker.

    Args:
        suffix: Added to the names of the scores.

    Examples:
        >>> from maskgauge import score
        >>> score([[1.0, 0.0]], [[0.5, 0.0]], MatteDifference())["mse"]
        125.0
    """

    family = "matte_difference"


@dataclass(frozen=True, kw_only=True)
class Saliency(Metric):
    """The scores of a saliency map: mae, s_measure, weighted_f, and the F- and E-measures.

    Those two come as max_f, mean_f, adaptive_f, max_e, mean_e and adaptive_e. In a summary, the
    maxima are those of the mean curves.

    Args:
        rescale: First stretch each prediction to span black to white, as the benchmarks do.
        suffix: Added to the names of the scores.

    Examples:
        >>> from maskgauge import score
        >>> score([[True, False]], [[0.5, 0.0]], Saliency(rescale=False))["mae"]
        0.25
    """

    family = "saliency"
    rescale: bool = True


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
