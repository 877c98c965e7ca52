"""The page's pictures in Matplotlib. Each function draws on `ax` or new axes, and returns it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge.analysis.comparison import Comparison
from maskgauge.analysis.moments import Moment, worst_moments
from maskgauge.analysis.series import aligned, frame_score, timelines
from maskgauge.analysis.sources import Scored, as_report, choose_score
from maskgauge.display import cell, printable
from maskgauge.evaluation.report import Report
from maskgauge.extras import import_extra
from maskgauge.files.layout.pairing import frame_numbers, some
from maskgauge.files.output import StrPath
from maskgauge.reports import colours, pictures
from maskgauge.reports.backdrops import images_for
from maskgauge.scoring.metrics import Mask, Perceptual, Spacing
from maskgauge.scoring.results import Table

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

__all__ = ["errors", "moment", "over_time", "ranking", "weights"]


def _axes(ax: Any) -> Any:
    if ax is not None:
        return ax
    pyplot = import_extra("matplotlib.pyplot", "plot", "maskgauge.plot")
    return pyplot.subplots(layout="constrained")[1]


def _text(name: object) -> str:
    """Matplotlib would take what stands between dollar signs for a formula."""
    return printable(str(name)).replace("$", r"\$")


def _colour(index: int) -> str:
    return colours.METHOD_COLOURS[index % len(colours.METHOD_COLOURS)]


def ranking(comparison: Comparison, *, ax: Any = None) -> Any:
    """Each method's or setting's mean and 95% interval, best at the top."""
    if not isinstance(comparison, Comparison):
        kind = type(comparison).__name__
        raise TypeError(f"comparison must be what compare, tune or sweep gave, got {kind}")
    ax = _axes(ax)
    for place, each in enumerate(comparison.ranking):
        ax.plot([each.low, each.high], [place, place], color=_colour(place))
        ax.plot(each.mean, place, "o", color=_colour(place))
    names = [_text(each.name) for each in comparison.ranking]
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel=_text(comparison.by), ylim=(len(names) - 0.5, -0.5))
    return ax


def over_time(
    results: Comparison | Mapping[str, Scored] | Scored,
    by: str | None = None,
    *,
    sequence: str | None = None,
    ax: Any = None,
) -> Any:
    """A score in each frame of one sequence, with a line for each method.

    `results` is one result, a comparison, or a dict of results by method.
    """
    named: Any = {"": results}
    if isinstance(results, Comparison):
        named, by = results.reports, by or results.by
    elif isinstance(results, Mapping) and not isinstance(results, (Table, Report)):
        named = results
    reports = {name: as_report(result, "results") for name, result in named.items()}
    scores = [frame_score(report, choose_score(by, report.overall)) for report in reports.values()]
    lines = list(map(timelines, reports.values(), scores))
    known = list(dict.fromkeys(name for each in lines for name in each))
    if sequence is None and len(known) == 1:
        (sequence,) = known
    if sequence is None or sequence not in known:
        raise ValueError(f"sequence must be one of {some(known)}; got {sequence!r}")

    frames, values = aligned(each.get(sequence) for each in lines)
    numbers = frame_numbers(frames.tolist()) or range(len(frames))
    ax = _axes(ax)
    drawn = [ax.plot(numbers, row, color=_colour(i), lw=1.2)[0] for i, row in enumerate(values)]
    if any(reports):
        above = {"loc": "lower left", "bbox_to_anchor": (0, 1), "frameon": False}
        ax.legend(drawn, list(map(_text, reports)), ncols=3, **above)
    ax.set(xlabel="frame", ylabel=_text(scores[0]))
    return ax


def weights(perceptual: Perceptual | None = None, *, reach: int = 30, ax: Any = None) -> Any:
    """What a wrong pixel adds to `weighted_error`, by its distance from the contour (Eq. 6, 7)."""
    family = perceptual or Perceptual()
    ax, distances = _axes(ax), np.arange(1, reach + 1)
    ax.plot(distances, family.alpha_n * distances, color=colours.MISSED[1], label="missed")
    ax.plot(distances, family.alpha_p * np.log1p(distances), color=colours.ADDED[1], label="added")
    ax.set(xlabel="distance from the contour, in pixels", ylabel="weight, times the diagonal")
    ax.legend()
    return ax


def _show(picture: pictures.Picture, ax: Any) -> Any:
    ax = _axes(ax)
    ax.imshow(picture.pixels, aspect=picture.aspect)
    if picture.trajectories:
        gap = np.full((1, 2), np.nan)
        rows, columns = np.vstack([x for line in picture.trajectories for x in (line, gap)]).T
        ax.plot(columns, rows, color=colours.TRAJECTORY, linewidth=0.5)
    left, top, right, bottom = np.array(picture.box) - 0.5
    ax.set(xlim=(left, right), ylim=(bottom, top), xticks=[], yticks=[])
    if picture.slice_index is not None:
        ax.set_xlabel(f"slice {picture.slice_index}")
    return ax


def errors(
    reference: Mask,
    prediction: Mask,
    *,
    image: ArrayLike | None = None,
    valid: Mask | None = None,
    spacing: Spacing = None,
    perceptual: Perceptual | None = None,
    trajectories: bool = False,
    ax: Any = None,
) -> Any:
    """Missed pixels in orange and added ones in blue, darker where they weigh more.

    They lie over `image` if it is given. `trajectories` adds those of the Laplace distance.
    """
    picture = pictures.error_picture(
        reference,
        prediction,
        image=image,
        valid=valid,
        spacing=spacing,
        perceptual=perceptual,
        trajectories=trajectories,
    )
    return _show(picture, ax)


def moment(
    result: Scored, which: Moment | None = None, *, images: StrPath | None = None, ax: Any = None
) -> Any:
    """One of a report's `worst_moments`, by default the worst, read again from its files."""
    report = as_report(result)
    if (which := which or next(iter(worst_moments(report, count=1)), None)) is None:
        raise ValueError("no pixel is wrong, so there is no moment to show")
    frames = images_for(report, images)
    image = frames.get(which.sequence, which.frame) if frames else None
    ax = _show(pictures.moment_picture(report, which, image), ax)
    ax.set_title(_text(f"{which.sequence}, frame {which.frame}: {which.score} {cell(which.value)}"))
    return ax
