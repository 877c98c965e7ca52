"""What the methods of classes and instances share: cases, and errors that name them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge.errors import InputError
from maskgauge.evaluation.method import Batch, Measured

if TYPE_CHECKING:
    from numpy.typing import NDArray


@contextmanager
def naming_frame(batch: Batch, index: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error.within(f"cannot score {batch.describe(index)}") from None


def lengths_of(measured: Measured) -> dict[str, int]:
    return dict.fromkeys(measured.clip.cases or (), 1)


def stacked(arrays: Sequence[NDArray[Any]]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """For an array of rows from each case: each row's case, and all the rows."""
    return np.repeat(np.arange(len(arrays)), list(map(len, arrays))), np.concatenate(arrays)
