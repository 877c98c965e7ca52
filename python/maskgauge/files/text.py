"""Small text files that people write."""

from __future__ import annotations

from maskgauge.errors import ReadError
from maskgauge.files.output import StrPath


def read_text(path: StrPath) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read()
    except UnicodeDecodeError as error:
        raise ReadError(
            f'{path} is not UTF-8 text; save it as that (in a spreadsheet, as "CSV UTF-8")'
        ) from error
