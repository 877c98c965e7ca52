"""maskgauge filter."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np

from maskgauge._core import PATIENCE
from maskgauge.cli.delivery import say
from maskgauge.cli.progress import progress_bar
from maskgauge.cli.scene import (
    READING,
    deformation_options,
    footage_options,
    mask_options,
    refuse_given,
)
from maskgauge.display import Tabular
from maskgauge.errors import OptionError, Remedy
from maskgauge.files.formats.stored import Stack
from maskgauge.files.formats.video import VIDEOS, Video
from maskgauge.files.formats.video_writer import keeps_labels, write_video
from maskgauge.files.layout.alignment import Alignment
from maskgauge.files.layout.pairing import some
from maskgauge.files.masks import Masks, frames_missing, write_mask
from maskgauge.files.recordings import Recording, list_recordings
from maskgauge.files.sources import Clip
from maskgauge.tracking.flow import use_flow_threads
from maskgauge.tracking.gain_schedule import GainSchedule
from maskgauge.tracking.shape_filter import (
    LOOK_AHEAD,
    LabelShapeFilter,
    LabelStep,
    ShapeFilter,
    look_ahead,
)
from maskgauge.tracking.trials import ordered_map

_RATE = 25  # frames a second, where no input is a video


def _targets(output: str, clip: Clip, nested: bool) -> list[Path]:
    """Where each frame goes. Names come from the input, and must not lead out of the folder."""
    names = [Path(clip.name if nested else "", f"{frame}.png") for frame in clip.frames]
    if any(name.is_absolute() or ".." in name.parts for name in names):
        raise OptionError(f"{clip.name} has names that lead out of {output}", Remedy("rename them"))
    return [output / name for name in names]


def _check_targets(
    targets: Sequence[Path], inputs: Sequence[str], recordings: Sequence[Recording], replace: bool
) -> None:
    # Through links too, whether they are among the inputs or among the outputs.
    clips = [clip for each in recordings for clip in each if clip is not None]
    files = (file for clip in clips for file in clip.source.files_of(clip.items))
    taken = {os.path.realpath(each) for each in (*inputs, *files)}
    folders = [Path(each).resolve() for each in inputs if os.path.isdir(each)]
    elsewhere = Remedy("choose another place")
    for target in targets:
        real = target.resolve()
        if str(real) in taken or any(map(real.is_relative_to, folders)):
            raise OptionError(f"cannot write {target}: that is in the input", elsewhere)
    if len(set(targets)) < len(targets):
        raise OptionError("two frames of the input have one name", Remedy("rename one"))
    if not replace and (present := [each for each in targets if os.path.lexists(each)]):
        raise OptionError(
            f"these files exist: {some(present, 3)}", elsewhere, Remedy("add {}", overwrite=True)
        )


class _Run:
    """The filtering of one sequence. `masks` is None where the result is one object."""

    def __init__(self, recording: Recording, probabilities: bool, ahead: int, **settings: Any):
        reading = {name: settings.pop(name) for name in READING}
        self.recording, self._ahead, self._settings = recording, ahead, settings
        self._white = reading["white"]
        self._reading = None if probabilities else reading
        self.masks: Masks | None = None
        self._gains, self._corrected = 0.0, 0

    @property
    def mean_gain(self) -> float:
        return self._gains / self._corrected if self._corrected else np.nan

    def frames(self) -> Iterator[Any]:
        """The filtered mask of each frame."""
        measurements: Iterator[Any] = self.recording.probabilities(self._white)
        if self._reading is not None:
            masks = Masks(self.recording.masks, **self._reading)
            measurements = masks.labels()
            is_one = self._reading["binary"] or self._reading["threshold"] is not None
            self.masks = None if is_one else masks
        tracker = (LabelShapeFilter if self.masks else ShapeFilter)(**self._settings)
        missing = frames_missing(self.recording.masks)

        def update(index: int, measurement: Any, image: Any) -> Any:
            for _ in range(min(missing[index], PATIENCE + 1)):  # By then it has let go.
                tracker.update(None)
            return tracker.update(measurement, image)

        steps = self.recording.through(update, measurements)
        for step in look_ahead(steps, self._ahead):
            for each in step.objects.values() if isinstance(step, LabelStep) else [step]:
                self._gains += each.gain * (each.status == "corrected")
                self._corrected += each.status == "corrected"
            yield step.mask


def _png_tasks(runs: Sequence[_Run], targets: Sequence[Path]) -> Iterator[Callable[[], None]]:
    """Filters the frames in order, and gives the writing of each as a task."""
    frames = ((run, mask) for run in runs for mask in run.frames())
    for (run, mask), target in zip(frames, targets, strict=True):
        target.parent.mkdir(parents=True, exist_ok=True)
        yield partial(run.masks.write if run.masks else write_mask, target, mask)


def _into_video(run: _Run, path: str) -> Iterator[None]:
    videos = (x.source for x in run.recording if x is not None and isinstance(x.source, Video))
    with write_video(path, next((video.rate for video in videos), _RATE)) as write:
        for mask in run.frames():
            if run.masks is None or (not keeps_labels(path) and not (mask > 1).any()):
                yield write(mask > 0)
            else:
                yield write(run.masks.pixels(mask))


@click.command()
@click.argument("masks", type=click.Path())
@click.argument("output", type=click.Path())
@click.option("--images", type=click.Path(), help="The frames: image files, or videos.")
@click.option(
    "--look-ahead",
    type=click.IntRange(0, 100),
    default=LOOK_AHEAD,
    show_default=True,
    metavar="FRAMES",
    help="How many later frames each mask is checked against. 0 gives what a live stream would.",
)
@click.option(
    "--probabilities", is_flag=True, help="MASKS are soft: floats from 0 to 1, or black to white."
)
@mask_options()
@footage_options()
@click.option("--overwrite", is_flag=True, help="Replace files in OUTPUT. Inputs never are.")
@click.option(
    "--gain",
    type=click.FloatRange(0, 1),
    help="Use the paper's filter, which suits masks that are noisy from pixel to pixel, with this "
    "fixed gain: 1 changes nothing, and less is steadier but slower to follow.",
)
@click.option(
    "--schedule",
    type=click.Path(),
    metavar="FILE",
    help="Use the paper's filter, with a gain that follows each frame's contrast by this schedule "
    "from `calibrate`.",
)
@deformation_options(from_schedule=True)
def filter(
    masks: str,
    output: str,
    images: str | None,
    look_ahead: int,
    gain: float | None,
    schedule: str | None,
    stack: Stack,
    offset: int | None,
    step: str | None,
    overwrite: bool,
    threads: int | None,
    **options: Any,
) -> None:
    """Steady the masks in MASKS over time, by the motion and colours of their frames, --images.

    MASKS is a sequence of masks, or a folder of sequences. OUTPUT is a folder for PNGs, or for one
    sequence a video such as steady.mkv. Every label is filtered on its own, and keeps its value or
    colour. Steady masks pass through all but untouched, and the filter starts afresh at a cut.
    """
    if gain is not None and schedule is not None:
        raise click.UsageError("give either --gain or --schedule")
    if gain is not None:
        refuse_given(["images", "offset", "step"], "a fixed gain does not depend on the frames")
    elif images is None:
        subject = "the filter" if schedule is None else "--schedule"
        raise click.UsageError(f"{subject} needs --images, the frames that the masks belong to")
    if gain is None and schedule is None:
        refuse_given(["k21", "k22"], "it goes with --gain or --schedule")
        use_flow_threads(threads)
    else:
        refuse_given(["look-ahead"], "the paper's filter uses earlier frames only")
        look_ahead = 0
    if options["probabilities"]:
        cutting = [name for name in READING if name != "white"]
        refuse_given(cutting, "--probabilities are filtered as they are")
        if options["white"] is not None and not 0 < options["white"] < np.inf:
            raise click.BadParameter("it must be above 0", param_hint="--white")
    options["gain"] = gain if schedule is None else GainSchedule.load(schedule)

    recordings, nested = list_recordings(masks, images, stack, Alignment(offset, step))
    runs = [_Run(each, ahead=look_ahead, **options) for each in recordings]
    if output.lower().endswith(VIDEOS) and not os.path.isdir(output):
        if len(runs) > 1:
            raise OptionError(f"{masks} holds several sequences", Remedy("write them to a folder"))
        targets, written = [Path(output)], _into_video(runs[0], output)
    elif os.path.exists(output) and not os.path.isdir(output):
        raise OptionError(f"cannot write into {output}: it is a file", Remedy("name a folder"))
    else:
        targets = [x for each in recordings for x in _targets(output, each.masks, nested)]
        written = ordered_map(lambda task: task(), _png_tasks(runs, targets), threads)
    inputs = [path for path in (masks, images, schedule) if path is not None]
    _check_targets(targets, inputs, recordings, overwrite)

    lengths = [len(each.masks.frames) for each in recordings]
    total = sum(lengths)
    with progress_bar("Filtering") as progress:
        for done, _ in enumerate(written, 1):
            progress(done, total)
    columns: dict[str, list[Any]] = {
        "sequence": [each.masks.name for each in recordings],
        "frames": lengths,
        "mean gain": [run.mean_gain for run in runs],
    }
    meaning = "The gain is the weight that the masks were given: 1 leaves them as they are."
    say(Tabular(columns, f"Written to {output}", [meaning]).text())
