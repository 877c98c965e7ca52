"""What the commands that learn a model or a schedule share: real triples in, results out."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from maskgauge._core import PATIENCE
from maskgauge.cli.delivery import delivering, say
from maskgauge.extras import import_extra
from maskgauge.files.layout.companions import with_images
from maskgauge.files.masks import Masks, frames_missing
from maskgauge.files.output import atomic_write, check_outputs

if TYPE_CHECKING:
    from maskgauge.files.formats.stored import Stack
    from maskgauge.files.sources import Clip
    from maskgauge.tracking.gain_schedule import GainSchedule
    from maskgauge.tracking.noise_model import NoiseModel
    from maskgauge.tracking.trials import Progress


def read_triples(
    references: str,
    images: str,
    predictions: str,
    reading: dict[str, Any],
    progress: Progress,
    *,
    unannotated: bool = False,
    stack: Stack = None,
) -> list[Iterator[tuple[Any, Any, Any]]]:
    """For each sequence, the (image, prediction, reference) of each frame that has a reference.

    With `unannotated`, the other predicted frames come too, with None for their reference, and a
    frame that the numbering skips is None throughout.
    """
    annotated = with_images(references, predictions, are_masks=True, stack=stack)
    if unannotated:
        by_name = {pair[0].name: pair for pair in with_images(predictions, images, stack=stack)}
        if lost := [found.name for _, found in annotated if found.name not in by_name]:
            raise ValueError(f"{predictions} holds references too; give the folder of {lost[0]}")
        walked = [by_name[found.name] for _, found in annotated]
    else:
        pictures = [each for _, each in with_images(references, images, stack=stack)]
        walked = list(zip((found for _, found in annotated), pictures, strict=True))
    done, total = count(1), sum(len(clip.items) for clip, _ in walked)

    def triples(
        truth: Clip, found: Clip, predicted: Clip, pictures: Clip
    ) -> Iterator[tuple[Any, Any, Any]]:
        truths = Masks(truth, **reading).binary()
        waiting = deque(found.items)
        masks = Masks(predicted, **reading).binary()
        frames = zip(predicted.items, pictures.items, masks, frames_missing(predicted), strict=True)
        for own, item, prediction, missing in frames:
            if unannotated:
                yield from [(None, None, None)] * min(missing, PATIENCE + 1)
            image, reference = pictures.source.picture(item), None
            if waiting and waiting[0] == own:
                waiting.popleft()
                reference = next(truths)
            sizes = {"prediction": prediction.shape}
            sizes |= {} if reference is None else {"reference": reference.shape}
            if set(sizes.values()) != {image.shape[:2]}:
                others = " and ".join(f"its {name} {size}" for name, size in sizes.items())
                raise ValueError(
                    f"{pictures.source.describe(item)} has the shape {image.shape[:2]}, {others}; "
                    "resize them to match"
                )
            yield image, prediction, reference
            progress(next(done), total)
        if waiting:
            raise ValueError(f"{truth.name}: references and predictions sort differently by name")

    return [triples(*first, *second) for first, second in zip(annotated, walked, strict=True)]


class Outputs:
    """The files of --output and --plot, checked before the work starts."""

    def __init__(self, output: str | None, plot: str | None, inputs: Iterable[str | None]) -> None:
        check_outputs(output, plot, inputs=inputs)
        self.output = output
        self.plot = plot
        if plot is not None:
            if Path(plot).suffix.lower() not in (".png", ".svg", ".pdf"):
                raise ValueError(f"cannot draw {plot}: end its name with .png, .svg or .pdf")
            self.figures = import_extra("matplotlib.figure", "plot", "--plot")

    def write(self, learnt: NoiseModel | GainSchedule, what: str) -> None:
        """Saves, draws and prints it."""
        if self.output is not None:
            with delivering():
                learnt.save(self.output)
        if self.plot is not None:
            figure = self.figures.Figure(layout="constrained")
            learnt.plot(ax=figure.subplots())
            with delivering(), atomic_write(self.plot, binary=True) as file:
                figure.savefig(file, format=Path(self.plot).suffix[1:].lower())
        say(learnt.tabular().text())
        if self.output is None:
            click.echo(f"Not saved: --output FILE keeps {what}.", err=True)
