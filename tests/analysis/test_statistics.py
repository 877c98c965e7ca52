"""By simulation: intervals cover, and tests hold their level."""

import numpy as np
import pytest
from scipy import signal, stats

from maskgauge.analysis.statistics import (
    BLOCKS,
    DRIFT_ALLOWANCE,
    Resampler,
    correlation_time,
    holm,
    is_long_enough,
)

TRIALS = 1000
# Frames, and the correlation of neighbours.
LONG_SERIES = [(100, 0), (400, 0.8), (2000, 0.95)]
SERIES = [*LONG_SERIES, (100, 0.5), (100, 0.8), (200, 0.8), (400, 0.95)]
SERIES_TRIALS = 2000
# How to draw the scores of sequences, and their true mean.
SCORES = {
    "normal": (lambda rng, size: rng.normal(0.8, 0.05, size), 0.8),
    "skewed": (lambda rng, size: rng.beta(3, 0.5, size), 3 / 3.5),
}


def coverage(values, truth):
    below, above = Resampler(values.shape[1]).margins(values)
    means = values.mean(axis=1)
    return np.mean((means - below <= truth) & (truth <= means + above))


def p_values(differences):
    return Resampler(differences.shape[1]).p_values(differences, differences.mean(axis=1))


@pytest.mark.parametrize("sequences", [2, 3, 5, 10, 30])
@pytest.mark.parametrize("kind", SCORES)
def test_intervals_cover(kind, sequences):
    draw, truth = SCORES[kind]
    share = coverage(draw(np.random.default_rng(1), (TRIALS, sequences)), truth)
    print(f"{kind}, {sequences} sequences: {share:.1%} covered")
    assert share >= (0.93 if kind == "normal" else 0.91 if sequences > 2 else 0.85)
    assert share <= (0.98 if sequences >= 10 else 0.999)


@pytest.mark.parametrize("sequences", [2, 3, 5, 10, 30])
@pytest.mark.parametrize("kind", SCORES)
def test_equal_methods_are_seldom_told_apart(kind, sequences):
    scores = SCORES[kind][0](np.random.default_rng(2), (2 * TRIALS, 4, sequences))
    first, second = np.triu_indices(4, 1)
    differences = (scores[:, first] - scores[:, second]).reshape(20, -1, sequences)
    p = np.reshape([p_values(each) for each in differences], (-1, 6))
    any_of_six = np.mean([holm(row).min() < 0.05 for row in p])
    print(f"{kind}, {sequences} sequences: {np.mean(p < 0.05):.1%}, any pair {any_of_six:.1%}")
    assert np.mean(p < 0.05) <= 0.06
    assert any_of_six <= 0.07


@pytest.mark.parametrize(
    ("sequences", "effect"), [(3, 4.5), (4, 3), (5, 2.3), (10, 1.4), (30, 0.7)]
)
def test_real_differences_are_found(sequences, effect):
    differences = np.random.default_rng(3).normal(effect, 1, (200, sequences))
    assert np.mean(p_values(differences) < 0.05) > 0.9


def correlated(frames, memory):
    """Series of variance 1, in which neighbours have the correlation `memory`."""
    noise = np.random.default_rng([4, int(1000 * memory)]).normal(size=(SERIES_TRIALS, frames))
    noise[:, 1:] *= np.sqrt(1 - memory**2)
    return signal.lfilter([1], [1, -memory], noise)


def block_tests(series):
    """The shares of the trials that get a test, that find a difference, and that miss 0."""
    tested = series[[is_long_enough(len(each), [each]) for each in series]]
    means = tested.mean(axis=1)
    blocks = np.transpose([part.mean(axis=1) for part in np.array_split(tested, BLOCKS, axis=1)])
    resampler, values = Resampler(BLOCKS), DRIFT_ALLOWANCE * blocks
    below, above = resampler.margins(values)
    apart = np.sum(resampler.p_values(values, means) < 0.05)
    missed = np.sum((means - below > 0) | (means + above < 0))
    shares = np.array([len(tested), apart, missed]) / len(series)
    print("{:.1%} tested, {:.1%} told apart, {:.1%} of intervals miss".format(*shares))
    return shares


@pytest.mark.parametrize(("frames", "memory"), SERIES)
def test_equal_methods_on_one_sequence(frames, memory):
    series = correlated(frames, memory)
    tested, apart, missed = block_tests(series)
    naive = np.mean(stats.ttest_1samp(series, 0, axis=1).pvalue < 0.05)
    print(f"frame by frame, {naive:.1%}")
    assert max(apart, missed) <= 0.05 * max(tested, 0.05)
    assert tested > 0.8 or (frames, memory) not in LONG_SERIES
    assert naive > 0.2 or not memory


@pytest.mark.parametrize("size", [0.15, 0.3, 0.5])
@pytest.mark.parametrize(("frames", "memory"), [(100, 0.98), (300, 0.99), (1000, 0.995)])
def test_a_slow_drift_under_larger_noise_is_no_finding(frames, memory, size):
    tested, apart, missed = block_tests(correlated(frames, 0) + size * correlated(frames, memory))
    assert tested > 0.5
    assert max(apart, missed) <= 0.05


@pytest.mark.parametrize(("frames", "effect"), [(100, 1), (400, 0.5)])
def test_real_differences_on_one_sequence_are_found(frames, effect):
    assert block_tests(correlated(frames, 0) + effect)[1] > 0.9


@pytest.mark.parametrize("frames", [10, 30, 70])
def test_a_short_sequence_is_never_tested(frames):
    assert not any(is_long_enough(frames, [each]) for each in correlated(frames, 0.9))


def test_a_method_that_always_wins_is_told_apart_however_unevenly():
    leads = np.array([[0.01] * 18 + [0.4, 0.5]])
    assert stats.ttest_1samp(leads[0], 0).pvalue > 0.05
    assert p_values(leads) < 0.001


def test_p_is_the_smaller_of_students_and_the_exact_randomization_tests():
    differences = np.random.default_rng(5).exponential(1, (10, 9)) ** 2 - 0.2
    exact = stats.permutation_test([differences], np.mean, permutation_type="samples", axis=1)
    smaller = np.minimum(exact.pvalue, stats.ttest_1samp(differences, 0, axis=1).pvalue)
    assert p_values(differences) == pytest.approx(smaller, rel=0.1, abs=0.006)


def test_holm():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_correlation_time():
    noise = np.random.default_rng(6).normal(size=200_000)
    assert correlation_time(signal.lfilter([1], [1, -0.9], noise)) == pytest.approx(19, rel=0.1)
    assert correlation_time(np.ones(9)) == correlation_time(np.full(3, np.nan)) == 1
