"""Whether a result may ship: bounds on its scores, and on their drop from a baseline."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from maskgauge.analysis.alike import check_alike
from maskgauge.analysis.series import sequence_means
from maskgauge.analysis.sources import Scored, as_report, choose_score
from maskgauge.display import Printable, Tabular
from maskgauge.evaluation.report import Report
from maskgauge.files.layout.pairing import some
from maskgauge.scoring.score import score as score_masks

_TESTS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_SCOPE = r"\s*(?:(?P<scope>mean|worst)[\s:]+)?"
_NUMBER = r"\s*(?P<limit>[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)\s*"
_REQUIREMENT = re.compile(rf"{_SCOPE}(?P<score>[^\s<>=]+)\s*(?P<sign>[<>]=?){_NUMBER}")
_DROP = re.compile(rf"{_SCOPE}(?:(?P<score>[^\s<>=]+)\s*=)?{_NUMBER}")


class Rule(NamedTuple):
    score: str | None
    sign: str
    limit: float
    worst: bool
    drop: bool

    def holds(self, value: float) -> bool:
        """False for NaN. 0.91 - 0.9 is a drop of 0.01, whatever the rounding."""
        on_limit = math.isclose(value, self.limit, rel_tol=1e-12, abs_tol=1e-12)
        return bool(_TESTS[self.sign](self.limit if on_limit else value, self.limit))


def _listed(rules: object) -> list[object]:
    if isinstance(rules, str) or not isinstance(rules, Iterable):
        return [] if rules is None else [rules]
    return list(rules)


def parse_rules(
    require: str | Iterable[str] | None,
    max_drop: float | str | Iterable[float | str] | None,
    baseline: bool,
) -> list[Rule]:
    """Raises ValueError for a rule that cannot be read."""
    rules = []
    for text in _listed(require):
        if not (x := _REQUIREMENT.fullmatch(str(text))):
            raise ValueError(
                f'cannot read the requirement {text!r}; write it as "quality>=0.9" or '
                '"worst hd95<5", in quotes'
            )
        rules.append(Rule(x["score"], x["sign"], float(x["limit"]), x["scope"] == "worst", False))
    drops = _listed(max_drop)
    if drops and not baseline:
        raise ValueError("--max-drop needs a --baseline: a report that --json saved")
    for drop in drops or [0] * baseline:
        if not (x := _DROP.fullmatch(str(drop))):
            raise ValueError(
                f'cannot read the largest drop {drop!r}; write it as 0.01, iou=0.01 or "worst 0.05"'
            )
        rules.append(Rule(x["score"], "<=", float(x["limit"]), x["scope"] == "worst", True))
    return rules


class Check(NamedTuple):
    """One rule's outcome. `at_fault` has the sequences that break it on their own, worst first."""

    rule: str
    passed: bool
    value: float
    at_fault: dict[str, float]

    def culprits(self) -> str:
        return some([f"{name} ({value:.4g})" for name, value in self.at_fault.items()])


@dataclass(frozen=True, repr=False)
class Verdict(Printable):
    """What `gate` gives. It is true if every check passed."""

    checks: list[Check]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def __bool__(self) -> bool:
        return self.passed

    def as_dict(self) -> dict[str, object]:
        """As it is saved in a report."""
        return {"passed": self.passed, "checks": [check._asdict() for check in self.checks]}

    def tabular(self) -> Tabular:
        columns = {
            "gate": ["passed" if check.passed else "FAILED" for check in self.checks],
            "rule": [check.rule for check in self.checks],
            "value": [f"{check.value:.6g}" for check in self.checks],
        }
        if not self.passed:
            columns["sequences at fault"] = [check.culprits() for check in self.checks]
        return Tabular(columns)


def _drops(report: Report, baseline: Report, score: str) -> tuple[float, dict[str, float]]:
    """How much worse the summary is, and each sequence."""
    sign = 1 if report.kinds[score].higher_is_better else -1
    new, old = sequence_means(report, score), sequence_means(baseline, score)
    # A sequence has no mean where both masks are empty throughout, which is as right as can be.
    empty = score_masks([[0]], [[0]], report.settings["metrics"]).get(score, math.nan)
    drops = {name: sign * (old.get(name, empty) - new.get(name, empty)) for name in old | new}
    return sign * (baseline.overall[score] - report.overall[score]) + 0.0, drops


def _check(rule: Rule, report: Report, baseline: Report | None, by: str | None) -> Check:
    score = choose_score(rule.score or by, report.overall)
    value, each = report.overall[score], sequence_means(report, score)
    if rule.drop and baseline is not None:
        value, each = _drops(report, baseline, score)
    sign = 1 if rule.sign.startswith(">") else -1
    ranked = sorted(each.items(), key=lambda x: -math.inf if math.isnan(x[1]) else sign * x[1])
    if rule.worst and ranked:
        value = ranked[0][1]
    passed = rule.holds(value)
    at_fault = {} if passed else {name: x for name, x in ranked if not rule.holds(x)}
    what = f"drop in {score}" if rule.drop else score
    text = f"{'worst' if rule.worst else 'mean'} {what} {rule.sign} {rule.limit:.12g}"
    return Check(text, passed, value, at_fault)


def gate(
    result: Scored,
    require: str | Iterable[str] | None = None,
    *,
    baseline: Scored | None = None,
    max_drop: float | str | Iterable[float | str] | None = None,
    by: str | None = None,
) -> Verdict:
    """Checks a result against rules. NaN passes none.

    Args:
        result: A Report, the path of a saved one, or a Table from `score_sequence`.
        require: Bounds on the summary, as "quality>=0.9", or on every sequence: "worst hd95<5".
        baseline: An earlier result, with the same settings and frames.
        max_drop: How much worse than the baseline the result may be, by default not at all: 0.01,
            "iou=0.01", or for every sequence "worst 0.05".
        by: The score of a drop that names none. By default, `quality`.
    """
    if not (rules := parse_rules(require, max_drop, baseline is not None)):
        raise ValueError("there is nothing to check; give a requirement or a baseline")
    report, old = as_report(result), None if baseline is None else as_report(baseline, "baseline")
    if old is not None:
        check_alike({"this result": report, "the baseline": old})
    return Verdict([_check(rule, report, old, by) for rule in rules])
