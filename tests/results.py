"""Small results with known scores, in memory and in files."""

import numpy as np
from click.testing import CliRunner
from PIL import Image

import maskgauge as mg
from maskgauge.cli import main

WIDTH = 100


def bars(lengths):
    """A frame for each length. Against a full bar, its IoU is the length in percent."""
    frames = np.zeros((len(lengths), 5, WIDTH + 4), bool)
    frames[:, 1:4, 2:-2] = np.arange(WIDTH) < np.array(lengths)[:, None, None]
    return frames


def scored(lengths, metrics=None):
    return mg.score_sequence(bars([WIDTH] * len(lengths)), bars(lengths), metrics)


def steady(*lengths, metrics=None):
    """A sequence of two equal frames for each length."""
    return {f"s{index}": scored([length] * 2, metrics) for index, length in enumerate(lengths)}


def save(folder, sequences):
    for name, frames in sequences.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for index, frame in enumerate(frames):
            pixels = frame * np.uint8(255) if frame.dtype == bool else frame
            Image.fromarray(pixels).save(folder / name / f"{index:03}.png")
    return folder


def save_bars(root, **methods):
    """Each method maps sequences to lengths. Returns the folders of the reference and of each."""
    first = next(iter(methods.values()))
    truth = {name: [WIDTH] * len(lengths) for name, lengths in first.items()}
    return [
        save(root / method, {name: bars(lengths) for name, lengths in sequences.items()})
        for method, sequences in {"reference": truth, **methods}.items()
    ]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
