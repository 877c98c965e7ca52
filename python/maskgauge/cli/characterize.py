"""maskgauge characterize."""

from __future__ import annotations

from itertools import chain
from typing import Any

import click
import numpy as np

from maskgauge import _core
from maskgauge.cli.learning import Outputs, read_triples
from maskgauge.cli.progress import progress_bar
from maskgauge.cli.scene import (
    READING,
    contrast_options,
    load_segmenter,
    mask_options,
    refuse_given,
    scene_options,
    stack_option,
)
from maskgauge.files.formats.stored import Stack
from maskgauge.files.layout.listing import list_clips
from maskgauge.files.masks import Masks
from maskgauge.tracking import characterization
from maskgauge.tracking.noise_model import NoiseModel

_SIMULATING = ("segmenter", "noise", "inside", "outside", "seed", "repeats", "most")


def _shapes(path: str, stack: Stack, most: int, reading: dict[str, Any]) -> list[_core.PackedMask]:
    """Up to `most` of the masks with an object, evenly spread over all."""
    clips = list_clips(path, stack).clips
    masks = [
        _core.PackedMask(mask)
        for clip in clips
        for mask in Masks(clip, **reading).binary()
        if mask.any()
    ]
    chosen = np.linspace(0, len(masks) - 1, min(most, len(masks))).round().astype(int)
    return [masks[index] for index in chosen]


@click.command()
@click.argument("shapes", type=click.Path(), required=False)
@click.option("-o", "--output", type=click.Path(), metavar="FILE", help="Save the model as JSON.")
@click.option("--plot", type=click.Path(), metavar="FILE", help="Draw it as PNG, SVG or PDF.")
@scene_options()
@click.option(
    "--repeats",
    type=click.IntRange(min=1),
    help="Images per shape and noise level. [default: enough for 24 a level]",
)
@click.option(
    "--most",
    type=click.IntRange(min=1),
    default=48,
    show_default=True,
    help="Use at most this many of SHAPES, evenly spread.",
)
@click.option("--images", type=click.Path(), help="Real images, to fit in place of simulated ones.")
@click.option("--predictions", type=click.Path(), help="The segmenter's masks of those images.")
@contrast_options()
@mask_options()
@stack_option()
@click.option("--threads", type=click.IntRange(min=1), help="[default: all usable CPUs]")
def characterize(
    shapes: str | None,
    output: str | None,
    plot: str | None,
    images: str | None,
    predictions: str | None,
    stack: Stack,
    **options: Any,
) -> None:
    """Learn what error a segmenter makes at each contrast.

    SHAPES holds ground-truth masks; without it, built-in shapes are used. Noisy images of them are
    simulated and segmented, unless --images and --predictions give real ones.
    """
    outputs = Outputs(output, plot, inputs=(shapes, images, predictions))
    reading = {name: options.pop(name) for name in READING}
    scene = {name: options.pop(name) for name in _SIMULATING}

    with progress_bar("Characterizing") as progress:
        if images is None and predictions is None:
            most = scene.pop("most")
            scene["segmenter"] = load_segmenter(
                scene["segmenter"], scene["inside"], scene["outside"]
            )
            masks = None if shapes is None else _shapes(shapes, stack, most, reading)
            model = characterization.characterize(masks, **scene, **options, progress=progress)
        elif shapes is None or images is None or predictions is None:
            raise click.UsageError("a fit to real images needs SHAPES, --images and --predictions")
        else:
            refuse_given(_SIMULATING, "nothing is simulated when --images is given")
            clips = read_triples(shapes, images, predictions, reading, progress, stack=stack)
            model = NoiseModel.fit(chain.from_iterable(clips), **options)

    outputs.write(model, "the model, for `contrast --model`")
