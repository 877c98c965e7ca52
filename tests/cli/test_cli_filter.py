"""maskgauge calibrate and maskgauge filter."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import maskgauge as mg
from maskgauge.cli import main

TRUTH = [mask[::3, ::3] for mask in mg.builtin_sequences(1, 12)[0]]
IMAGES = [
    mg.noisy_image(mask, 30, seed=frame).round().clip(0, 255).astype("u1")
    for frame, mask in enumerate(TRUTH)
]
FOUND = list(map(mg.BayesianSegmenter(), IMAGES))
LABELS = [(mask + 2 * (np.roll(mask, 40, 1) & ~mask)).astype("u1") for mask in TRUTH]
PALETTE = np.array([[0, 0, 0], [128, 0, 0], [0, 128, 0]], "u1")
SCHEDULE = mg.GainSchedule([0.8, 1], [1, 0.2])


def save(folder, frames, numbers=None):
    Path(folder).mkdir(parents=True)
    for index, frame in zip(numbers, frames, strict=True) if numbers else enumerate(frames):
        image = frame if isinstance(frame, Image.Image) else Image.fromarray(frame)
        image.save(f"{folder}/{index}.png")


def load(folder, mode=None):
    images = (Image.open(f"{folder}/{index}.png") for index in range(len(TRUTH)))
    return np.array([image.convert(mode) if mode else image for image in images])


def filtered(tracker, measurements, images=None):
    images = images or [None] * len(measurements)
    return np.array([tracker.update(*each).mask for each in zip(measurements, images, strict=True)])


def with_palette(labels):
    image = Image.fromarray(labels)
    image.putpalette(PALETTE.tobytes())
    return image


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, frames in {"images": IMAGES, "truth": TRUTH, "found": FOUND}.items():
        save(name, frames)
    SCHEDULE.save("schedule.json")


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout if status == 0 else result.stderr


def test_a_fixed_gain_filters_as_python_does():
    assert "0.4000" in run("filter found out --gain 0.4 --k21 0 --k22 0.5")
    expected = filtered(mg.ShapeFilter(0.4, k21=0, k22=0.5), FOUND)
    np.testing.assert_array_equal(load("out"), 255 * expected)


def test_a_schedule_filters_as_python_does_with_the_gains_it_was_calibrated_for():
    mg.GainSchedule([0.8, 1], [1, 0.2], settings={"k21": 0.9, "k22": 0.9}).save("own.json")
    run("filter found out --schedule own.json --images images --k22 0")
    expected = filtered(mg.ShapeFilter(SCHEDULE, k21=0.9, k22=0), FOUND, IMAGES)
    np.testing.assert_array_equal(load("out"), 255 * expected)


def test_each_sequence_is_filtered_afresh():
    save("tree/a", FOUND)
    save("tree/b", FOUND)
    run("filter tree out --gain 0.3")
    np.testing.assert_array_equal(load("out/a"), load("out/b"))


@pytest.mark.parametrize(
    "form", [with_palette, PALETTE.__getitem__, np.copy, lambda labels: labels * np.uint16(26001)]
)
def test_labels_keep_their_values_and_colours(form):
    save("labels", map(form, LABELS))
    run("filter labels out --gain 0.5")
    save("expected", map(form, filtered(mg.LabelShapeFilter(0.5), LABELS)))
    for mode in (None, "RGB"):
        np.testing.assert_array_equal(load("out", mode), load("expected", mode))


def test_binary_merges_labels():
    save("labels", LABELS)
    run("filter labels out --gain 1 --binary")
    np.testing.assert_array_equal(load("out"), 255 * (np.array(LABELS) > 0))


def test_soft_masks_are_filtered_as_probabilities_or_cut():
    soft = np.array([mg.BayesianSegmenter().probability(x) * 255 for x in IMAGES]).astype("u1")
    save("soft", soft)
    assert "--threshold" in run("filter soft out --gain 0.4", 2)
    run("filter soft out --gain 0.4 --probabilities")
    expected = filtered(mg.ShapeFilter(0.4), soft / np.float32(255))
    np.testing.assert_array_equal(load("out"), 255 * expected)
    run("filter soft cut --gain 1 --threshold 0.5")
    np.testing.assert_array_equal(load("cut"), 255 * (soft >= 128))


@pytest.mark.parametrize("output", ["found", "found/new", "images/.", "alias", "links", "real"])
def test_the_input_is_never_overwritten(output):
    Path("alias").symlink_to("found")
    for name in ("links", "real"):
        Path(name).mkdir()
    Path("links/3.png").symlink_to("../found/3.png")
    Path("found/5.png").rename("real/5.png")
    Path("found/5.png").symlink_to("../real/5.png")
    line = f"filter found {output} --schedule schedule.json --images images --overwrite"
    assert "in the input" in run(line, 2)
    np.testing.assert_array_equal(load("found"), FOUND)
    np.testing.assert_array_equal(load("images"), IMAGES)


def test_other_files_are_replaced_only_when_asked():
    assert "--overwrite" in run("filter found truth --gain 1", 2)
    np.testing.assert_array_equal(load("truth"), TRUTH)
    run("filter found truth --gain 1 --overwrite")
    np.testing.assert_array_equal(load("truth") > 0, FOUND)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("filter found out", "needs --images"),
        ("filter found out --gain 1 --schedule schedule.json", "either --gain or --schedule"),
        ("filter found out --gain 1 --look-ahead 2", "leave out --look-ahead"),
        ("filter found out --images images --k21 0", "leave out --k21"),
        ("filter found out --gain 2", "--gain"),
        ("filter found out --gain nan", "gain"),
        ("filter found out --schedule schedule.json", "needs --images"),
        ("filter found out --schedule found/1.png --images images", "found/1.png is not valid"),
        ("filter found schedule.json --gain 1", "name a folder"),
        ("filter nowhere out --gain 1", "nowhere"),
        ("calibrate truth --images images", "--predictions"),
        ("calibrate truth --images images --predictions found --seed 1", "leave out --seed"),
        ("calibrate truth/0.png", "nothing to calibrate on"),
        ("calibrate truth -o nowhere/out.json", "no folder"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(line, message):
    assert message in run(line, 2)
    assert not Path("out").exists()


@pytest.mark.parametrize("line", ["filter found out --gain 0.5", "calibrate found"])
def test_a_frame_of_another_size_is_named(line):
    Image.fromarray(FOUND[7][1:]).save("found/7.png")
    assert "7.png" in run(line, 2)


def test_calibrate_needs_no_input():
    assert "gain" in run("calibrate --noise 8,40 -o out.json --plot out.svg")
    schedule = mg.GainSchedule.load("out.json")
    assert schedule(0.5) >= 0.85 > 0.5 > schedule(0.98)
    assert "<svg" in Path("out.svg").read_text()


def test_calibrate_on_given_shapes_is_as_in_python():
    run("calibrate truth --noise 10,30 --seed 3 --most 8 --margin 6 --k22 0.1 -o out.json")
    expected = mg.calibrate_gain([TRUTH[:8]], noise=[10, 30], seed=3, margin=6, k22=0.1)
    assert mg.GainSchedule.load("out.json") == expected
    assert json.loads(Path("out.json").read_text())["format"] == 1


def test_calibrate_on_real_footage_filters_unannotated_frames_too():
    sparse = [mask if frame % 3 == 0 else None for frame, mask in enumerate(TRUTH)]
    for frame in range(len(TRUTH)):
        if sparse[frame] is None:
            Path(f"truth/{frame}.png").unlink()
    run("calibrate truth --images images --predictions found -o out.json")
    expected = mg.fit_gain([zip(IMAGES, FOUND, sparse, strict=True)])
    assert mg.GainSchedule.load("out.json") == expected


def disc(x):
    return np.hypot(*np.ogrid[-25:25, -x : 150 - x]) <= 15


@pytest.mark.parametrize("stride", [1, 5])
def test_an_object_coasts_through_frames_that_are_skipped(stride):
    times = [0, 1, 2, 3, 4, 10, 11, 14]
    save("gaps", [disc(20 + 3 * time) for time in times], [stride * time for time in times])
    run("filter gaps out --gain 0.1")
    assert len(list(Path("out").iterdir())) == len(times)
    for time in times:
        written = np.array(Image.open(f"out/{stride * time}.png")) > 0
        np.testing.assert_array_equal(written, disc(20 + 3 * time))


def test_a_long_gap_starts_afresh():
    save("gaps", [disc(20), disc(20), disc(90)], [0, 1, 10**15])
    run("filter gaps out --gain 0.1")
    np.testing.assert_array_equal(np.array(Image.open(f"out/{10**15}.png")) > 0, disc(90))


def test_calibrate_does_not_take_a_gap_for_motion():
    numbers = [*range(6), *range(9, 15)]
    for name, frames in {"i": IMAGES, "t": TRUTH, "f": FOUND}.items():
        save(name, frames, numbers)
    run("calibrate t --images i --predictions f -o real.json")
    triples = list(zip(IMAGES, FOUND, TRUTH, strict=True))
    expected = mg.fit_gain([[*triples[:6], *[(None, None, None)] * 3, *triples[6:]]])
    assert mg.GainSchedule.load("real.json").sweep == expected.sweep
    run("calibrate t --noise 30 -o simulated.json")
    expected = mg.calibrate_gain([TRUTH[:6], TRUTH[6:]], noise=30)
    assert mg.GainSchedule.load("simulated.json").sweep == expected.sweep


def save_stack(path, frames):
    if path.endswith(".npy"):
        np.save(path, frames)
    else:
        first, *rest = map(Image.fromarray, frames)
        first.save(path, save_all=True, append_images=rest)


@pytest.mark.parametrize("suffix", ["npy", "tif"])
def test_a_stack_is_filtered_and_calibrated_on_as_its_frames_are(suffix):
    for name, frames in {"i": IMAGES, "t": TRUTH, "f": FOUND}.items():
        save_stack(f"{name}.{suffix}", frames)
    run(f"filter f.{suffix} out --stack frames --schedule schedule.json --images i.{suffix}")
    expected = filtered(mg.ShapeFilter(SCHEDULE), FOUND, IMAGES)
    np.testing.assert_array_equal(load("out") > 0, expected)
    real = f"calibrate t.{suffix} --images i.{suffix} --predictions f.{suffix} --stack frames"
    assert run(real) == run("calibrate truth --images images --predictions found")
    assert run(f"calibrate t.{suffix} --stack frames --noise 30") == run(
        "calibrate truth --noise 30"
    )


@pytest.mark.parametrize("name", ["soft.tif", "soft.npy"])
def test_a_stack_of_probabilities_is_never_cut_to_its_first_page(name):
    soft = list(map(mg.BayesianSegmenter().probability, IMAGES))
    save_stack(name, soft)
    assert "--stack frames" in run(f"filter {name} out --probabilities --gain 0.4", 2)
    run(f"filter {name} out --probabilities --gain 0.4 --stack frames")
    np.testing.assert_array_equal(load("out") > 0, filtered(mg.ShapeFilter(0.4), soft))
