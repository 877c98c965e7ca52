"""The rules of a gate, as they are written."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from maskgauge.errors import OptionError, Remedy

_TESTS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_NUMBER = r"\s*(?P<limit>[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)\s*"
_SCOPE = (
    r"\s*(?:(?P<scope>mean|worst)[\s:]+)?"
    r"(?:(?P<part>sequence|case|object|class|tag|size)[\s:]+(?:(?P<name>\S.*?)[\s:]+)??)?"
)
_SCORE = r"(?P<score>[^\s<>=:]+)\s*"
_REQUIREMENT = re.compile(rf"{_SCOPE}{_SCORE}(?P<sign>[<>]=?){_NUMBER}")
_DROP = re.compile(rf"{_SCOPE}(?:{_SCORE}=)?{_NUMBER}")


class Rule(NamedTuple):
    score: str | None
    sign: str
    limit: float
    worst: bool
    drop: bool
    part: Any = None
    """What the rule speaks of, if not of the whole or of each sequence."""
    name: str | None = None
    """Which of those parts, if not each."""

    def holds(self, value: float) -> bool:
        """False for NaN. 0.91 - 0.9 is a drop of 0.01, whatever the rounding."""
        on_limit = math.isclose(value, self.limit, rel_tol=1e-12, abs_tol=1e-12)
        return bool(_TESTS[self.sign](self.limit if on_limit else value, self.limit))

    def text(self, score: str) -> str:
        scope = "worst" if self.worst else "" if self.part else "mean"
        what = f"drop in {score}" if self.drop else score
        words = (scope, self.part, self.name, what, self.sign, f"{self.limit:.12g}")
        return " ".join(filter(None, words))


def _listed(rules: object) -> list[object]:
    if isinstance(rules, str) or not isinstance(rules, Iterable):
        return [] if rules is None else [rules]
    return list(rules)


def _rule(pattern: re.Pattern[str], text: object) -> Rule | None:
    if not (found := pattern.fullmatch(str(text))):
        return None
    worst, name = found["scope"] == "worst", found["name"]
    part = "sequence" if found["part"] == "case" else found["part"]
    if part and not worst and name is None:
        return None
    sign = found.groupdict().get("sign")
    return Rule(found["score"], sign or "<=", float(found["limit"]), worst, not sign, part, name)


def parse_rules(
    require: str | Iterable[str] | None,
    max_drop: float | str | Iterable[float | str] | None,
    baseline: bool,
) -> list[Rule]:
    """Raises OptionError for a rule that cannot be read."""
    rules = []
    for text in _listed(require):
        if not (rule := _rule(_REQUIREMENT, text)):
            raise OptionError(
                f"cannot read the requirement {text!r}; write it in quotes, as "
                '"quality>=0.9", "worst hd95<5", "worst class dice>0.5" or "class liver dice>0.9"'
            )
        rules.append(rule)
    drops = _listed(max_drop)
    if drops and not baseline:
        raise OptionError(
            "a drop needs a baseline", Remedy("give a saved report as {}", baseline=...)
        )
    for drop in drops or [0] * baseline:
        if not (rule := _rule(_DROP, drop)):
            raise OptionError(
                f"cannot read the largest drop {drop!r}; write it as "
                '0.01, iou=0.01, "worst 0.05" or "worst class dice=0.02"'
            )
        rules.append(rule)
    return rules
