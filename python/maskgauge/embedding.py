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
    """Where C, C++ and Cython programs find the headers.

    Returns:
        The folder that holds `maskgauge/maskgauge.hpp`. The libraries are in `../lib` from there.

    Examples:
        >>> flags = [f"-I{get_include()}", f"-L{get_include()}/../lib"]  # doctest: +SKIP
    """
    return _installed("include")


def get_cmake_dir() -> str:
    """Where CMake's `find_package(maskgauge)` finds the package.

    Returns:
        The value for `maskgauge_DIR`.

    Examples:
        >>> option = f"-Dmaskgauge_DIR={get_cmake_dir()}"  # doctest: +SKIP
    """
    return _installed("lib/cmake/maskgauge")
