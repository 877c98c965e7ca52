import numpy as np
import pytest

import maskgauge as mg
from maskgauge.analysis.sources import as_report
from results import bars, run, save_bars, steady


@pytest.mark.parametrize(
    ("rule", "at_fault"),
    [
        ("iou>=0.8", None),
        ("iou > 0.8", ["s1", "s2"]),
        ("iou>=0.9", ["s1", "s2"]),
        ("worst iou>=.6", None),
        ("worst iou>=0.7", ["s1"]),
        ("mean fn<=60", None),
        ("worst fn<1e2", ["s1"]),
    ],
)
def test_requirements(rule, at_fault):
    verdict = mg.gate(steady(100, 60, 80), rule)
    assert bool(verdict) == (at_fault is None)
    assert list(verdict.checks[0].at_fault) == (at_fault or [])


@pytest.mark.parametrize(
    ("drop", "at_fault"),
    [
        (None, ["s1"]),
        (0.01, None),
        (0.009, ["s1"]),
        ("worst 0.04", ["s1"]),
        ("worst 0.05", None),
        ("fn=3", None),
        ("fn=2", ["s1"]),
    ],
)
def test_drops(drop, at_fault):
    verdict = mg.gate(steady(94, 86), baseline=steady(91, 91), max_drop=drop, by="iou")
    assert verdict.passed == (at_fault is None)
    assert list(verdict.checks[0].at_fault) == (at_fault or [])


def test_a_false_object_in_an_empty_sequence_is_a_drop():
    old, new = (
        steady(90) | {"empty": mg.score_sequence(bars([0]), bars([length]))} for length in (0, 5)
    )
    assert mg.gate(new, baseline=old, max_drop="worst 0.5").checks[0].at_fault == {"empty": 1}
    assert mg.gate(old, baseline=new, max_drop="worst 0")


def test_nan_never_passes():
    broken = as_report(steady(90, 90, 90))
    broken.overall["iou"] = broken.sequences["iou"][1] = np.nan
    for scope in ("mean", "worst"):
        for verdict in (
            mg.gate(broken, f"{scope} iou>=0"),
            mg.gate(broken, f"{scope} iou<2"),
            mg.gate(steady(90, 90, 90), baseline=broken, max_drop=f"{scope} iou=9"),
        ):
            assert (verdict.passed, list(verdict.checks[0].at_fault)) == (False, ["s1"])


def test_no_rule_is_no_pass():
    with pytest.raises(ValueError, match="nothing to check"):
        mg.gate(steady(90), None)


@pytest.fixture
def folders(tmp_path):
    names = ("fine", "[red]")
    old, new = (dict(zip(names, x, strict=True)) for x in ([[95], [95]], [[96], [50]]))
    paths = save_bars(tmp_path, old=old, new=new)
    mg.evaluate(*paths[:2]).save(tmp_path / "old.json")
    return paths


def test_a_failed_gate_exits_1_and_still_writes_its_files(folders, tmp_path):
    reference, old, new = folders
    files = {name: tmp_path / f"out.{name}" for name in ("json", "html")}
    outputs = [f"--{name}={path}" for name, path in files.items()]
    for gate in (
        ["--require", "quality>=0.9"],
        ["--baseline", tmp_path / "old.json", "--max-drop", 0.01],
    ):
        assert run("score", reference, old, *gate).exit_code == 0
        result = run("score", reference, new, *gate, *outputs)
        verdict = result.stdout.splitlines()[-1]
        assert (result.exit_code, verdict[:6]) == (1, "FAILED")
        assert ("[red]" in verdict, "fine" in verdict) == (True, False)
        assert "FAILED" in files["html"].read_text()
        assert mg.Report.load(files["json"]).overall["iou"] == pytest.approx(0.73)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--require", "quality"], "in quotes"),
        (["--require", "quality>=nan"], "cannot read"),
        (["--require", "hd95<5"], "add surface"),
        (["--max-drop", "0.1"], "give a saved report as --baseline"),
        (["--baseline", "old.json", "--max-drop", "1%"], "cannot read"),
        (["--baseline", "absent.json"], "absent.json"),
        (["--baseline", "old.json", "--json", "old.json"], "also an input"),
        (["--baseline", "old.json", "--stills"], "stills is true against false"),
        (["--images", "old"], "add --html"),
    ],
)
def test_bad_gates_are_refused_before_scoring(folders, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = run("score", "reference", "new", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_baseline_of_other_frames_is_refused(folders, tmp_path):
    for folder in folders:
        (folder / "fine/000.png").rename(folder / "fine/001.png")
    result = run("score", folders[0], folders[2], "--baseline", tmp_path / "old.json")
    assert (result.exit_code, "only the baseline has fine/000" in result.stderr) == (2, True)
