"""maskgauge compare."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from maskgauge.analysis import comparison
from maskgauge.analysis.sources import is_saved_report
from maskgauge.cli.options import evaluation_keywords, evaluation_options
from maskgauge.cli.review import Ranking
from maskgauge.cli.review_options import ranking_options


def _telling_names(paths: Sequence[str]) -> list[str]:
    """The shortest end of each path that no other has."""
    parts = [Path(os.path.abspath(path).removesuffix(".json")).parts for path in paths]
    depths = [1] * len(parts)
    for _ in range(max(map(len, parts))):
        names = ["/".join(each[-depth:]) for each, depth in zip(parts, depths, strict=True)]
        counts = Counter(names)
        depths = [depth + (counts[name] > 1) for name, depth in zip(names, depths, strict=True)]
    return [name if counts[name] == 1 else path for name, path in zip(names, paths, strict=True)]


def _methods(arguments: Sequence[str]) -> dict[str, str]:
    """An argument that is no path may be NAME=PATH."""
    split = [
        x.partition("=")[::2] if "=" in x and not os.path.exists(x) else ("", x) for x in arguments
    ]
    methods: dict[str, str] = {}
    for (given, path), own in zip(split, _telling_names([x[1] for x in split]), strict=True):
        if not os.path.exists(path):
            raise FileNotFoundError(f"there is no file or folder {path}")
        name = given or own
        methods[f"{name} #{len(methods) + 1}" if name in methods else name] = path
    return methods


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="[REFERENCE] PREDICTION...")
@evaluation_options
@ranking_options
def compare(paths: tuple[str, ...], **options: Any) -> None:
    """Rank methods on the same frames, and say which can't be told apart.

    A PREDICTION is masks, or a report that `maskgauge score --json` saved. If all are saved, leave
    out REFERENCE. NAME=PATH gives a method a name of your choice.
    """
    (first,) = _methods(paths[:1]).values()
    reference = None if is_saved_report(first) else first
    if reference is not None and len(paths) == 1:
        raise click.UsageError("give at least one PREDICTION after REFERENCE")
    methods = _methods(paths[reference is not None :])
    ranking = Ranking.take(options, reference, *methods.values())
    source = click.get_current_context().get_parameter_source
    given = {name for name in options if source(name) is not ParameterSource.DEFAULT}
    with evaluation_keywords(options) as keywords:
        # Saved reports refuse options that could not change them, so defaults are left out.
        unsaid = options.keys() - given
        keywords = {name: value for name, value in keywords.items() if name not in unsaid}
        result = comparison.compare(
            methods, ranking.by, reference=reference, **keywords, **ranking.watching()
        )
    ranking.finish(result)
