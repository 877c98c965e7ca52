"""maskgauge contrast and maskgauge characterize."""

import csv
import json
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import maskgauge as mg
from maskgauge.cli import main

MASKS = [mask[::2, ::2] for mask in mg.builtin_shapes()[12:]]
IMAGES = [
    mg.noisy_image(mask, 6 + 2 * index, seed=index).round().clip(0, 255).astype("u1")
    for index, mask in enumerate(MASKS)
]
PREDICTIONS = list(map(mg.BayesianSegmenter(), IMAGES))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    for name, arrays in {"images": IMAGES, "truth": MASKS, "found": PREDICTIONS}.items():
        (tmp_path / name / "=clip").mkdir(parents=True)
        for index, array in enumerate(arrays):
            Image.fromarray(array).save(tmp_path / name / f"=clip/{index}.png")
    return tmp_path


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout if status == 0 else result.stderr


def column(name, kind=float):
    with open("out.csv") as file:
        return [kind(row[name]) for row in csv.DictReader(file)]


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--margin 5 --bins 9 --range 50,200", {"margin": 5, "bins": 9, "range": (50, 200)}),
    ],
)
def test_contrast_of_each_frame(folder, flags, options):
    output = run(f"contrast images truth --csv out.csv --json out.json {flags}")
    betas = [mg.bhattacharyya(*pair, **options) for pair in zip(IMAGES, MASKS, strict=True)]
    assert (
        column("beta") == json.loads((folder / "out.json").read_text())["frames"]["beta"] == betas
    )
    assert column("frame", int) == list(range(12))
    assert set(column("sequence", str)) == {"'=clip"}
    assert f"{betas[5]:.4f}" in output


@pytest.mark.parametrize(
    "image", [IMAGES[3] + np.uint16(3000), IMAGES[3] / np.float32(255), np.dstack(IMAGES[3:6])]
)
def test_deep_and_colour_files(image):
    Image.fromarray(image).save("one.tif")
    run("contrast one.tif truth/=clip/3.png --csv out.csv")
    assert column("beta") == [mg.bhattacharyya(image, MASKS[3])]


@pytest.mark.filterwarnings("ignore::maskgauge.OutOfRangeWarning")
def test_expected_error_without_ground_truth():
    run("characterize truth --noise 10,15,20 -o model.json --plot model.png")
    model = mg.NoiseModel.load("model.json")
    assert repr(model) == repr(mg.characterize(MASKS, noise=[10, 15, 20]))
    assert Image.open("model.png").format == "PNG"

    Image.fromarray(np.zeros_like(MASKS[0])).save("found/=clip/11.png")
    output = run("contrast images found --model model.json --csv out.csv")
    betas = column("beta")
    assert betas[4] == mg.bhattacharyya(IMAGES[4], PREDICTIONS[4], margin=10)
    expected = model.expected_error(betas, over="prediction")
    np.testing.assert_array_equal(column("expected_laplace_mean"), expected)
    assert np.isnan(expected[11])
    assert column("in_range", str)[0:5:4] == ["False", "True"]
    assert "empty or full masks: 1; outside the model's range" in output


def test_characterize_needs_no_input():
    assert "samples: 48" in run("characterize --noise 5,12")


def test_characterize_fits_real_triples():
    output = run("characterize truth --images images --predictions found")
    assert output.rstrip() == repr(mg.NoiseModel.fit(zip(IMAGES, PREDICTIONS, MASKS, strict=True)))


def test_a_segmenter_from_the_current_folder(folder):
    (folder / "my_cuts.py").write_text(
        "good = lambda image: image > 128\nbad = lambda image: 1 / 0"
    )
    output = run("characterize truth --most 2 --noise 2 --segmenter my_cuts:good")
    assert "segmenter: my_cuts:good" in output
    assert "ZeroDivisionError" in run("characterize truth --segmenter my_cuts:bad", 2)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("contrast images nowhere", "nowhere"),
        ("contrast images truth --margin 0", "margin"),
        ("contrast images truth --range 5", "2 numbers"),
        ("contrast images truth --score sobolev", "needs --model"),
        ("contrast images truth --model m.json --bins 8", "leave out --bins"),
        ("contrast images truth --model images/=clip/0.png", "not valid JSON"),
        ("contrast images truth --csv no/out.csv", "cannot write"),
        ("contrast truth images", "--threshold"),
        ("characterize --noise -1", "noise"),
        ("characterize --inside 118,0", "are the same"),
        ("characterize --segmenter otsu", "module:function"),
        ("characterize --plot model.txt", ".png"),
        ("characterize truth --images images", "--predictions"),
        ("characterize truth --images images --predictions found --seed 1", "leave out --seed"),
    ],
)
def test_bad_input(line, message):
    assert message in run(line, 2)


def test_a_missing_or_misfit_frame_is_named(folder):
    fit = "characterize truth --images images --predictions found"
    Image.fromarray(IMAGES[0][1:]).save("images/=clip/7.png")
    for line in ("contrast images truth", fit):
        assert "7.png" in run(line, 2)
    (folder / "found/=clip/9.png").unlink()
    assert "found has no mask for:\n  =clip: 9" in run(fit, 2)


def test_stacks_give_what_folders_do():
    for name, arrays in {"images": IMAGES, "truth": MASKS, "found": PREDICTIONS}.items():
        np.save(name, arrays)
    assert "--stack frames" in run("contrast images.npy truth.npy", 2)
    run("contrast images.npy truth.npy --stack frames --csv out.csv")
    assert column("beta") == [mg.bhattacharyya(*pair) for pair in zip(IMAGES, MASKS, strict=True)]
    for line in ("truth{0} --most 3", "truth{0} --images images{0} --predictions found{0}"):
        stacked = run(f"characterize {line.format('.npy')} --stack frames")
        assert stacked == run(f"characterize {line.format('')}")
