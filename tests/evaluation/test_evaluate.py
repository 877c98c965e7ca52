"""The engine, its Report and the command: the same result however the work is shared."""

import csv
import json
import multiprocessing
import os
import signal
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import maskgauge as mg
from mask_files import assert_scores, clip, palette, refusal, run, save
from maskgauge.evaluation.evaluate import evaluate_many
from maskgauge.files.output import atomic_write
from maskgauge.files.sources import Files

FAMILIES = ["overlap", "perceptual", "surface"]
FIRST_FORMAT = Path(__file__).parents[1] / "fixtures" / "report-1.json"
NAMES = ["<b>x<b>", "=1+1", "NaN", "[red]", "esc\x1b[2J"]


@pytest.fixture
def paths(tmp_path):
    for shift, name in enumerate(NAMES):
        save(tmp_path / "a" / name, clip(objects=(1, 2)), palette)
        save(tmp_path / "b" / name, clip(shift, objects=(1, 2 * (shift % 2))), palette)
    return tmp_path / "a", tmp_path / "b"


def test_any_sharing_of_the_work_gives_the_result_of_arrays(tmp_path):
    frames = [clip(shift, 70, (1, 2), (256, 260)) for shift in (0, 2)]
    frames[1][20:30] = 0
    folders = save(tmp_path / "a", frames[0]), save(tmp_path / "b", frames[1])
    calls = []
    report = mg.evaluate(*folders, FAMILIES, threads=1, progress=lambda *x: calls.append(x))
    assert_scores(report, mg.score_sequence(*frames, FAMILIES, labels="all"))
    assert calls[-1] == (70, 70)
    assert mg.evaluate(*folders, FAMILIES, threads=3) == report
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        assert mg.evaluate(*folders, FAMILIES, executor=executor) == report


def test_many_predictions_read_each_file_once(tmp_path, monkeypatch):
    reference = save(tmp_path / "a", clip())
    predictions = [save(tmp_path / f"b{x}", 200 * clip(x) + 50 * clip(x + 4)) for x in (1, 2)]
    reads, read = Counter(), Files.path_or_bytes

    def counting(files, item):
        reads[files.describe(item)] += 1
        return read(files, item)

    monkeypatch.setattr(Files, "path_or_bytes", counting)
    reports = evaluate_many(reference, predictions, thresholds=[0.1, 0.5], threads=1)
    assert (len(reads), set(reads.values())) == (12, {1})
    assert reports == [
        mg.evaluate(reference, x, threshold=y) for x in predictions for y in (0.1, 0.5)
    ]
    assert reports[0].summary() != reports[1].summary()


def test_rows_give_the_summary_and_their_masks(paths):
    report = mg.evaluate(*paths, FAMILIES)
    rows = pd.DataFrame(dict(report))
    rows["hd95"] = np.minimum(rows["hd95"], report.diagonal)
    means = rows[report.counted].groupby(["sequence", "label"])["hd95"].mean()
    assert report.summary()["hd95"] == pytest.approx(means.mean())
    assert report.kinds["hd95"] == (False, "length")
    masks = report.masks("=1+1", "00003", 2)
    np.testing.assert_array_equal(masks.prediction, clip(1, objects=(1, 2))[3] == 2)


def test_json_is_strict_and_restores_everything(paths, tmp_path):
    path = tmp_path / "report.json"
    assert run(*paths, "--metrics", ",".join(FAMILIES), "--json", path).exit_code == 0
    document = json.loads(path.read_text(), parse_constant=pytest.fail)
    assert document["format"] == 2
    report, loaded = mg.evaluate(*paths, FAMILIES), mg.Report.load(path)
    assert np.isinf(loaded["hd95"]).any()
    assert loaded == report
    assert (repr(loaded), document["summary"]) == (repr(report), report.summary())
    assert [x.dtype for x in loaded.values()] == [x.dtype for x in report.values()]
    assert loaded.masks("NaN", "00000", 1).reference.sum() == 60

    for change, cause in [
        ({"format": 3}, "upgrade"),
        ({"format": "1"}, "damaged report: its format is not a number"),
        ({"kind": "noise model"}, "not a maskgauge report"),
        ({"counted": []}, "damaged"),
        ({"settings": {}}, "damaged"),
        ({"summary": {"iou": 1, "other": 2}}, "damaged"),
    ]:
        path.write_text(json.dumps(document | change))
        with pytest.raises(ValueError, match=cause):
            mg.Report.load(path)


@pytest.mark.parametrize(
    "place",
    [
        "reference",
        "prediction",
        "notes",
        "counted",
        "diagonal",
        "infinite",
        "readings",
        "settings",
        "frames.sequence",
        "frames.frame",
        "frames.label",
        "frames.tn",
        "frames.frame.0",
        "frames.iou.0",
        "kinds.tn",
        "kinds.iou.unit",
        "summary.tn",
        "sequences.0",
        "sequences.0.tn",
        "sequences.0.sequence",
    ],
)
@pytest.mark.parametrize("lacking", [True, False])
def test_a_report_with_a_part_lacking_or_null_is_refused(tmp_path, place, lacking):
    entry = document = json.loads(FIRST_FORMAT.read_text())
    *outer, last = (int(key) if key.isdigit() else key for key in place.split("."))
    for key in outer:
        entry = entry[key]
    if lacking:
        del entry[last]
    else:
        entry[last] = None
    (tmp_path / "r.json").write_text(json.dumps(document))
    with pytest.raises(ValueError, match=r"r\.json is a damaged report"):
        mg.Report.load(tmp_path / "r.json")


def test_a_report_of_the_first_format_opens():
    report = mg.Report.load(FIRST_FORMAT)
    assert list(report["hd95"]) == [2, np.inf]
    assert report.summary()["iou"] == pytest.approx(1 / 3)
    assert "mean" in repr(report)


def test_names_stay_text(paths, tmp_path):
    output = run(*paths, "--csv", tmp_path / "rows.csv").stdout
    assert all(name in output for name in [*NAMES[:-1], "esc\\x1b[2J"])
    header, *rows = csv.reader((tmp_path / "rows.csv").read_text().splitlines())
    report = mg.evaluate(*paths)
    assert header == ["sequence", "frame", "label", *report.summary()]
    assert rows[8][:3] == ["'=1+1", "00000", "1"]
    assert [float(row[-1]) for row in rows] == list(report["quality"])
    assert "<b>x" not in report._repr_html_()
    (paths[1] / NAMES[-1] / "00001.png").unlink()
    assert "\x1b" not in refusal(*paths)


def test_output_paths_are_checked_before_the_work(tmp_path):
    absent = tmp_path / "absent"
    for options, cause in [
        (("--csv", absent / "a.csv"), "no folder"),
        (("--json", tmp_path), "is a folder"),
        (("--json", absent), "also an input"),
        (("--json", tmp_path / "x", "--csv", tmp_path / "x"), "also another output"),
    ]:
        assert cause in refusal(absent, absent, *options)


def test_an_output_never_replaces_a_mask(paths):
    assert "a mask" in refusal(*paths, "--csv", paths[0] / "NaN/00000.png")


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("old")

    def interrupted():
        with atomic_write(path) as file:
            file.write("new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [x.read_text() for x in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--metrics area", "area"),
        ("--metrics surface:width=1", "width"),
        ("--metrics surface:tolerance=far", "tolerance"),
        ("--metrics ,", "metrics"),
        ("--labels a", "whole numbers"),
        ("--labels 1 --binary", "leave out --labels"),
        ("--spacing 0", "spacing"),
        ("--spacing 1,2,3", "spacing"),
        ("--threshold nan", "finite"),
        ("--threads 0", "--threads"),
        ("--threads " + "9" * 30, "--threads"),
        ("--protocol davis --stills", "leave out --stills"),
    ],
)
def test_bad_options(paths, options, cause):
    assert cause in refusal(*paths, *options.split())


def test_bad_arguments(paths):
    with pytest.raises(TypeError, match="score_sequence"):
        mg.evaluate(clip(), clip())
    with pytest.raises(TypeError, match="unknown keyword 'still'"):
        mg.evaluate(*paths, still=True)
    with pytest.raises(ValueError, match="protocol must be one of davis"):
        mg.evaluate(*paths, protocol="DAVIS")


def test_an_empty_path_is_not_the_current_folder(paths, monkeypatch):
    monkeypatch.chdir(paths[1])
    assert "path is empty" in refusal(paths[0], "")
    assert "path is empty" in refusal("", paths[1])


def test_a_tar_gets_its_remedy(paths, tmp_path):
    (tmp_path / "results.tar.gz").touch()
    assert "unpack it" in refusal(paths[0], tmp_path / "results.tar.gz")


def test_the_command_starts_before_numpy_does():
    code = "import sys, maskgauge.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_closed_pipe_is_not_a_failed_gate(paths):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "maskgauge", "score", *paths]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_scoring_pngs_imports_nothing_heavy(paths):
    command = [sys.executable, "-X", "importtime", "-m", "maskgauge", "score", *paths]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"PIL", "scipy", "rich", "matplotlib", "SimpleITK", "jinja2"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal_and_ctrl_c_leaves_no_file(tmp_path):
    noise = save(tmp_path, np.random.default_rng(0).integers(2, size=(2, 300, 300)))
    for index, side in enumerate("ab"):
        (tmp_path / side).mkdir()
        for frame in range(4000):
            (tmp_path / side / f"{frame}.png").symlink_to(noise / f"{index:05}.png")
    before = sorted(tmp_path.iterdir())
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "maskgauge", "score", tmp_path / "a", tmp_path / "b"]
    options = ["--metrics", "laplace,surface", "--threads", "2", "--csv", tmp_path / "rows.csv"]
    with subprocess.Popen(
        command + options,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        while b"/4000" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    os.close(screen)
    assert sorted(tmp_path.iterdir()) == before
