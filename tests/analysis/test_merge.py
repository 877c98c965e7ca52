"""Shards, subsets and baselines of saved reports, with means and with pooled figures."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import maskgauge as mg
from maskgauge.analysis.units import split
from maskgauge.evaluation.figures import summary_fields
from maskgauge.evaluation.share import Share
from maskgauge.protocols import PROTOCOLS, Protocol
from maskgauge.scoring.aggregation import Pool, ScoreKind
from results import run, save_bars, steady

CLIPS = {"s1": [90, 70, 0, 33], "s2": [0, 81, 81, 70], "s10": [55, 77, 99, 13], "<b>\x1b": [61] * 4}
FIRST_QUALITY = Path(__file__).parents[1] / "fixtures/report-1-quality.json"


@pytest.fixture
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save_bars(tmp_path, found=CLIPS)


def shard(folders, name, sequences, *options):
    Path(f"{name}.txt").write_text("\n".join(sequences))
    arguments = "--sequences", f"{name}.txt", "--json", f"{name}.json", *options
    assert run("score", *folders, *arguments).exit_code == 0
    return f"{name}.json"


def numbers(report):
    columns = (*report.frames.values(), *report.sequences.values())
    return report.overall, report.infinite, report.lengths, [x.tolist() for x in columns]


@pytest.mark.parametrize("protocol", [None, "davis", "cdnet"])
def test_shards_merge_into_the_whole_and_a_part_is_its_shard(folders, protocol):
    options = ["--metrics", "perceptual,surface", *["--protocol", protocol] * bool(protocol)]
    whole = mg.evaluate(*folders, ["perceptual", "surface"], protocol=protocol)
    names = list(CLIPS)
    parts = [shard(folders, x, y, *options) for x, y in {"a": names[1::2], "b": names[::2]}.items()]
    assert run("merge", *parts, "-o", "all.json").exit_code == 0
    assert numbers(mg.Report.load("all.json")) == numbers(whole)
    assert numbers(whole.select("a.txt")) == numbers(mg.Report.load("a.json"))


@pytest.mark.parametrize("options", [["--stills"], ["--protocol", "semantic"]])
@pytest.mark.parametrize("within", ["", "s2"])
def test_cases_can_be_dealt_into_shards(folders, options, within):
    folders = [folder / within for folder in folders]
    run("score", *folders, *options, "--json", "whole.json")
    whole = mg.Report.load("whole.json")
    cases = list(whole.lengths)
    parts = [shard(folders, str(x), cases[x::3], *options) for x in range(3)]
    assert list(mg.Report.load(parts[1]).lengths) == cases[1::3]
    assert numbers(mg.merge(parts)) == numbers(whole)


def test_a_shard_does_not_hide_anothers_failure_in_the_same_folder(folders):
    truth, found = (folder / "s1" for folder in folders)
    (found / "000.png").unlink()
    halves = ["000", "001"], ["002", "003"]
    parts = [mg.evaluate(truth, found, stills=True, sequences=x, keep_going=True) for x in halves]
    assert not mg.gate(mg.merge(parts), "iou>0")
    assert not mg.gate(parts[0], "iou>0", sequences=["001"])


def test_merge_refuses_overlaps_and_unlike_settings(folders):
    first = shard(folders, "a", ["s1", "s2"])
    for other, message in [
        (shard(folders, "b", ["s2", "s10"]), "a.json with b.json, as both hold s2;"),
        (shard(folders, "c", ["s10"], "--spacing", "2"), "spacing is null against"),
    ]:
        result = run("merge", first, other, "-o", "all.json")
        assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert not Path("all.json").exists()


def test_saved_reports_are_cut_down_in_compare_and_gates(folders):
    whole, part = shard(folders, "all", CLIPS), shard(folders, "a", ["s1", "s10"])
    assert run("compare", whole, part).exit_code == 2
    lines = run("compare", whole, part, "--sequences", "a.txt", "--by", "iou").stdout.splitlines()
    assert [line.split()[2] for line in lines[1:3]] == ["0.5463"] * 2
    assert run("gate", whole, "--require", "iou<0.55").exit_code == 1
    assert run("gate", whole, "--require", "iou<0.55", "--sequences", "a.txt").exit_code == 0
    assert run("score", *folders, "--sequences", "a.txt", "--baseline", whole).exit_code == 0
    assert run("gate", part, "--require", "iou>0", "--sequences", "all.txt").exit_code == 2


def test_a_baseline_of_the_same_clips_may_have_named_them(folders):
    assert run("score", *folders, "--baseline", shard(folders, "all", CLIPS)).exit_code == 0


def test_new_sequences_are_listed_and_lost_ones_fail():
    verdict = mg.gate(steady(90, 80, 5), baseline=steady(90, 80))
    assert (verdict.passed, verdict.new, verdict.checks[0].value) == (True, ["s2"], 0)
    assert "1 sequence not in the baseline, and so in no drop: s2" in repr(verdict)
    assert not mg.gate(steady(90, 70, 100), baseline=steady(90, 80))
    verdict = mg.gate(steady(95, 85), baseline=steady(90, 80, 5))
    assert ([x.passed for x in verdict.checks], verdict.lost) == ([True, False], ["s2"])
    assert mg.gate(steady(95, 85), baseline=steady(90, 80, 5), sequences=["s0", "s1"])
    assert not mg.gate({"other": steady(90)["s0"]}, baseline=steady(90))


def test_a_missing_shard_fails_the_gate(folders):
    whole, part = shard(folders, "all", CLIPS), shard(folders, "a", ["s1", "s10"])
    assert run("merge", part, "--baseline", whole).exit_code == 1


def test_the_verdict_is_saved_as_json_and_junit(folders):
    rules = "--require", "iou>0.1", "--require", "worst iou>0.7"
    assert run("score", *folders, *rules, "--json", "r.json", "--junit", "r.xml").exit_code == 1
    verdict = json.loads(Path("r.json").read_text())["verdict"]
    assert (verdict["passed"], [x["passed"] for x in verdict["checks"]]) == (False, [True, False])
    assert verdict["checks"][1]["at_fault"]["<b>\x1b"] == pytest.approx(0.61)
    suite = ElementTree.parse("r.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("2", "1", "0")
    assert "<b>\\x1b (0.61)" in suite.find("testcase[@name='worst iou > 0.7']/failure").text


def test_no_gate_passes_on_a_partial_run_until_a_retry_mends_it(folders):
    (folders[1] / "s2/001.png").rename("kept.png")
    (folders[1] / "s2/001.png").write_bytes(b"damaged")
    outputs = "--json", "r.json", "--junit", "r.xml"
    result = run("score", *folders, "--keep-going", "--require", "iou>0", *outputs)
    assert (result.exit_code, "PARTIAL" in result.stdout, "passed" in result.stdout) == (
        2,
        True,
        False,
    )
    assert json.loads(Path("r.json").read_text())["verdict"]["passed"] is False
    assert ElementTree.parse("r.xml").find(".//testcase[@name='s2']/error") is not None
    assert not mg.gate("r.json", "iou>0")
    assert not mg.gate("r.json", baseline="r.json")
    Path("kept.png").replace(folders[1] / "s2/001.png")
    result = run("merge", "r.json", shard(folders, "b", ["s2"]), "--require", "iou>0")
    assert result.exit_code == 0, result.stderr
    whole = mg.evaluate(*folders)
    assert numbers(mg.merge(["b.json", "r.json"])) == numbers(whole)
    assert "could not score all of them: s2" in repr(mg.gate(whole, baseline="r.json"))


def test_a_protocols_figure_names_its_protocol(folders):
    result = run("score", *folders, "--require", "j_and_f>0.5")
    advice = result.stderr.split("score with ")[1].split(",")[0].split()
    assert (result.exit_code, result.stdout, advice) == (2, "", ["--protocol", "davis"])
    assert run("score", *folders, "--require", "j_and_f>0.5", *advice).exit_code == 0


def test_the_two_definitions_of_quality_are_never_mixed(folders):
    old = mg.Report.load(FIRST_QUALITY)
    assert old.summary() == json.loads(FIRST_QUALITY.read_text())["summary"]
    old.save("again.json")
    assert "quality follows its first definition" in repr(mg.Report.load("again.json"))
    assert "first definition" in repr(mg.compare({"a": old, "b": old}))
    new = shard(folders, "new", CLIPS)
    assert "first definition" not in repr(mg.Report.load(new))
    for arguments in (
        ["compare", new, FIRST_QUALITY],
        ["compare", *folders, FIRST_QUALITY],
        ["score", *folders, "--baseline", FIRST_QUALITY],
        ["gate", new, "--baseline", FIRST_QUALITY],
    ):
        result = run(*arguments)
        assert (result.exit_code, "Score its masks again" in result.stderr) == (2, True)
        assert arguments[0] == "gate" or not result.stdout  # Refused before the scoring.
        assert run(*arguments, "--by", "weighted_error").exit_code == 0
    with pytest.raises(ValueError, match="definitions of quality"):
        mg.merge([old.select(["s1"]), mg.Report.load(new).select(["s2"])])


def hit_rates(totals, _settings):
    counts = totals["counts"]
    return {"label": counts["class"], "rate": counts["hits"] / counts["tries"]}


def pooled_figures(totals, settings):
    rates, confidences = hit_rates(totals, settings)["rate"], totals["matches"]["confidence"]
    if not len(rates):
        return {"mean_rate": np.nan, "middle": np.nan}
    return {"mean_rate": rates.mean(), "middle": np.median(confidences)}


@pytest.fixture
def pooled(monkeypatch):
    """Makes reports of a protocol that has pooled counts and matches, and no rows."""
    own = Protocol(
        figures=pooled_figures,
        class_figures=hit_rates,
        class_means={"mean_rate": "rate"},
        score="mean_rate",
    )
    monkeypatch.setitem(PROTOCOLS, "pooled", own)
    settings = mg.merge(steady(1)).settings | {"protocol": "pooled"}

    def share(image, skill):
        rng = np.random.default_rng(image)
        tries = rng.integers(10, 1000, 2)
        counts = {"class": np.array([1, 2]), "tries": tries}
        counts["hits"] = (tries * rng.random(2) * skill).astype(int)
        first = {"sequence": np.zeros(2, int)}
        pools = {"counts": Pool(first | counts, ("class",))}
        pools["matches"] = Pool(first | {"confidence": rng.random(2, np.float32)}, None)
        kinds = dict.fromkeys(["mean_rate", "middle"], ScoreKind(True))
        return Share.of({f"image{image}": 1}, kinds, pools=pools)

    def report(images, skill=1.0):
        fields = summary_fields(Share.join([share(x, skill) for x in images]), settings)
        return mg.Report(reference="", prediction="", settings=settings, **fields)

    return report


def test_pooled_figures_merge_divide_and_are_saved(pooled, tmp_path):
    whole = pooled(range(8))
    pooled(range(1, 8, 2)).save(tmp_path / "odd.json")
    merged = mg.merge([tmp_path / "odd.json", pooled(range(0, 8, 2))])
    assert merged.summary() == whole.summary()
    assert merged.pools["matches"].columns["confidence"].dtype == np.float32
    assert whole.select(["image2", "image5"]).summary() == pooled([2, 5]).summary()
    tagged = whole.with_attributes({"image2": "dark", "image5": "dark"})
    assert mg.breakdown(tagged, "tag")["middle"] == [pooled([2, 5]).summary()["middle"]]
    for rule, value in {
        "worst mean_rate>0": min(pooled([x]).summary()["mean_rate"] for x in range(8)),
        "worst class rate>0": whole.classes()["rate"].min(),
        "class 2 mean_rate>0": whole.classes()["rate"][1],
    }.items():
        assert mg.gate(whole, rule).checks[0].value == value


def test_pooled_figures_are_resampled_by_leaving_images_out(pooled):
    without = [pooled({*range(8)} - {x}).summary()["mean_rate"] for x in range(8)]
    assert split([pooled(range(8))], "mean_rate").values[0] == pytest.approx(-7 * np.array(without))
    result = mg.compare({"worse": pooled(range(120), 0.95), "better": pooled(range(120))})
    assert (result.by, result.best, result.ties("better")) == ("mean_rate", "better", [])
    assert result.resampled == "120 cases in 50 groups"
    assert result.ranking[1].high > result.ranking[0].low
