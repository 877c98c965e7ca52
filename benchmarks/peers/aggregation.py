"""Recording and saving many rows, beside the measuring and the standard library."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import maskgauge as mg
from harness import Outcome, Race, duration, least_seconds
from maskgauge import _core
from maskgauge.evaluation.settings import Settings
from maskgauge.evaluation.summaries import record, summarize

SETTINGS = Settings()
GAUGE = _core.Gauge(SETTINGS.metrics, "all", threads=1)


def measured(frames: int, labels: int, stills: bool):
    """Objects of six pixels, the cheapest to measure. One batch stands for all the frames."""
    truth = np.repeat(np.arange(1, labels + 1), 6).reshape(-1, 6)
    pair = [_core.PackedMask(x) for x in (truth, truth * (np.arange(6) > 0))]
    masks = [(*pair, None, True)] * min(frames // 10, 250)
    names = [f"{index:06}" for index in range(frames)]
    cases = names if stills else None
    clip = SimpleNamespace(
        name="clip", frames=names, numbers=range(frames), cases=cases, category=None
    )
    seconds = least_seconds(lambda: GAUGE.measure_all(masks)) * frames / len(masks)
    return clip, [GAUGE.measure_all(masks)] * (frames // len(masks)), seconds


def reported(clip, batches) -> mg.Report:
    fields = summarize([record(clip, batches, "all", SETTINGS)], SETTINGS)
    return mg.Report(reference="", prediction="", settings=vars(SETTINGS), **fields)


def with_json(report: mg.Report, path: Path) -> None:
    columns = {name: column.tolist() for name, column in report.sequences.items()}
    objects = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    frames = {name: column.tolist() for name, column in report.items()}
    path.write_text(json.dumps({"frames": frames, "sequences": objects}))


def rows() -> Iterator[Outcome | Race]:
    for frames, labels, stills in [(20, 10_000, False), (200_000, 1, False), (10_000, 5, True)]:
        clip, batches, measuring = measured(frames, labels, stills)
        seconds = least_seconds(partial(reported, clip, batches))
        size = f"{frames:,} {'stills' if stills else 'frames'} x {labels:,} labels"
        against = f"measuring objects of 6 pixels, {duration(measuring)}"
        name = f"rows and summary of {size}"
        yield Outcome(name, duration(seconds), against, seconds / measuring, at_most=1)
    report = reported(clip, batches)
    with tempfile.TemporaryDirectory() as folder:
        yield Race(
            f"saving {size} as JSON",
            [(report, Path(folder, "report.json"))],
            mg.Report.save,
            {"json": with_json},
            at_least=2,
            agree=None,
        )
