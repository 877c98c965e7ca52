"""Draws disagreements.png: errors on which IoU, the paper's score and quality disagree."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import maskgauge as mg

SCORES = {"iou": "IoU", "weighted_accuracy": "2002 paper", "quality": "quality"}


def grid(scale):
    return np.mgrid[-130 : 130 : 1 / scale, -130 : 330 : 1 / scale]


def disc(radius, column=0, scale=1):
    y, x = grid(scale)
    return np.hypot(y, x - column) <= radius


def with_twin(scale):
    return [disc(100, 0, scale)], [disc(100, 0, scale) | disc(100, 220, scale)]


y, x = grid(1)
body = disc(100)
limbed = body | ((abs(y) <= 5) & (x > 0) & (x < 300))
# Each column is a question, and two answers: a title, the references and the predictions.
COLUMNS = {
    "Where is the error?": [
        ("a rim is missed", [body], [disc(95)]),
        ("a hole as large", [body], [body ^ disc(31.3)]),
    ],
    "Is a part lost?": [
        ("a rim is added", [limbed], [limbed | disc(105)]),
        ("the limb is missed", [limbed], [body]),
    ],
    "Does the resolution matter?": [
        ("a twin is added", *with_twin(1)),
        ("the same, at a fifth of the size", *with_twin(0.2)),
    ],
    "Does the error move?": [
        ("steadily to the right", [body] * 20, [disc(100, 14)] * 20),
        ("right and left in turn", [body] * 20, [disc(100, -14), disc(100, 14)] * 10),
    ],
}

figure, panels = plt.subplots(2, 4, figsize=(11, 4.3), layout="constrained")
for column, (question, answers) in zip(panels.T, COLUMNS.items(), strict=True):
    for panel, (title, references, predictions) in zip(column, answers, strict=True):
        means = mg.score_sequence(references, predictions).summary()
        mg.plot.errors(references[-1], predictions[-1], ax=panel)
        if len(predictions) > 1:
            panel.contour(predictions[-2], [0.5], colors="0.2", linewidths=0.8, linestyles="dashed")
        if legend := panel.get_legend():
            legend.remove()
        height, width = references[0].shape
        panel.set(xlim=(0, width - 1), ylim=(height - 1, 0), xticks=[], yticks=[])
        panel.set_title(title, fontsize=10)
        panel.set_xlabel("   ".join(f"{shown} {means[x]:.2f}" for x, shown in SCORES.items()))
        panel.xaxis.label.set_fontsize(9)
    column[0].text(0.5, 1.22, question, transform=column[0].transAxes, ha="center", weight="bold")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=100)
