"""One self-contained HTML page. Its size has a bound, however many frames were scored."""

from __future__ import annotations

import base64
import io
import math
import os
from collections.abc import Iterator, Mapping
from importlib import resources
from typing import Any

import numpy as np

from maskgauge.analysis.comparison import Comparison
from maskgauge.analysis.gates import Verdict
from maskgauge.analysis.moments import Moment, worst_moments
from maskgauge.analysis.series import (
    aligned,
    badness,
    frame_score,
    sequence_means,
    timelines,
)
from maskgauge.analysis.sources import Scored, as_report
from maskgauge.analysis.statistics import Floats
from maskgauge.display import cell, printable
from maskgauge.evaluation.report import Report
from maskgauge.extras import import_extra
from maskgauge.files.output import StrPath, atomic_write, check_outputs
from maskgauge.reports import pictures
from maskgauge.reports.pictures import METHOD_COLOURS, Images, Picture, images_for, moment_picture

MOST_MOMENTS, PER_ROW = 12, 3
MOST_CHARTS = 300
MOST_POINTS = 40_000
MOST_ROWS = 1000
MOST_CELLS = 12_000
CHART_WIDTH, CHART_HEIGHT = 999, 300
PICTURE_SIDE = 560


def import_jinja() -> Any:
    return import_extra("jinja2", "plot", "the HTML page")


def _ranking(comparison: Comparison) -> list[dict[str, Any]]:
    ends = [x for each in comparison.ranking for x in each[2:] if math.isfinite(x)] or [0]
    least, span = min(ends), max(ends) - min(ends)

    def place(value: float) -> float:
        return round(2 + 96 * (value - least) / span, 2) if span else 50

    return [
        each._asdict() | {"tied": tied, "bar": [place(x) for x in each[2:] if math.isfinite(x)]}
        for each, tied in zip(comparison.ranking, comparison.tied_ranks(), strict=True)
    ]


def _curve(values: Floats, least: float, most: float, points: int) -> str:
    """An SVG path. Of each stretch of frames it keeps both extremes, so no dip is lost."""
    step = math.ceil(2 * len(values) / points)
    kept = np.arange(len(values))
    if step > 2:
        grid = np.pad(values, (0, -len(values) % step), "edge").reshape(-1, step)
        lowest = np.nan_to_num(grid, nan=np.inf).argmin(axis=1)
        highest = np.nan_to_num(grid, nan=-np.inf).argmax(axis=1)
        kept = np.unique(np.array([lowest, highest]) + np.arange(len(grid)) * step)
    known = np.isfinite(values[kept])
    starts = (known & ~np.append(False, known[:-1]))[known]
    kept = kept[known]
    xs = np.rint(kept * CHART_WIDTH / (len(values) - 1)).astype(int)
    ys = np.rint((most - values[kept]) / (most - least) * CHART_HEIGHT).astype(int)
    steps = zip(starts.tolist(), xs.tolist(), ys.tolist(), strict=True)
    return "".join(f"M{x} {y}l0 0L{x} {y}" if start else f" {x} {y}" for start, x, y in steps)


def _worst_first(reports: Mapping[str, Report], score: str) -> list[str]:
    """The sequences, by the worst that any method did on them."""
    worst: dict[str, float] = {}
    for report in reports.values():
        means = sequence_means(report, score)
        for name, bad in zip(
            means, badness(report, score, [*means.values()]).tolist(), strict=True
        ):
            worst[name] = max(bad, worst.get(name, bad))
    return sorted(worst, key=lambda name: -worst[name])


def _charts(reports: Mapping[str, Report], by: str, order: list[str]) -> dict[str, Any]:
    first = next(iter(reports.values()))
    score = frame_score(first, by)
    lines = [timelines(report, score) for report in reports.values()]
    videos = [name for name in order if any(name in x and len(x[name].frames) > 1 for x in lines)]
    shown = {name: aligned(each.get(name) for each in lines) for name in videos[:MOST_CHARTS]}
    if not shown:
        return {}
    values = np.concatenate([rows[np.isfinite(rows)] for _, rows in shown.values()])
    kind = first.kinds[score]
    least = float(values.min(initial=0))
    most = float(values.max(initial=kind.higher_is_better and kind.unit == "none")) or 1
    points = min(2 * CHART_WIDTH, MOST_POINTS // (len(shown) * len(lines)))
    charts = [
        {"name": name, "frames": frames, "curves": [_curve(x, least, most, points) for x in rows]}
        for name, (frames, rows) in shown.items()
    ]
    return {"score": score, "least": least, "most": most, "each": charts, "of": len(videos)}


def _table(reports: Mapping[str, Report], by: str, order: list[str]) -> dict[str, Any]:
    """For one method, every score of each object. For several, each one's mean in each sequence."""
    if len(reports) > 1:
        names = order[: min(MOST_ROWS, MOST_CELLS // len(reports))]
        means = [sequence_means(report, by) for report in reports.values()]
        rows = [[name, *(each.get(name, "") for each in means)] for name in names]
        return {"headings": ["sequence", *reports], "rows": rows, "of": len(order)}
    (report,) = reports.values()
    objects = report.sequences
    headings = list(dict.fromkeys(["sequence", "label", "frames", by, *objects]))
    worst = np.argsort(-badness(report, by, objects[by]), kind="stable")
    worst = worst[: min(MOST_ROWS, MOST_CELLS // len(headings))]
    columns = [objects[name][worst].tolist() for name in headings]
    return {"headings": headings, "rows": list(zip(*columns, strict=True)), "of": len(objects[by])}


def _embedded(picture: Picture, photograph: bool) -> dict[str, Any]:
    from PIL import Image

    image = Image.fromarray(picture.pixels).crop(picture.box)
    width, height = image.size
    image.thumbnail((PICTURE_SIDE, PICTURE_SIDE), Image.Resampling.BOX)
    file, form = io.BytesIO(), "jpeg" if photograph else "png"
    if photograph:
        image.save(file, form, quality=80, subsampling=0)
    else:
        image.quantize(64, Image.Quantize.FASTOCTREE).save(file, form)
    corner = np.array(picture.box[:2]) - 0.5
    # In tenths of a pixel, and through about 12 points each.
    lines = (np.vstack([x[: -1 : 1 + len(x) // 12], x[-1]]) for x in picture.trajectories)
    tenths = (np.rint(10 * (line[:, ::-1] - corner)).astype(int).ravel() for line in lines)
    return {
        "source": f"data:image/{form};base64,{base64.b64encode(file.getvalue()).decode()}",
        "size": (width, height),
        "ratio": round(width / height / picture.aspect, 4),
        "lines": "".join("M" + " ".join(map(str, line.tolist())) for line in tenths),
        "slice": picture.slice_index,
    }


def _card(report: Report, moment: Moment, images: Images | None) -> dict[str, Any]:
    """The scores are worth a page even where the files behind them are gone or do not fit."""
    try:
        image = images.get(moment.sequence, moment.frame) if images else None
        picture = _embedded(moment_picture(report, moment, image), image is not None)
    except (ValueError, OSError) as error:
        if images and (plain := _card(report, moment, None))["picture"]:
            return plain | {"note": f"Drawn without its image: {error}"}
        return {"moment": moment, "picture": None, "note": f"No picture: {error}"}
    note = "There is no image of this frame." if images and image is None else ""
    return {"moment": moment, "picture": picture, "note": note}


def _cards(reports: Mapping[str, Report], by: str, images: Images | None) -> Iterator[Any]:
    rows = max(1, MOST_MOMENTS // PER_ROW // len(reports))
    for name, report in reports.items():
        moments = worst_moments(report, by, rows * PER_ROW)
        yield name, [_card(report, moment, images) for moment in moments]


def _shown(value: Any) -> Any:
    """Every name on its way into the page. Markup has been through here already."""
    return (
        value if hasattr(value, "__html__") or isinstance(value, float) else printable(str(value))
    )


def _render(
    result: Comparison | Report, by: str | None, images: Images | None, verdict: Verdict | None
) -> str:
    if isinstance(result, Report):
        result = Comparison({os.path.basename(result.prediction) or "result": result}, by)
    elif by not in (None, result.by):
        result = Comparison(result.reports, by)
    drawn = dict(list(result.reports.items())[: len(METHOD_COLOURS)])
    first = next(iter(drawn.values()))
    order = _worst_first(result.reports, result.by)
    environment = import_jinja().Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, finalize=_shown
    )
    environment.filters["cell"] = cell
    source = resources.files(__package__).joinpath("page.html").read_text("utf-8")
    page: str = environment.from_string(source).render(
        by=result.by,
        methods=list(drawn),
        notes=result.notes(),
        reference=os.path.basename(first.reference),
        read=first.notes,
        ranking=_ranking(result),
        verdict=verdict,
        cards=list(_cards(drawn, result.by, images)),
        charts=_charts(drawn, result.by, order),
        table=_table(result.reports, result.by, order),
        colours=pictures,
        chart_size=(CHART_WIDTH, CHART_HEIGHT),
    )
    return page


def write_html(
    result: Comparison | Scored,
    path: StrPath,
    *,
    by: str | None = None,
    images: StrPath | None = None,
    verdict: Verdict | None = None,
) -> None:
    """Writes a page that opens offline: the ranking, the worst moments, and scores over time.

    Args:
        result: What `compare`, `tune`, `sweep` or `evaluate` gave, or the path of a saved report.
        path: The file to write.
        by: The score to show. By default the comparison's, or `quality`.
        images: The frames to draw the errors over, in files that are named as the masks are.
        verdict: What `gate` gave, to show at the top.
    """
    check_outputs(path, inputs=[result] if isinstance(result, (str, os.PathLike)) else [])
    shown = result if isinstance(result, Comparison) else as_report(result)
    first = shown if isinstance(shown, Report) else next(iter(shown.reports.values()))
    page = _render(shown, by, images_for(first, images), verdict)
    with atomic_write(path) as file:
        file.write(page)
