"""A sequence's encodings as a report keeps them, in its `readings`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from maskgauge.files.encoding.census import grey_level
from maskgauge.files.encoding.encoding import Encoding, Encodings, Findings
from maskgauge.files.encoding.forms import Form, FormName
from maskgauge.files.encoding.rules import SIDE_NAMES
from maskgauge.files.formats.stored import GREY, WHITE

_MOST_PHRASES = 3


def reading_of(pair: tuple[Findings, Findings], threshold: float | None) -> dict[str, Any]:
    """`threshold` is the prediction's. A sweep reads the files once for many."""
    reference, prediction = pair
    if threshold is not None and prediction.encoding.threshold is not None:
        cut = replace(prediction.encoding, threshold=threshold)
        pair = reference, prediction._replace(encoding=cut)
    return {
        name: {"text": encoding.text(census), **encoding.as_data()}
        for name, (encoding, census, _) in zip(SIDE_NAMES, pair, strict=True)
    }


def readings_text(readings: Iterable[Any]) -> str:
    """The line under the table. It is empty for the lists of values that release 0.1.0 kept."""
    described = [reading for reading in readings if isinstance(reading, dict)]
    parts = []
    for name in SIDE_NAMES if described else ():
        counts = Counter(str(reading[name]["text"]) for reading in described)
        phrases = [f"{text} ({count})" for text, count in counts.most_common(_MOST_PHRASES)]
        phrases += ["others"] * (len(counts) > _MOST_PHRASES)
        parts.append(f"{name}: {' or '.join(phrases if len(counts) > 1 else counts)}")
    return "; ".join(parts)


def encodings_of(reading: Any, threshold: float | None) -> Encodings:
    if isinstance(reading, dict):
        first, second = (Encoding.from_data(reading[name]) for name in SIDE_NAMES)
        return first, second
    return _from_list(reading[0], None), _from_list(reading[1], threshold)


def _from_list(entries: list[list[Any]], threshold: float | None) -> Encoding:
    """Release 0.1.0 listed [kind, number, colour, label] for each value that it met."""
    kinds = {kind for kind, *_ in entries}
    if threshold is not None and kinds <= {"grey", "ids", "shares"}:
        top = max((number for kind, number, *_ in entries if kind == "grey"), default=0)
        white = 1 if top <= 1 else WHITE if top <= WHITE else 0xFFFF
        return Encoding(
            Form("grey"), threshold=min(threshold, 1 if top == 1 else threshold), white=white
        )
    by_number = {number: label for _, number, _, label in entries}
    if all(by_number[number] == label for _, number, _, label in entries) and "rgb" not in kinds:
        return Encoding(Form("index"), by_number)
    greys = all(grey_level(colour) is not None for _, _, colour, _ in entries)
    name: FormName = "grey" if greys else "colour"
    form = Form(name)
    values = {form.value("palette", x, x * GREY if y is None else y): z for _, x, y, z in entries}
    return Encoding(form, values)
