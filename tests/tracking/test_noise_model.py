import json
import pickle
import threading
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

import maskgauge as mg
from maskgauge.tracking.error_curve import ErrorCurve

FIXTURE = Path(__file__).parents[1] / "fixtures/noise-model-1.json"
NOISE = [5, 10, 15, 20, 25, 30]
SHAPES = [mask[::3, ::3] for mask in mg.builtin_shapes()[12:]]


@pytest.fixture(scope="module")
def model():
    return mg.characterize(SHAPES, noise=NOISE, seed=1)


def triples(seed):
    for index, mask in enumerate(SHAPES * 12):
        image = mg.noisy_image(mask, NOISE[index // 24], seed=(seed, index))
        yield image, mg.BayesianSegmenter().probability(image), mask


def assert_same(first, second):
    assert first.samples.keys() == second.samples.keys()
    for name, column in first.samples.items():
        np.testing.assert_array_equal(column, second.samples[name])
    assert repr(first) == repr(second)


@pytest.mark.parametrize("score", ["laplace_mean", "laplace_max", "sobolev"])
@pytest.mark.parametrize("over", ["reference", "prediction"])
def test_error_rises_with_beta_within_its_interval(model, score, over):
    betas = np.linspace(*model.curve(over=over).seen, 50)
    expected = model.expected_error(betas, score, over=over)
    low, high = model.interval(betas, score, over=over)
    assert (np.diff(expected) >= 0).all()
    assert expected[-1] > 5 * expected[0]
    assert ((low <= expected) & (expected <= high)).all()
    assert (model.spread(betas, score, over=over) > 0).all()


def test_a_sample_is_the_seven_steps(model):
    image = mg.noisy_image(SHAPES[0], NOISE[3], seed=(1, 3))
    prediction = mg.BayesianSegmenter()(image)
    scores = mg.score(SHAPES[0], prediction, ["sobolev", "laplace"])
    assert {name: column[3] for name, column in model.samples.items()} == {
        "shape": 0,
        "diagonal": pytest.approx(np.hypot(*SHAPES[0].shape)),
        "noise": NOISE[3],
        "beta": mg.bhattacharyya(image, SHAPES[0], margin=10),
        "prediction_beta": mg.bhattacharyya(image, prediction, margin=10),
        **{name: scores[name] for name in ("laplace_mean", "laplace_max", "sobolev")},
    }


@pytest.mark.filterwarnings("ignore::maskgauge.OutOfRangeWarning")
def test_a_fit_to_triples_agrees_with_the_simulation(model):
    fitted = mg.NoiseModel.fit(triples(7))
    low, high = model.interval(fitted.samples["beta"])
    errors = fitted.samples["laplace_mean"]
    assert 0.8 <= np.mean((low <= errors) & (errors <= high)) <= 0.97
    assert fitted.expected_error(0.7) == pytest.approx(model.expected_error(0.7), rel=0.3)


def test_the_curve_recovers_a_known_law():
    random = np.random.default_rng(0)
    beta = random.uniform(0.5, 1, 8000)
    curve = ErrorCurve.fit(beta, np.exp(4 * beta + random.normal(0, 0.5, beta.size)), 20)
    found = [curve.at(0.75, values) for values in (curve.low, curve.mean, curve.high)]
    np.testing.assert_allclose(found, np.exp(3 + np.array([-0.822, 0.125, 0.822])), rtol=0.08)


@pytest.mark.parametrize("shared", [0, 0.6, 0.9])
def test_the_interval_holds_new_objects_after_many_frames_of_a_few(shared):
    random = np.random.default_rng(0)
    new = np.exp(5 + random.normal(size=2000))
    held = []
    for _ in range(1000):
        objects, frames = random.normal(size=6).repeat(8), random.normal(size=48)
        errors = np.exp(5 + shared**0.5 * objects + (1 - shared) ** 0.5 * frames)
        curve = ErrorCurve.fit(np.zeros(48), errors, 1)
        held.append(np.mean((curve.low <= new) & (new <= curve.high)))
    assert np.mean(held) == pytest.approx(0.9, abs=0.015)


def test_a_knot_whose_samples_happen_to_agree_still_has_an_interval():
    logs = np.random.default_rng(0).normal([[2], [4], [6]], [[0], [0.4], [0.4]], (3, 500))
    curve = ErrorCurve.fit(np.repeat([0.2, 0.5, 0.8], 500), np.exp(logs).ravel(), 3)
    widths = np.log(curve.high / curve.low)
    assert widths[0] / widths[1] == pytest.approx(0.5**0.5, rel=0.1)


def test_seeded_runs_repeat_on_any_threads(model):
    for threads in (1, 3):
        assert_same(model, mg.characterize(SHAPES, noise=NOISE, seed=1, threads=threads))
    other = mg.characterize(SHAPES, noise=NOISE, seed=2)
    assert (other.samples["beta"] != model.samples["beta"]).all()


def test_a_segmenter_with_state_is_called_in_order_on_the_callers_thread():
    def run(threads):
        random, out, callers = np.random.default_rng(0), np.empty(SHAPES[0].shape, bool), set()

        def segment(image):
            callers.add(threading.current_thread())
            image[:] = ndimage.gaussian_filter(image, 2)
            return np.greater(image, random.uniform(126, 130), out=out)

        model = mg.characterize(SHAPES, segment, noise=[10], threads=threads)
        assert callers == {threading.current_thread()}
        return model

    model = run(1)
    assert_same(model, run(3))
    assert model.samples["beta"].min() > 0.5  # of the image as it was before the segmenter wrote


def test_it_says_when_asked_out_of_range(model):
    least, most = model.curve().seen
    assert model.in_range([least, most, 1, 0, np.nan]).tolist() == [True, True, False, False, False]
    with pytest.warns(mg.OutOfRangeWarning, match="outside the range"):
        assert model.expected_error(1) == model.expected_error(most)
    assert np.isnan(model.expected_error(np.nan))
    with pytest.raises(ValueError, match="from 0 to 1"):
        model.expected_error(1.5)
    with pytest.raises(ValueError, match="laplace_mean, laplace_max, sobolev"):
        model.expected_error(0.8, "iou")


def test_a_total_miss_counts_as_the_diagonal(tmp_path):
    blind = mg.characterize([np.eye(30, 40), np.zeros((9, 9))], np.zeros_like, noise=[5])
    assert set(blind.samples["shape"]) == {0}
    blind.save(tmp_path / "m.json")
    blind = mg.NoiseModel.load(tmp_path / "m.json")
    beta = blind.samples["beta"][0]
    assert (blind.expected_error(beta), blind.expected_error(beta, "sobolev")) == (50, 2500)
    with pytest.raises(ValueError, match="empty or full"):
        blind.expected_error(beta, over="prediction")


def test_the_interval_ends_at_the_largest_possible_error():
    mask = np.eye(30, 40)
    wild = mg.NoiseModel.fit((mask, mask * (index % 2), mask) for index in range(4))
    assert wild.interval(0) == pytest.approx((0, 50))


def test_noiseless_images_give_no_error():
    exact = mg.characterize(SHAPES[:1], lambda image: image > 128, noise=[0, 1])
    assert exact.expected_error(0) == 0
    assert exact.interval(0) == pytest.approx((0, 0))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"shapes": []}, "no mask"),
        ({"shapes": SHAPES[0]}, "list of masks"),
        ({"shapes": [SHAPES[0], np.diag([1, 2])]}, r"shapes\[1\] holds 2 labels"),
        ({"shapes": [np.eye(3) / 2]}, r"shapes\[0\]"),
        ({"segmenter": lambda image: image}, "segmenter gave values"),
        ({"segmenter": lambda image: image * np.nan}, "segmenter gave values"),
        ({"segmenter": lambda image: image[1:] > 0}, "segmenter gave the shape"),
        ({"segmenter": lambda image: None}, "segmenter's result"),
        ({"segmenter": 3}, "segmenter"),
        ({"noise": []}, "noise"),
        ({"noise": [5, -1]}, "noise"),
        ({"seed": 0.5}, "seed"),
        ({"repeats": 0}, "repeats"),
        ({"repeats": 1}, "needs 4 samples"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mg.characterize(**{"shapes": SHAPES[:1], "noise": [5], **change})


def test_a_bad_triple_is_named():
    good = next(triples(0))
    for bad in (good[:2], (good[0][1:], *good[1:])):
        with pytest.raises(ValueError, match="triple 1"):
            mg.NoiseModel.fit([good, bad])


def test_it_survives_saving_and_pickling(tmp_path):
    model = mg.characterize(
        SHAPES[:1], noise=[9, 20], margin=None, bins=np.int64(8), range=[0, 255]
    )
    model.save(tmp_path / "m.json")
    for copy in (mg.NoiseModel.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(model))):
        assert_same(model, copy)
        assert (copy.contrast, copy.settings) == (model.contrast, model.settings)


def test_format_1_still_opens():
    model = mg.NoiseModel.load(FIXTURE)
    stored = json.loads(FIXTURE.read_text())["curves"]["reference"]["laplace_mean"]
    np.testing.assert_allclose(model.expected_error(stored["beta"]), stored["mean"])
    assert model.contrast.margin == 10


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "upgrade"),
        ('"noise model"', '"gain schedule"', "not a maskgauge noise model"),
        ('"samples"', "", "not valid JSON"),
        ('"curves"', '"x"', "damaged"),
        ('"mean": [', '"mean": [1, ', "damaged"),
        ('"mean": [', '"mean": [-', "damaged"),
        ('"shape": [', '"shape": [0, ', "damaged"),
        ('"margin": 10.0', '"margin": "wide"', "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_named(tmp_path, old, new, message):
    path = tmp_path / "m.json"
    path.write_text(FIXTURE.read_text().replace(old, new))
    with pytest.raises(ValueError, match=f"m.json.*{message}"):
        mg.NoiseModel.load(path)


def test_the_plot_shows_the_samples_and_the_curve(model):
    from matplotlib.figure import Figure

    samples, curve = model.plot("sobolev", ax=Figure().subplots()).lines
    np.testing.assert_array_equal(samples.get_ydata(), model.samples["sobolev"])
    np.testing.assert_allclose(
        curve.get_ydata(), model.expected_error(curve.get_xdata(), "sobolev")
    )


def test_arguments_of_the_wrong_type_are_named():
    with pytest.raises(TypeError, match="shapes must be a list of masks, got int"):
        mg.characterize(5)
    with pytest.raises(TypeError, match=r"triple 0 \(image, prediction, reference\)"):
        mg.NoiseModel.fit([1, 2])
