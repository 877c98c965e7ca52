"""Tables and gates by class, tag and size, and the files that name classes and tag sequences."""

import json

import numpy as np
import pandas
import pytest
from PIL import Image

import maskgauge as mg
from results import run, save_bars, steady

ORGANS = {1: "liver", 2: "left kidney", 3: "gland"}
# For each case, the length of each organ that was found, of 20.
FOUND = [(20, 18, 10 * (case % 4 > 0)) for case in range(12)]


def organs(lengths):
    image = np.zeros((3, 20), np.uint8)
    for row, length in enumerate(lengths):
        image[row, :length] = row + 1
    return image


def scans(found=FOUND):
    tables = (mg.score_labels(organs((20, 20, 20)), organs(each)) for each in found)
    return mg.merge({f"case{index}": table for index, table in enumerate(tables)})


@pytest.fixture
def folders(tmp_path):
    for side, lengths in {"truth": [(20, 20, 20)] * len(FOUND), "found": FOUND}.items():
        (tmp_path / side).mkdir()
        for index, each in enumerate(lengths):
            Image.fromarray(organs(each)).save(tmp_path / side / f"case{index}.png")
    labels = {"background": 0} | {name: label for label, name in ORGANS.items()}
    (tmp_path / "dataset.json").write_text(json.dumps({"labels": labels, "numTraining": 12}))
    return tmp_path / "truth", tmp_path / "found", "--stills", "--names", tmp_path / "dataset.json"


def test_classes_are_what_pandas_makes_of_the_objects():
    report = scans()
    due = pandas.DataFrame(report.sequences).groupby("label")["dice"]
    classes = report.classes()
    for column, values in {"": due.mean(), "_sd": due.std(), "_median": due.median()}.items():
        assert classes["dice" + column] == pytest.approx(values.to_numpy())
    assert (classes["cases"].tolist(), classes["misses"].tolist()) == ([12] * 3, [0, 0, 3])


def test_many_cases_print_a_row_for_each_class(folders):
    lines = run("score", *folders).stdout.splitlines()
    assert lines[0].split()[:8] == [
        "class",
        "cases",
        "misses",
        "dice",
        "dice",
        "SD",
        "dice",
        "median",
    ]
    assert lines[3].split()[:6] == ["gland", "12", "3", "0.5000", "0.3015", "0.6667"]
    assert lines[4].split()[:3] == ["all", "12", "3"]
    assert "case11: gland" in run("score", *folders, "--breakdown", "object").stdout


@pytest.mark.parametrize(
    ("rule", "value", "at_fault"),
    [
        ("worst class dice>0.6", 0.5, ["gland"]),
        ("class left kidney dice>0.9", 36 / 38, []),
        ("class 3 dice>0.6", 0.5, ["case0: gland", "case4: gland", "case8: gland"]),
        ("worst class liver dice>=1", 1, []),
        ("worst object dice>0", 0, ["case0: gland", "case4: gland", "case8: gland"]),
        ("case case4 iou>0.7", 1.9 / 3, ["case4"]),
    ],
)
def test_gates_on_classes(rule, value, at_fault):
    (check,) = mg.gate(scans().with_names(ORGANS), rule).checks
    assert (check.value, list(check.at_fault)) == (pytest.approx(value), at_fault)
    assert check.passed == (not at_fault)


def test_a_gate_on_each_case_points_to_the_objects_that_it_hides(folders):
    result = run("score", *folders, "--require", "worst dice>0.5")
    assert (result.exit_code, "not for 3 objects alone" in result.stdout) == (0, True)
    advice = result.stdout.split('"')[-2]
    assert run("score", *folders, "--require", advice).exit_code == 1
    result = run("score", *folders, "--require", "class lung dice>0.5")
    assert (result.exit_code, "choose from liver, left kidney" in result.stderr) == (2, True)


def test_a_class_may_drop_while_the_mean_rises():
    old, new = scans([(10, 20, 20)] * 3), scans([(20, 20, 16)] * 3).with_names(ORGANS)
    assert mg.gate(new, baseline=old, by="iou")
    for drop in ("worst class iou=0.1", "class gland 0.1"):
        (check,) = mg.gate(new, baseline=old, max_drop=drop, by="iou").checks
        assert (check.passed, check.value) == (False, pytest.approx(0.2))


@pytest.mark.parametrize(
    "text",
    [
        '{"labels": {"0": "background", "1": "liver", "2": "left kidney", "3": "gland"}}',
        '{"id2label": {"1": "liver", "2": "left kidney", "3": "gland"}}',
        '{"categories": [{"id": 1, "name": "liver"}, {"id": 2, "name": "left kidney"},'
        ' {"id": 3, "name": "gland"}]}',
        '["background", "liver", "left kidney", "gland"]',
        "__ignore__\n_background_\nliver\nleft kidney\ngland\n",
        "1 liver\n2 left kidney\n3: gland\n",
        "\ufeffOrgans;\r\nname;label\r\nliver;1\r\n;\r\nleft kidney;2\r\ngland;3\r\n",
        "id,label\n1,liver\n2,left kidney\n3,gland\n",
        ",label,name\n0,1,liver\n1,2,left kidney\n2,3,gland\n",
        '# ITK-SNAP\n1 255 0 0 1 1 1 "liver"\n2 0 9 0 1 1 1 "left kidney"\n3 0 0 9 1 1 1 "gland"',
    ],
)
def test_files_of_names(tmp_path, text):
    (tmp_path / "names").write_bytes(text.encode())
    assert scans().with_names(tmp_path / "names").classes()["name"].tolist() == [*ORGANS.values()]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("liver\nleft kidney\ngland", "whether 'liver' is label 0 or 1"),
        ("1,liver\n1,gland", "named both"),
        ("1,liver\nkidney\n3,gland", "'kidney' is not a label and its name"),
        ("label,name\n,liver\n3,gland", "',liver' is not a label and its name"),
        ("7,liver", "none of the labels"),
        ('{"name": "scans"}', "not a label and its name"),
        ("", "names no label"),
    ],
)
def test_names_in_doubt_are_refused(tmp_path, text, message):
    (tmp_path / "names").write_text(text)
    with pytest.raises(ValueError, match=message):
        scans().with_names(tmp_path / "names")


def test_the_advice_on_nnunets_regions_scores_them(folders, tmp_path):
    regions = {"background": 0, "whole": [1, 2, 3], "core": [2, 3]}
    (tmp_path / "dataset.json").write_text(json.dumps({"labels": regions}))
    advice = run("score", *folders).stderr.split("score them with ")[1].split()
    run("score", *folders, *advice, "--json", tmp_path / "report.json")
    classes = mg.Report.load(tmp_path / "report.json").classes()
    recall = dict(zip(classes["name"], classes["recall"], strict=True))
    assert recall == pytest.approx({"whole": 45.5 / 60, "core": 25.5 / 40})


TAGS = {"night": ["s0", "s1"], "rain": ["s1"]}


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ('sequence,tags\ns0,night\ns1,"night, rain"\ns2,\nother,fog\n', TAGS),
        ("\ufeffMy clips;;\r\nclip;night;rain\r\ns0;x;\r\n;;\r\ns1;TRUE;1\r\ns2;no;0\r\n", TAGS),
        (",Tags,Tags\nvideo,night,rain\ns0,1,0\ns1,1,1\nTotal,2,1\n", TAGS),
        ("sequence,tags\ns0,night\ns1,NIGHT;rain\n", TAGS),
        ("other,night\ns0,night\ns1,night,rain\n", TAGS),
        ("sep=;\ntag;sequence\nnight;s0\nnight;s1\nrain;s1\n", TAGS),
        (",name,night,rain\n0,s0,True,False\n1,s1,True,True\n", TAGS),
        (
            "clip\tlight\ns0\tlow\ns1\tlow\ns2\thigh\n",
            {"light=high": ["s2"], "light=low": ["s0", "s1"]},
        ),
    ],
)
def test_files_of_attributes(tmp_path, text, tags):
    (tmp_path / "tags.csv").write_bytes(text.encode())
    assert mg.merge(steady(90, 50, 70)).with_attributes(tmp_path / "tags.csv").tags == tags


def test_a_spreadsheet_may_have_dropped_the_zeros_of_names(tmp_path):
    (tmp_path / "tags.csv").write_text("sequence,tags\n2,night\n")
    report = mg.merge(dict(zip(["0002", "0020"], steady(90, 50).values(), strict=True)))
    assert report.with_attributes(tmp_path / "tags.csv").tags == {"night": ["0002"]}


def test_tables_and_gates_by_tag(tmp_path):
    lengths = {"old": (90, 50, 70), "new": (90, 40, 100)}
    methods = {x: {f"s{i}": [n] * 2 for i, n in enumerate(y)} for x, y in lengths.items()}
    reference, old, new = save_bars(tmp_path, **methods)
    (tmp_path / "tags.csv").write_text("sequence,weather\ns0,dry\ns1,rain\ns2,dry\n")
    tags = "--attributes", tmp_path / "tags.csv", "--by", "iou"
    run("score", reference, old, "--json", tmp_path / "old.json")
    against = "score", reference, new, *tags, "--baseline", tmp_path / "old.json"
    rows = [line.split()[:3] for line in run(*against).stdout.splitlines()]
    assert ["weather=dry", "2", "0.9500"] in rows
    assert run(*against).exit_code == run(*against, "--require", "tag dry iou>0.9").exit_code == 0
    result = run(*against, "--max-drop", "worst tag 0.05")
    assert (result.exit_code, "weather=rain (0.1)" in result.stdout) == (1, True)
    rows = [line.split() for line in run("compare", reference, old, new, *tags).stdout.splitlines()]
    assert ["weather=rain", "1", "0.4000", "0.5000"] in rows

    (tmp_path / "tags.csv").write_text("sequence,weather\nother,dry\n")
    result = run(*against, "--json", tmp_path / "new.json")
    assert (result.exit_code, "names a sequence that was scored" in result.stderr) == (2, True)
    assert mg.Report.load(tmp_path / "new.json").summary()["iou"] == pytest.approx(2.3 / 3)


def test_sizes_follow_the_reference_alone():
    truth = np.zeros((2, 100, 100), int)
    truth[:, :50], truth[0, 60, :4], truth[:, 70, :50] = 1, 2, 3
    found = np.where(truth == 3, 0, truth)
    found[1, 80:], found[0, 90] = 2, 9
    table = mg.score_sequence(truth, found, labels="all")
    sizes = mg.breakdown(table, "size", by="iou")
    assert sizes == {"size": ["tiny", "small", "large"], "objects": [1] * 3, "iou": [0.5, 0, 1]}
    assert list(mg.gate(table, "worst size iou>0.4").checks[0].at_fault) == ["small"]
    assert mg.gate(table, "size large iou>=1")
