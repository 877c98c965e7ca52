"""The options of every command that scores files. They become the keywords of `evaluate`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

import click

from maskgauge.cli.progress import progress_bar
from maskgauge.evaluation.settings import Settings, backgrounds_of
from maskgauge.extras import import_extra
from maskgauge.protocols import PROTOCOLS
from maskgauge.scoring.metrics import make_gauge

Command = TypeVar("Command", bound=Callable[..., Any])
CONNECT_SECONDS = 10


def _numbers(text: str, number: Callable[[str], Any] = int) -> list[Any]:
    try:
        return [number(each) for each in text.split(",")]
    except ValueError:
        kind = "whole numbers" if number is int else "numbers"
        raise ValueError(f"give {kind} between commas, not {text!r}") from None


def _metric(text: str) -> dict[str, Any]:
    """surface:tolerance=2:pooled=true, where tolerances.3=5 sets one entry of a mapping."""
    family, *parameters = text.strip().split(":")
    metric: dict[str, Any] = {"family": family}
    for name, _, written in (each.partition("=") for each in parameters):
        value = written
        with suppress(ValueError):
            value = value if name == "suffix" else json.loads(value.lower().replace("none", "null"))
        name, dot, key = name.partition(".")
        entries = metric.get(name)
        metric[name] = (
            {**(entries if isinstance(entries, dict) else {}), key: value} if dot else value
        )
    return metric


def _metrics(text: str) -> Any:
    return make_gauge([_metric(each) for each in text.split(",")]).metrics


def _labels(text: str) -> Any:
    """1+2+3,3"""
    if text == "all":
        return text
    return Settings(labels=[_numbers(each.replace("+", ",")) for each in text.split(",")]).labels


def backgrounds(text: str) -> list[Any]:
    given = [each if each.startswith("#") else _numbers(each)[0] for each in text.split(",")]
    return backgrounds_of(given * 2 if len(given) == 1 else given)


def _parsed(parse: Callable[[Any], Any]) -> Callable[..., Any]:
    def callback(_context: click.Context, _parameter: click.Parameter, text: Any) -> Any:
        try:
            return None if text is None else parse(text)
        except (TypeError, ValueError) as error:
            raise click.BadParameter(str(error)) from error

    return callback


_OPTIONS = [
    click.option(
        "--metrics",
        metavar="A,B",
        callback=_parsed(_metrics),
        help="Score families: overlap, perceptual, sobolev, laplace, boundary, boundary_iou, "
        "surface, volume; for soft masks matte, matte_difference, saliency. A score's name, such "
        "as iou, stands for its family. Parameters follow "
        "colons: surface:weighted=true:tolerance=2, and for label 3 alone, tolerances.3=5. "
        "[default: overlap,perceptual]",
    ),
    click.option(
        "--protocol",
        type=click.Choice([name for name in PROTOCOLS if name]),
        metavar="NAME",
        help=f"Follow a benchmark's rules: {', '.join(filter(None, PROTOCOLS))}.",
    ),
    click.option("--stills", is_flag=True, help="The files are unrelated images, not frames."),
    click.option(
        "--stack",
        type=click.Choice(["frames", "volume"]),
        help="What a multi-page image or a 3D array is.",
    ),
    click.option("--binary", is_flag=True, help="All values but 0 are one object."),
    click.option(
        "--labels",
        metavar="all|1,2|1+2",
        callback=_parsed(_labels),
        help="Take values as labels, just as they are: all, or only these. 1+2 is one region.",
    ),
    click.option(
        "--ignore",
        metavar="1,2",
        multiple=True,
        callback=_parsed(lambda texts: [each for text in texts for each in _numbers(text)]),
        help="Reference values whose pixels are not scored.",
    ),
    click.option(
        "--threshold",
        type=float,
        help="Cut soft predictions: the object is all from this value up. For whole grey levels, "
        "a value up to 1 is a share of white.",
    ),
    click.option(
        "--white",
        type=float,
        help="The prediction's white, if it is not that of its type: 100 for percentages.",
    ),
    click.option(
        "--reference-white",
        type=float,
        help="The same for the reference of the matte and saliency scores.",
    ),
    click.option(
        "--trimap",
        type=click.Path(),
        help="Trimaps, laid out like the reference. The matte errors count where they are grey.",
    ),
    click.option(
        "--reference-threshold",
        type=float,
        help="Cut the reference too, as where it counts votes.",
    ),
    click.option(
        "--background",
        metavar="VALUE[,VALUE]",
        callback=_parsed(backgrounds),
        help="The background's value or colour (#rrggbb), if it is not 0. Two are the reference's "
        "and the prediction's.",
    ),
    click.option(
        "--match-threshold",
        metavar="0.5,0.75",
        callback=_parsed(lambda text: _numbers(text, float)),
        help="The least IoU of a match of instances, or the least Dice of lesions.",
    ),
    click.option(
        "--components",
        is_flag=True,
        help="The instances are the connected components, and not the values.",
    ),
    click.option(
        "--palette",
        type=click.Choice(["index", "colour"]),
        help="What names an object in a palette file.",
    ),
    click.option(
        "--spacing",
        metavar="[Z,]Y,X",
        callback=_parsed(lambda text: _numbers(text, float)),
        help="The size of a pixel. [default: a volume's own, else 1]",
    ),
    click.option(
        "--sequences",
        type=click.Path(exists=True, dir_okay=False),
        help="Score only the sequences that this text file names, one a line.",
    ),
    click.option(
        "--missing",
        type=click.Choice(["error", "empty"]),
        default="error",
        show_default=True,
        help="What a missing prediction is.",
    ),
    click.option(
        "--offset",
        type=int,
        metavar="N",
        help="Add this to a reference frame's number to get the prediction's. A video's frames "
        "count from 0.",
    ),
    click.option(
        "--step",
        metavar="K|1/K",
        help="The prediction has K frames for each of the reference's, or one for each K.",
    ),
    click.option(
        "--resize",
        is_flag=True,
        help="Score predictions of another size on the reference's grid: labels by the nearest "
        "pixel, soft values linearly before the cut.",
    ),
    click.option(
        "--resume",
        type=click.Path(file_okay=False),
        metavar="FOLDER",
        help="Keep each finished sequence here, and score only what has changed since.",
    ),
    click.option(
        "--keep-going",
        is_flag=True,
        help="Score all that can be read, list the failures, and exit with 2.",
    ),
    click.option("--threads", type=click.IntRange(1, 4096), help="[default: all usable CPUs]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of a Dask scheduler."),
]


def evaluation_options(command: Command) -> Command:
    """Adds the options. The command gathers them as `**options` for `evaluation_keywords`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@contextmanager
def _cluster(address: str) -> Iterator[Any]:
    from concurrent.futures import CancelledError

    distributed = import_extra("distributed", "dask", "--scheduler")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        if not client.nthreads():
            click.echo(f"Waiting for a worker to join {address}.", err=True)
        try:
            yield client.get_executor(pure=False)
        except (distributed.KilledWorker, CancelledError) as error:
            raise OSError(f"the cluster at {address} gave up: {error!r}; see its logs") from error


@contextmanager
def evaluation_keywords(options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The keywords for `evaluate`, with a progress bar and any cluster, while the block lasts."""
    keywords = dict(options)
    with ExitStack() as stack:
        if address := keywords.pop("scheduler"):
            keywords["executor"] = stack.enter_context(_cluster(address))
        yield keywords | {"progress": stack.enter_context(progress_bar("Scoring"))}
