"""NumPy, imported at its first use.

The command line tells OpenBLAS to start no threads before that, and its workers are by then reading
files on the other CPUs.
"""

from typing import TYPE_CHECKING, Any

__all__ = ["np"]


class _LateNumPy:
    def __getattr__(self, name: str) -> Any:
        import numpy

        setattr(self, name, value := getattr(numpy, name))
        return value


if TYPE_CHECKING:
    import numpy as np
else:
    np = _LateNumPy()
