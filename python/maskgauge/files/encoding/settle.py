"""From the options and the values that both sides hold to an Encoding for each.

A value is a label as it stands, unless an option, the protocol or the file says otherwise. The one
exception is a side of black and white, or black and one colour: that is one object, and it takes
the other side's only label.
"""

from __future__ import annotations

from maskgauge.errors import EncodingError, OptionError, Remedy
from maskgauge.files.encoding.census import Census, grey_level
from maskgauge.files.encoding.encoding import Encoding, Encodings, colour_of, is_white
from maskgauge.files.encoding.forms import Form, forms_of
from maskgauge.files.encoding.levels import cut_remedy
from maskgauge.files.encoding.rules import (
    PREDICTION,
    REFERENCE,
    SIDE_NAMES,
    VOID,
    Rules,
    listed,
)
from maskgauge.files.formats.stored import WHITE

_NEAR = 16  # How far from black and white a palette may draw them.
_HARD = {1, WHITE, 0xFFFF}  # A mask with just one of these is hard, whatever its type.
_SHADE = 32  # Grey levels below this are too dark to be a picture of the object.


class _Draft:
    """One side's encoding while it is made."""

    def __init__(self, side: int, form: Form, census: Census) -> None:
        self.side, self.form, self.census = side, form, census
        self.values = form.values(census)
        self.encoding = Encoding(form)

    @property
    def objects(self) -> set[int]:
        return self.encoding.labels(self.values)

    @property
    def is_drawn(self) -> bool:
        """Whether it is a picture in a palette's greys, rather than numbers that are shown so."""
        greys = ((x.number, grey_level(x.colour)) for x in self.census.entries)
        return self.form.name == "grey" and any(number != level for number, level in greys)


def settle(reference: Census, prediction: Census, rules: Rules) -> Encodings:
    """Raises EncodingError where these values have no clear meaning."""
    censuses = reference, prediction
    forms = forms_of(*censuses, rules.palette)
    first, second = (_Draft(side, forms[side], censuses[side]) for side in (REFERENCE, PREDICTION))
    if "ids" in (prediction.numbers or reference.numbers):  # There it applies to confidences.
        rules = rules._replace(thresholds=(rules.thresholds[REFERENCE], None))
    _set_backgrounds(first, second, rules)
    _set_void(first, second, rules)
    for draft in (first, second):
        _set_objects(draft, rules)
    if rules.labels is None:
        _join(first, second, rules)
    return first.encoding, second.encoding


def _set_backgrounds(reference: _Draft, prediction: _Draft, rules: Rules) -> None:
    if rules.backgrounds is not None:
        for draft, given in zip((reference, prediction), rules.backgrounds, strict=True):
            value = draft.form.value("rgb", colour_of(given)) if isinstance(given, str) else given
            if isinstance(given, str) and draft.form.name == "index":
                value = next((x for x, y in draft.census.entries if y == colour_of(given)), 0)
            if value and rules.thresholds[draft.side] is not None:
                raise OptionError("a threshold needs a background of 0; invert the levels first")
            if value:
                draft.encoding.rename({value: 0, 0: value})
    elif rules.labels is None:
        named = rules.ignore | dict(rules.classes).keys()
        darks = [_drawn_black(draft, named) for draft in (reference, prediction)]
        for draft, own, other in zip((reference, prediction), darks, darks[::-1], strict=True):
            if dark := own or (other if draft.values == {other} and draft.is_drawn else 0):
                draft.encoding.rename({dark: 0})
            light = draft.objects
            if len(light) == 1 and draft.is_drawn and (dark or min(light) > WHITE - _NEAR):
                draft.encoding.rename(dict.fromkeys(light, WHITE))


def _drawn_black(draft: _Draft, named: frozenset[int]) -> int:
    """A palette need not draw the background as 0: it is nearly black, or the darker of two."""
    darkest = min(draft.values, default=0)
    is_black = darkest < _NEAR or len(draft.values) == 2
    return darkest if draft.is_drawn and is_black and darkest not in named else 0


def _set_void(reference: _Draft, prediction: _Draft, rules: Rules) -> None:
    wanted = set(rules.labels) if isinstance(rules.labels, tuple) else set()
    void = 0 if rules.void == "background" else VOID
    reference.encoding.rename(dict.fromkeys(reference.census.void - wanted, void))
    reference.encoding.rename(dict.fromkeys(rules.ignore, VOID))
    marked = _marks_void(reference, rules) and WHITE not in wanted
    if marked:
        reference.encoding.rename({WHITE: void})
    if wanted and not rules.own_numbers:  # What is not listed is background anyway.
        return
    # A prediction that marks void claims no object there.
    unclaimed = VOID if rules.zero_is_class else 0
    prediction.encoding.rename(dict.fromkeys(prediction.census.void, unclaimed))
    if rules.thresholds[PREDICTION] is not None:
        return
    copied = marked and WHITE in reference.values and prediction.form.has_indices
    if copied or _marks_void(prediction, rules):
        prediction.encoding.rename({WHITE: unclaimed})
    if prediction.objects - rules.ignore and not (rules.own_numbers and rules.labels == "all"):
        prediction.encoding.rename(dict.fromkeys(rules.ignore - {0}, unclaimed))


def _marks_void(draft: _Draft, rules: Rules) -> bool:
    """Whether 255 is void, as it is beside other labels in a palette, and under some protocols."""
    conventional = draft.form.has_indices or (rules.void == "erased" and draft.form.name == "grey")
    if rules.zero_is_class and rules.labels is None and draft.form.name == "grey":
        conventional = max(draft.values, default=0) <= WHITE
    if conventional and (rules.zero_is_class or rules.own_numbers) and WHITE - 1 in draft.values:
        return False  # Then it is one more number.
    return conventional and bool(draft.objects - {WHITE})


def _set_objects(draft: _Draft, rules: Rules) -> None:
    objects, classes = draft.objects, dict(rules.classes)
    is_reference = draft.side == REFERENCE
    if (threshold := rules.thresholds[draft.side]) is not None:
        _cut(draft, threshold, rules.white_of(draft.side))
    elif classes and objects <= classes.keys() and (is_reference or _has_classes(objects, rules)):
        draft.encoding.rename({x: y if is_reference else max(y, 0) for x, y in classes.items()})
    elif rules.binary:
        _merge(draft)
    elif rules.thresholds != (None, None):
        _set_beside_a_cut(draft)
    elif classes and len(objects) == 1:
        _merge(draft)
    elif classes and is_reference:
        raise EncodingError(
            f"the reference has the values {listed(objects)}, but the protocol knows only "
            f"{listed(classes)}",
            Remedy("use {} to merge them", binary=True),
            Remedy("leave out {}", protocol=None),
        )
    elif classes:
        raise not_binary(objects)


def _has_classes(objects: set[int], rules: Rules) -> bool:
    """A prediction's one value is its object, whichever class has that number."""
    return not rules.binary and (len(objects) > 1 or objects <= {WHITE})


def _cut(draft: _Draft, threshold: float, white: float | None) -> None:
    objects = draft.objects
    if draft.form.name != "grey":
        if len(objects) > 1:
            raise EncodingError(
                f"a threshold cuts grey levels, but the {SIDE_NAMES[draft.side]} has labels",
                Remedy("leave it out, and use {} to merge them", binary=True),
            )
        _merge(draft)
    elif threshold <= 0 and draft.census.numbers.keys() - {"cut"} | draft.census.entries:
        raise OptionError(
            "on grey levels, a threshold must be above 0",
            Remedy("use {} to take all but 0", binary=True),
        )
    elif white is None and len(objects) == 1 and objects <= _HARD - {draft.census.white}:
        _merge(draft)
    else:
        _set_threshold(draft, threshold, white)


def _set_threshold(draft: _Draft, threshold: float, white: float | None = None) -> None:
    encoding = draft.encoding
    encoding.threshold, encoding.white = threshold, white
    encoding.renamed = {x: y for x, y in encoding.renamed.items() if y in (0, VOID)}


def _set_beside_a_cut(draft: _Draft) -> None:
    """The other side is cut into one object, so this one must be one too."""
    objects = draft.objects
    top = max(objects, default=0)
    white = WHITE if top <= WHITE else max(top, draft.census.white or 0xFFFF)
    plain = draft.form.name == "grey" and draft.encoding.label(0) in (0, VOID)
    soft_edges = len(objects) > 1 and any(_SHADE <= x != WHITE for x in objects)
    black_and_white = objects == {white} <= draft.values
    if draft.side == REFERENCE and plain and (black_and_white or (soft_edges and top > white / 2)):
        _set_threshold(draft, 0.5, white)
    elif len(objects) <= 1:
        _merge(draft)
    else:
        raise EncodingError(
            f"a threshold makes one object, but the {SIDE_NAMES[draft.side]} has the values "
            f"{listed(objects)}",
            Remedy("add {} to merge them", binary=True),
            Remedy("{} for those not to score", ignore=...),
            cut_remedy(draft.side, "{} if they are levels", max(top + 1, 3) / 2),
        )


def _merge(draft: _Draft) -> None:
    """Merging values of which none is the background would make every frame one whole object."""
    labels = draft.objects
    if len(labels) > 1 and all(draft.encoding.label(x) not in (0, VOID) for x in draft.values):
        raise no_background(draft.side, labels)
    if len(labels) > 1 and (negative := sorted(label for label in labels if label < 0)):
        raise EncodingError(
            f"the {SIDE_NAMES[draft.side]} has {listed(negative)}, which would join the object",
            Remedy("use {} if that marks void", ignore=negative),
        )
    draft.encoding.merge()


def _join(reference: _Draft, prediction: _Draft, rules: Rules) -> None:
    """Gives one label to the only objects of both sides, if either is a picture of a mask."""
    drafts = (reference,) if rules.own_numbers else (reference, prediction)
    sets = [draft.objects for draft in drafts]
    lone = [(draft, min(own)) for draft, own in zip(drafts, sets, strict=True) if own]
    if not lone or max(map(len, sets)) > 1:
        return
    # A file may declare a white of its own, as video of 10 bits does.
    white = [is_white(x.form, label) or WHITE < label == x.census.white for x, label in lone]
    coloured = any(draft.form.has_colours for draft, _ in lone)
    # A palette's one colour, against the grey that it becomes when it is converted.
    converted = any(draft.form.has_indices and label == 1 for draft, label in lone) and any(
        draft.form.name == "grey" and _SHADE <= label <= WHITE for draft, label in lone
    )
    if any(white) or coloured or converted:
        name = 1 if white[0] else lone[0][1]
        for draft, label in lone:
            if label != name:
                draft.encoding.rename({label: name})


def not_binary(labels: set[int]) -> EncodingError:
    return EncodingError(
        f"the reference is binary, but the prediction has the values {listed(labels)}",
        Remedy("use {} if they are soft", threshold=0.5),
        Remedy("{} to merge them", binary=True),
    )


def no_background(side: int, values: set[int]) -> EncodingError:
    return EncodingError(
        f"the {SIDE_NAMES[side]} has the values {listed(values)}, and no background",
        Remedy("name that with {}", background=...),
        cut_remedy(side, "cut levels with {}"),
    )
