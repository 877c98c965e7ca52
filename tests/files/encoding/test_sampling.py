"""An encoding is settled from a sample, and a score never depends on which frames were in it."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import maskgauge as mg
from mask_files import COLOURS, advised, assert_scores, clip, grey, palette, rgb, run, save

COUNT, UNSAMPLED = 100, 37


def late(values, shift=0):
    """The second value is only in a frame that the sample lacks."""
    frames = clip(shift, COUNT, values[:1])
    frames[UNSAMPLED] = clip(shift, COUNT, values)[UNSAMPLED]
    return frames


@pytest.mark.parametrize("image", [grey, palette])
def test_a_label_that_the_sample_lacks_is_a_label(tmp_path, image):
    frames = late((1, 2)), late((1, 2), 1)
    paths = [save(tmp_path / name, x, image) for name, x in zip("ab", frames, strict=True)]
    assert_scores(mg.evaluate(*paths), mg.score_sequence(*frames, labels="all"))


@pytest.mark.parametrize("threads", [1, 2])
def test_a_frame_that_contradicts_the_sample_stops_the_run(tmp_path, threads):
    frames = late((255, 128)), late((255, 128), 1)
    paths = [save(tmp_path / name, x) for name, x in zip("ab", frames, strict=True)]
    remedies, cause = advised(*paths, threads=threads)
    assert f"{UNSAMPLED:05}.png" in cause
    assert {"labels": "all"} in remedies
    assert_scores(mg.evaluate(*paths, labels="all"), mg.score_sequence(*frames, labels="all"))


def test_a_colour_after_greys_names_the_palette_option(tmp_path):
    frames = late((7, 1)), late((7, 1), 1)
    paths = [save(tmp_path / name, x, rgb) for name, x in zip("ab", frames, strict=True)]
    report = mg.evaluate(*paths, **advised(*paths)[0][0])
    assert report.summary() == pytest.approx(mg.score_sequence(*frames, labels="all").summary())


def test_sampling_goes_on_until_a_side_shows_an_object(tmp_path):
    predictions = 0 * clip(count=COUNT)
    predictions[UNSAMPLED] = clip(1, COUNT)[UNSAMPLED]
    paths = save(tmp_path / "a", clip(count=COUNT)), save(tmp_path / "b", 255 * predictions)
    assert_scores(mg.evaluate(*paths), mg.score_sequence(clip(count=COUNT), predictions))


VALUES = st.lists(st.sampled_from([1, 2, 7, 128, 255]), max_size=2, unique=True)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.tuples(*[VALUES] * 4), st.tuples(*[st.sampled_from([grey, palette, rgb])] * 2))
def test_the_place_of_an_odd_frame_can_only_make_a_run_refuse(tmp_path_factory, values, images):
    results = []
    for place in (0, 1):  # Of 40 frames, the first is sampled and the second is not.
        paths = [tmp_path_factory.mktemp("side") for _ in images]
        for side, (path, image) in enumerate(zip(paths, images, strict=True)):
            usual, odd = (clip(side, 1, x)[0] for x in values[2 * side : 2 * side + 2])
            save(path, [odd if index == place else usual for index in range(40)], image)
        try:
            results.append(sorted(mg.evaluate(*paths, "overlap").sequences["iou"]))
        except mg.EncodingError:
            results.append(None)
    assert results[1] is None or results[1] == pytest.approx(results[0])


def test_the_table_says_how_values_were_read(tmp_path):
    paths = save(tmp_path / "a", 255 * clip()), save(tmp_path / "b", clip(1), palette)
    line = "reference: 255 is the object; prediction: palette indices are labels"
    assert line in run(*paths, "--json", tmp_path / "r.json").stdout
    assert line in repr(mg.Report.load(tmp_path / "r.json"))


def test_sparse_frames_are_consecutive(tmp_path):
    frames = clip(count=6), clip(3, 6)
    names = [str(5 * index) for index in range(6)]
    paths = [save(tmp_path / x, y, names=names) for x, y in zip("ab", frames, strict=True)]
    report = mg.evaluate(*paths)
    assert_scores(report, mg.score_sequence(*frames))
    assert "gap" not in repr(report)
    (paths[0] / "10.png").unlink()
    assert "restart at 1 gap" in repr(mg.evaluate(*paths))


@pytest.mark.parametrize(
    ("image", "value", "entry", "threshold"),
    [
        (grey, 53, ["grey", 53, 53 * 0x010101, 1], None),
        (grey, 200, ["grey", 200, 200 * 0x010101, 1], 0.5),
        (palette, 2, ["palette", 2, int(COLOURS[2] @ [1, 256, 65536]), 1], None),
        (rgb, 2, ["rgb", 32768, 32768, 1], None),
    ],
)
def test_masks_of_a_report_of_the_first_release(tmp_path, image, value, entry, threshold):
    paths = save(tmp_path / "a", clip()), save(tmp_path / "b", value * clip(1), image)
    document = json.loads((Path(__file__).parents[2] / "fixtures/report-1.json").read_text())
    document |= dict(zip(("reference", "prediction"), map(str, paths), strict=True))
    document["settings"]["threshold"] = threshold
    reference = [["grey", 0, 0, 0], ["grey", 1, 0x010101, 1]]
    document["readings"] = {"a": [reference, [[entry[0], 0, 0, 0], entry]]}
    (tmp_path / "old.json").write_text(json.dumps(document))
    masks = mg.Report.load(tmp_path / "old.json").masks("a", "00001", 1)
    np.testing.assert_array_equal(masks[:2], [clip()[1], clip(1)[1]])
