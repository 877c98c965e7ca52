"""What the paper's filter gains, and where it does not: the figures of docs/gain-filter.md.

Run with MASKGAUGE_DATA set, naming one part or more:

  adaptive     a calibrated schedule against fixed gains and no filter, under changing noise
  deformation  the same, with and without the deformation field
  footage      fixed and adaptive gains on real video
  choose       the errors from which k21 and k22 were chosen

Whatever is learnt comes from the first six DAVIS 2016 sequences, at half size, and is tested on the
other fourteen. The exit status is 1 if a target is missed.
"""

import argparse
import itertools
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

import maskgauge as mg
from expected_error import TEST_NOISE, half_size_sequences
from maskgauge.display import Tabular
from maskgauge.files.layout.companions import with_images
from maskgauge.tracking.trials import ordered_map
from suites import inputs

CALIBRATION_NOISE = [4, 8, 12, 16, 20, 28, 36, 45, 55]
CALIBRATION_FRAMES = 40
FIXED_GAINS = [round(0.1 * step, 1) for step in range(1, 11)]
RIGID = {"k21": 0, "k22": 0}
CLIPS = {
    "hall-monitor": "hall-monitor/input",
    **{name: f"ucsd/{name}/in" for name in ("birds", "boats", "bottle")},
}

Triple = tuple[np.ndarray, np.ndarray, np.ndarray]
Results = dict[str, np.ndarray]


def noise_of(frames: int) -> np.ndarray:
    return np.resize(TEST_NOISE, frames)


def simulated(
    masks: Sequence[np.ndarray], segment: mg.BayesianSegmenter, key: tuple[int, ...]
) -> Iterator[Triple]:
    for frame, (mask, noise) in enumerate(zip(masks, noise_of(len(masks)), strict=True)):
        image = mg.noisy_image(mask, noise, seed=(*key, frame))
        yield image, segment(image), mask


def errors(triples: Iterable[Triple], filters: Mapping[str, dict[str, Any]]) -> Results:
    """The mean Laplace error of each frame under each filter, capped as in a summary."""
    trackers = {name: mg.ShapeFilter(**settings) for name, settings in filters.items()}
    rows = []
    for image, measured, truth in triples:
        steps = (tracker.update(measured, image) for tracker in trackers.values())
        scores = (mg.score(truth, step.mask, ["laplace"], threads=1) for step in steps)
        rows.append([min(each["laplace_mean"], math.hypot(*truth.shape)) for each in scores])
    return dict(zip(filters, np.transpose(rows), strict=True))


def over_sequences(videos: Iterable[Iterable[Triple]], filters: Mapping[str, Any]) -> list[Results]:
    return list(ordered_map(lambda video: errors(video, filters), videos, None))


def pooled(results: Sequence[Results]) -> Results:
    return {name: np.concatenate([each[name] for each in results]) for name in results[0]}


def show(rows: Sequence[Mapping[str, Any]], caption: str) -> None:
    print(Tabular({name: [row[name] for row in rows] for name in rows[0]}, caption).text(), "\n")


def new_figure(rows: int, columns: int, height: float) -> Any:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, height), dpi=100, layout="constrained")
    figure.subplots(rows, columns)
    return figure


class Study:
    def __init__(
        self, seed: int, schedule: Path | None, plots: Path | None, keep_thin: bool
    ) -> None:
        self.segment = mg.BayesianSegmenter(keep_thin=keep_thin)
        self.seed, self.schedule_file, self.plots = seed, schedule, plots
        sequences = half_size_sequences()
        self.learning = [masks[:CALIBRATION_FRAMES] for masks in sequences[:6]]
        self.test = sequences[6:]
        self.known: mg.GainSchedule | None = None

    def schedule(self) -> mg.GainSchedule:
        if self.schedule_file and self.schedule_file.exists():
            return mg.GainSchedule.load(self.schedule_file)
        if self.known is None:
            self.known = mg.calibrate_gain(
                self.learning, self.segment, noise=CALIBRATION_NOISE, seed=self.seed
            )
            if self.schedule_file:
                self.known.save(self.schedule_file)
        return self.known

    def videos(self, sequences: Sequence[Sequence[np.ndarray]]) -> list[Iterator[Triple]]:
        return [simulated(masks, self.segment, (self.seed, n)) for n, masks in enumerate(sequences)]

    def adaptive(self) -> bool:
        schedule = self.schedule()
        print(schedule, "\n")
        filters = {f"{gain:g}": {"gain": gain} for gain in FIXED_GAINS}
        results = over_sequences(self.videos(self.test), filters | {"adaptive": {"gain": schedule}})
        error = pooled(results)
        noise = np.concatenate([noise_of(len(masks)) for masks in self.test])
        rows = [
            {"gain": name, "all": values.mean()}
            | {f"noise {level}": values[noise == level].mean() for level in np.unique(noise)}
            for name, values in error.items()
        ]
        show(rows, f"mean Laplace error over {len(noise)} frames; gain 1 is no filter")

        best = min(filters, key=lambda name: error[name].mean())
        clean = noise == noise.min()
        shares = [
            ("no filter", error["adaptive"].mean() / error["1"].mean(), 0.5),
            (f"the best fixed gain, {best}", error["adaptive"].mean() / error[best].mean(), 0.8),
            (
                "no filter, clean frames",
                error["adaptive"][clean].sum() / error["1"][clean].sum(),
                1.05,
            ),
        ]
        names = ("adaptive, as a share of", "measured", "at most")
        show([dict(zip(names, each, strict=True)) for each in shares], "")

        wins = sum(each["adaptive"].mean() < each[best].mean() for each in results)
        print(f"adaptive beats gain {best} on {wins} of {len(results)} sequences\n")

        if self.plots:
            figure = new_figure(1, 2, 3.4)
            schedule.plot(figure.axes[0])
            frames = min(map(len, self.test))
            for name, label in {
                "1": "no filter",
                best: f"gain {best}",
                "adaptive": "adaptive",
            }.items():
                curve = np.median([each[name][:frames] for each in results], axis=0)
                figure.axes[1].semilogy(curve, label=label)
            figure.axes[1].set(xlabel="frame", ylabel="Laplace error, median over sequences")
            figure.legend(handles=figure.axes[1].lines, loc="outside upper right", ncols=3)
            figure.savefig(self.plots / "adaptive-gain.png")
        return all(measured <= most for _, measured, most in shares)

    def deformation(self) -> bool:
        gains = {"adaptive": self.schedule(), "0.3": 0.3}
        filters = {f"{name} with": {"gain": gain} for name, gain in gains.items()}
        filters |= {f"{name} without": {"gain": gain, **RIGID} for name, gain in gains.items()}
        shapes = {
            "DAVIS test sequences": self.test,
            "built-in, rigid": mg.builtin_sequences(bend=0),
            "built-in, bending": mg.builtin_sequences(bend=1),
            "built-in, bending 3 times as far": mg.builtin_sequences(bend=3),
        }
        rows = []
        for name, sequences in shapes.items():
            error = pooled(over_sequences(self.videos(sequences), filters))
            rows.append({"shapes": name} | {key: error[key].mean() for key in sorted(filters)})
        show(rows, "mean Laplace error, with and without the deformation field")
        return all(row["adaptive with"] < row["adaptive without"] for row in (rows[0], rows[-1]))

    def choose(self) -> bool:
        """A high gain follows limbs, but also passes on flicker: so both are weighed."""

        def flickering(masks: Sequence[np.ndarray], index: int) -> Iterator[Triple]:
            random = np.random.default_rng([self.seed, index])
            for mask in masks:
                yield None, mg.signed_distance(mask) < random.normal(0, 2), mask

        pairs = list(itertools.product([0, 0.05, 0.1, 0.2, 0.4], [0, 0.1, 0.3, 0.5, 0.7]))
        kinds = {
            "noise": (self.schedule(), self.videos(self.learning)),
            "flicker": (0.3, [flickering(masks, n) for n, masks in enumerate(self.learning)]),
        }
        rows = [{"k21": float(k21), "k22": float(k22)} for k21, k22 in pairs]
        for kind, (gain, videos) in kinds.items():
            filters = {f"{k21} {k22}": {"gain": gain, "k21": k21, "k22": k22} for k21, k22 in pairs}
            results = over_sequences(videos, filters)
            means = np.array([[values.mean() for values in each.values()] for each in results])
            for row, share in zip(rows, (means / means[:, :1]).mean(axis=0), strict=True):
                row[kind] = share
        caption = "error as a share of that without deformation, averaged over sequences"
        show(sorted(rows, key=lambda row: row["noise"]), caption)
        return True

    def footage(self) -> bool:
        videos = {name: subtracted(folder) for name, folder in CLIPS.items()}
        fixed = {f"{gain:g}": {"gain": gain} for gain in (1, 0.7, 0.4)}
        figure = new_figure(2, 2, 5) if self.plots else None
        rows = []
        for index, (name, video) in enumerate(videos.items()):
            schedule = mg.fit_gain(other for key, other in videos.items() if key != name)
            error = errors(video, fixed | {"adaptive": {"gain": schedule}})
            tracker = mg.ShapeFilter(schedule)
            gains = [tracker.update(measured, image).gain for image, measured, _ in video]
            present = np.array([truth.any() for _, _, truth in video])
            means = {key: values[present].mean() for key, values in error.items()}
            rows.append(
                {"clip": name, "frames": present.sum(), **means, "its gain": np.mean(gains)}
            )
            if figure:
                ax = figure.axes[index]
                for key, values in error.items():
                    ax.plot(np.flatnonzero(present), values[present], lw=1, label=key)
                ax.set(title=name, xlabel="frame", ylabel="mean Laplace error", ylim=(0, None))
        show(
            rows,
            "mean Laplace error on frames with an object; each schedule is from the other clips",
        )
        if figure:
            figure.legend(handles=figure.axes[0].lines, title="gain", loc="outside right upper")
            figure.savefig(self.plots / "footage.png")
        return True


def subtracted(folder: str) -> list[Triple]:
    """Background subtraction at its plainest: each frame less the median, smoothed and cut."""
    from skimage.filters import threshold_otsu

    path = inputs.data_folder() / folder
    [(truths, pictures)] = with_images(path.parent / "groundtruth", path)
    frames = np.array([np.atleast_3d(pictures.source.picture(item)) for item in pictures.items])
    background = np.median(frames, axis=0).astype(np.float32)
    images = np.array([np.linalg.norm(frame - background, axis=-1) for frame in frames])
    smooth = ndimage.gaussian_filter(images, (0, 2, 2))
    # Hall monitor marks a thin unknown rim with 170; it counts as background here.
    masks = [np.atleast_3d(truths.source.picture(item))[..., 0] == 255 for item in truths.items]
    return list(zip(images, smooth > threshold_otsu(smooth.ravel()), masks, strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "parts", nargs="+", choices=["adaptive", "deformation", "footage", "choose"]
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--schedule", type=Path, help="keep the schedule here between runs")
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="draw the figures here")
    parser.add_argument("--erase-thin", action="store_true", help="segment with keep_thin=False")
    arguments = parser.parse_args()
    study = Study(arguments.seed, arguments.schedule, arguments.plots, not arguments.erase_thin)
    met = [getattr(study, part)() for part in arguments.parts]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
