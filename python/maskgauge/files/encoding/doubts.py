"""What all the values of a run say against the way in which its sequences were read.

These checks can refuse a run. They never change a score, so no sequence depends on another.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import TypeAlias

from maskgauge.errors import EncodingError, Remedy
from maskgauge.files.encoding.backgrounds import backdrop_error
from maskgauge.files.encoding.census import Census
from maskgauge.files.encoding.encoding import Findings, is_white
from maskgauge.files.encoding.forms import Form
from maskgauge.files.encoding.levels import check_tops, check_whites, cut_remedy, too_dark
from maskgauge.files.encoding.rules import (
    PREDICTION,
    REFERENCE,
    SIDE_NAMES,
    VOID,
    Rules,
    listed,
)
from maskgauge.files.encoding.settle import not_binary
from maskgauge.files.formats.stored import GREY, WHITE
from maskgauge.files.layout.pairing import some

_FAR = 99  # The least value that people choose for void because it is no label.
_AS_THEY_ARE = Remedy("{} to score the values as they are", labels="all")


_Pair: TypeAlias = tuple[Findings, Findings]
_Sets: TypeAlias = tuple[set[int], set[int]]


def check_run(sequences: Mapping[str, _Pair], rules: Rules) -> None:
    """Raises EncodingError if the scores would mislead."""
    objects = {
        name: (first.encoding.objects(first.census), second.encoding.objects(second.census))
        for name, (first, second) in sequences.items()
    }
    used = _union(objects.values())
    for name, ((encoding, census, _), _) in sequences.items():
        values = encoding.form.values(census)
        if 0 < len(values) <= len(encoding.renamed) and {*map(encoding.label, values)} == {VOID}:
            raise nothing_scored(name)
    _check_levels(sequences, rules)
    inverted = [pair[PREDICTION].backdrop for pair in sequences.values()]
    if 2 * sum(map(bool, inverted)) > len(inverted):
        raise backdrop_error(0, next(filter(None, inverted)))
    if isinstance(rules.labels, tuple):
        if used[REFERENCE] and not used[REFERENCE] & {*rules.labels}:
            raise EncodingError(
                f"the reference has none of the labels; it has {listed(used[REFERENCE])}",
                Remedy("list those with {}", labels=sorted(used[REFERENCE])[:8]),
            )
        unlisted = WHITE not in {*rules.labels} | used[REFERENCE]
        if used[PREDICTION] == {WHITE} and unlisted and not rules.own_numbers:
            raise EncodingError(
                "the prediction is black and white, so it has none of the listed objects",
                Remedy("leave out {}", labels=None),
                Remedy("list 255 too with {} if it is a label", labels=...),
            )
    elif rules.labels is None and not rules.own_numbers:
        beside = _union(
            (x if len(x) > 1 else set(), y if len(y) > 1 else set()) for x, y in objects.values()
        )
        far = _far_labels(used) if used[REFERENCE] & used[PREDICTION] else set()
        for name, pair in sequences.items():
            try:
                _check_vocabulary(pair, objects[name], beside, used)
                _check_one_way_of_drawing(pair[PREDICTION], objects[name][PREDICTION])
                if pair[REFERENCE].encoding.form.name == "grey":
                    _check_void(objects[name][REFERENCE], far, used[PREDICTION])
            except EncodingError as error:
                raise error.within(name) from None
        _check_channel_order(sequences.values())
        if all(used) and not used[REFERENCE] & used[PREDICTION]:
            raise _nothing_shared(*used)


def nothing_scored(name: str) -> EncodingError:
    return EncodingError(f"{name}: all of the reference is void or left out, so nothing is scored")


def _union(pairs: Iterable[_Sets]) -> _Sets:
    both: _Sets = set(), set()
    for pair in pairs:
        for side in (REFERENCE, PREDICTION):
            both[side].update(pair[side])
    return both


def _check_levels(sequences: Mapping[str, _Pair], rules: Rules) -> None:
    for side in (REFERENCE, PREDICTION):
        whole = Census()
        for name, pair in sequences.items():
            encoding, census, _ = pair[side]
            if "dark" in census.signs and "bright" not in census.signs:
                raise too_dark(side).within(name)
            if encoding.threshold is not None and encoding.white is None:
                for white, top in census.tops.items():
                    whole.add_top(white, top)
        if rules.soft:
            check_whites(whole.tops, side)
        if (threshold := rules.thresholds[side]) is not None:
            check_tops(whole.tops, threshold, side)


def _check_vocabulary(pair: _Pair, objects: _Sets, beside: _Sets, used: _Sets) -> None:
    """`beside` has the labels that each side uses together with others, anywhere in the run."""
    (truth, claim), forms = objects, [each.encoding.form for each in pair]
    if len(truth) == len(claim) == 1 and truth == claim and any(beside):
        stored = [_stored_values(each) for each in pair]
        both = stored[REFERENCE] | stored[PREDICTION]
        if len(both) > 1 and any(both <= labels for labels in beside):
            raise EncodingError(
                f"the reference has only {listed(stored[REFERENCE])} and the prediction "
                f"{listed(stored[PREDICTION])}, which other sequences have as different labels",
                Remedy("use {} if they are labels", labels="all"),
                Remedy("{} if all are one object", binary=True),
            )
    for side, other in ((REFERENCE, PREDICTION), (PREDICTION, REFERENCE)):
        if len(objects[side]) < 2 or len(objects[other]) != 1:
            continue
        [label] = objects[other]
        binary = is_white(forms[other], label) and label not in beside[other]
        binary = binary and not forms[REFERENCE].name == forms[PREDICTION].name == "colour"
        if "layered" in pair[side].census.signs and len(used[other]) == 1:
            raise _layered(side, objects[side])
        if binary and side == REFERENCE:
            raise EncodingError(
                f"the reference has the labels {listed(truth)}, but the prediction is binary",
                Remedy("use {} to merge the labels", binary=True),
                Remedy("{} for values not to score", ignore=...),
                Remedy("{} for CDnet's classes", protocol="cdnet"),
                Remedy("{} if the reference has soft edges", threshold=0.5),
            )
        graded = forms[side].name == "grey" and len(claim) > 16 and max(claim) > 64
        if side == PREDICTION and (binary or (graded and not beside[REFERENCE])):
            raise not_binary(claim)


def _check_one_way_of_drawing(prediction: Findings, labels: set[int]) -> None:
    if (
        len(labels) > 1
        and labels <= {1, WHITE, 0xFFFF}
        and "several" not in prediction.census.signs
    ):
        raise EncodingError(
            f"each file of the prediction is binary, but they use the values {listed(labels)}",
            Remedy("use {} to merge them", binary=True),
            _AS_THEY_ARE,
        )


def _check_channel_order(pairs: Iterable[_Pair]) -> None:
    """OpenCV writes an RGB array with red and blue exchanged."""
    coloured = [pair for pair in pairs if any("rgb" in each.census.numbers for each in pair)]
    truth, claim = _union(
        (Form("colour").values(first.census), Form("colour").values(second.census))
        for first, second in coloured
    )
    if len(claim) > 2 and max(claim) <= WHITE * GREY and min(claim) >= 0:
        exchanged = {int.from_bytes(colour.to_bytes(3), "little") for colour in claim}
        if exchanged == truth != claim:
            raise EncodingError(
                "the prediction has the reference's colours, but with red and blue exchanged",
                Remedy("save both sides as RGB"),
                Remedy("use {} to score the colours as they are", labels="all"),
            )


def _stored_values(findings: Findings) -> set[int]:
    encoding = findings.encoding
    return {x for x in encoding.form.values(findings.census) if encoding.label(x) > 0}


def _layered(side: int, values: set[int]) -> EncodingError:
    return EncodingError(
        f"the {SIDE_NAMES[side]} divides the other side's one object into {listed(values)}",
        cut_remedy(side, "use {} if they count votes", max(max(values) + 1, 3) / 2),
        Remedy("{} to merge them", binary=True),
        _AS_THEY_ARE,
    )


def _far_labels(used: _Sets) -> set[int]:
    """The reference's labels that stand far above the rest, and that no prediction uses."""
    far: set[int] = set()
    for below, label in reversed(list(pairwise(sorted(used[REFERENCE])))):
        if label < _FAR or label in used[PREDICTION]:
            break
        far.add(label)
        if label >= 4 * below:
            return far
    return set()


def _check_void(labels: set[int], far: set[int], predicted: set[int]) -> None:
    """Refuses labels of the reference that look like void."""
    void = {x for x in labels if x < 0} or labels & far
    if not void and len(labels) > 1 and max(labels) == WHITE and WHITE - 1 not in labels:
        void = {WHITE} - predicted
    if not void:
        return
    never = f", and the prediction never uses {some(sorted(void))}" * void.isdisjoint(predicted)
    raise EncodingError(
        f"the reference has the labels {listed(labels)}{never}",
        Remedy("use {} if that marks void", ignore=sorted(void)),
        Remedy("{} if it is an object", labels="all"),
        *[Remedy("{} to merge all objects", binary=True)] * (min(void) > 0),
        *[Remedy("{} for CDnet's classes", protocol="cdnet")] * (labels <= {50, 85, 170, WHITE}),
    )


def _nothing_shared(truth: set[int], claim: set[int]) -> EncodingError:
    return EncodingError(
        f"the reference has the labels {listed(truth)} and the prediction {listed(claim)}: they "
        "share none",
        Remedy("use {} to merge them", binary=True),
        Remedy("{} for soft values", threshold=0.5),
        Remedy("{} to match a video's objects", protocol="davis-unsupervised"),
        Remedy("{} to match those of each image", protocol="instances"),
        _AS_THEY_ARE,
    )
