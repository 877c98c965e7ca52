"""What the monitor found, summed up as its rows go by: means, riskiest moments and gates."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from maskgauge.analysis.rules import Rule, parse_rules
from maskgauge.analysis.verdict import Check, Verdict
from maskgauge.display import Tabular
from maskgauge.errors import OptionError, Remedy
from maskgauge.tracking.monitor import FIELDS, PARTS

MOST_MOMENTS = 9
MOMENT_REACH = 8  # Frames that lie this near a riskier one belong to its moment.


class RiskyMoment(NamedTuple):
    sequence: str
    frame: str
    place: int  # of the frame in its sequence
    label: int
    values: Mapping[str, float]

    @property
    def risk(self) -> float:
        return self.values["risk"]

    @property
    def reason(self) -> str:
        if self.values["vanished"]:
            return "the object has vanished"
        return ", ".join(f"{name} {self.values[name]:.2f}" for name in PARTS)


@dataclass
class SequenceRisks:
    """One sequence. Its memory is constant, unless `timeline` is a list to fill."""

    name: str
    timeline: list[float] | None = None
    frames: int = 0
    rows: int = 0
    sums: dict[str, float] = field(default_factory=lambda: dict.fromkeys(FIELDS, 0.0))
    # For each field, its highest value and the first frame that has it.
    peaks: dict[str, tuple[float, str]] = field(default_factory=dict)
    moments: list[RiskyMoment] = field(default_factory=list)
    _open: dict[int, RiskyMoment] = field(default_factory=dict)
    _vanished: set[int] = field(default_factory=set)

    def add(self, frame: str, objects: Mapping[int, Mapping[str, float]]) -> None:
        self._close(x for x in self._open.values() if self.frames - x.place > MOMENT_REACH)
        for label, values in objects.items():
            for name, value in values.items():
                self.sums[name] += value
                if name not in self.peaks or value > self.peaks[name][0]:
                    self.peaks[name] = value, frame
            is_news = not (values["vanished"] and label in self._vanished)
            if is_news and (label not in self._open or values["risk"] > self._open[label].risk):
                self._open[label] = RiskyMoment(self.name, frame, self.frames, label, values)
        self._vanished = {label for label, values in objects.items() if values["vanished"]}
        if self.timeline is not None:
            self.timeline.append(max((x["risk"] for x in objects.values()), default=math.nan))
        self.frames += 1
        self.rows += len(objects)

    def end(self) -> None:
        self._close(self._open.values())

    def _close(self, moments: Iterable[RiskyMoment]) -> None:
        if closed := [self._open.pop(each.label) for each in list(moments)]:
            self.moments = riskiest(self.moments + closed)

    def mean(self, name: str) -> float:
        return self.sums[name] / self.rows if self.rows else math.nan


def riskiest(moments: Iterable[RiskyMoment]) -> list[RiskyMoment]:
    return sorted(moments, key=lambda each: -each.risk)[:MOST_MOMENTS]


def means_table(sequences: Sequence[SequenceRisks]) -> Tabular:
    columns: dict[str, list[Any]] = {
        "sequence": [each.name for each in sequences],
        "frames": [each.frames for each in sequences],
        **{name: [each.mean(name) for each in sequences] for name in FIELDS},
    }
    lines = ["Means over frames and objects, from 0 to 1. Higher is worse."]
    lines += [f"{each.name} has no object in any mask." for each in sequences if not each.rows]
    return Tabular(columns, lines=lines)


def moments_table(moments: Sequence[RiskyMoment]) -> Tabular:
    names = ("sequence", "frame", "label", "risk", "reason")
    columns = {name: [getattr(each, name) for each in moments] for name in names}
    return Tabular(columns, "The riskiest moments: look at these frames first.")


def risk_rules(require: Iterable[str]) -> list[Rule]:
    """Bounds on the mean, on every sequence's mean, or as "worst frame risk<0.8" on every row."""
    rules = []
    for text in require:
        rest, of_frames = re.subn(r"^\s*worst\s+frame\b", "worst", text)
        refusal = OptionError(
            f"cannot check the requirement {text!r}",
            Remedy(
                'write it in quotes, as "risk<0.4", "worst risk<0.5" for every sequence, or "worst '
                f'frame risk<0.8", with an upper bound on one of {", ".join(FIELDS)}'
            ),
        )
        try:
            [rule] = parse_rules(rest, None, baseline=False)
        except OptionError:
            raise refusal from None
        is_plain = rule.part in (None, "sequence") and rule.name is None
        if rule.score not in FIELDS or not is_plain or rule.sign.startswith(">"):
            raise refusal
        rules.append(rule._replace(part="frame") if of_frames else rule)
    return rules


def _check(rule: Rule, sequences: Sequence[SequenceRisks]) -> Check:
    score = str(rule.score)
    each = {x.name: x.mean(score) for x in sequences}
    if rule.part == "frame":
        peaks = {x.name: x.peaks.get(score, (math.nan, "none")) for x in sequences}
        each = {f"{name}, frame {frame}": value for name, (value, frame) in peaks.items()}
    ranked = sorted(each.items(), key=lambda x: -math.inf if math.isnan(x[1]) else -x[1])
    value = ranked[0][1] if rule.worst else sum(each.values()) / len(each)
    passed = rule.holds(value)
    at_fault = {} if passed else {name: x for name, x in ranked if not rule.holds(x)}
    return Check(rule.text(score), passed, value, at_fault)


def risk_verdict(rules: Sequence[Rule], sequences: Sequence[SequenceRisks]) -> Verdict:
    """A sequence without any object has no risk to bound, and so passes no rule."""
    return Verdict([_check(rule, sequences) for rule in rules])
