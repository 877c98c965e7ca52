"""Where the wheel keeps what C++ and Cython programs build against."""

import os

from maskgauge import _core


def _installed(folder: str) -> str:
    # Beside the extension, which in an editable install is not beside this file.
    path = os.path.join(os.path.dirname(_core.__file__), *folder.split("/"))
    if not os.path.isdir(path):
        raise FileNotFoundError(
            f"{path} does not exist, as this copy of maskgauge was not installed by pip. "
            "In your clone, run: pip install ."
        )
    return path


def get_include() -> str:
    """The folder that holds ``maskgauge/maskgauge.hpp``. The static library is in ``../lib``."""
    return _installed("include")


def get_cmake_dir() -> str:
    """The value of ``maskgauge_DIR`` with which CMake's ``find_package(maskgauge)`` succeeds."""
    return _installed("lib/cmake/maskgauge")
