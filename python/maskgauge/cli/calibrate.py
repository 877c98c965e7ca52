"""maskgauge calibrate."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import click

from maskgauge import _core
from maskgauge.cli.learning import Outputs, read_triples
from maskgauge.cli.progress import progress_bar
from maskgauge.cli.scene import (
    READING,
    contrast_options,
    deformation_options,
    load_segmenter,
    mask_options,
    refuse_given,
    scene_options,
    stack_option,
)
from maskgauge.files.formats.stored import Stack
from maskgauge.files.layout.listing import list_clips
from maskgauge.files.masks import Masks, frames_missing
from maskgauge.tracking.calibration import calibrate_gain, fit_gain

_SIMULATING = ("segmenter", "noise", "inside", "outside", "seed", "most")


def _sequences(
    path: str, stack: Stack, most: int, reading: dict[str, Any]
) -> list[list[_core.PackedMask]]:
    """Of each video, up to `most` frames from where its object first shows, split at gaps."""
    sequences = []
    for clip in list_clips(path, stack).clips:
        masks: list[_core.PackedMask] = []
        starts = []
        frames = zip(clip.items, Masks(clip, **reading).binary(), frames_missing(clip), strict=True)
        for item, mask, missing in frames:
            if mask.ndim != 2 or (masks and mask.shape != masks[0].shape):
                raise ValueError(
                    f"{clip.source.describe(item)} has the shape {mask.shape}; give the frames of "
                    "a video, all of one height and width"
                )
            if masks and missing:
                starts.append(len(masks))
            if masks or mask.any():
                masks.append(_core.PackedMask(mask))
            if len(masks) == most:
                break
        sequences += [masks[start:end] for start, end in pairwise([0, *starts, len(masks)])]
    return sequences


@click.command()
@click.argument("sequences", type=click.Path(), required=False)
@click.option(
    "-o", "--output", type=click.Path(), metavar="FILE", help="Save the schedule as JSON."
)
@click.option("--plot", type=click.Path(), metavar="FILE", help="Draw it as PNG, SVG or PDF.")
@scene_options()
@click.option(
    "--most",
    type=click.IntRange(min=2),
    default=24,
    show_default=True,
    help="Use at most this many frames of each of SEQUENCES.",
)
@click.option("--images", type=click.Path(), help="Real images, to use in place of simulated ones.")
@click.option("--predictions", type=click.Path(), help="The segmenter's masks of those images.")
@contrast_options()
@deformation_options()
@mask_options()
@stack_option()
@click.option("--threads", type=click.IntRange(min=1), help="[default: all usable CPUs]")
def calibrate(
    sequences: str | None,
    output: str | None,
    plot: str | None,
    images: str | None,
    predictions: str | None,
    stack: Stack,
    **options: Any,
) -> None:
    """Find the shape filter's best gain at each contrast.

    SEQUENCES holds the ground-truth masks of one video or more; without it, built-in ones are used.
    Noisy images of them are simulated and segmented, unless --images and --predictions give real
    ones.
    """
    outputs = Outputs(output, plot, inputs=(sequences, images, predictions))
    reading = {name: options.pop(name) for name in READING}
    scene = {name: options.pop(name) for name in _SIMULATING}

    with progress_bar("Calibrating") as progress:
        if images is None and predictions is None:
            most = scene.pop("most")
            segmenter = load_segmenter(scene.pop("segmenter"), scene["inside"], scene["outside"])
            masks = None if sequences is None else _sequences(sequences, stack, most, reading)
            schedule = calibrate_gain(masks, segmenter, **scene, **options, progress=progress)
        elif sequences is None or images is None or predictions is None:
            raise click.UsageError("real footage needs SEQUENCES, --images and --predictions")
        else:
            refuse_given(_SIMULATING, "nothing is simulated when --images is given")
            clips = read_triples(
                sequences, images, predictions, reading, progress, unannotated=True, stack=stack
            )
            schedule = fit_gain(clips, **options)
    outputs.write(schedule, "the schedule, for `filter --schedule`")
