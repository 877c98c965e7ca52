"""Draws reports.png: the pictures of maskgauge.plot, on the demo's clip."""

from pathlib import Path

from matplotlib.figure import Figure

import maskgauge as mg

reference, predictions = mg.demo_clip()
result = mg.compare({name: mg.score_sequence(reference, x) for name, x in predictions.items()})
mixed = (predictions["hole"] & predictions["flicker"] & predictions["lagging"])[9]
mixed |= predictions["ghost"][9] & ~reference[9]

figure = Figure((10, 3.2), layout="constrained")
left, middle, right = figure.subplots(1, 3, width_ratios=[1.1, 0.8, 1.5])
mg.plot.errors(reference[9], mixed, trajectories=True, ax=left)
mg.plot.ranking(result, ax=middle)
mg.plot.over_time(result, ax=right)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=100)
