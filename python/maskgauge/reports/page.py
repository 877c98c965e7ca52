"""A report or a comparison as one HTML page, with a viewer for its masks."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from maskgauge._core import default_threads
from maskgauge.analysis.comparison import Comparison
from maskgauge.analysis.moments import worst_moments
from maskgauge.analysis.series import frame_score, summary_of, timelines
from maskgauge.analysis.sources import Scored, as_report
from maskgauge.analysis.verdict import Verdict
from maskgauge.display import cell
from maskgauge.errors import OptionError
from maskgauge.evaluation.report import Report
from maskgauge.files.output import StrPath, atomic_write, check_outputs
from maskgauge.reports.backdrops import Images, images_for
from maskgauge.reports.cards import Cards, event_card, moment_card, unmatched_cards
from maskgauge.reports.charts import charts_of, scale_of, videos_in
from maskgauge.reports.colours import METHOD_COLOURS
from maskgauge.reports.footage import Replay, footage_of, has_instance_rows
from maskgauge.reports.recording import Recording
from maskgauge.reports.tables import Standings, breakdown_sheets, ranking_rows
from maskgauge.reports.viewer import DEFAULT_MEGABYTES, Page, Reels, pack, page_bytes
from maskgauge.scoring.metrics import make_gauge

MOST_MOMENTS, PER_ROW = 12, 3
BASELINE = "baseline"
# Below this size, tables and charts shrink with the page.
_ROOMY_BYTES = 4_000_000
_CARD_BYTES = 700  # of markup, with a note


def _replays(reports: Sequence[Report], recording: Recording, has_baseline: bool) -> list[Replay]:
    replays = [Replay(x, Recording()) for x in reports[:has_baseline]]
    replays += [Replay(x, recording) for x in reports[has_baseline:]]
    if has_baseline and reports[0].prediction == reports[1].prediction and "tp" not in reports[0]:
        # Without pixel counts, nothing would show that the folder now holds the candidate's masks.
        replays[0].fault = replays[0].fault or "the baseline's folder holds this result's masks"
    return replays


def _cards(replays: Mapping[str, Replay], by: str, has_baseline: bool) -> dict[str, Cards]:
    shown = list(enumerate(replays.items()))[has_baseline:]
    count = PER_ROW * max(1, MOST_MOMENTS // PER_ROW // len(shown))
    cards = {}
    for method, (name, replay) in shown:
        report = replay.report
        if report.protocol.events:
            own = [event_card(replay, each) for each in report.events()[:count]]
        elif has_instance_rows(report):
            own = unmatched_cards(report, count)
        elif frame_score(report, by) in report.frames:
            own = [moment_card(replay, each) for each in worst_moments(report, by, count)]
        else:
            continue
        cards[name] = Cards(replay, method, own)
    return cards


def _shared_summary(report: Report, baseline: Report, by: str) -> float:
    """The baseline's summary over the sequences that the result has too."""
    shared = baseline.lengths.keys() & report.lengths.keys()
    return summary_of(baseline.restricted(shared) if shared < {*baseline.lengths} else baseline, by)


def _numbered(cards: Mapping[str, Cards]) -> list[dict[str, Any]]:
    drawn: list[dict[str, Any]] = []
    for card in (card for each in cards.values() for card in each.cards):
        if card.data is not None:
            card.number = len(drawn)
            drawn.append(card.data)
    return drawn


def _render(
    comparison: Comparison,
    baseline: Report | None,
    verdict: Verdict | None,
    images: Images | None,
    recording: Recording,
    size: int,
    threads: int,
) -> str:
    by, has_baseline, share = comparison.by, baseline is not None, min(1, size / _ROOMY_BYTES)
    reports = ({} if baseline is None else {BASELINE: baseline}) | comparison.reports
    drawn = dict(list(reports.items())[: len(METHOD_COLOURS)])
    first = next(iter(comparison.reports.values()))
    standings = Standings(reports, by, has_baseline=has_baseline)
    score = frame_score(first, by)
    lines = [
        timelines(x, score) if len(x.frames.get(score, ())) and not has_instance_rows(x) else {}
        for x in drawn.values()
    ]
    videos = videos_in(lines, standings.order)
    replays = dict(zip(drawn, _replays(list(drawn.values()), recording, has_baseline), strict=True))
    cards = _cards(replays, by, has_baseline)

    scale = scale_of(first, score, lines)
    names = {} if first.protocol.by_instance else first.names  # Those name categories.
    assets, filters = ("page.js", "page.css"), {"cell": cell}
    page = Page("page.html", list(drawn), scale, names=names, assets=assets, filters=filters)
    data: dict[str, Any] = {"charts": charts_of(lines, videos, share), "cards": []}
    context = {
        "by": by,
        "score": score,
        "reference": os.path.basename(first.reference),
        "read": first.notes,
        "notes": comparison.notes(),
        "ranking": ranking_rows(comparison),
        "baseline": None if baseline is None else _shared_summary(first, baseline, by),
        "verdict": verdict,
        "cards": {name: each.cards for name, each in cards.items()},
        "charts": (len(data["charts"]), len(videos)),
        "sheets": [*breakdown_sheets(comparison.reports, by, share), *standings.sheets(share)],
    }
    room = page.room(size, data, **context) - _CARD_BYTES * sum(
        len(x.cards) for x in cards.values()
    )
    # The shades of a soft mask's difference take far more runs than a binary mask's errors.
    is_soft = any(make_gauge(x.settings["metrics"] or None).soft for x in drawn.values())
    for_cards = min(room // 3, 150_000 * len(drawn) * (24 if is_soft else 8 if images else 1))

    reels = Reels()
    if any(report.reference for report in drawn.values()):
        order = {name: standings.summary(name) for name in standings.order}
        footage = footage_of([*replays.values()], order, score, lines, images, drop=has_baseline)
        reels = pack(footage, room - for_cards, threads)
    for each in cards.values():
        each.finish(images, for_cards // len(cards))
    return page.render(reels, data | {"cards": _numbered(cards)}, **context)


def write_html(
    result: Comparison | Scored,
    path: StrPath,
    *,
    by: str | None = None,
    images: StrPath | None = None,
    verdict: Verdict | None = None,
    baseline: Scored | None = None,
    html_size: float = DEFAULT_MEGABYTES,
    threads: int | None = None,
) -> None:
    """Writes a page that opens offline, with a viewer for the masks, the worst moments and tables.

    Args:
        result: What `compare`, `tune`, `sweep` or `evaluate` gave, or the path of a saved report.
        path: The file to write.
        by: The score to show. By default the comparison's, or `quality`.
        images: The frames to draw the errors over: files named as the masks are, or videos.
        verdict: What `gate` gave, to show at the top.
        baseline: An earlier result to show beside this one. The page opens on the largest drop.
        html_size: The most that the file may take, in MB. The best sequences are left out to fit.
        threads: How many sequences are read at once. By default, one for each core.

    Examples:
        >>> import pathlib, tempfile
        >>> import maskgauge as mg
        >>> reference, predictions = mg.demo_clip()
        >>> table = mg.score_sequence(reference, predictions["lagging"])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     mg.write_html(table, path := pathlib.Path(folder, "report.html"))
        ...     "quality over time" in path.read_text("utf-8")
        True
    """
    keywords: dict[str, Any] = {
        "by": by,
        "images": images,
        "verdict": verdict,
        "baseline": baseline,
    }
    write_page(result, path, Recording(), html_size=html_size, threads=threads, **keywords)


def write_page(
    result: Comparison | Scored,
    path: StrPath,
    recording: Recording,
    *,
    by: str | None,
    images: StrPath | None,
    html_size: float,
    threads: int | None,
    verdict: Verdict | None = None,
    baseline: Scored | None = None,
) -> None:
    """As `write_html`. `recording` may hold frames of the result, from when it was scored."""
    saved = [each for each in (result, baseline) if isinstance(each, (str, os.PathLike))]
    check_outputs(path, inputs=saved)
    size = page_bytes(html_size)
    if not isinstance(result, Comparison):
        report = as_report(result)
        name = os.path.basename(report.prediction) or "result"
        is_taken = baseline is not None and name == BASELINE
        result = Comparison({"candidate" if is_taken else name: report}, by)
    elif baseline is not None:
        raise OptionError("a baseline goes with one result, and not with a comparison")
    elif by not in (None, result.by):
        result = Comparison(result.reports, by)
    old = None if baseline is None else as_report(baseline, "baseline")
    if old is not None and result.by not in old.overall:
        raise OptionError(f"the baseline has no {result.by}")
    frames = images_for(next(iter(result.reports.values())), images)
    page = _render(result, old, verdict, frames, recording, size, threads or default_threads())
    with atomic_write(path) as file:
        file.write(page)
