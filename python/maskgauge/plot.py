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
from maskgauge.errors import OptionError, Remedy
from maskgauge.evaluation.report import Report
from maskgauge.extras import import_extra
from maskgauge.files.layout.pairing import frame_numbers, some
from maskgauge.files.output import StrPath
from maskgauge.reports import colours, pictures
from maskgauge.reports.backdrops import images_for
from maskgauge.reports.difference import shares_of
from maskgauge.scoring.metrics import Mask, Perceptual, Spacing
from maskgauge.scoring.results import Table
from maskgauge.scoring.score import score

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

__all__ = ["curves", "difference", "errors", "moment", "over_time", "ranking", "weights"]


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


def _by_method(results: Comparison | Mapping[str, Scored] | Scored) -> dict[str, Report]:
    named: Any = {"": results}
    if isinstance(results, Comparison):
        named = results.reports
    elif isinstance(results, Mapping) and not isinstance(results, (Table, Report)):
        named = results
    return {name: as_report(result, "results") for name, result in named.items()}


def _name_lines(ax: Any, lines: list[Any], reports: Mapping[str, Report]) -> None:
    if any(reports):
        above = {"loc": "lower left", "bbox_to_anchor": (0, 1), "frameon": False}
        ax.legend(lines, list(map(_text, reports)), ncols=3, **above)


def curves(
    results: Comparison | Mapping[str, Scored] | Scored, curve: str = "precision", *, ax: Any = None
) -> Any:
    """A mean curve of the saliency family, with a line for each method.

    Args:
        results: One result, a comparison, or a dict of results by method.
        curve: "precision" is drawn over the recall, and "f", "e" and "recall" over the threshold.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Examples:
        >>> import maskgauge as mg
        >>> from matplotlib.figure import Figure
        >>> table = mg.score_sequence([[[1, 0]]], [[[0.9, 0.2]]], "saliency")
        >>> curves(table, ax=Figure().subplots()).get_xlabel()
        'recall'
    """
    reports = _by_method(results)
    means = [report.curves() for report in reports.values()]
    if not all(means):
        raise OptionError("the results have no curves", Remedy("score with {}", metrics="saliency"))
    if not all(curve in each for each in means):
        raise OptionError(f"curve must be one of {', '.join(means[0])}; got {curve!r}")
    over = curve.replace("precision", "recall", 1) if curve.startswith("precision") else "threshold"
    ax = _axes(ax)
    drawn = [
        ax.plot(each.get(over, range(len(each[curve]))), each[curve], color=_colour(index))[0]
        for index, each in enumerate(means)
    ]
    _name_lines(ax, drawn, reports)
    ax.set(xlabel=_text(over), ylabel=_text(curve))
    return ax


def ranking(comparison: Comparison, *, ax: Any = None) -> Any:
    """Each method's or setting's mean and 95% interval, best at the top.

    Args:
        comparison: What `compare`, `tune` or `sweep` gave.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Examples:
        >>> import maskgauge as mg
        >>> from matplotlib.figure import Figure
        >>> tuning = mg.sweep([[[0, 0, 1]]], [[[0.1, 0.4, 0.9]]], [0.3, 0.6])
        >>> ranking(tuning, ax=Figure().subplots()).get_xlabel()
        'quality'
    """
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

    Args:
        results: One result, a comparison, or a dict of results by method.
        by: The score. By default, the one that ranks.
        sequence: Its name, if there are several.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Examples:
        >>> import maskgauge as mg
        >>> from matplotlib.figure import Figure
        >>> table = mg.score_sequence([[[1, 1]], [[1, 1]]], [[[1, 0]], [[1, 1]]])
        >>> over_time(table, "iou", ax=Figure().subplots()).lines[0].get_ydata().tolist()
        [0.5, 1.0]
    """
    reports = _by_method(results)
    by = by or (results.by if isinstance(results, Comparison) else None)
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
    _name_lines(ax, drawn, reports)
    ax.set(xlabel="frame", ylabel=_text(scores[0]))
    return ax


def weights(perceptual: Perceptual | None = None, *, reach: int = 30, ax: Any = None) -> Any:
    """What a wrong pixel adds to `weighted_error`, by its distance from the contour (Eq. 6, 7).

    Args:
        perceptual: The family whose `alpha_p` and `alpha_n` to draw.
        reach: The greatest distance to draw, in pixels.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Examples:
        >>> import maskgauge as mg
        >>> from matplotlib.figure import Figure
        >>> len(weights(mg.Perceptual(alpha_n=1), ax=Figure().subplots()).lines)
        2
    """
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

    Args:
        reference: The true mask.
        prediction: The mask to judge.
        image: The frame to draw over.
        valid: The pixels to score, as in `score`.
        spacing: The size of a pixel.
        perceptual: The family whose weights shade the errors.
        trajectories: Also draw those of the Laplace distance.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> len(errors(np.tri(8), np.tri(8, k=2), ax=Figure().subplots()).images)
        1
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


def difference(
    reference: ArrayLike,
    prediction: ArrayLike,
    *,
    image: ArrayLike | None = None,
    white: float | None = None,
    reference_white: float | None = None,
    ax: Any = None,
) -> Any:
    """Two soft masks: orange where the prediction is too faint, and blue where it is too opaque.

    Args:
        reference: The true matte or mask.
        prediction: The levels to judge.
        image: The frame to draw over.
        white: The prediction's fully opaque level, as in `score`.
        reference_white: The same for the reference.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> len(difference(np.eye(4), 0.55 * np.eye(4), ax=Figure().subplots()).images)
        1
    """
    # The scores' checks of shapes, ranges and whites serve here too.
    score(reference, prediction, "matte_difference", white=white, reference_white=reference_white)
    truth = shares_of(reference, reference_white, "reference")
    claim = shares_of(prediction, white, "prediction")
    truth, claim = (np.atleast_2d(each.squeeze()) for each in (truth, claim))
    return _show(pictures.difference_picture(truth, claim, image), ax)


def moment(
    result: Scored, which: Moment | None = None, *, images: StrPath | None = None, ax: Any = None
) -> Any:
    """One of a report's `worst_moments`, read again from its files.

    Args:
        result: A report of files, or the path of a saved one.
        which: The moment. By default, the worst.
        images: The frames to draw over, laid out like the reference.
        ax: The axes to draw on. By default, new ones.

    Returns:
        The axes.

    Examples:
        >>> import maskgauge as mg
        >>> from matplotlib.figure import Figure
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     np.save(f"{folder}/a.npy", np.tri(8))
        ...     np.save(f"{folder}/b.npy", np.tri(8, k=-2))
        ...     report = mg.evaluate(f"{folder}/a.npy", f"{folder}/b.npy")
        ...     len(moment(report, ax=Figure().subplots()).images)
        1
    """
    report = as_report(result)
    if (which := which or next(iter(worst_moments(report, count=1)), None)) is None:
        raise ValueError("no pixel is wrong, so there is no moment to show")
    frames = images_for(report, images)
    image = frames.get(which.sequence, which.frame) if frames else None
    ax = _show(pictures.moment_picture(report, which, image), ax)
    ax.set_title(_text(f"{which.sequence}, frame {which.frame}: {which.score} {cell(which.value)}"))
    return ax
