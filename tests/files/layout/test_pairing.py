import numpy as np
import pytest

import maskgauge as mg
from mask_files import assert_scores, clip, refusal, run, save
from maskgauge.files.layout.pairing import in_order, pair_names


@pytest.mark.parametrize(
    ("wanted", "offered", "pairs"),
    [
        ("1 2 10", "10 1 2", [1, 2, 0]),
        ("9 10 100", "009 010 100", [0, 1, 2]),
        ("gt001201 gt001202", "test_A_001202 test_A_001201", [1, 0]),
        ("01_manual1 02_manual1", "01_manual2 02_manual2", [0, 1]),
        ("02_manual1", "01_manual2 02_manual2", [1]),
        ("v2_1_1 v2_1_2 v2_2_1", "run7_2_1 run7_1_1 run7_1_2", [1, 2, 0]),
        ("cat_1 dog_2", "dog_2_pred cat_1_pred", [1, 0]),
        ("cat_1 dog_2", "dog_1 cat_2", [None, None]),
        ("00 01 02", "00 01 overlay_2", [0, 1, None]),
        ("a b", "c d", [None, None]),
        ("0 1", "1 2", [None, 0]),
    ],
)
def test_pairs_by_stem_then_by_number(wanted, offered, pairs):
    assert list(pair_names(wanted.split(), offered.split())) == pairs


@pytest.mark.parametrize(("wanted", "offered"), [("gt1 gt2", "a1 b1 a2"), ("a1 b1", "x1 x2")])
def test_an_ambiguous_pairing_is_refused(wanted, offered):
    with pytest.raises(ValueError, match="ambiguous"):
        pair_names(wanted.split(), offered.split())


def test_order_is_by_number():
    assert in_order(["f10", "f2", "f1", "e30"]) == ["e30", "f1", "f2", "f10"]


def test_names_and_litter_have_no_effect(tmp_path):
    reference = save(tmp_path / "vérité terrain", clip(), names=["8", "9", "10", "11"])
    names = [f"run2_{number:04}" for number in range(8, 12)]
    prediction = save(tmp_path / "my results", clip(1), names=names, suffix=".PNG")
    for folder in (reference, prediction):
        for name in (".DS_Store", "._00001.png", "Thumbs.db", "README.md", "log.json"):
            (folder / name).write_bytes(b"\0litter")
        save(folder / ".ipynb_checkpoints", clip())
        (folder / "loop").symlink_to(folder)
    report = mg.evaluate(reference, prediction)
    assert list(report["frame"]) == ["8", "9", "10", "11"]
    assert_scores(report, mg.score_sequence(clip(), clip(1)))


def test_two_files_of_one_stem_are_refused(tmp_path):
    save(tmp_path, clip(), suffix=".bmp")
    assert "ambiguous" in refusal(save(tmp_path, clip()), tmp_path)


def test_all_that_is_missing_is_listed_at_once(tmp_path):
    for name in ("one", "two", "three"):
        save(tmp_path / "a" / name, clip())
    (save(tmp_path / "b/one", clip()) / "00001.png").unlink()
    (save(tmp_path / "b/two", clip(count=2)) / "00000.png").write_bytes(b"not read yet")
    message = refusal(tmp_path / "a", tmp_path / "b")
    for part in (
        "one: missing 00001",
        "two: missing 00002, 00003",
        "three: the whole",
        "--missing",
    ):
        assert part in message

    save(tmp_path / "b/two", clip(count=2))
    report = mg.evaluate(tmp_path / "a", tmp_path / "b", missing="empty")
    assert list(report.sequences["iou"]) == [0.75, 0, 0.5]
    assert "7 missing predictions scored as empty" in report.notes


def test_a_wrong_folder_is_not_scored_as_all_missing(tmp_path):
    paths = save(tmp_path / "a/one", clip()).parent, save(tmp_path / "b/other", clip()).parent
    assert "nothing pairs with what it has: other" in refusal(*paths, "--missing", "empty")
    assert "no file or folder" in refusal(paths[0], tmp_path / "nowhere")


def test_sparse_references(tmp_path):
    names = ["00000", "00005", "00006"]
    reference = save(tmp_path / "a", clip(count=7)[[0, 5, 6]], names=names)
    prediction = save(tmp_path / "b", clip(2, count=7))
    report = mg.evaluate(reference, prediction)
    assert list(report["frame"]) == names
    assert list(report["zeta"] == report["accuracy"] / 2) == [True, True, False]
    output = run(reference, prediction).stdout
    assert "3 frames" in output
    assert "4 of 7 predicted frames have no reference" in output


def test_one_sequence_or_file_is_found_among_many(tmp_path):
    for name, shift in (("one", 0), ("two", 3)):
        save(tmp_path / "a" / name, clip())
        save(tmp_path / "b/run" / name, clip(shift))
    expected = mg.score_sequence(clip(), clip(3))
    assert_scores(mg.evaluate(tmp_path / "a/two", tmp_path / "b"), expected)
    assert_scores(mg.evaluate(tmp_path / "a", tmp_path / "b", sequences=["two"]), expected)
    report = mg.evaluate(tmp_path / "a/two/00001.png", tmp_path / "b/run/two")
    assert list(report["iou"]) == [expected["iou"][1]]
    (tmp_path / "list.txt").write_bytes(b"\xef\xbb\xbftwo\r\n\r\nsix\r\n")
    assert "(six)" in refusal(tmp_path / "a", tmp_path / "b", "--sequences", tmp_path / "list.txt")


def test_a_frame_of_another_size_is_named(tmp_path):
    frames = [*clip(count=200)]
    reference = save(tmp_path / "a", frames)
    frames[96] = frames[96][:, :-1]
    prediction = save(tmp_path / "b", frames)
    for first in (reference, prediction):
        message = refusal(first, prediction)
        assert all(part in message for part in ("00096.png", "39 x 24", "40 x 24"))
    assert "--stills" in message
    report = mg.evaluate(prediction, prediction, stills=True)
    assert list(report.sequences["sequence"]) == list(report["frame"])
    np.testing.assert_array_equal(report["quality"], 1)


def test_a_copy_of_the_reference_among_the_results_is_not_taken_for_them(tmp_path):
    reference = save(tmp_path / "truth", clip())
    save(tmp_path / "run/groundtruth", clip())
    report = mg.evaluate(reference, save(tmp_path / "run", clip(2)))
    assert_scores(report, mg.score_sequence(clip(), clip(2)))


def test_frames_counted_from_one_are_refused_where_the_first_is_not_scored(tmp_path):
    paths = save(tmp_path / "a", clip()), save(tmp_path / "b", clip(), names="1234")
    assert "count from 1" in refusal(*paths, "--protocol", "davis")
