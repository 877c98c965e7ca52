"""maskgauge monitor."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click

from maskgauge._core import PackedMask
from maskgauge.analysis.risks import (
    SequenceRisks,
    means_table,
    moments_table,
    risk_rules,
    risk_verdict,
    riskiest,
)
from maskgauge.cli.delivery import delivering, say
from maskgauge.cli.progress import progress_bar
from maskgauge.cli.review import MOST_ROWS
from maskgauge.cli.scene import footage_options, mask_options
from maskgauge.files.documents import write_document
from maskgauge.files.formats.stored import Stack
from maskgauge.files.layout.alignment import Alignment
from maskgauge.files.masks import Masks
from maskgauge.files.output import check_outputs, write_csv_rows
from maskgauge.files.recordings import Recording, list_recordings
from maskgauge.tracking.flow import use_flow_threads
from maskgauge.tracking.monitor import FIELDS, LabelMonitor

Read = Callable[[Recording], Iterator[PackedMask]]


def _watch(recording: Recording, read: Read) -> Iterator[dict[int, dict[str, float]]]:
    watcher = LabelMonitor()
    return recording.through(lambda _, mask, image: watcher.update(mask, image), read(recording))


def _rows(found: Sequence[tuple[Recording, SequenceRisks]], read: Read) -> Iterator[list[Any]]:
    """Watches each recording, adds what it finds to its summary, and gives the rows."""
    done, total = 0, sum(len(recording.masks.frames) for recording, _ in found)
    with progress_bar("Monitoring") as progress:
        for recording, risks in found:
            for frame, objects in zip(recording.masks.frames, _watch(recording, read), strict=True):
                risks.add(frame, objects)
                yield from ([risks.name, frame, x, *each.values()] for x, each in objects.items())
                progress(done := done + 1, total)
            risks.end()


@click.command()
@click.argument("masks", type=click.Path())
@click.option("--images", type=click.Path(), required=True, help="The frames: images, or videos.")
@click.option("--csv", type=click.Path(), metavar="FILE", help="Write a row per frame and object.")
@click.option(
    "--json", type=click.Path(), metavar="FILE", help="Write the means, moments and verdict."
)
@click.option(
    "--html", type=click.Path(), metavar="FILE", help="Write a page with the riskiest moments."
)
@click.option(
    "--require",
    metavar="RULE",
    multiple=True,
    help='Exit 1 unless this holds: of the mean, as "risk<0.4"; of every sequence, as "worst '
    'risk<0.5"; or of every frame, as "worst frame risk<0.8". May be repeated.',
)
@click.option(
    "--junit", type=click.Path(), metavar="FILE", help="Write the verdict as JUnit XML, for CI."
)
@mask_options()
@footage_options()
def monitor(
    masks: str,
    images: str,
    csv: str | None,
    json: str | None,
    html: str | None,
    require: tuple[str, ...],
    junit: str | None,
    stack: Stack,
    offset: int | None,
    step: str | None,
    threads: int | None,
    **reading: Any,
) -> None:
    """Say which of the masks in MASKS are likely to be wrong, without a reference.

    Each frame and object gets a risk from 0 to 1, the mean of four parts: unsteadiness (the mask
    changes where the picture does not), beta (it looks and moves like its surroundings), drift
    (its colours are not those it had) and fragmentation (it falls into pieces). An object that
    vanishes has the risk 1. A steady mask of the wrong object goes unnoticed.
    """
    rules = risk_rules(require)
    check_outputs(csv, json, html, junit, inputs=(masks, images))
    use_flow_threads(threads)
    if html is not None:
        from maskgauge.reports.monitor_page import write_monitor_page
        from maskgauge.reports.viewer import import_jinja

        import_jinja()

    def read(recording: Recording) -> Iterator[PackedMask]:
        return Masks(recording.masks, **reading).objects()

    recordings, _ = list_recordings(masks, images, stack, Alignment(offset, step))
    sequences = [SequenceRisks(x.masks.name, None if html is None else []) for x in recordings]
    found = list(zip(recordings, sequences, strict=True))
    rows = _rows(found, read)
    if csv is not None:
        with delivering():
            write_csv_rows(csv, ["sequence", "frame", "label", *FIELDS], rows)
    deque(rows, 0)

    means, moments = means_table(sequences), riskiest(x for y in sequences for x in y.moments)
    verdict = risk_verdict(rules, sequences)
    say(means.text(MOST_ROWS))
    if moments:
        say(f"\n{moments_table(moments).text()}")
    if rules:
        say(f"\n{verdict.tabular().text()}")
    if json is not None:
        listed = [
            {"sequence": x.sequence, "frame": x.frame, "label": x.label, **x.values}
            for x in moments
        ]
        body = {"sequences": means.columns, "moments": listed, "verdict": verdict.as_dict()}
        with delivering():
            write_document(json, "risk summary", body)
    if junit is not None:
        with delivering():
            verdict.to_junit(junit)
    if html is not None:
        with delivering():
            write_monitor_page(html, found, moments, verdict if rules else None, read)
    if not verdict.passed:
        raise SystemExit(1)
