"""maskgauge filter."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import click
import numpy as np

from maskgauge._core import PATIENCE
from maskgauge.cli.progress import progress_bar
from maskgauge.cli.scene import (
    READING,
    deformation_options,
    mask_options,
    refuse_given,
    stack_option,
)
from maskgauge.display import Tabular
from maskgauge.files.formats.stacks import Pages
from maskgauge.files.formats.stored import Stack
from maskgauge.files.layout.companions import with_images
from maskgauge.files.layout.listing import list_clips
from maskgauge.files.layout.pairing import some
from maskgauge.files.masks import Masks, frames_missing, write_mask
from maskgauge.files.sources import Clip
from maskgauge.tracking.gain_schedule import GainSchedule
from maskgauge.tracking.shape_filter import LabelShapeFilter, LabelStep, ShapeFilter
from maskgauge.tracking.trials import ordered_map

# A clip's filter, its measurements, and the function that writes a step's mask to a path.
_Stream: TypeAlias = tuple[ShapeFilter | LabelShapeFilter, Iterator[Any], Callable[..., None]]


def _targets(output: str, clips: Sequence[Clip], nested: bool) -> list[list[Path]]:
    """Where each frame goes. Names come from the input, and must not lead out of the folder."""
    targets = []
    for clip in clips:
        names = [Path(clip.name if nested else "", f"{frame}.png") for frame in clip.frames]
        if any(name.is_absolute() or ".." in name.parts for name in names):
            raise ValueError(f"{clip.name} has names that lead out of {output}; rename them")
        targets.append([output / name for name in names])
    return targets


def _check_targets(
    output: str,
    targets: Sequence[Path],
    inputs: Sequence[str],
    clips: Sequence[Clip],
    replace: bool,
) -> None:
    if os.path.exists(output) and not os.path.isdir(output):
        raise ValueError(f"cannot write into {output}: it is a file; name a folder")
    # Through links too, whether they are among the inputs or among the outputs.
    files = (
        clip.source.file if isinstance(clip.source, Pages) else clip.source.describe(item)
        for clip in clips
        for item in clip.items
    )
    taken = {os.path.realpath(each) for each in (*inputs, *files)}
    folders = [Path(each).resolve() for each in inputs if os.path.isdir(each)]
    for target in targets:
        real = target.resolve()
        if str(real) in taken or any(map(real.is_relative_to, folders)):
            raise ValueError(f"cannot write {target}: that is in the input; choose another folder")
    if len(set(targets)) < len(targets):
        raise ValueError("two frames of the input have one name; rename one")
    if not replace and (present := [each for each in targets if os.path.lexists(each)]):
        raise ValueError(
            f"these files exist: {some(present, 3)}; choose another folder, or add --overwrite"
        )


def _read_probability(clip: Clip, item: Any) -> Any:
    levels = clip.source.picture(item)
    if levels.ndim == 3 and (levels == levels[..., :1]).all():
        levels = levels[..., 0]
    if levels.ndim == 3:
        raise ValueError(
            f"{clip.source.describe(item)} has the shape {levels.shape}; give probabilities in one "
            "channel, or add --stack frames if it is a video"
        )
    if levels.dtype.kind == "u" and levels.itemsize <= 2:
        return levels / np.float32(np.iinfo(levels.dtype).max)
    return levels


def _open(clip: Clip, probabilities: bool, **settings: Any) -> _Stream:
    reading = {name: settings.pop(name) for name in READING}
    if probabilities:
        frames = (_read_probability(clip, item) for item in clip.items)
        return ShapeFilter(**settings), frames, write_mask
    masks = Masks(clip, **reading)
    if reading["binary"] or reading["threshold"] is not None:
        return ShapeFilter(**settings), masks.labels(), write_mask
    return LabelShapeFilter(**settings), masks.labels(), masks.write


def _filter_clip(
    clip: Clip, pictures: Clip | None, targets: Sequence[Path], stream: _Stream, gains: list[float]
) -> Iterator[Callable[[], None]]:
    """Filters the frames in order, and gives the writing of each as a task."""
    tracker, measurements, write = stream
    missing = frames_missing(clip)
    for index, (measurement, target) in enumerate(zip(measurements, targets, strict=True)):
        image = None if pictures is None else pictures.source.picture(pictures.items[index])
        for _ in range(min(missing[index], PATIENCE + 1)):  # By then it has let go.
            tracker.update(None)
        try:
            step = tracker.update(measurement, image)
        except ValueError as error:
            raise ValueError(f"{clip.source.describe(clip.items[index])}: {error}") from error
        objects = step.objects.values() if isinstance(step, LabelStep) else [step]
        gains.extend(each.gain for each in objects if each.status == "corrected")
        target.parent.mkdir(parents=True, exist_ok=True)
        yield partial(write, target, step.mask)


@click.command()
@click.argument("masks", type=click.Path())
@click.argument("output", type=click.Path())
@click.option(
    "--gain",
    type=click.FloatRange(0, 1),
    help="A fixed gain: 1 changes nothing, and less is steadier but slower to follow.",
)
@click.option(
    "--schedule",
    type=click.Path(),
    metavar="FILE",
    help="Set the gain from each frame's contrast, by this schedule from `calibrate`.",
)
@click.option("--images", type=click.Path(), help="The frames, which a schedule needs.")
@deformation_options(from_schedule=True)
@click.option(
    "--probabilities", is_flag=True, help="MASKS are soft: floats from 0 to 1, or black to white."
)
@mask_options()
@stack_option()
@click.option("--overwrite", is_flag=True, help="Replace files in OUTPUT. Inputs never are.")
@click.option("--threads", type=click.IntRange(min=1), help="[default: all usable CPUs]")
def filter(
    masks: str,
    output: str,
    gain: float | None,
    schedule: str | None,
    images: str | None,
    stack: Stack,
    overwrite: bool,
    threads: int | None,
    **options: Any,
) -> None:
    """Steady the masks in MASKS over time, and write them as PNGs into the folder OUTPUT.

    MASKS is a folder of frames, or a folder of such folders, each filtered afresh. Every label is
    filtered on its own, and keeps its value or colour. Objects coast through frames that the
    numbering skips. Give --gain, or --schedule and --images.
    """
    if (gain is None) == (schedule is None):
        raise click.UsageError("give either --gain or --schedule")
    if schedule is None:
        refuse_given(["images"], "a fixed gain does not depend on them")
    elif images is None:
        raise click.UsageError("--schedule needs --images, to measure contrast on")
    if options["probabilities"]:
        refuse_given(READING, "--probabilities are filtered as they are")
    options["gain"] = gain if schedule is None else GainSchedule.load(schedule)

    listing = list_clips(masks, stack)
    clips = listing.clips
    if separate := [clip.nature for clip in clips if clip.nature != "video"]:
        raise ValueError(f"{masks} holds {separate[0]}; give the frames of a video")
    pictures = (
        [] if images is None else [each for _, each in with_images(masks, images, stack=stack)]
    )
    targets = _targets(output, clips, nested=listing.form == "tree")
    every_target = [target for each in targets for target in each]
    inputs = [path for path in (masks, images, schedule) if path is not None]
    _check_targets(output, every_target, inputs, [*clips, *pictures], overwrite)

    gains: list[list[float]] = [[] for _ in clips]
    tasks = (
        task
        for n, clip in enumerate(clips)
        for task in _filter_clip(
            clip, pictures[n] if pictures else None, targets[n], _open(clip, **options), gains[n]
        )
    )
    with progress_bar("Filtering") as progress:
        for done, _ in enumerate(ordered_map(lambda task: task(), tasks, threads), 1):
            progress(done, len(every_target))
    columns: dict[str, list[Any]] = {
        "sequence": [clip.name for clip in clips],
        "frames": [len(clip.frames) for clip in clips],
        "mean gain": [sum(each) / len(each) if each else np.nan for each in gains],
    }
    click.echo(Tabular(columns, f"Written to {output}").text())
