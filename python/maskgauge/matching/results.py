"""Plain results that print as tables."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from maskgauge.display import Printable, Tabular

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Figures(Printable, dict[str, float]):
    """A data set's figures by name."""

    def tabular(self) -> Tabular:
        return Tabular({"score": list(self), "value": list(self.values())})


class Listing(Printable, dict[str, "NDArray[Any]"]):
    """Columns by name. `pandas.DataFrame(listing)` works."""

    def tabular(self) -> Tabular:
        return Tabular(self)
