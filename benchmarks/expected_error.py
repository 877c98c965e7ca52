"""Does a noise model foretell the error on shapes that it has not seen?

It learns from the first six DAVIS 2016 sequences at half size, and is tested on the other fourteen.
Run with MASKGAUGE_DATA set. `--plot FILE` draws the figure of docs/expected-error.md. The exit
status is 1 if a target is missed.
"""

import argparse
import sys
import warnings

import numpy as np
from scipy.stats import spearmanr

import maskgauge as mg
from maskgauge.display import Tabular
from suites import inputs

LEARNING_NOISE = [4, 6, 8, 12, 16, 20, 24, 28, 33, 39, 45, 55]
TEST_NOISE = [8] * 10 + [45] * 6 + [8] * 4 + [28] * 4
SCORES = ["laplace_mean", "laplace_max", "sobolev"]


def half_size_sequences() -> list[list[np.ndarray]]:
    folders = sorted((inputs.data_folder() / "davis2016/DAVIS/Annotations/480p").iterdir())
    return [
        [inputs.read_binary(path)[::2, ::2].copy() for path in sorted(folder.glob("*.png"))]
        for folder in folders
    ]


def measure(sequences: list[list[np.ndarray]], seed: int) -> dict[str, np.ndarray]:
    """The contrast and the errors of every frame, under the changing noise."""

    def triples():
        segment = mg.BayesianSegmenter()
        for index, masks in enumerate(sequences):
            for frame, mask in enumerate(masks):
                noise = TEST_NOISE[frame % len(TEST_NOISE)]
                image = mg.noisy_image(mask, noise, seed=(seed, index, frame))
                yield image, segment(image), mask

    return mg.NoiseModel.fit(triples()).samples


def judge(model: mg.NoiseModel, test: dict[str, np.ndarray]) -> list[dict[str, object]]:
    rows = []
    for score in SCORES:
        for over, learnt, beta in [
            ("reference", "reference", test["beta"]),
            ("prediction", "prediction", test["prediction_beta"]),
            ("prediction", "reference", test["prediction_beta"]),
        ]:
            low, high = model.interval(beta, score, over=learnt)
            expected, error = model.expected_error(beta, score, over=learnt), test[score]
            rows.append(
                {
                    "score": score,
                    "beta over": over,
                    "curve": learnt,
                    "coverage": float(np.mean((low <= error) & (error <= high))),
                    "median relative error": float(np.nanmedian(abs(expected / error - 1))),
                    "mean expected": float(np.nanmean(expected)),
                    "mean measured": float(error.mean()),
                }
            )
    return rows


def draw(model: mg.NoiseModel, test: dict[str, np.ndarray], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for ax, score in zip(figure.subplots(1, 2), ["laplace_mean", "sobolev"], strict=True):
        ax.plot(test["beta"], test[score], "C1.", markersize=2, label="other shapes")
        model.plot(score, ax=ax)
    figure.savefig(path, dpi=100)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--builtin", action="store_true", help="learn from the built-in shapes")
    parser.add_argument("--plot", metavar="FILE")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", mg.OutOfRangeWarning)

    sequences = half_size_sequences()
    shapes = [mask for masks in sequences[:6] for mask in inputs.spread_over(masks, 8)]
    model = mg.characterize(
        None if arguments.builtin else shapes, noise=LEARNING_NOISE, seed=arguments.seed
    )
    test = measure(sequences[6:], arguments.seed)
    rows = judge(model, test)
    beyond = np.sum(~model.in_range(test["beta"]))
    caption = f"test frames: {len(test['beta'])}; out of range: {beyond}"
    print(model, end="\n\n")
    print(Tabular({name: [row[name] for row in rows] for name in rows[0]}, caption).text())
    if arguments.plot:
        draw(model, test, arguments.plot)

    # The curve rises by construction, so the rise is judged on the errors of the other shapes.
    rise = spearmanr(test["beta"], test["laplace_mean"]).statistic
    for low, high in [(0, 0.7), (0.7, 0.955), (0.955, 1.001)]:  # The three noise levels.
        errors = test["laplace_mean"][(low <= test["beta"]) & (test["beta"] < high)]
        print(f"beta {low:.3f} to {min(high, 1):.3f}: mean laplace_mean {errors.mean():.1f}")
    print(f"rank correlation of beta and laplace_mean on the other shapes: {rise:.2f}")
    return 0 if rise > 0 and 0.8 <= rows[0]["coverage"] <= 0.97 else 1


if __name__ == "__main__":
    sys.exit(main())
