"""What a gate finds, as a table, as JSON and as JUnit XML."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from maskgauge.display import Printable, Tabular, counted, printable
from maskgauge.evaluation.report import Failure
from maskgauge.files.layout.pairing import MOST_NAMED, some
from maskgauge.files.output import StrPath, atomic_write

MOST_NAMED_IN_JUNIT = 1000


class Check(NamedTuple):
    """One rule's outcome. `at_fault` has the parts that break it on their own, worst first."""

    rule: str
    passed: bool
    value: float
    at_fault: dict[str, float]

    def culprits(self, most: int = MOST_NAMED) -> str:
        pairs = self.at_fault.items()
        return some([x if math.isnan(value) else f"{x} ({value:.4g})" for x, value in pairs], most)


@dataclass(frozen=True, repr=False)
class Verdict(Printable):
    """What `gate` gives. It is true if every check passed.

    Attributes:
        checks: One for each rule, and then one if sequences were lost, and one if any failed.
        new: The sequences that the baseline lacks. Drops are taken without them.
        lost: The sequences that only the baseline has.
        failures: What could not be scored.
        notes: What else a reader should know.

    Examples:
        >>> import maskgauge as mg
        >>> verdict = mg.gate(mg.score_labels([[1, 1]], [[1, 0]]), "iou>=0.9")
        >>> verdict.passed, verdict.checks[0].value
        (False, 0.5)
    """

    checks: list[Check]
    new: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def __bool__(self) -> bool:
        return self.passed

    def remarks(self) -> list[str]:
        """The lines under the table."""
        if not self.new:
            return self.notes
        new = f"{counted(len(self.new), 'sequence')} not in the baseline, and so in no drop"
        return [f"{new}: {some(self.new)}", *self.notes]

    def tabular(self) -> Tabular:
        columns = {
            "gate": ["passed" if check.passed else "FAILED" for check in self.checks],
            "rule": [check.rule for check in self.checks],
            "value": [f"{check.value:.6g}" for check in self.checks],
        }
        if any(check.at_fault for check in self.checks):
            columns["at fault"] = [check.culprits() for check in self.checks]
        return Tabular(columns, lines=self.remarks())

    def as_dict(self) -> dict[str, Any]:
        """As it is saved in a report."""
        checks = [check._asdict() for check in self.checks]
        return {"passed": self.passed, "checks": checks, "new": self.new, "lost": self.lost}

    def to_junit(self, path: StrPath) -> None:
        """Writes XML for a CI server: a test for each check, and an error for each failure."""
        from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

        suites = Element("testsuites")
        totals = {
            "name": "maskgauge",
            "tests": str(len(self.checks) + len(self.failures)),
            "failures": str(sum(not check.passed for check in self.checks)),
            "errors": str(len(self.failures)),
        }
        suites.attrib |= totals
        suite = SubElement(suites, "testsuite", totals, skipped="0")
        for check in self.checks:
            case = SubElement(suite, "testcase", classname="maskgauge.gates")
            case.set("name", printable(check.rule))
            value = f"the value is {check.value:.6g}"
            if not check.passed:
                culprits = printable(check.culprits(MOST_NAMED_IN_JUNIT))
                SubElement(case, "failure", message=value).text = (
                    culprits and f"at fault: {culprits}"
                )
            SubElement(case, "system-out").text = value
        for sequence, message in self.failures:
            case = SubElement(suite, "testcase", classname="maskgauge.sequences")
            case.set("name", printable(sequence))
            lines = list(map(printable, message.split("\n")))
            SubElement(case, "error", message=lines[0]).text = "\n".join(lines)
        SubElement(suite, "system-out").text = "\n".join(map(printable, self.remarks()))
        indent(suites)
        with atomic_write(path, binary=True) as file:
            ElementTree(suites).write(file, "utf-8", xml_declaration=True)
            file.write(b"\n")
