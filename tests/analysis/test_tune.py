import numpy as np
import pytest
from PIL import Image

import maskgauge as mg
from results import bars, run, save

REFERENCES = bars([60] * 6)
RAMPS = bars([100] * 6) * np.linspace(1.015, -0.015, 104)  # 0.4 cuts it at 60 pixels.


def cut(frame, least, flip=False):
    return (frame >= least) ^ flip


def test_every_setting_gets_the_scores_of_score_sequence():
    result = mg.tune(cut, {"least": [0.2, 0.4, 0.7], "flip": [True, False]}, RAMPS, REFERENCES)
    assert result.best == {"least": 0.4, "flip": False}
    assert list(result)[:4] == ["rank", "least", "flip", "quality"]
    for name, setting in result.parameters.items():
        alone = mg.score_sequence(REFERENCES, cut(RAMPS, **setting))
        assert result.reports[name].summary() == pytest.approx(alone.summary())
    assert len(result.ranking) == 6


@pytest.mark.parametrize(("by", "best"), [("hd95", 0.4), ("fn", 0.2), ("laplace_max", 0.4)])
def test_ranks_in_the_direction_of_the_score(by, best):
    assert mg.tune(cut, {"least": [0.7, 0.2, 0.4]}, RAMPS, REFERENCES, by).best == {"least": best}


def test_iterators_and_a_segmenter_that_writes_to_its_frame():
    def spoil(frame, least):
        frame -= least
        return frame >= 0

    frames = RAMPS.copy()
    result = mg.tune(spoil, {"least": np.array([0.2, 0.4])}, iter(frames), iter(REFERENCES))
    assert (result.best, result.ranking[0].mean) == ({"least": 0.4}, 1)
    assert np.array_equal(frames, RAMPS)


def test_the_segmenter_gets_its_frames_as_they_were_given():
    def erase(image, columns):
        image.paste(0, (columns, 0, *image.size))
        return image.convert("L")

    images = [Image.fromarray(frame).convert("RGB") for frame in bars([100] * 6)]
    assert mg.tune(erase, {"columns": [9, 62]}, images, REFERENCES)["quality"][0] == 1
    grid = {"least": [0.2, 0.4]}
    for frames, segment in [
        (np.arange(6), lambda index, least: cut(RAMPS[index], least)),
        (np.stack([RAMPS] * 3, axis=-1), lambda colours, least: cut(colours[..., 1], least)),
    ]:
        assert mg.tune(segment, grid, frames, REFERENCES)["least"] == [0.4, 0.2]


def test_small_parameters_are_not_rounded_away():
    result = mg.tune(cut, {"least": [1e-5, 2e-5]}, RAMPS, REFERENCES)
    assert [line.split()[1] for line in repr(result).splitlines()[1:3]] == ["1e-05", "2e-05"]


def test_a_stateful_segmenter_is_made_anew_for_each_sequence_and_setting():
    def delayed(lag):
        seen = []
        return lambda frame: seen.append(frame) or seen[max(len(seen) - 1 - lag, 0)]

    clips = {"grows": bars([20, 40, 60]), "shrinks": bars([90, 60, 30])}
    result = mg.tune(delayed, {"lag": [1, 0]}, clips, clips, "iou", stateful=True)
    assert result.reports["lag=1"]["iou"] == pytest.approx([1, 1 / 2, 2 / 3, 1, 2 / 3, 1 / 2])
    assert (result.best, result.resampled) == ({"lag": 0}, "2 sequences")


def test_stills_have_no_temporal_term():
    frames = bars([60, 30, 60])
    result = mg.tune(cut, {"least": [1]}, frames, REFERENCES[:3], stills=True)
    (report,) = result.reports.values()
    assert np.array_equal(report["quality"], report["frame_quality"])
    assert result.resampled == "3 cases"


@pytest.mark.parametrize(
    ("grid", "frames", "error", "message"),
    [
        ({"least": 0.5}, RAMPS, TypeError, "must list"),
        ({"least": []}, RAMPS, ValueError, "no least"),
        ([0.5], RAMPS, TypeError, "grid must"),
        ({"least": range(50), "flip": range(50)}, RAMPS, ValueError, "limit is 1024"),
        ({"least": [0.5]}, RAMPS[:2], ValueError, "frames ends after 2"),
        ({"least": [0.5]}, {"a": RAMPS}, ValueError, "name the same"),
        ({"least": [0.5]}, RAMPS[:, :3], ValueError, "frame 0 of sequence, with least=0.5"),
    ],
)
def test_bad_arguments(grid, frames, error, message):
    with pytest.raises(error, match=message):
        mg.tune(cut, grid, frames, REFERENCES)


def test_sweep_of_floats_levels_and_files_agree(tmp_path):
    levels = np.rint(255 * RAMPS).astype(np.uint8)
    paths = save(tmp_path / "truth", {"s": REFERENCES}), save(tmp_path / "soft", {"s": levels})
    results = mg.sweep(REFERENCES, RAMPS), mg.sweep(REFERENCES, levels), mg.sweep(*paths)
    assert [each.best for each in results] == [{"threshold": 0.4}] * 3
    assert results[1]["quality"] == pytest.approx(results[2]["quality"])

    result = run("sweep", *paths, "--thresholds", "0.1:0.7:0.3", "--by", "hd95")
    assert [line.split()[:3] for line in result.stdout.splitlines()[:2]] == [
        ["rank", "threshold", "hd95"],
        ["1", "0.4", "0.0000"],
    ]
    assert len(result.stdout.splitlines()) == 6
    assert result.stdout.splitlines()[-1].startswith("reference: ")
    for bad in ("0:1:0", "1:0:0.1", "0:1:1e-9", "a", "0.5,nan"):
        result = run("sweep", *paths, "--thresholds", bad)
        assert (result.exit_code, "thresholds" in result.stderr) == (2, True)


@pytest.mark.parametrize("dtype", ["f4", "i8", "u2"])
def test_sweep_refuses_shares_for_grey_levels_in_a_type_with_another_white(dtype):
    levels = (255 * RAMPS).astype("u1")
    with pytest.raises(ValueError, match=r"white=255"):
        mg.sweep(REFERENCES, levels.astype(dtype))
    wide, narrow = (mg.sweep(REFERENCES, x, [64, 128]) for x in (levels.astype(dtype), levels))
    assert wide.ranking == narrow.ranking


def test_sweep_refuses_thresholds_that_nothing_could_reach():
    with pytest.raises(ValueError, match="white=1"):
        mg.sweep(REFERENCES, (RAMPS > 0.5).astype("u1"))
    with pytest.raises(ValueError, match="threshold of at most 1"):
        mg.sweep(REFERENCES, RAMPS, [64, 128])


def test_sweep_refuses_nan_and_no_frames():
    with pytest.raises(ValueError, match="NaN"):
        mg.sweep(REFERENCES, RAMPS * np.nan)
    with pytest.raises(ValueError, match="at least one frame"):
        mg.sweep([], [])
