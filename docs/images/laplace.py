"""Draws laplace.png: two errors that Hausdorff scores alike and Laplace does not."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap

import maskgauge as mg

y, x = np.mgrid[-85:65, -90:90]
radius, angle = np.hypot(x, y), np.degrees(np.arctan2(x, -y))
disc = radius <= 60.5
bump = (radius <= 80.3) & (abs(angle) <= 22)
stem = (radius <= 80.3) & (abs(angle + 65) <= 5)
arm = (radius <= 80.3) & (radius >= 68) & (abs(angle) <= 70)

figure, panels = plt.subplots(1, 2, figsize=(8.4, 3.8), layout="constrained")
for panel, name, error in zip(panels, ("A bump", "An arm"), (bump, stem | arm), strict=True):
    prediction = disc | error
    scores = mg.score(disc, prediction, ["surface", "laplace"])
    field = mg.laplace_field(disc, prediction)
    panel.imshow(disc, cmap=ListedColormap(["white", "0.85"]), interpolation="nearest")
    lengths = np.ma.masked_equal(field.length, 0)
    shown = panel.imshow(lengths, cmap="YlOrRd", vmin=0, vmax=200, interpolation="nearest")
    lines = [line[:, ::-1] for line in field.trajectories(every=7)]
    panel.add_collection(LineCollection(lines, colors="0.1", linewidths=0.5))
    panel.text(90, 85, "reference", ha="center", va="center", color="0.3")
    panel.set_title(
        f"{name}\nhausdorff {scores['hausdorff']:.0f}, laplace_max {scores['laplace_max']:.0f}"
    )
    panel.set_axis_off()
figure.colorbar(shown, ax=panels, shrink=0.75, label="length of the trajectory, in pixels")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=110)
