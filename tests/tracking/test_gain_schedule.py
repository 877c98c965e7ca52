"""GainSchedule, calibrate_gain and fit_gain."""

import json
import pickle
import threading
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import maskgauge as mg

SEQUENCES = [[mask[::2, ::2] for mask in masks] for masks in mg.builtin_sequences(2, 12)]
NOISE = [6, 20, 45]
FIXTURE = Path(__file__).parents[1] / "fixtures/gain-schedule-1.json"


@pytest.fixture(scope="module")
def schedule():
    return mg.calibrate_gain(SEQUENCES, noise=NOISE, seed=1)


def footage(masks, noise, seed):
    segment = mg.BayesianSegmenter()
    for frame, mask in enumerate(masks):
        image = mg.noisy_image(mask, noise[frame % len(noise)], seed=(seed, frame))
        yield image, segment(image), mask


def test_a_schedule_is_linear_between_knots_and_level_beyond():
    schedule = mg.GainSchedule([0.5, 0.7, 0.9], [0.9, 0.5, 0.3])
    assert schedule([0, 0.5, 0.6, 0.85, 1]) == pytest.approx([0.9, 0.9, 0.7, 0.35, 0.3])
    assert type(schedule(0.6)) is float
    assert schedule(np.nan) == 0.9
    with pytest.raises(ValueError, match="beta"):
        schedule(45)


@pytest.mark.parametrize(
    ("contrasts", "gains", "message"),
    [
        ([0.5, 0.9], [0.3, 0.4], "never rise"),
        ([0.9, 0.5], [1, 0.4], "must rise"),
        ([0.5], [1, 0.4], "one gain for each"),
        ([], [], "at least one"),
        ([0.5], [1.5], "gains"),
        ([np.nan], [1], "contrasts"),
        (0.5, 1, "list of numbers"),
    ],
)
def test_bad_knots_are_refused(contrasts, gains, message):
    with pytest.raises(ValueError, match=message):
        mg.GainSchedule(contrasts, gains)


def test_the_calibrated_gain_falls_with_contrast(schedule):
    assert (np.diff(schedule(np.linspace(0, 1, 101))) <= 0).all()
    assert schedule(0.3) >= 0.85
    assert schedule(0.98) <= 0.4
    closed_form = np.exp(-(20**2) / (8 * np.square(NOISE)))
    assert schedule.contrasts[1:] == pytest.approx(closed_form[1:], abs=0.03)
    assert schedule.settings["segmenter"].startswith("BayesianSegmenter")


def test_the_sweep_holds_the_laplace_error_at_each_gain():
    triples = list(footage(SEQUENCES[0], [30], 0))
    found = mg.fit_gain([triples], gains=[0.3, 1])
    errors = []
    for gain in (0.3, 1):
        tracker = mg.ShapeFilter(gain)
        pairs = [(truth, tracker.update(mask).mask) for _, mask, truth in triples]
        errors.append(np.mean([mg.score(*x, ["laplace"])["laplace_mean"] for x in pairs[1:]]))
    assert found.sweep.errors[0] == pytest.approx(errors)
    assert found.gains == (0.3,)


def test_real_triples_give_a_falling_schedule():
    noise = [6] * 6 + [40] * 6
    found = mg.fit_gain(footage(masks + masks[::-1], noise, n) for n, masks in enumerate(SEQUENCES))
    assert found(0.3) >= 0.85 > 0.55 >= found(0.98)


def test_the_adaptive_gain_beats_fixed_ones_and_leaves_clean_frames_alone(schedule):
    noise = np.array([8] * 10 + [45] * 6 + [8] * 4 + [28] * 4)
    masks = [mask[::2, ::2] for mask in mg.builtin_sequences(1, 24, bend=3, seed=5)[0]]
    triples = list(footage(masks, noise, 7))

    def errors(gain):
        tracker = mg.ShapeFilter(gain)
        steps = (tracker.update(mask, image).mask for image, mask, _ in triples)
        return mg.score_sequence(masks, steps, ["laplace"])["laplace_mean"]

    adaptive, unfiltered = errors(schedule), errors(1)
    assert adaptive.mean() < 0.5 * unfiltered.mean()
    assert adaptive.mean() < min(errors(gain).mean() for gain in (0.2, 0.4, 0.7))
    assert adaptive[noise == 8].mean() <= 1.05 * unfiltered[noise == 8].mean()


def test_a_seed_repeats_at_any_thread_count_even_with_a_stateful_segmenter():
    def calibrated(threads, seed=0):
        random = np.random.default_rng(0)

        def segment(image):
            assert threading.current_thread() is threading.main_thread()
            image += random.normal(0, 5, image.shape)
            return mg.BayesianSegmenter().probability(image)

        return mg.calibrate_gain(SEQUENCES[:1], segment, noise=[25], seed=seed, threads=threads)

    assert calibrated(1) == calibrated(3)
    assert calibrated(1).sweep != calibrated(1, seed=1).sweep


def test_progress_counts_every_frame():
    calls = []
    mg.calibrate_gain(SEQUENCES, noise=[8], gains=[1], progress=lambda *call: calls.append(call))
    assert calls == [(done, 24) for done in range(1, 25)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sequences": SEQUENCES[0]}, r"sequences\[0\]\[0\].*list of sequences"),
        ({"sequences": [[np.eye(4), np.eye(5)]]}, r"sequences\[0\]\[1\]"),
        ({"sequences": [[np.arange(9).reshape(3, 3)]]}, r"sequences\[0\]\[0\]"),
        ({"sequences": []}, "nothing to calibrate on"),
        ({"sequences": [np.zeros((5, 9, 9))], "noise": [1]}, "nothing to calibrate on"),
        ({"segmenter": lambda image: image}, "segmenter"),
        ({"segmenter": lambda image: image[1:] > 0}, "segmenter"),
        ({"segmenter": lambda image: None}, "segmenter"),
        ({"gains": []}, "gains"),
        ({"gains": [2]}, "gains"),
        ({"noise": [-1]}, "noise"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_calibrations_are_refused(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mg.calibrate_gain(**{"sequences": SEQUENCES, **arguments})


def test_a_flat_list_of_triples_is_refused():
    with pytest.raises(ValueError, match="list of sequences"):
        mg.fit_gain(list(footage(SEQUENCES[0], [8], 0)))


def test_it_survives_a_file_and_a_pickle(schedule, tmp_path):
    own = mg.GainSchedule([0.5], [0.5], contrast=mg.Contrast(margin=None, bins=8, range=(0, 9)))
    for each in (schedule, own):
        each.save(tmp_path / "schedule.json")
        assert mg.GainSchedule.load(tmp_path / "schedule.json") == each
        assert pickle.loads(pickle.dumps(each)) == each


def test_format_1_still_opens():
    schedule = mg.GainSchedule.load(FIXTURE)
    assert schedule(0.7) == pytest.approx(0.65)
    assert schedule.contrast == mg.Contrast(margin=10)
    assert schedule.sweep.best_gains() == [1, 0.3]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "upgrade"),
        ({"kind": "noise model"}, "not a maskgauge gain schedule"),
        ({"gains": [0.3, 1]}, "damaged.*never rise"),
        ({"gains": ["a", None]}, "damaged"),
        ({"contrast": {"margin": -1}}, "damaged"),
        ({"settings": {"k21": "high"}}, "damaged"),
        ({"sweep": {"contrasts": [1], "gains": [1], "errors": []}}, "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_named(tmp_path, change, message):
    (tmp_path / "bad.json").write_text(json.dumps(json.loads(FIXTURE.read_text()) | change))
    with pytest.raises(ValueError, match=f"bad.json.*{message}"):
        mg.GainSchedule.load(tmp_path / "bad.json")


def test_plot_draws_the_schedule_and_the_best_gains(schedule):
    curve, best = schedule.plot(Figure().subplots()).lines
    assert curve.get_ydata() == pytest.approx(schedule(curve.get_xdata()))
    assert list(best.get_ydata()) == schedule.sweep.best_gains()


def test_the_filter_takes_the_deformation_gains_of_its_schedule():
    schedule = mg.GainSchedule([0], [0.3], settings={"k21": 0, "k22": 0})
    triples = list(footage(SEQUENCES[0], [8], 0))
    for options, bends in [({}, False), ({"k22": 0.5}, True)]:
        tracker = mg.ShapeFilter(schedule, **options)
        steps = [tracker.update(mask, image) for image, mask, _ in triples]
        assert steps[-1].deformation.any() == bends
