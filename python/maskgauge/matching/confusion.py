"""Semantic segmentation: one confusion matrix for a whole data set."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from maskgauge import _core
from maskgauge.display import Printable, Tabular
from maskgauge.errors import EncodingError, InputError, OptionError, PairingError, Remedy
from maskgauge.matching.results import Figures, Listing
from maskgauge.scoring.metrics import Mask

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

Classes: TypeAlias = int | Iterable[int] | Iterable[str] | Mapping[int, str]

MOST_CLASSES = 1 << 20


class Confusion(Printable):
    """Adds up a confusion matrix over a data set, and scores its classes. It can be pickled.

    Args:
        classes: How many there are, counting from 0. Or their values, their names in order, or
            their names by value.
        ignore: Pixels are left out where the reference holds one of these values. Predicting one
            elsewhere is a miss. They are never scored, even if they are among the classes.
        threads: The most to use for one large update. The default is every core.

    Examples:
        >>> confusion = Confusion(["road", "car"], ignore=255)
        >>> confusion.update([0, 0, 1, 255], [0, 1, 1, 0])
        >>> confusion.matrix.tolist()
        [[1, 1], [0, 1]]
        >>> confusion.summary()["miou"]
        0.5
    """

    def __init__(
        self, classes: Classes, *, ignore: int | Iterable[int] = (), threads: int | None = None
    ) -> None:
        values, self._names = _values_and_names(classes)
        self._counts = _core.Confusion(values, () if ignore is None else ignore, threads)

    def __copy__(self) -> Self:
        return deepcopy(self)  # A shallow copy would add its pixels to this matrix too.

    def update(self, reference: Mask, prediction: Mask, *, valid: Mask | None = None) -> None:
        """Adds an image, a volume or a batch. One that is refused adds nothing.

        Args:
            reference: The true class of each pixel, in an array of any shape.
            prediction: The predicted classes, in the same shape.
            valid: Pixels are left out where this is false.

        Raises:
            EncodingError: A scored pixel holds a value that is neither a class nor ignored.
        """
        masks = [reference, prediction, valid]
        if not any(isinstance(x, (_core.PackedMask, _core.Reference, dict)) for x in masks):
            masks = _of_three_axes_at_most(masks)
        try:
            self._counts.update(*masks)
        except _core.UnknownClass as error:
            raise unknown_class(error, "classes") from None

    def merge(self, other: Confusion) -> None:
        """Adds the pixels that another matrix has seen.

        Args:
            other: One with the same classes and ignored values.
        """
        if not isinstance(other, Confusion):
            raise TypeError(f"other must be a Confusion, got {type(other).__name__}")
        self._counts.merge(other._counts)

    def reset(self) -> None:
        """Forgets every pixel."""
        self._counts.reset()

    @property
    def classes(self) -> list[int]:
        """The classes' values, ascending, which is the order of the matrix."""
        return self._counts.classes

    @property
    def ignore(self) -> list[int]:
        """The values that mark void pixels, ascending."""
        return self._counts.ignore

    @property
    def cells(self) -> NDArray[np.int64]:
        """A row of (reference value, predicted value, pixels) for each pair that was seen."""
        return self._counts.cells()

    def add_cells(self, cells: ArrayLike) -> None:
        """Adds pixels that were counted elsewhere.

        Args:
            cells: Rows like those of `cells`.
        """
        try:
            self._counts.add(cells)
        except _core.UnknownClass as error:
            raise unknown_class(error, "classes") from None

    @property
    def matrix(self) -> NDArray[np.int64]:
        """The pixel counts. Rows are the reference's classes, and columns the prediction's."""
        return self._counts.matrix()

    def per_class(self) -> Listing:
        """Scores each class that is not ignored.

        Returns:
            The columns `label`, `name` (if the classes have names), `tp`, `fp`, `fn`, `iou`,
            `dice`, `precision` and `accuracy`. A ratio of no pixels is NaN.
        """
        import numpy as np

        columns = self._counts.class_scores()
        labels = columns["label"]
        names = {"name": np.array([self._names[x] for x in labels], object)} if self._names else {}
        return Listing({"label": labels} | names | columns)

    def summary(self) -> Figures:
        """The data set's scores. Each mean leaves out the classes whose score is NaN.

        Returns:
            `miou`, `mean_dice`, `mean_accuracy`, `pixel_accuracy`, and `fwiou`, in which each
            class's IoU is weighted by its pixels in the reference.
        """
        return Figures(self._counts.summary())

    def tabular(self) -> Tabular:
        caption = "; ".join(f"{name}: {value:.4f}" for name, value in self.summary().items())
        return Tabular(self.per_class(), caption)


def unknown_class(error: _core.UnknownClass, keyword: str) -> InputError:
    """The error for a value outside the classes, which the argument `keyword` lists."""
    cause, value = error.args
    remedies = [Remedy("if it is a class, include it in {}", **{keyword: ...})]
    if cause.startswith("reference"):
        remedies.insert(0, Remedy("if it marks void pixels, use {}", ignore=value))
    return EncodingError(cause, *remedies)


def _values_and_names(classes: Any) -> tuple[Iterable[int], dict[int, str]]:
    if isinstance(classes, Mapping):
        names = {int(value): name for value, name in classes.items()}  # JSON's keys are text.
        return list(names), names
    if isinstance(classes, Iterable) and not isinstance(classes, str) and _has_axes(classes):
        listed = list(classes)
        if listed and all(isinstance(each, str) for each in listed):
            return range(len(listed)), dict(enumerate(listed))
        return listed, {}
    if not hasattr(classes, "__index__"):
        raise TypeError(f"classes must be a count, or a list of values or names, got {classes!r}")
    if not 0 < (count := operator.index(classes)) <= MOST_CLASSES:
        raise OptionError(f"there are {count} classes; give from 1 to {MOST_CLASSES:,}")
    return range(count), {}


def _has_axes(values: object) -> bool:
    return getattr(values, "ndim", 1) > 0


def _of_three_axes_at_most(masks: list[Any]) -> list[Any]:
    names = ("reference", "prediction", "valid")
    pairs = zip(masks, names, strict=True)
    arrays: list[Any] = [
        None if x is None and n == "valid" else _core.as_array(x, n) for x, n in pairs
    ]
    shape = arrays[0].shape
    for array, name in zip(arrays, names, strict=True):
        if array is not None and array.shape != shape:
            per_class = name == "prediction" and array.size > arrays[0].size
            per_class &= array.dtype.kind == "f" or array.ndim > len(shape)
            advice = "for logits or probabilities, take the argmax over the classes first"
            raise PairingError(
                f"{name} has the shape {array.shape} but reference has {shape}",
                Remedy(advice if per_class else "give both the same shape"),
            )
    if 1 <= len(shape) <= 3:
        return arrays
    flat = (-1, *shape[-2:]) if arrays[0].size else (0,)
    return [x if x is None else x.reshape(flat) for x in arrays]
