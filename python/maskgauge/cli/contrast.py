"""maskgauge contrast."""

from __future__ import annotations

import warnings
from typing import Any

import click
import numpy as np

from maskgauge.cli.delivery import delivering, say
from maskgauge.cli.progress import progress_bar
from maskgauge.cli.scene import contrast_options, mask_options, refuse_given, stack_option
from maskgauge.display import Tabular
from maskgauge.files.documents import write_document
from maskgauge.files.formats.stored import Stack
from maskgauge.files.layout.companions import with_images
from maskgauge.files.masks import Masks
from maskgauge.files.output import check_outputs, write_csv
from maskgauge.files.sources import Clip
from maskgauge.tracking.contrast import Contrast
from maskgauge.tracking.noise_model import SCORES, NoiseModel, OutOfRangeWarning, Over
from maskgauge.tracking.trials import ordered_map


def _measure(
    images: str, masks: str, how: Contrast, threads: int | None, stack: Stack, **reading: Any
) -> dict[str, Any]:
    pairs = with_images(masks, images, stack=stack)
    tasks = (
        (pictures, item, mask)
        for clip, pictures in pairs
        for item, mask in zip(pictures.items, Masks(clip, **reading).binary(), strict=True)
    )

    def beta_of(task: tuple[Clip, Any, Any]) -> float:
        pictures, item, mask = task
        image = pictures.source.picture(item)
        try:
            return how(image, mask, threads=1)
        except ValueError as error:
            raise ValueError(f"{pictures.source.describe(item)}: {error}") from error

    frames = [frame for clip, _ in pairs for frame in clip.frames]
    betas = np.empty(len(frames))
    with progress_bar("Measuring") as progress:
        for index, beta in enumerate(ordered_map(beta_of, tasks, threads)):
            betas[index] = beta
            progress(index + 1, len(frames))
    sequences = [clip.name for clip, _ in pairs for _ in clip.frames]
    return {"sequence": sequences, "frame": frames, "beta": betas}


def _expectations(model: NoiseModel, betas: Any, score: str, over: Over) -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore", category=OutOfRangeWarning):  # in_range says it.
        low, high = model.interval(betas, score, over=over)
        expected = model.expected_error(betas, score, over=over)
    known = model.in_range(betas, over=over)
    return {f"expected_{score}": expected, "low": low, "high": high, "in_range": known}


@click.command()
@click.argument("images", type=click.Path())
@click.argument("masks", type=click.Path())
@contrast_options(margin=None)
@click.option(
    "--model",
    type=click.Path(),
    metavar="FILE",
    help="Add the error that this model, from `characterize`, expects, and its 90% interval.",
)
@click.option(
    "--score",
    type=click.Choice(list(SCORES)),
    default="laplace_mean",
    show_default=True,
    help="The error to expect.",
)
@click.option(
    "--over",
    type=click.Choice(["prediction", "reference"]),
    default="prediction",
    show_default=True,
    help="What MASKS are to the model: the segmenter's own, or ground truth.",
)
@mask_options()
@stack_option()
@click.option("--threads", type=click.IntRange(min=1), help="[default: all usable CPUs]")
@click.option("--csv", type=click.Path(), metavar="FILE", help="Write a row per frame.")
@click.option("--json", type=click.Path(), metavar="FILE", help="Write the settings and the rows.")
def contrast(
    images: str,
    masks: str,
    model: str | None,
    score: str,
    over: Over,
    csv: str | None,
    json: str | None,
    **options: Any,
) -> None:
    """Give the contrast, beta, of each mask in MASKS on its image in IMAGES.

    0 is fully separable and 1 indistinguishable. Each path is a file, a folder of frames, or a
    folder of such folders.
    """
    check_outputs(csv, json, inputs=(images, masks, model))
    measuring = {name: options.pop(name) for name in ("margin", "bins", "range")}
    learnt = None
    if model is None:
        refuse_given(["score", "over"], "it needs --model")
    else:
        refuse_given(measuring, "the model says how contrast is measured")
        learnt = NoiseModel.load(model)
    how = learnt.contrast if learnt else Contrast(**measuring)

    columns = _measure(images, masks, how, **options)
    settings = {name: value for name, value in vars(how).items() if value is not None}
    undefined = np.isnan(columns["beta"])
    counts = {"frames": len(undefined), "empty or full masks": undefined.sum()}
    if learnt:
        columns |= _expectations(learnt, columns["beta"], score, over)
        settings["over"] = over
        counts["outside the model's range"] = np.sum(~columns["in_range"] & ~undefined)
    if csv is not None:
        with delivering():
            write_csv(csv, columns)
    if json is not None:
        with delivering():
            write_document(json, "contrast table", {"settings": settings, "frames": columns})
    notes = [f"{name}: {value}" for name, value in (counts | settings).items() if value]
    say(Tabular(columns, "; ".join(notes)).text())
