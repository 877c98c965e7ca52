"""Columns that become NumPy arrays only when they are asked for.

Importing NumPy takes as long as scoring hundreds of frames, and printing or saving can do without.
Until then, a column is an `array.array` of numbers or a list of names.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from functools import reduce
from operator import add
from typing import Any, Generic, TypeAlias, TypeVar

T = TypeVar("T")
Columns: TypeAlias = dict[str, Any]  # of either form


def mean_of(values: Any) -> float:
    """Summed in order, as the core's summaries are."""
    return float(reduce(add, values)) / len(values)


def floats(values: Iterable[float]) -> array[float]:
    return array("d", values)


def _as_numpy(column: Any) -> Any:
    import numpy as np

    if isinstance(column, dict):
        return {name: _as_numpy(each) for name, each in column.items()}
    if isinstance(column, array):
        return np.frombuffer(column, {"d": np.float64, "q": np.int64, "B": bool}[column.typecode])
    return np.array(column, dtype=object) if isinstance(column, list) else column


class Arrays(Generic[T]):
    """A dataclass's field for one column or a dict of them. `vars` gives it as it is held."""

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name, self._plain = name, f"_{name}_may_be_plain"

    def __set__(self, instance: object, value: Any) -> None:
        vars(instance).update({self._name: value, self._plain: True})

    def __get__(self, instance: object, _owner: type) -> T:
        if instance is None:
            raise AttributeError(self._name)  # Tells the dataclass that there is no default.
        held = vars(instance)
        if held.get(self._plain):
            held.update({self._name: _as_numpy(held[self._name]), self._plain: False})
        value: T = held[self._name]
        return value
