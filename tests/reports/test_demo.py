"""The demo, and the example that repeats the 2002 paper's experiments."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from results import run


def ranking(output):
    return [line.split() for line in output.splitlines() if line[:4].strip().isdigit()]


def test_quality_and_iou_disagree_and_no_extra_is_needed():
    absent = "import sys; sys.modules.update(matplotlib=None, jinja2=None, scipy=None)"
    code = f"{absent}; from maskgauge.cli import main; main(['demo'])"
    rows = ranking(subprocess.check_output([sys.executable, "-c", code], text=True))
    assert {row[1] for row in rows[:3]} == {"tight", "loose", "lagging"}
    assert min(float(row[3]) for row in rows[3:]) > max(float(row[3]) for row in rows[:3])


def test_the_saved_clip_ranks_the_same_and_is_never_written_over(tmp_path):
    shown = ranking(run("demo", "--save", tmp_path).stdout)
    again = ranking(run("compare", tmp_path / "reference", *tmp_path.glob("methods/*")).stdout)
    assert [row[:3] for row in again] == [row[:3] for row in shown]
    assert run("demo", "--save", tmp_path).exit_code == 2


def test_the_experiments(data, tmp_path):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/change_detection.py"))
    frames, references = (each[::8] for each in example["read"](data / "hall-monitor"))
    windows = example["choose_window"](frames, references)
    assert windows.ranking[-1].name == "window=3"
    steady, changing, _ = example["rank_detectors"](frames, references)
    assert steady.best == changing.ranking[-1].name == "intensity"
    edges = [each.reports["edges"].overall["quality"] for each in (steady, changing)]
    assert edges[0] == pytest.approx(edges[1], abs=0.05)
    example["draw"](tmp_path, windows, changing)
    assert len(list(tmp_path.glob("*.png"))) == 3
