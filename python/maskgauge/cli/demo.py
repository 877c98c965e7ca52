"""maskgauge demo"""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from maskgauge.display import printable
from maskgauge.reports.demo import FRAMES, HEIGHT, WIDTH, DemoClip, demo_clip, demo_ranking

LESSON = """\
IoU counts wrong pixels, wherever and whenever they are. quality weighs each by how far
wrong it is, and charges for errors that come and go: that part is flicker. 1 is perfect.
It follows a model of what viewers notice, and has not been checked against their ratings."""


def _save(clip: DemoClip, folder: Path) -> None:
    from maskgauge.files.masks import write_mask

    videos = {f"methods/{name}": video for name, video in clip.predictions.items()}
    for name, video in {"reference": clip.reference, **videos}.items():
        (folder / name / "walk").mkdir(parents=True)
        for index, mask in enumerate(video):
            write_mask(folder / name / "walk" / f"{index:05}.png", mask)


@click.command()
@click.option(
    "--save",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write the masks into this new folder, to try the other commands on.",
)
def demo(save: Path | None) -> None:
    """Rank several segmentations of a drawn clip. Needs no data."""
    if save is not None and save.exists() and any(save.iterdir()):
        raise ValueError(f"cannot save into {save}: it is not empty; name a new folder")
    clip = demo_clip()
    click.echo(
        f"A figure walks through {FRAMES} frames of {WIDTH}x{HEIGHT}. "
        f"{len(clip.predictions)} segmentations of it, best first:\n"
    )
    click.echo(f"{demo_ranking(clip).text()}\n\n{LESSON}\n")
    if save is None:
        click.echo("Your own masks:  maskgauge score REFERENCE PREDICTION")
        click.echo("These, as files: maskgauge demo --save clip")
    else:
        _save(clip, save)
        where = printable(shlex.quote(str(save)))
        click.echo(f"Now try: maskgauge score {where}/reference {where}/methods/hole")
        click.echo(f"         maskgauge compare {where}/reference {where}/methods/*")
