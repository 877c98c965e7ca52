"""The two experiments of Cavallaro, Drelie Gelasca and Ebrahimi (2002), on Hall Monitor.

    python examples/change_detection.py FOLDER [--plots FOLDER]

FOLDER holds the frames in input/ and the true masks in groundtruth/. Each detector compares a frame
with the first one, which shows the empty hall.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

import maskgauge as mg

UNKNOWN = 170  # The masks' grey rim around each object, which is not scored.
WINDOW = 5


def grey(frame):
    return frame @ np.array([0.299, 0.587, 0.114], np.float32)


def edges(plane):
    """Sobel's gradient in percent per pixel, which a change of gain leaves almost as it is."""
    logarithm = 100 * np.log(plane + 32)  # The offset keeps noise in the dark from counting.
    return np.stack([ndimage.sobel(logarithm, axis) / 8 for axis in (0, 1)], axis=-1)


def intensity(frame):
    return grey(frame)[..., None]


def grey_edges(frame):
    return edges(grey(frame))


def colour_edges(frame):
    planes = np.moveaxis(frame.astype(np.float32), -1, 0)
    return np.concatenate([edges(plane) for plane in planes], axis=-1)


# What each detector compares, and the thresholds among which it may choose.
DETECTORS = {
    "intensity": (intensity, [100, 200, 400, 800, 1600, 3200]),
    "edges": (grey_edges, [25, 50, 100, 200, 400, 800]),
    "colour edges": (colour_edges, [75, 150, 300, 600, 1200, 2400]),
}


def change(features, background, window):
    """The squared difference of the features, averaged over a window."""
    return ndimage.uniform_filter(np.square(features - background).sum(axis=-1), window)


def relit(frames, dimming=0.25):
    """The lights go down during the middle fifth of the clip."""
    gains = np.interp(np.linspace(0, 1, len(frames)), [0.4, 0.6], [1, 1 - dimming])
    return [
        np.rint(frame * gain).astype(np.uint8) for frame, gain in zip(frames, gains, strict=True)
    ]


def choose_window(frames, references):
    """Sets a parameter: the intensity detector's window."""
    background = intensity(frames[0])

    def detect(frame, window):
        return change(intensity(frame), background, window) > 400

    return mg.tune(detect, {"window": [3, 5, 7]}, frames, references, ignore=[UNKNOWN])


def rank_detectors(frames, references):
    """Ranks algorithms in steady and in changing light. Each is tuned for the steady light."""
    steady, changing, thresholds = {}, {}, {}
    dimmed = relit(frames)
    for name, (features, candidates) in DETECTORS.items():
        background = features(frames[0])
        changes = (change(features(frame), background, WINDOW) for frame in frames)
        sweep = mg.sweep(references, changes, candidates, ignore=[UNKNOWN])
        steady[name] = sweep.reports[sweep.ranking[0].name]
        thresholds[name] = least = sweep.best["threshold"]
        masks = (change(features(frame), background, WINDOW) >= least for frame in dimmed)
        changing[name] = mg.score_sequence(references, masks, ignore=[UNKNOWN])
    return mg.compare(steady), mg.compare(changing), thresholds


def read(folder):
    """The frames that have a mask, and those masks."""

    def numbered(name):
        paths = (path for path in (folder / name).glob("[!.]*") if path.stem[-6:].isdigit())
        return {int(path.stem[-6:]): path for path in paths}

    images, masks = numbered("input"), numbered("groundtruth")
    if not (numbers := sorted(images.keys() & masks.keys())):
        raise SystemExit(f"{folder} needs input/in000001.jpg, groundtruth/gt000001.png, and so on")
    frames = [np.asarray(Image.open(images[n]).convert("RGB")) for n in numbers]
    return frames, [np.asarray(Image.open(masks[n]).convert("L")) for n in numbers]


def draw(folder, windows, changing):
    from matplotlib.figure import Figure

    folder.mkdir(parents=True, exist_ok=True)
    figure = Figure((5, 3.2), layout="constrained")
    mg.plot.weights(ax=figure.subplots())
    figure.savefig(folder / "experiment-weights.png")
    for name, result in {"windows": windows, "lighting": changing}.items():
        figure = Figure((8, 5), layout="constrained")
        above, below = figure.subplots(2, sharex=True)
        mg.plot.over_time(result, "weighted_zeta", ax=above).set(xlabel="")
        mg.plot.over_time(result, "quality", ax=below).get_legend().remove()
        figure.savefig(folder / f"experiment-{name}.png", dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="where to draw the figures")
    options = parser.parse_args()
    frames, references = read(options.folder)

    windows = choose_window(frames, references)
    print(f"The window of the intensity detector\n{windows}\n")
    for rim, least in {"background": 255, "object": UNKNOWN}.items():
        other = choose_window(frames, [mask >= least for mask in references])
        print(f"The same with the masks' rim taken as {rim}\n{other}\n")
    steady, changing, thresholds = rank_detectors(frames, references)
    print(f"Three detectors in steady light, with the thresholds {thresholds}\n{steady}\n")
    print(f"The same while the light dims by a quarter\n{changing}")
    if options.plots:
        draw(options.plots, windows, changing)


if __name__ == "__main__":
    main()
