"""Whether a result may ship: bounds on its scores, and on their drop from a baseline."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from maskgauge.analysis.alike import check_alike, check_definitions, check_settings
from maskgauge.analysis.breakdown import members, values_by
from maskgauge.analysis.rules import Rule, parse_rules
from maskgauge.analysis.series import summary_of
from maskgauge.analysis.sources import Scored, as_report, check_score, score_of
from maskgauge.analysis.verdict import Check
from maskgauge.analysis.verdict import Verdict as Verdict
from maskgauge.display import counted
from maskgauge.errors import OptionError
from maskgauge.evaluation.report import Report
from maskgauge.evaluation.settings import Settings
from maskgauge.files.layout.pairing import composed, some
from maskgauge.files.output import StrPath

SIDES = ("this result", "the baseline")


def _score(rule: Rule, report: Report, by: str | None) -> str:
    """A class's own column stands for the figure that averages it."""
    figures = {column: figure for figure, column in report.protocol.class_means.items()}
    asked = rule.score or by
    if rule.part == "class" and report.protocol.class_figures and asked is not None:
        score = figures.get(asked, asked)
        if score in report.kinds or not rule.drop:
            return score
    return score_of(report, asked)


def _full_name(rule: Rule, report: Report, known: Iterable[str]) -> str:
    """A class may be given by its label, and a tag such as weather=rain by its value."""
    name, known = composed(rule.name or ""), list(known)
    labels = {str(label): text for label, text in report.names.items()}
    for found in (
        [x for x in known if x == name],
        [
            x
            for x in known
            if rule.part == "class" and x in (labels.get(name), f"{labels.get(name)} ({name})")
        ],
        [x for x in known if rule.part == "tag" and x.partition("=")[2] == name],
    ):
        if len(found) == 1:
            return found[0]
    raise OptionError(f"this result has no {rule.part} {name!r}; choose from {some(known, 40)}")


def _values(rule: Rule, report: Report, score: str) -> tuple[float, dict[str, float]]:
    """The figure that a rule bounds unless it says "worst", and that of each part within it."""
    each = values_by(report, rule.part or "sequence", score)
    if rule.name is None:
        return summary_of(report, score) if score in report.overall else math.nan, each
    value = each.get(rule.name, math.nan)
    return value, members(report, rule.part, rule.name, score) or {rule.name: value}


def _drops(
    rule: Rule, report: Report, baseline: Report, score: str
) -> tuple[float, dict[str, float]]:
    """As `_values`, but how much worse each is than in the baseline."""
    sign = 1 if report.kinds[score].higher_is_better else -1
    (now, new), (before, old) = (_values(rule, x, score) for x in (report, baseline))
    # What is in neither mask has no mean, and is as right as can be.
    absent = report.absent.get(score, math.nan)
    names = [x for x in old | new if not math.isnan(absent) or (x in old and x in new)]
    drops = {name: sign * (old.get(name, absent) - new.get(name, absent)) for name in names}
    if rule.name is not None and rule.part == "class":
        now, before = (absent if math.isnan(x) else x for x in (now, before))
    return sign * (before - now) + 0.0, drops


def _check(rule: Rule, report: Report, baseline: Report | None, by: str | None) -> Check:
    score = _score(rule, report, by)
    text = rule.text(rule.score or score)
    if rule.name is not None:
        sides = (report,) if baseline is None else (report, baseline)
        known = {name: None for x in sides for name in values_by(x, rule.part, score)}
        rule = rule._replace(name=_full_name(rule, report, known))
    if baseline is None:
        value, each = _values(rule, report, score)
    else:
        value, each = _drops(rule, report, baseline, score)
    sign = 1 if rule.sign.startswith(">") else -1
    ranked = sorted(each.items(), key=lambda x: -math.inf if math.isnan(x[1]) else sign * x[1])
    if rule.worst and ranked:
        value = ranked[0][1]
    passed = rule.holds(value)
    at_fault = {} if passed else {name: x for name, x in ranked if not rule.holds(x)}
    return Check(text, passed, value, at_fault)


def _hidden_objects(rule: Rule, check: Check, report: Report, by: str | None) -> list[str]:
    """Says so where each sequence's mean passes, but some of its objects would not."""
    if not (check.passed and rule.worst) or rule.part or rule.drop:
        return []
    score = _score(rule, report, by)
    if report.figures.is_pooled(score):
        return []
    count = sum(not rule.holds(value) for value in report.sequences[score].tolist())
    stricter = rule._replace(part="object").text(score)
    note = (
        f'"{check.rule}" holds for the mean over each sequence\'s objects, but not for '
        f'{counted(count, "object")} alone; "{stricter}" checks each'
    )
    return [note] if count else []


def _unscored(rule: str, names: Sequence[str]) -> Check:
    at_fault = dict.fromkeys(names, math.nan)
    return Check(rule, not at_fault, len(at_fault), at_fault)


def completeness(report: Report) -> Verdict:
    """The verdict without any rule: whether all could be scored."""
    check = _unscored("sequences that could not be scored = 0", [x for x, _ in report.failures])
    return Verdict([check], failures=report.failures)


def cut_down(
    report: Report, baseline: Report | None, sequences: StrPath | Iterable[str]
) -> tuple[Report, Report | None]:
    """A name may be lacking from one of the two, where it is new or lost."""
    if baseline is None:
        return report.select(sequences), None
    names = Settings(sequences=sequences).sequences
    own, old = report.find(names), baseline.find(names)
    if not names or not all(own[name] or old[name] for name in names):
        report.select([name for name in names if not old[name]])  # Raises, and names them.
    return (
        report.restricted({name for found in own.values() for name in found}),
        baseline.restricted({name for found in old.values() for name in found}),
    )


def on_shared_sequences(report: Report, baseline: Report) -> tuple[Report, Report]:
    """Both on the sequences that both have whole, with the result's names and tags."""
    shared = report.whole_sequences & baseline.whole_sequences
    new, old = (
        x if len(x.lengths) == len(shared) else x.restricted(shared) for x in (report, baseline)
    )
    check_alike(dict(zip(SIDES, (new, old), strict=True)))
    names = old.names | new.names
    return replace(new, names=names), replace(old, names=names, tags=new.tags)


def check_ahead(
    rules: Sequence[Rule], settings: Settings, baseline: Report | None, by: str | None
) -> None:
    """Refuses before the scoring what `gate` would refuse after it."""
    for score in (by, *(rule.score for rule in rules)):
        check_score(score, settings.metrics, vars(settings))
    if baseline is not None:
        both = dict(zip(SIDES, (vars(settings), baseline.settings), strict=True))
        check_settings(SIDES, vars(settings), baseline.settings)
        for rule in rules:
            if rule.drop:
                check_definitions(both, rule.score or by or score_of(baseline, None))


def gate(
    result: Scored,
    require: str | Iterable[str] | None = None,
    *,
    baseline: Scored | None = None,
    max_drop: float | str | Iterable[float | str] | None = None,
    by: str | None = None,
    sequences: StrPath | Iterable[str] | None = None,
) -> Verdict:
    """Checks a result against rules. NaN passes none, and neither does a partial run.

    Args:
        result: A Report, the path of a saved one, or a Table from `score_sequence`.
        require: Bounds on the summary, as "quality>=0.9"; on every sequence, as "worst hd95<5"; on
            every object, class, tag or size, as "worst class dice>0.5"; or on one of them, as
            "class liver dice>0.9".
        baseline: An earlier result with the same settings. It is compared on the sequences that
            both have, and the gate fails if the result lacks any of the baseline's.
        max_drop: How much worse than the baseline the result may be, by default not at all: 0.01,
            "iou=0.01", "worst 0.05" or "worst class dice=0.02".
        by: The score of a drop that names none. By default, `quality` or the protocol's main one.
        sequences: Cuts the result and the baseline down to these: names, or a text file of them.

    Returns:
        The Verdict, which is true if every check passed.

    Examples:
        >>> import maskgauge as mg
        >>> table = mg.score_labels([[1, 1, 2]], [[1, 1, 0]])
        >>> mg.gate(table, ["dice>=0.5", "worst class dice>=0.5"])
        gate    rule                     value  at fault
        passed  mean dice >= 0.5         0.5
        FAILED  worst class dice >= 0.5  0      2 (0)
    """
    if not (rules := parse_rules(require, max_drop, baseline is not None)):
        raise OptionError("there is nothing to check; give a requirement or a baseline")
    report, old = as_report(result), None if baseline is None else as_report(baseline, "baseline")
    if old is not None:
        check_settings(SIDES, report.settings, old.settings)
    if sequences is not None:
        report, old = cut_down(report, old, sequences)
    new, lost = _changes(report, old)
    pair = None
    if old is not None and report.whole_sequences & old.whole_sequences:
        pair = on_shared_sequences(report, old)

    checks, notes = [], []
    for rule in rules:
        if not report.lengths or (rule.drop and pair is None):
            checks.append(Check(rule.text(rule.score or by or "the score"), False, math.nan, {}))
        elif rule.drop and pair is not None:
            settings = {side: x.settings for side, x in zip(SIDES, pair, strict=True)}
            check_definitions(settings, _score(rule, report, by))
            checks.append(_check(rule, *pair, by))
        else:
            checks.append(_check(rule, report, None, by))
            notes += _hidden_objects(rule, checks[-1], report, by)
    if lost:
        checks.append(_unscored("sequences lost since the baseline = 0", lost))
    if old is not None and old.failures:
        failed = list(dict.fromkeys(x for x, _ in old.failures))
        notes.append(f"in no drop, as the baseline could not score all of them: {some(failed)}")
    if report.failures:
        checks = [x._replace(passed=False) for x in checks] + completeness(report).checks
        notes.append("no rule passes on a partial run")
    return Verdict(checks, new, lost, report.failures, notes)


def _changes(report: Report, baseline: Report | None) -> tuple[list[str], list[str]]:
    """The new sequences, and the lost ones. One that could not be scored is neither."""
    if baseline is None:
        return [], []
    failed = baseline.find(x for x, _ in report.failures)
    known = {*report.lengths, *(name for found in failed.values() for name in found)}
    new = [name for name in report.lengths if name not in baseline.lengths]
    return new, [name for name in baseline.lengths if name not in known]
