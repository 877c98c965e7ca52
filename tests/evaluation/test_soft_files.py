import json
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from PIL import Image

import maskgauge as mg
from maskgauge.errors import InputError
from soft_masks import blobs, stored_as

TRUES, ALPHAS = np.stack([blobs((48, 80), seed, noise=0.1) for seed in range(5)], 1)
PHOTO = np.random.default_rng(0).integers(0, 256, (48, 80, 3), "u1")
SOFT = ["matte", "saliency"]


def save(folder, frames, form=lambda x: x, suffix="png"):
    folder.mkdir(parents=True)
    for index, frame in enumerate(frames):
        path = folder / f"{index:03}.{suffix}"
        np.save(path, form(frame)) if suffix == "npy" else Image.fromarray(form(frame)).save(path)
    return folder


@pytest.fixture
def truth(tmp_path):
    return save(tmp_path / "truth", TRUES)


def expected(metrics=SOFT, **options):
    summary = mg.score_sequence(TRUES, ALPHAS, metrics, **options).summary()
    return pytest.approx(dict(summary), rel=1e-5, abs=1e-6)


@pytest.mark.parametrize(
    ("form", "suffix"),
    [
        (lambda x: x, "png"),
        (lambda x: np.dstack([x] * 3), "png"),
        (lambda x: np.dstack([x, x, x, 0 * x + 255]), "png"),
        (lambda x: np.dstack([PHOTO, x]), "png"),
        (lambda x: np.dstack([(x > 0) * np.uint8(255), x]), "png"),
        (lambda x: stored_as(x, "u2"), "png"),
        (lambda x: stored_as(x, "f4"), "tif"),
        (lambda x: stored_as(x, "f8"), "npy"),
    ],
)
def test_levels_come_from_grey_or_alpha_in_any_type(tmp_path, truth, form, suffix):
    report = mg.evaluate(truth, save(tmp_path / "alpha", ALPHAS, form, suffix), SOFT)
    assert report.summary() == expected()


def test_a_stack_and_a_video(tmp_path, truth):
    tifffile.imwrite(tmp_path / "alpha.tif", ALPHAS, photometric="minisblack")
    assert mg.evaluate(truth, tmp_path / "alpha.tif", SOFT, stack="frames").summary() == expected()
    av = pytest.importorskip("av")
    for form, stored in (("gray", "gray"), ("rgba", "bgra")):
        with av.open(tmp_path / f"{form}.mkv", "w") as video:
            stream = video.add_stream("ffv1", 25, width=80, height=48, pix_fmt=stored)
            for alpha in ALPHAS:
                pixels = alpha if form == "gray" else np.dstack([PHOTO, alpha])
                video.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, form)))
            video.mux(stream.encode())
        assert mg.evaluate(truth, tmp_path / f"{form}.mkv", SOFT).summary() == expected()


def test_trimaps_and_hard_families(tmp_path, truth):
    alpha = save(tmp_path / "alpha", ALPHAS)
    trimaps = np.select([TRUES < 30, TRUES > 220], [0, 255], 128).astype("u1")
    options = {"threshold": 0.3, "trimap": save(tmp_path / "trimaps", trimaps)}
    report = mg.evaluate(truth, alpha, ["matte", "overlap"], **options)
    assert report.summary() == expected(["matte", "overlap"], threshold=0.3, trimap=trimaps)
    assert report["iou"].tolist() == mg.evaluate(truth, alpha, threshold=0.3)["iou"].tolist()
    (tmp_path / "trimaps/002.png").unlink()
    with pytest.raises(InputError, match=r"(?s)trimaps does not pair.*002"):
        mg.evaluate(truth, alpha, ["matte", "overlap"], **options)


def test_threads_and_resuming_change_no_bit(tmp_path):
    paths = [save(tmp_path / x, np.tile(y, (12, 1, 1))) for x, y in (("a", TRUES), ("b", ALPHAS))]
    first = mg.evaluate(*paths, SOFT, threads=1)
    for _ in range(2):
        again = mg.evaluate(*paths, SOFT, threads=3, resume=tmp_path / "kept")
        assert again.summary() == first.summary()
        assert again["dtssd"].tolist() == first["dtssd"].tolist()


def test_curves_are_pooled_over_stills_and_survive_saving(tmp_path, truth):
    report = mg.evaluate(truth, save(tmp_path / "maps", ALPHAS), "saliency", stills=True)
    scorer = mg.Scorer("saliency")
    batch = mg.merge({"batch": scorer.update_batch(TRUES, ALPHAS)})
    report.save(tmp_path / "report.json")
    for each in (report, batch, mg.Report.load(tmp_path / "report.json")):
        assert each.summary() == pytest.approx(dict(scorer.summary()))
        assert each.curves()["e"] == pytest.approx(scorer.summary().curves["e"])
    assert report.classes()["max_f"].tolist() == [report.summary()["max_f"]]
    assert report.select(["001"]).summary()["max_f"] == report["max_f"][1]


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(("dtype", "suffix"), [("u2", "png"), ("f4", "npy"), ("i4", "npy")])
def test_the_advice_on_a_doubtful_white_is_right(tmp_path, side, dtype, suffix):
    paths = [
        save(
            tmp_path / str(index), frames.astype(dtype) if index == side else frames, suffix=suffix
        )
        for index, frames in enumerate((TRUES, ALPHAS))
    ]
    with pytest.raises(InputError) as refused:
        mg.evaluate(*paths, "matte")
    advice = refused.value.remedies[0].keywords
    assert mg.evaluate(*paths, "matte", **advice).summary() == expected("matte")


@pytest.mark.parametrize(
    ("form", "suffix", "options", "message"),
    [
        (lambda x: x / 25 - 5, "npy", {}, "logits"),
        (lambda x: np.where(x > 9, np.nan, 0), "npy", {}, "NaN"),
        (lambda x: PHOTO, "png", {}, "several colours"),
        (lambda x: x, "png", {"metrics": ["matte", "overlap"]}, "threshold=0.5"),
        (lambda x: x, "png", {"protocol": "davis"}, "protocol"),
    ],
)
def test_refusals(tmp_path, truth, form, suffix, options, message):
    alpha = save(tmp_path / "alpha", ALPHAS, form, suffix)
    with pytest.raises(InputError, match=message):
        mg.evaluate(truth, alpha, **{"metrics": "matte", **options})


def test_compare_gates_and_the_page(tmp_path, truth):
    good, bad = save(tmp_path / "good", ALPHAS), save(tmp_path / "bad", np.roll(ALPHAS, 3, 2))

    def run(*arguments):
        command = [sys.executable, "-m", "maskgauge", *map(str, arguments), "--stills"]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    done = run("compare", truth, bad, good, "--by", "max_f", "--html", "page.html")
    assert done.returncode == 0, done.stderr
    assert done.stdout.index("good") < done.stdout.index("bad")
    assert "No picture" not in (tmp_path / "page.html").read_text()
    score = ["score", truth, good, "--metrics", "matte", "--json", "a.json", "--require"]
    assert run(*score, "mad<500").returncode == 0
    assert run(*score, "mad<0.01").returncode == 1
    assert json.loads((tmp_path / "a.json").read_text())["summary"]["dtssd"] == 0


def test_pictures_show_the_sign_of_the_difference(tmp_path):
    figure = pytest.importorskip("matplotlib.figure").Figure
    from maskgauge import plot

    true, alpha = np.full((2, 20, 30), 200, "u1")
    alpha[0], alpha[1], alpha[2] = 150, 0, 255
    paths = save(tmp_path / "true", [true]), save(tmp_path / "alpha", [alpha])
    report = mg.evaluate(*paths, [*SOFT, "overlap"], threshold=0.5)
    drawn = plot.difference(true, alpha, ax=figure().subplots()).images[0].get_array().astype(int)
    faint, lost, opaque = drawn[:3, 0]
    assert faint[0] > faint[2]
    assert opaque[2] > opaque[0]
    assert lost.sum() < faint.sum()
    assert (plot.moment(report, ax=figure().subplots()).images[0].get_array() == drawn).all()
    line = plot.curves(report, "f", ax=figure().subplots()).lines[0]
    assert line.get_ydata().tolist() == report.curves()["f"].tolist()


@pytest.mark.parametrize("dtype", ["u1", "u2", "f2", "f4", "f8"])
@pytest.mark.parametrize("count", [3, 300])
def test_a_sweep_by_histogram_equals_cutting_each_time(dtype, count):
    trues, levels = (TRUES[:2] > 127) * 1, stored_as(ALPHAS[:2], dtype)
    trues[:, :3] = 9
    thresholds = np.random.default_rng(0).permutation(np.arange(1, count + 1) / count)
    options = {"metrics": "overlap", "ignore": 9, "valid": PHOTO[..., 0] > 30}
    tuning = mg.sweep(trues, levels, thresholds, "iou", **options)
    for name, setting in list(tuning.parameters.items())[:: 1 + count // 20]:
        level = float(setting["threshold"]) * {"u1": 255, "u2": 65535}.get(dtype, 1)
        table = mg.score_sequence(trues, levels >= level, **options)
        assert tuning.reports[name].summary() == table.summary()
