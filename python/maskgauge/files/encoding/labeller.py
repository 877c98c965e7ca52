"""Gives the frames of a reference and a prediction their labels, under settled encodings."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from maskgauge._core import PackedMask
from maskgauge.errors import EncodingError, Remedy
from maskgauge.files.encoding.census import Census, white_of
from maskgauge.files.encoding.encoding import Encoding, Encodings, Findings, Renaming
from maskgauge.files.encoding.evidence import check_blending
from maskgauge.files.encoding.rules import PREDICTION, REFERENCE, SIDE_NAMES, Rules, listed
from maskgauge.files.encoding.settle import settle
from maskgauge.files.formats.stored import WHITE, Contents, Soft, Stored

_MOST_REMEMBERED = 64


class Labeller:
    """It counts each new value, and refuses one that would have led to other encodings.

    So a score never depends on which frames were in the sample.
    """

    def __init__(self, findings: tuple[Findings, Findings], rules: Rules, *, check: bool) -> None:
        first, second = findings
        self.encodings = first.encoding, second.encoding
        self.censuses = first.census.copy(), second.census.copy()
        self._rules, self._check = rules, check
        self._renamings: tuple[dict[Contents, Renaming], dict[Contents, Renaming]] = {}, {}

    def labelled(self, frame: Stored, side: int) -> PackedMask:
        try:
            renaming = self._renamings[side][frame.contents]
        except KeyError:
            renaming = self._learn(frame, side)
        mask = frame.mask if renaming is None else frame.mask.relabeled(renaming)
        if self._rules.regions and (side == REFERENCE or not self._rules.own_numbers):
            return mask.relabeled(self._rules.regions)
        return mask

    def uncut(self, prediction: object) -> tuple[NDArray[Any], float] | None:
        """The levels that the threshold applies to, with their white; None for a hard mask."""
        encoding = self.encodings[PREDICTION]
        if isinstance(prediction, Soft):
            return prediction.levels, self._rules.white or prediction.white or 1
        if not isinstance(prediction, Stored) or encoding.threshold is None:
            return None
        mask, contents, _ = prediction
        if encoding.renamed or not encoding.form.keeps(contents.kind):
            values = encoding.form.file_values(contents).items()
            mask = mask.relabeled({x: encoding.renamed.get(y, y) for x, y in values})
        dtype = {WHITE: "u1", 0xFFFF: "u2"}.get(white_of(contents), "i8")
        return mask.unpack(dtype), encoding.white or white_of(contents) or 1

    def _learn(self, frame: Stored, side: int) -> Renaming:
        encoding, census, contents = self.encodings[side], self.censuses[side], frame.contents
        was_plain = len(census) <= 2
        # New ids among many come in most frames of annotations. The run checks them all at its end.
        at_once = self._check and (was_plain or contents.kind != "ids")
        if census.add(contents) and at_once:
            if was_plain and self._rules.says_nothing:
                check_blending(frame, encoding, side)
            check_unchanged(self.encodings, self.censuses, self._rules)
        remembered = self._renamings[side]
        if len(remembered) >= _MOST_REMEMBERED:
            remembered.clear()
        remembered[contents] = encoding.renaming(contents)
        return remembered[contents]


def check_unchanged(encodings: Encodings, censuses: tuple[Census, Census], rules: Rules) -> None:
    """Raises EncodingError unless all these values would have got the labels that they have."""
    due = settle(*censuses, rules)
    for side in (REFERENCE, PREDICTION):
        old, new, census = encodings[side], due[side], censuses[side]
        if old != new and _labels(old, census) != _labels(new, census):
            raise _contradiction(encodings, due, censuses, rules)


def _labels(encoding: Encoding, census: Census) -> list[int]:
    form = encoding.form
    values = [form.value("palette", *entry) for entry in census.entries]
    values += [
        form.value(kind, number)
        for kind, numbers in census.numbers.items()
        for number in numbers
        if kind != "cut"
    ]
    return [encoding.label(value, census.white) for value in values]


def _contradiction(
    old: Encodings, new: Encodings, censuses: tuple[Census, Census], rules: Rules
) -> EncodingError:
    if changed := [x.form for x, y in zip(new, old, strict=True) if x.form != y.form]:
        by_index = all(form.name == "index" for form in changed)
        return EncodingError(
            "its palette or colours do not fit those of the frames that were sampled",
            Remedy("use {} to say what names an object", palette="index" if by_index else "colour"),
        )
    values = [listed(new[x].form.values(censuses[x]) - {0}) for x in (REFERENCE, PREDICTION)]
    held = " and the ".join(map("{} has {}".format, SIDE_NAMES, values))
    remedies = [Remedy("use {} to merge them", binary=True)] * (not rules.binary)
    if rules.says_nothing:
        remedies += [Remedy("{} if they are soft", threshold=0.5)]
        remedies += [Remedy("{} if they are labels", labels="all")]
    remedies += [Remedy("{} for values not to score", ignore=...)]
    return EncodingError(
        f"it does not fit the way in which the sampled frames were read: now the {held}",
        *remedies,
    )
