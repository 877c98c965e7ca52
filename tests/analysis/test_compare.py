import csv
import json
import pickle
from collections import Counter

import numpy as np
import pandas
import pytest
from scipy import stats

import maskgauge as mg
from maskgauge.analysis.statistics import DRIFT_ALLOWANCE
from maskgauge.analysis.units import split
from maskgauge.files.sources import Files
from results import bars, run, save, save_bars, scored, steady

GOOD = (90, 70, 95, 60, 85, 80, 75, 65)
CLOSE = (88, 73, 93, 61, 86, 77, 76, 64)
POOR = (70, 52, 74, 41, 63, 61, 55, 44)


def by_sequence(lengths):
    return {f"s{index}": [length] * 3 for index, length in enumerate(lengths)}


@pytest.fixture
def folders(tmp_path):
    methods = {"poor": POOR, "good": GOOD, "close": CLOSE}
    return save_bars(tmp_path, **{name: by_sequence(each) for name, each in methods.items()})


def test_ranks_and_says_which_cannot_be_told_apart():
    result = mg.compare(
        {"poor": steady(*POOR), "good": steady(*GOOD), "close": steady(*CLOSE)}, by="iou"
    )
    assert [each[:2] for each in result.ranking] == [(1, "good"), (2, "close"), (3, "poor")]
    assert result.ranking[0].mean == pytest.approx(np.mean(GOOD) / 100)
    low, high = stats.ttest_1samp(np.array(GOOD) / 100, 0).confidence_interval()
    assert low - 0.02 < result.ranking[0].low <= low + 1e-12
    assert high + 0.02 > result.ranking[0].high >= high - 1e-12
    # Its interval overlaps the others', but it is worse in every sequence.
    assert result.ranking[2].high > result.ranking[1].low
    assert (result.best, result.ties("good"), result.ties("poor")) == ("good", ["close"], [])
    assert result.pairs["p"][0] == pytest.approx(stats.ttest_rel(GOOD, CLOSE).pvalue, abs=0.05)
    assert "can't be told apart" in repr(result)
    assert "8 sequences" in result._repr_html_()


def test_the_ranking_is_columns_as_any_table():
    result = mg.compare({"poor": steady(*POOR), "good": steady(*GOOD)}, by="iou")
    frame = pandas.DataFrame(result)
    assert list(frame) == ["rank", "method", "iou", "low", "high"]
    assert list(frame.itertuples(index=False, name=None)) == result.ranking
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_an_interval_holds_its_mean_under_the_papers_normalization():
    paper = [mg.Perceptual(normalization="paper")]
    for lengths in ([0, 100] * 4, [100] * 7 + [90]):
        (standing,) = mg.compare({"a": steady(*lengths, metrics=paper)}, "weighted_zeta").ranking
        assert standing.low < standing.mean < standing.high


def test_more_frames_of_the_same_sequences_add_no_confidence():
    long = {f"s{index}": scored([length] * 50) for index, length in enumerate(GOOD)}
    one, other = (mg.compare({"a": each}).ranking[0] for each in (long, steady(*GOOD)))
    assert one[2:] == pytest.approx(other[2:])


def test_distances_rank_downward_and_a_lost_object_counts_as_the_diagonal():
    results = {"lost": steady(0, 99, metrics="surface"), "near": steady(95, 96, metrics="surface")}
    result = mg.compare(results, by="hausdorff")
    assert result.best == "near"
    assert result.ranking[1].mean == pytest.approx((np.hypot(5, 104) + 1) / 2)
    assert "counted as the diagonal: 2 of lost" in repr(result)


def test_equal_results_share_a_rank():
    result = mg.compare({"a": steady(*GOOD), "b": steady(*GOOD)})
    assert [each.rank for each in result.ranking] == [1, 1]
    assert result.pairs["p_holm"].tolist() == [1]


def test_one_sequence_is_cut_into_blocks():
    rng = np.random.default_rng(0)
    lengths = rng.integers(60, 90, 200)
    methods = {"a": lengths, "b": lengths + rng.integers(-3, 4, 200), "c": lengths - 10}
    result = mg.compare({name: scored(each) for name, each in methods.items()}, by="iou")
    assert result.resampled.endswith("blocks of frames")
    assert (result.ties("a"), result.ties("c")) == (["b"], [])
    standing = result.ranking[-1]
    blocks = int(result.resampled.split()[0])
    means = [lengths[np.arange(200) * blocks // 200 == x].mean() / 100 for x in range(blocks)]
    low, high = stats.ttest_1samp(means, 0).confidence_interval()
    assert 0.99 <= (standing.high - standing.low) / (DRIFT_ALLOWANCE * (high - low)) < 1.5


@pytest.mark.parametrize("frames", [1, 70, 300])
def test_one_short_or_drifting_sequence_tells_nothing_apart(frames):
    drift = np.linspace(60, 90, frames)
    result = mg.compare({"a": scored(drift), "b": scored(drift - 9)})
    assert "told apart" not in repr(result)
    assert np.isnan(result.pairs["p"]).all()
    assert np.isnan(result.ranking[0].low)
    assert result.ties("a") == ["b"]
    assert "too little data" in repr(result)


@pytest.mark.parametrize("labels", [None, "all"])
def test_empty_masks(labels):
    nothing = bars([0] * 6)
    results = {"right": nothing, "ghost": bars([0, 0, 9, 0, 0, 0])}
    tables = {x: mg.score_sequence(nothing, y, labels=labels) for x, y in results.items()}
    result = mg.compare(tables)
    assert [each[1:3] for each in result.ranking] == [("right", 1), ("ghost", 0)]


def test_sequences_with_several_objects_are_left_out_whole():
    def table(*lengths):
        masks = [[100] * len(lengths), lengths]
        labelled = (np.vstack(bars(x) * np.arange(1, len(x) + 1)[:, None, None]) for x in masks)
        return mg.score_labels(*labelled)

    objects = {"a": (90, 50, 70), "b": (40,), "c": (80, 100)}
    result = mg.compare({"m": {x: table(*y) for x, y in objects.items()}}, "iou")
    without = [np.mean([v for x, y in objects.items() if x != left for v in y]) for left in objects]
    values = split([result.reports["m"]], "iou").values[0]
    assert result.ranking[0].mean == pytest.approx(0.43 / 0.6)
    assert values - values.mean() == pytest.approx(2 * (np.mean(without) - np.array(without)) / 100)


def test_the_images_of_a_batch_are_cases_of_their_own():
    scorer = mg.LabelScorer()
    scorer.update_batch(bars([100] * 3), bars([10] * 3))
    result = mg.compare({"a": scorer.update_batch(bars([100] * 8), bars(GOOD))}, "fn")
    assert (result.resampled, result["fn"]) == ("8 cases", [3 * (100 - np.mean(GOOD))])


def test_a_false_object_before_the_first_true_one_is_no_other_frame(tmp_path):
    truth = np.zeros((8, 6, 6), np.uint8)
    truth[3:, :2], truth[3:, 4:] = 1, 2
    early = truth.copy()
    early[0, 3] = 3
    paths = {x: save(tmp_path / x, {"s": y}) for x, y in {"early": early, "right": truth}.items()}
    for metrics in (None, "perceptual"):
        assert mg.compare(paths, reference=paths["right"], metrics=metrics).best == "right"


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (steady(*GOOD, metrics=["overlap", mg.Perceptual(alpha_t=0)]), "alpha_t is 0.5 against 0"),
        (steady(*GOOD, metrics="perceptual"), "metrics is"),
        (steady(*GOOD[1:]), "only a has s7/0"),
        (dict(zip("abcdefgh", steady(*GOOD).values(), strict=True)), "only a has s0/0"),
        (steady(*GOOD) | {"s2": mg.score_sequence(*[bars([9, 9])] * 2)}, "references differ in s2"),
    ],
)
def test_refuses_unlike_results(other, message):
    with pytest.raises(ValueError, match=message):
        mg.compare({"a": steady(*GOOD), "b": other})


@pytest.mark.parametrize("option", [{"spacing": 2}, {"ignore": [9]}, {"labels": [2]}])
def test_refuses_tables_with_other_options(option):
    clip = [np.eye(5)] * 3
    tables = {"a": mg.score_sequence(clip, clip), "b": mg.score_sequence(clip, clip, **option)}
    with pytest.raises(ValueError, match=f"settings differ: {min(option)} is"):
        mg.compare(tables)


def test_refuses_other_frame_sizes_and_other_valid_pixels():
    clip = bars([50] * 3)
    wider = np.pad(clip, [(0, 0), (0, 0), (0, 9)])
    left = np.ones_like(clip[0]) * (np.arange(104) < 70)
    for metrics, other, valid in [("perceptual", wider, None), ("overlap", clip, left)]:
        first = mg.score_sequence(clip, clip, metrics)
        second = mg.score_sequence(other, other, metrics, valid=valid)
        with pytest.raises(ValueError, match="references differ in sequence/0"):
            mg.compare({"a": first, "b": second})


def test_bad_arguments():
    for by, message in {"hd95": "add surface", "qualty": "choose from"}.items():
        with pytest.raises(ValueError, match=message):
            mg.compare({"a": scored([50])}, by)
    with pytest.raises(ValueError, match="at least one"):
        mg.compare({})
    with pytest.raises(TypeError, match="map names"):
        mg.compare([scored([50])])
    with pytest.raises(TypeError, match=r"methods\['a'\] must be a Report"):
        mg.compare({"a": 0.9})


def test_each_reference_is_read_once(folders, monkeypatch):
    reads, read = Counter(), Files.path_or_bytes
    monkeypatch.setattr(
        Files, "path_or_bytes", lambda x, y: reads.update([x.describe(y)]) or read(x, y)
    )
    mg.compare({path.name: path for path in folders[1:]}, reference=folders[0], threads=1)
    assert (len(reads), set(reads.values())) == (4 * 24, {1})


def test_command_takes_folders_and_saved_reports_alike(folders, tmp_path):
    saved = [tmp_path / f"{path.name}.json" for path in folders[1:]]
    for path, file in zip(folders[1:], saved, strict=True):
        mg.evaluate(folders[0], path).save(file)
    table = run("compare", *folders).stdout
    assert [line.split()[1] for line in table.splitlines()[1:4]] == ["good", "close", "poor"]
    assert run("compare", *saved).stdout == run("compare", *folders[:2], *saved[1:]).stdout == table
    assert run("compare", folders[0], *saved).stdout == table

    for arguments, message in [
        ((*folders[:2], saved[1], "--protocol", "davis"), 'protocol is "davis" against null'),
        ((*saved, "--stills"), "stills has no effect"),
        ((saved[0], folders[1]), "give the reference"),
        ((folders[1], *saved[1:]), "if it is a method, give the reference"),
        ((*saved, "--json", saved[0]), "also an input"),
        ((folders[0],), "at least one PREDICTION"),
        ((folders[0], tmp_path / "absent"), "no file or folder"),
    ]:
        result = run("compare", *arguments)
        assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_command_keeps_names_as_text(folders, tmp_path):
    odd = [
        path.rename(tmp_path / x)
        for path, x in zip(folders[1:], ["=1+1", "[red]\x1b[2J"], strict=False)
    ]
    files = tmp_path / "out.csv", tmp_path / "out.json"
    arguments = ["--pairs", "--by", "hd95", "--csv", files[0], "--json", files[1]]
    result = run("compare", folders[0], *odd, f"mine={folders[3]}", *arguments)
    assert "[red]\\x1b[2J" in result.stdout
    assert "\x1b" not in result.stdout
    with files[0].open(newline="") as file:
        assert [row["method"] for row in csv.DictReader(file)][1:] == ["mine", "'=1+1"]
    assert json.loads(files[1].read_text())["pairs"]["worse"] == ["mine", "=1+1", "=1+1"]


def test_folders_of_one_name_are_told_apart(folders, tmp_path):
    for path in folders[1:3]:
        (tmp_path / "runs" / path.name).mkdir(parents=True)
        path.rename(tmp_path / "runs" / path.name / "masks")
    output = run("compare", folders[0], *tmp_path.glob("runs/*/masks")).stdout
    assert output.index(" good/masks") < output.index(" poor/masks")


@pytest.mark.parametrize("by", ["j_and_f", "j_recall", "j_decay"])
def test_protocol_scores_of_one_sequence(tmp_path, by):
    lengths = np.random.default_rng(0).integers(30, 95, 122)
    reference, *paths = save_bars(tmp_path, a={"s": [96] * 122}, b={"s": [95] * 4 + [*lengths[4:]]})
    result = mg.compare({x.name: x for x in paths}, by, reference=reference, protocol="davis")
    standing = next(x for x in result.ranking if x.name == "b")
    assert np.isnan(standing.low) if by == "j_decay" else standing.low < standing.mean


def test_pooled_counts_of_one_video_are_left_out_by_blocks(tmp_path):
    lengths = np.random.default_rng(0).integers(30, 95, 100)
    reference, path = save_bars(tmp_path, a={"s": lengths})
    report = mg.evaluate(reference, path, protocol="cdnet")
    blocks = np.arange(100) * 5 // 100
    found = np.array([lengths[blocks != block].mean() for block in range(5)])
    values = split([report], "f_measure").values[0] / DRIFT_ALLOWANCE
    assert values == pytest.approx(-4 * 2 * found / (100 + found))


def test_pooled_counts_of_a_real_video(data):
    methods = {path.name: path for path in (data / "cdnet/results_highway").iterdir()}
    highway = data / "cdnet/dataset/baseline/highway"
    result = mg.compare(methods, "f_measure", reference=highway, protocol="cdnet")
    best = result.ranking[0]
    assert (best.name, best.mean) == ("test_A", pytest.approx(1138710 / (1138710 + 283809)))
    assert not result.resampled  # Its 200 frames hold only a few passing cars.
