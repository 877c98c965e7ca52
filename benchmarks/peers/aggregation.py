"""Recording, saving and comparing many rows, beside pandas and the standard library."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas

import maskgauge as mg
from harness import Race
from maskgauge import _core
from maskgauge.evaluation.settings import Settings
from maskgauge.evaluation.summaries import record, summarize

SETTINGS = Settings()
SCORES = list(_core.Gauge(SETTINGS.metrics).names)


def measured(frames: int, labels: int, stills: bool):
    """One frame's measurements, as often as there are frames."""
    truth = np.repeat(np.arange(1, labels + 1), 6).reshape(-1, 6)
    batch = _core.Gauge(SETTINGS.metrics, "all").measure_all(
        [(truth, truth * (np.arange(6) > 0), None, True)] * min(frames, 250)
    )
    names = [f"{index:06}" for index in range(frames)]
    cases = names if stills else None
    clip = SimpleNamespace(
        name="clip", frames=names, numbers=range(frames), cases=cases, category=None
    )
    return clip, [batch] * (frames // len(batch))


def reported(clip, batches) -> mg.Report:
    fields = summarize([record(clip, batches, "all", SETTINGS)], SETTINGS)
    return mg.Report(reference="", prediction="", settings=vars(SETTINGS), **fields)


def with_json(report: mg.Report, path: Path) -> None:
    columns = {name: column.tolist() for name, column in report.sequences.items()}
    objects = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    frames = {name: column.tolist() for name, column in report.items()}
    path.write_text(json.dumps({"frames": frames, "sequences": objects}))


def rows() -> Iterator[Race]:
    for frames, labels, stills in [(20, 10_000, False), (200_000, 1, False), (10_000, 5, True)]:
        clip, batches = measured(frames, labels, stills)
        report = reported(clip, batches)
        size = f"{frames:,} {'stills' if stills else 'frames'} of {labels:,} labels"
        table = pandas.DataFrame(dict(report))

        def with_pandas(*_, table=table) -> float:
            """It is given the finished rows, which maskgauge has still to make."""
            return table.groupby(["sequence", "label"])[SCORES].mean().mean()["iou"]

        yield Race(
            f"rows and summary of {size}",
            [(clip, batches)],
            lambda *work: reported(*work).overall["iou"],
            {"pandas, the means alone": with_pandas},
        )
    with tempfile.TemporaryDirectory() as folder:
        yield Race(
            f"saving {size} as JSON",
            [(report, Path(folder, "report.json"))],
            mg.Report.save,
            {"json": with_json},
            at_least=2,
            agree=None,
        )
