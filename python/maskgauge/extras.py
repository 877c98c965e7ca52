"""Optional dependencies, and what to say when one is absent."""

from importlib import import_module
from typing import Any


class MissingExtraError(ImportError):
    """A package that one of the project's extras would install is not there."""


def import_extra(module: str, extra: str, purpose: str) -> Any:
    """Imports `module`, or says how to get it: `import_extra("jinja2", "plot", "the page")`."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs {error.name or module}, which is not installed. "
            f'In your clone of maskgauge, run: pip install ".[{extra}]"'
        ) from error
