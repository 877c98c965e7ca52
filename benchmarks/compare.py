"""Times maskgauge beside its peers in one run, and prints the ratios as a Markdown table.

    MASKGAUGE_DATA=/path/to/data python benchmarks/compare.py [TOPIC...] [--match TEXT]

A topic is a module of benchmarks/peers. Its `rows()` yields a Race or an Outcome for each line.
"""

import argparse
import importlib
import pkgutil
from pathlib import Path

import maskgauge as mg
from harness import Outcome
from suites.inputs import MissingData


def line(outcome: Outcome) -> str:
    bounds = {"≥": outcome.at_least, "≤": outcome.at_most}
    target = ", ".join(f"{sign} {bound:g}" for sign, bound in bounds.items() if bound)
    cells = [outcome.name, outcome.ours, outcome.peer, f"{outcome.ratio:.2f}"]
    return f"| {' | '.join(cells)} | {target}{'' if outcome.met else ' **missed**'} |"


def main() -> None:
    topics = [each.name for each in pkgutil.iter_modules([str(Path(__file__).parent / "peers")])]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(topics))
    parser.add_argument("--match", default="", help="run only the races with this in their name")
    parser.add_argument("--rounds", type=int, default=3, help="the best of this many counts")
    options = parser.parse_args()

    print(f"maskgauge {mg.__version__}, {mg.simd_level()}")
    for topic in options.topics or topics:
        print(f"\n### {topic}\n")
        print("| work | maskgauge | against | ratio | target |\n|---|--:|---|--:|---|")
        try:
            for row in importlib.import_module(f"peers.{topic}").rows():
                if options.match in row.name:
                    outcome = row if isinstance(row, Outcome) else row.run(options.rounds)
                    print(line(outcome), flush=True)
        except MissingData as reason:
            print(f"\nThe rest is skipped: {reason}")


if __name__ == "__main__":
    main()
