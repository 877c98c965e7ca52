"""Results reach their outputs, and one that fails does not cost the others."""

import json
import os
import subprocess
import sys

import pytest

import maskgauge as mg
from mask_files import clip, run, save

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/stdout and /dev/full")


@pytest.fixture
def paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save(tmp_path / "a/犬", clip()).parent, save(tmp_path / "b/犬", clip(1)).parent


def command(*arguments, **options):
    words = [sys.executable, "-m", "maskgauge", "score", *arguments]
    return subprocess.run(words, stderr=subprocess.PIPE, check=False, **options)


@pytest.mark.parametrize(("mode", "start"), [("a", "earlier\nsequence,"), ("w", "sequence,")])
def test_standard_output_is_added_to(paths, tmp_path, mode, start):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open(mode) as file:
        assert command(*paths, "--csv", "/dev/stdout", stdout=file).returncode == 0
    assert log.read_text().startswith(start)
    assert "mean" in log.read_text()


def test_a_dash_is_standard_output_and_the_table_steps_aside(paths, tmp_path):
    result = run(*paths, "--json", "-", "--require", "iou>0")
    assert json.loads(result.stdout)["summary"] == mg.evaluate(*paths).summary()
    assert "mean" in result.stderr
    assert not (tmp_path / "-").exists()
    assert run(*paths, "--json", "-", "--csv", "-").exit_code == 2


def test_a_full_disk_is_named_and_all_else_is_delivered(paths):
    result = run(*paths, "--csv", "/dev/full", "--json", "r.json")
    assert (result.exit_code, "mean" in result.stdout) == (2, True)
    assert "/dev/full: No space left" in result.stderr
    assert mg.Report.load("r.json") == mg.evaluate(*paths)


def test_a_closed_pipe_costs_no_file(paths, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = command(*paths, "--csv", "-", "--json", "r.json", "--html", "r.html", stdout=writer)
    os.close(writer)
    assert done.returncode == 141
    assert (tmp_path / "r.json").exists()
    assert (tmp_path / "r.html").exists()


def test_a_name_beyond_the_consoles_encoding(paths):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = command(*paths, stdout=subprocess.PIPE, env=environment)
    assert (done.returncode, b"\\u72ac" in done.stdout) == (0, True)


def test_an_unforeseen_error_is_one_line_and_no_failed_gate(paths, monkeypatch):
    def broken(*_, **__):
        raise TypeError("incompatible arguments\n  1. (self: Gauge) -> None")

    monkeypatch.setattr("maskgauge.cli.score.evaluate", broken)
    result = run(*paths)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
