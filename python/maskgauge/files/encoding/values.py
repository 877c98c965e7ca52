"""What the values in a sequence's files mean: which are background, objects or void.

One frame cannot say whether its 255 is an object or void, or its palette grey or coloured. So the
meaning is a function of all the values that a sequence's reference and prediction hold.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from maskgauge.files.encoding.colours import Side, Value, sides_of
from maskgauge.files.formats.stored import WHITE
from maskgauge.files.layout.pairing import some

VOID = -(1 << 62)  # The label of reference pixels that are not scored.
_WHITES = (WHITE, 0xFFFF)

Meaning: TypeAlias = dict[Value, int]
Seen: TypeAlias = tuple[Collection[Value], Collection[Value]]


class Rules(NamedTuple):
    """What the options and the protocol say about values."""

    labels: Literal["all"] | tuple[int, ...] | None = None
    binary: bool = False
    ignore: frozenset[int] = frozenset()
    threshold: float | None = None
    palette: Literal["index", "colour"] | None = None
    classes: tuple[tuple[int, int], ...] | None = None  # a protocol's own (value, label)
    void_is_background: bool = False
    proposals: bool = False  # The prediction's labels are its own, and are matched later.


class Reading(NamedTuple):
    """The label of each value of either side."""

    reference: Meaning
    prediction: Meaning


def objects_of(meaning: Mapping[Value, int]) -> set[int]:
    return set(meaning.values()) - {0, VOID}


def white_of(top: float) -> int:
    """The white of whole levels whose highest is `top`."""
    return WHITE if top <= WHITE else 0xFFFF


def level_of(threshold: float, white: float) -> float:
    """A threshold of at most 1 is a share of white."""
    return threshold * white if threshold <= 1 else threshold


def _rename(side: Side, labels: Mapping[int, int]) -> None:
    side.labels = {value: labels.get(label, label) for value, label in side.labels.items()}


def _cut(side: Side, threshold: float) -> None:
    levels = objects_of(side.labels)
    top = max(levels, default=0)
    least = 1 if top == 1 else level_of(threshold, white_of(top))
    _rename(side, {level: int(level >= least) for level in levels})


def _merge(side: Side) -> None:
    _rename(side, dict.fromkeys(objects_of(side.labels), 1))


def _check_background(side: Side, name: str) -> None:
    """Merging values of which none is the background would make every frame one whole object."""
    if len(labels := set(side.labels.values())) > 1 and not labels & {0, VOID}:
        side.doubt = (
            f"the {name} has the values {_listed(labels)}, and no background. Save that as 0 or "
            "black, or cut grey levels with --threshold"
        )


def _has_void(side: Side, rules: Rules) -> bool:
    labels = objects_of(side.labels)
    listed = isinstance(rules.labels, tuple) and WHITE in rules.labels
    marked = side.form == "index" or (rules.proposals and side.form == "grey")
    return marked and WHITE in labels and len(labels) > 1 and not listed


def _label_reference(side: Side, rules: Rules) -> None:
    _rename(side, dict.fromkeys(rules.ignore, VOID))
    if _has_void(side, rules):
        _rename(side, {WHITE: 0 if rules.void_is_background else VOID})
    labels = objects_of(side.labels)
    classes = dict(rules.classes or ())
    if classes and labels <= classes.keys():
        _rename(side, classes)
    elif rules.binary or (len(labels) == 1 and (classes or rules.threshold is not None)):
        _check_background(side, "reference")
        _merge(side)
    elif classes:
        side.doubt = (
            f"the reference has the values {_listed(labels)}, but the protocol knows only "
            f"{_listed(classes)}; use --binary, or leave out --protocol"
        )
    elif rules.threshold is not None and labels:
        if side.form == "grey" and max(labels) > 127 and any(32 <= x != WHITE for x in labels):
            _cut(side, 0.5)
        else:
            side.doubt = (
                f"--threshold makes one object, but the reference has the labels {_listed(labels)}"
                "; add --binary to merge them, or --ignore for those not to score"
            )


def _label_prediction(side: Side, rules: Rules, void: Collection[Value]) -> None:
    if rules.threshold is not None:
        if side.form == "grey" and rules.threshold > 0:
            _cut(side, rules.threshold)
        elif side.form == "grey":
            side.doubt = "on grey levels, --threshold must be above 0; --binary takes all but 0"
        elif len(objects_of(side.labels)) > 1:
            side.doubt = "--threshold cuts grey levels, but the prediction has labels; use --binary"
        _merge(side)
        return
    # A prediction that marks void as the reference does claims no object there.
    if _has_void(side, rules) or any(value in void for value in side.labels):
        _rename(side, {WHITE: 0})
    labels = objects_of(side.labels)
    if len(labels) > 1:
        _rename(side, dict.fromkeys(rules.ignore, 0))
    classes = dict(rules.classes or ())
    if rules.binary or (classes and len(labels) == 1):
        _check_background(side, "prediction")
        _merge(side)
    elif classes and labels <= classes.keys():
        _rename(side, {value: max(label, 0) for value, label in classes.items()})
    elif classes:
        side.doubt = _not_binary(labels)


def _labelled(seen: Seen, rules: Rules) -> tuple[Side, Side]:
    reference, prediction = sides_of(*seen, rules.palette, _may_lack_zero(rules))
    indexed = {x for x in reference.labels if x.kind == "palette" and x.number == WHITE}
    void = indexed if _has_void(reference, rules) else ()
    _label_reference(reference, rules)
    _label_prediction(prediction, rules, void)
    if isinstance(rules.labels, tuple):
        for side in (reference,) if rules.proposals else (reference, prediction):
            _rename(side, dict.fromkeys(objects_of(side.labels) - set(rules.labels), 0))
    return reference, prediction


def _may_lack_zero(rules: Rules) -> set[int]:
    """The levels that the options give a meaning, so that none is taken for a background."""
    listed = rules.labels if isinstance(rules.labels, tuple) else ()
    named = {*listed, *rules.ignore, *(value for value, _ in rules.classes or ())}
    return set(range(1, WHITE)) if rules.labels == "all" else named


def _is_shade(side: Side, label: int) -> bool:
    """Whether a lone value looks like a way to draw the object, and not like its number."""
    return side.form == "colour" or (side.form == "grey" and 32 <= label <= WHITE)


def _join_binary(reference: Side, prediction: Side, vocabulary: Collection[int]) -> None:
    """Where each side has one value at most, makes them one object, unless both are labels."""
    lone = [(side, label) for side in (reference, prediction) for label in objects_of(side.labels)]
    if not lone or len({id(side) for side, _ in lone}) < len(lone):
        return
    white = [label in _WHITES and label not in vocabulary for _, label in lone]
    if any(white) or (not vocabulary and any(_is_shade(*each) for each in lone)):
        name = 1 if white[0] else lone[0][1]
        for side, label in lone:
            _rename(side, {label: name})


def first_reading(seen: Seen, rules: Rules) -> Reading:
    """The reading that these values suggest by themselves. It never fails, and may be revised."""
    reference, prediction = _labelled(seen, rules)
    if rules.labels is None:
        _join_binary(reference, prediction, ())
    return Reading(reference.labels, prediction.labels)


def final_readings(sequences: Mapping[str, Seen], rules: Rules) -> dict[str, Reading]:
    """The reading of each sequence of a run. Raises ValueError where the values are ambiguous."""
    cut = {x.kind for _, values in sequences.values() for x in values if x[:2] != ("grey", 0)}
    if cut == {"shares"}:
        raise ValueError("the prediction's values reach only 1; give a --threshold of at most 1")
    sides = {name: _labelled(seen, rules) for name, seen in sequences.items()}
    for name, pair in sides.items():
        if doubt := pair[0].doubt or pair[1].doubt:
            raise ValueError(f"{name}: {doubt}")
    beside = [_beside_others(pair[index] for pair in sides.values()) for index in (0, 1)]
    if rules.labels is None:
        for reference, prediction in sides.values():
            _join_binary(reference, prediction, beside[0] | beside[1])
    used = [{x for pair in sides.values() for x in objects_of(pair[i].labels)} for i in (0, 1)]
    if rules.labels is None and not rules.proposals:
        for name, pair in sides.items():
            if doubt := _mismatch(*pair, beside, used):
                raise ValueError(f"{name}: {doubt}")
    if all(used) and not used[0] & used[1] and not rules.proposals:
        raise ValueError(
            f"the reference has the labels {_listed(used[0])} and the prediction "
            f"{_listed(used[1])}: they share none. Number the objects alike, or use --binary to "
            "merge them, --threshold for soft values, or --protocol davis-unsupervised to pair them"
        )
    if isinstance(rules.labels, tuple) and not used[0]:
        _check_listed_labels(sequences, rules)
    return {name: Reading(pair[0].labels, pair[1].labels) for name, pair in sides.items()}


def _check_listed_labels(sequences: Mapping[str, Seen], rules: Rules) -> None:
    every = [_labelled(seen, rules._replace(labels="all"))[0] for seen in sequences.values()]
    if found := {label for side in every for label in objects_of(side.labels)}:
        raise ValueError(f"the reference has none of the --labels; it has {_listed(found)}")


def _beside_others(sides: Iterable[Side]) -> set[int]:
    sets = (objects_of(side.labels) for side in sides)
    return {label for labels in sets if len(labels) > 1 for label in labels}


def _mismatch(
    reference: Side, prediction: Side, beside: Sequence[set[int]], used: Sequence[set[int]]
) -> str:
    """Why the two sides of a sequence cannot be taken to use the same labels, if so."""
    truth, claim = objects_of(reference.labels), objects_of(prediction.labels)
    for side, other, name in (
        (prediction, reference, "prediction"),
        (reference, prediction, "reference"),
    ):
        # Two colours, as of a colour map or on white paper, beside a binary mask.
        two = len(set(side.labels.values())) == len(set(other.labels.values())) == 2
        if two and side.form == "colour" and 0 in other.labels.values():
            _check_background(side, name)
            if side.doubt:
                return side.doubt
    if reference.form == prediction.form == "colour":  # Red is 255, but no binary mask's white.
        return ""
    if len(truth) > 1 and len(claim) == 1 and claim <= set(_WHITES) - beside[1]:
        return (
            f"the reference has the labels {_listed(truth)}, but the prediction is binary. Use "
            "--binary to merge the labels, --ignore for values not to score, --protocol cdnet for "
            "CDnet's classes, or --threshold 0.5 if the reference has soft edges"
        )
    if len(truth) == 1 and len(claim) > 1:
        many_levels = prediction.form == "grey" and len(claim) > 16 and max(claim) > 64
        if truth <= set(_WHITES) - beside[0] or (many_levels and not beside[0]):
            return _not_binary(claim)
    lone_255 = WHITE in truth and max(truth) == WHITE and WHITE - 1 not in truth
    if reference.form == "grey" and len(truth) > 1 and lone_255 and WHITE not in used[1]:
        return (
            f"the reference has the labels {_listed(truth)}, and the prediction never uses 255. "
            "If it marks void, use --ignore 255; if it is an object, --labels all, or --binary to "
            "merge all objects. --protocol cdnet reads CDnet's classes"
        )
    return ""


def _not_binary(labels: Collection[int]) -> str:
    return (
        f"the reference is binary, but the prediction has the values {_listed(labels)}. Use "
        "--threshold 0.5 if they are soft, or --binary to merge them"
    )


def _listed(labels: Iterable[int]) -> str:
    return "{" + some(sorted(labels)) + "}"
