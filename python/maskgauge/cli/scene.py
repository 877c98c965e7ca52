"""The options of the commands that measure contrast, and of those that simulate images."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from maskgauge._core import K21, K22
from maskgauge.cli.options import backgrounds
from maskgauge.tracking.contrast import LOCAL_MARGIN
from maskgauge.tracking.segmenters import Segmenter, is_thread_safe, make_segmenter
from maskgauge.tracking.simulation import INSIDE, OUTSIDE, Gaussian

Command = TypeVar("Command", bound=Callable[..., Any])
READING = ("binary", "threshold", "white", "background")


def _numbers(count: int | None = None) -> Callable[[str], tuple[float, ...]]:
    """An option's type: numbers between commas."""

    def convert(text: str) -> tuple[float, ...]:
        with suppress(ValueError):
            numbers = tuple(map(float, text.split(",")))
            if count in (None, len(numbers)):
                return numbers
        raise click.BadParameter(f"give {count or 'some'} numbers between commas, not {text!r}")

    return convert


def _margin(text: str) -> float | None:
    return None if text.lower() == "none" else float(text)


def _adding(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def contrast_options(margin: float | None = LOCAL_MARGIN) -> Callable[[Command], Command]:
    """Adds `margin`, `bins` and `range`."""
    return _adding(
        click.option(
            "--margin",
            type=_margin,
            metavar="PIXELS|none",
            default=str(margin).lower(),
            show_default=True,
            help="Outside is what lies this near the mask; with none, the whole rest of the frame.",
        ),
        click.option("--bins", type=int, help="Equal bins per channel. [default: adaptive bins]"),
        click.option(
            "--range", type=_numbers(2), metavar="LOW,HIGH", help="Count only these values."
        ),
    )


def mask_options() -> Callable[[Command], Command]:
    """Adds the keywords of `Masks`, which READING lists."""
    return _adding(
        click.option("--binary", is_flag=True, help="All values but 0 in a mask are one object."),
        click.option("--threshold", type=float, help="Cut soft masks here, as `score` does."),
        click.option("--white", type=float, help="Their white, if it is not that of their type."),
        click.option(
            "--background",
            type=lambda text: backgrounds(text)[1],
            metavar="VALUE",
            help="The masks' background, as a value or #rrggbb, if it is not 0.",
        ),
    )


def stack_option() -> Callable[[Command], Command]:
    """Adds `stack`, the keyword of `list_clips`, for commands that take video and no volumes."""
    text = "A multi-page image or a 3D array holds the frames of a video."
    return _adding(click.option("--stack", type=click.Choice(["frames"]), help=text))


def footage_options() -> Callable[[Command], Command]:
    """Adds `stack`, `offset`, `step` and `threads`, to follow masks through a video."""
    return _adding(
        stack_option(),
        click.option(
            "--offset",
            type=int,
            metavar="N",
            help="Add this to a mask's number to get its frame's. A video's frames count from 0.",
        ),
        click.option("--step", metavar="K", help="There are K frames for each mask."),
        click.option("--threads", type=click.IntRange(min=1), help="[default: all usable CPUs]"),
    )


def scene_options() -> Callable[[Command], Command]:
    """Adds `segmenter` (a name, for `load_segmenter`), `noise`, `inside`, `outside` and `seed`."""
    return _adding(
        click.option(
            "--segmenter",
            default="bayesian",
            show_default=True,
            metavar="NAME",
            help="bayesian, chan-vese, or module:function, also from the current folder.",
        ),
        click.option(
            "--noise",
            type=_numbers(),
            metavar="SIGMA,...",
            help="The deviations of the added noise. [default: twelve, from faint to drowning]",
        ),
        *(
            click.option(
                f"--{side}",
                type=_numbers(2),
                metavar="MEAN,SIGMA",
                default=f"{mean:g},{sigma:g}",
                show_default=True,
                help=f"The grey levels {side} the shape, before noise.",
            )
            for side, (mean, sigma) in {"inside": INSIDE, "outside": OUTSIDE}.items()
        ),
        click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True),
    )


def deformation_options(*, from_schedule: bool = False) -> Callable[[Command], Command]:
    """Adds `k21` and `k22`. With `from_schedule`, they are None unless given."""
    uses = {"k21": (K21, "the prediction's error"), "k22": (K22, "the measured deformation")}
    first = "the schedule's, else " if from_schedule else ""
    return _adding(
        *(
            click.option(
                f"--{name}",
                type=click.FloatRange(0, 1),
                default=None if from_schedule else default,
                help=f"The deformation field's gain on {source}. [default: {first}{default}]",
            )
            for name, (default, source) in uses.items()
        )
    )


def refuse_given(names: Iterable[str], reason: str) -> None:
    """An option that would have no effect is a mistake."""
    context = click.get_current_context()
    for name in names:
        if context.get_parameter_source(name.replace("-", "_")) is not ParameterSource.DEFAULT:
            raise click.UsageError(f"leave out --{name}: {reason}")


def load_segmenter(name: str, inside: Gaussian, outside: Gaussian) -> Segmenter:
    """The segmenter of --segmenter. What goes wrong in the user's code is reported as bad input."""
    if ":" not in name:
        return make_segmenter(name, inside, outside)
    sys.path.append(os.getcwd())  # Last, so that a file there cannot hide an installed module.
    loaded = make_segmenter(name)

    def guarded(image: Any) -> Any:
        try:
            return loaded(image)
        except Exception as error:
            raise ValueError(f"the segmenter {name} failed: {error!r}") from error

    guarded.__module__, _, guarded.__qualname__ = name.partition(":")
    vars(guarded)["thread_safe"] = is_thread_safe(loaded)
    return guarded
