"""The potential and the trajectories behind the Laplace distance."""

from __future__ import annotations

from typing import TYPE_CHECKING

from maskgauge import _core

if TYPE_CHECKING:
    from collections.abc import Iterable

    import numpy as np
    from numpy.typing import ArrayLike, NDArray


class LaplaceField:
    """What `laplace_field` gives. The arrays have the masks' shape.

    Attributes:
        potential: The solution u: 0 inside both masks, 1 outside both, and harmonic between. It
            is NaN in a wrong region that touches no right pixel.
        length: The length of the trajectory through each wrong pixel, in spacing units, and 0 at
            right pixels. An unmatched pixel has its distance to the contour that its region does
            not touch.
        unmatched: True in the regions that no trajectory crosses, such as stray blobs and holes.

    Examples:
        >>> laplace_field([[1, 0, 0, 0]], [[1, 1, 0, 1]]).unmatched.tolist()
        [[False, False, False, True]]
    """

    def __init__(self, solved: _core.LaplaceField) -> None:
        self._solved = solved
        self.potential: NDArray[np.float64] = solved.potential
        self.length: NDArray[np.float64] = solved.length
        self.unmatched: NDArray[np.bool_] = solved.unmatched

    def trajectories(self, every: int = 1) -> list[NDArray[np.float64]]:
        """Traces a trajectory from each face of either contour that has one.

        Args:
            every: Start only in one row and column of this many, for a sparser picture.

        Returns:
            Polylines from u = 0 to u = 1, each an (n, 2) array of (row, column). Pixel centres lie
            at whole numbers, whatever the spacing.

        Examples:
            >>> laplace_field([[1, 0, 0, 0]], [[1, 1, 1, 0]]).trajectories()[0].tolist()
            [[0.0, 0.5], [0.0, 1.5], [0.0, 2.5]]
        """
        return self._solved.trajectories(every)

    def __repr__(self) -> str:
        return f"LaplaceField(shape={self.length.shape}, longest={self.length.max(initial=0):.4g})"


def laplace_field(
    reference: ArrayLike | _core.PackedMask | _core.Reference,
    prediction: ArrayLike | _core.PackedMask,
    *,
    spacing: float | Iterable[float] | None = None,
) -> LaplaceField:
    """Solves Laplace's equation between the contours of two binary 2D masks.

    The lengths follow Yezzi and Prince, "An Eulerian PDE approach for computing tissue
    thickness", IEEE Transactions on Medical Imaging 22(10), 2003.

    Args:
        reference: The true mask.
        prediction: The mask to judge.
        spacing: The size of a pixel: one number, or one per axis.

    Returns:
        The potential, the lengths and the trajectories.

    Examples:
        >>> field = laplace_field([[1, 0, 0, 0]], [[1, 1, 1, 0]])
        >>> field.potential.round(2).tolist(), field.length.round(2).tolist()
        ([[0.0, 0.25, 0.75, 1.0]], [[0.0, 2.0, 2.0, 0.0]])
    """
    return LaplaceField(_core.LaplaceField(reference, prediction, spacing))
