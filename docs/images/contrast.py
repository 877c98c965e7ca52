"""Draws contrast.png: how the estimate of beta depends on the object's size."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import maskgauge as mg

SIZES = [100, 200, 400, 1000, 3000, 10000]
BACKGROUND, SIGMA = 20000, 20
random = np.random.default_rng(0)


def mean_beta(size: int, distance: float, channels: int, bins: int | None) -> float:
    """`distance` lies between the two means, in deviations."""
    mask = np.arange(size + BACKGROUND) < size
    means = 100 + mask[:, None] * distance * SIGMA / channels**0.5
    images = (random.normal(means, SIGMA, (len(mask), channels)) for _ in range(30))
    return np.mean([mg.bhattacharyya(x.clip(0, 255).astype("u1"), mask, bins=bins) for x in images])


figure, panels = plt.subplots(1, 2, figsize=(8.4, 3.4), sharey=True, layout="constrained")
for panel, (name, channels, bins) in zip(
    panels, [("Grey", 1, 256), ("Colour", 3, 32)], strict=True
):
    for distance in (0, 2):
        lines = [panel.axhline(np.exp(-(distance**2) / 8), color="0.5", linewidth=1)]
        for style, each in [("C0o-", None), ("C1s--", bins)]:
            betas = [mean_beta(size, distance, channels, each) for size in SIZES]
            lines += panel.semilogx(SIZES, betas, style, markersize=4)
    panel.legend(lines, ["closed form", "default", f"bins={bins}"], loc="lower right")
    panel.set(title=name, xlabel="pixels in the object", ylim=(0, 1.05))
panels[0].set_ylabel("mean β")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=100)
