"""Refusing masks whose background seems to be another value than 0."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from maskgauge.errors import EncodingError, Remedy
from maskgauge.files.encoding.encoding import Findings, colour_text, is_white
from maskgauge.files.encoding.evidence import is_bright, surrounding_value
from maskgauge.files.encoding.rules import PREDICTION, REFERENCE, SIDE_NAMES, Background, Rules
from maskgauge.files.formats.stored import WHITE, Stored

_Pair: TypeAlias = tuple[Findings, Findings]
_Frames: TypeAlias = Sequence[Sequence[Stored]]  # the sampled ones of each side


def checked_backgrounds(pair: _Pair, frames: _Frames, rules: Rules) -> _Pair:
    """Raises EncodingError, or gives the findings with any backdrop that the run must weigh."""
    if rules.backgrounds is not None:
        return pair
    if rules.labels is None:
        first, second = (
            own._replace(backdrop=_backdrop(own, sampled))
            for own, sampled in zip(pair, frames, strict=True)
        )
        if first.backdrop:
            raise backdrop_error(first.backdrop, second.backdrop)
        if second.backdrop and 0 not in _values(second):
            raise backdrop_error(0, second.backdrop)
        pair = first, second
        _check_two_tones(pair)
    is_unsaid = rules.labels is None or (rules.own_numbers and not rules.labels_are_given)
    if is_unsaid and not rules.zero_is_class:
        _check_counted_from_one(pair, frames, rules)
    return pair


def backdrop_error(reference: Background, prediction: Background, **more: Any) -> EncodingError:
    """For the values that look like each side's background, of which one may be 0."""
    whose = "both sides" if reference and prediction else f"the {SIDE_NAMES[not reference]}"
    given = reference if reference == prediction else (reference, prediction)
    return EncodingError(
        f"in {whose}, {reference or prediction} lies all around the image, like a background",
        Remedy("use {} if it is the background", background=given, **more),
        Remedy("{} if it is an object", background=0),
    )


def _values(findings: Findings) -> set[int]:
    return findings.encoding.form.values(findings.census)


def _backdrop(findings: Findings, frames: Sequence[Stored]) -> Background:
    """An object that surrounds the others as a background would; else 0.

    Beside other labels, only a colour, white or a negative value is taken for one, since a class
    may well fill the border. A mask's only label must fill nearly all of it.
    """
    encoding, census, _ = findings
    form, (value, encloses) = encoding.form, surrounding_value(frames, encoding)
    if value is None:
        return 0
    if form.has_colours:
        return colour_text(value)
    reordered = form.name == "index" and not any(x == (0, 0) for x in census.entries)
    drawn = form.name == "grey" and bool(census.entries) and encoding.label(value) != value
    inverted = (encloses or is_bright(value)) and _values(findings) == {0, value}
    return value if is_white(form, value) or inverted or value < 0 or reordered or drawn else 0


def _two_values_error(side: int, first: object, second: object) -> EncodingError:
    return EncodingError(
        f"the {SIDE_NAMES[side]} has the values {first} and {second}, and no background",
        Remedy("name that with {}", background=...),
        Remedy("use {} if both are objects", labels="all"),
    )


def _check_two_tones(pair: _Pair) -> None:
    """Refuses a picture in two colours or shades, neither black: either may be the background."""
    for side, own in enumerate(pair):
        form, values = own.encoding.form, _values(own)
        if len(values) != 2 or len(own.encoding.labels(values)) != 2:
            continue
        dark, light = sorted(values)
        if form.has_colours:
            raise _two_values_error(side, colour_text(dark), colour_text(light))
        if form.name == "grey" and 0 < dark < 128 <= light <= WHITE:
            raise _two_values_error(side, dark, light)


def _has_background(findings: Findings) -> bool:
    return any(x == 0 or findings.encoding.label(x) == 0 for x in _values(findings))


def _check_counted_from_one(pair: _Pair, frames: _Frames, rules: Rules) -> None:
    """MATLAB, ilastik and some data sets number the background too, so that no pixel is 0.

    A prediction is in doubt by itself only beside a reference that has a background.
    """
    side = PREDICTION if _has_background(pair[REFERENCE]) else REFERENCE
    own, other = pair[side], pair[1 - side]
    objects = own.encoding.objects(own.census)
    is_numbered = own.encoding.form.name in ("grey", "index")
    if not is_numbered or len(objects) < 2 or _has_background(own):
        return
    value, _ = surrounding_value(frames[side], own.encoding)
    if value is not None:
        backgrounds = [value, value]
        more = {}
        if _has_background(other) or not _values(other):
            backgrounds[1 - side] = 0
            left, theirs = objects - {value}, other.encoding.objects(other.census)
            if len(left) == len(theirs) == 1 and left != theirs and not rules.own_numbers:
                more = {"binary": True}
        raise backdrop_error(*backgrounds, **more)
    if len(objects) == 2 and rules.labels is None:
        raise _two_values_error(side, *sorted(objects))
