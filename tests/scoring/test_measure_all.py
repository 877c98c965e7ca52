"""Frames that are measured in batches score as a stream does, however they are cut."""

import pickle

import numpy as np
import pytest

from maskgauge import _core

COUNT = 13


@pytest.fixture(scope="module")
def frames():
    rng = np.random.default_rng(0)
    y, x = np.ogrid[:300, :400]
    made = []
    for step in range(COUNT):
        reference = np.zeros((300, 400), np.uint8)
        reference[np.hypot(y - 120, x - 90 - 7 * step) < 60] = 1
        reference[220:280, 200 : 260 + 3 * step] = 2 * (step % 5 != 3)
        made.append((reference, np.roll(reference, rng.integers(-9, 10, 2), (0, 1)), None))
    return made


def rows_of(scorer):
    return {name: column.tolist() for name, column in scorer.take_rows()[0].items()}


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("size", [1, 2, 5, COUNT])
@pytest.mark.parametrize("lead_in", [False, True])
def test_any_cut_gives_the_rows_of_a_stream(frames, threads, size, lead_in):
    gauge = _core.Gauge(None, "all", threads=threads)
    numbers = [step + (step > 6) for step in range(COUNT)]
    stream, ledger = _core.Scorer(gauge), _core.Scorer(gauge)
    for frame, number in zip(frames, numbers, strict=True):
        stream.push(*frame, number)

    marked = [(*frame, step != 7) for step, frame in enumerate(frames)]
    trace = _core.Trace()
    for start in range(0, COUNT, size):
        if lead_in and start > 0:
            batch = gauge.measure_all(marked[start - 1 : start + size], lead_in=True)
        else:
            batch = gauge.measure_all(marked[start : start + size], trace)
        batch = pickle.loads(pickle.dumps(batch))
        for index in range(len(batch)):
            ledger.record(batch[index], numbers[start + index])
    assert rows_of(ledger) == rows_of(stream)


def test_pickles_in_mid_stream_keep_the_last_frame(frames):
    gauge = _core.Gauge(None, "all")
    stream, ledger = _core.Scorer(gauge), _core.Scorer(gauge)
    for frame in frames:
        stream.push(*frame)
        ledger = pickle.loads(pickle.dumps(ledger))
        ledger.record(pickle.loads(pickle.dumps(gauge.measure(*frame))))
        assert rows_of(ledger) == rows_of(stream)


def test_an_error_says_which_frame(frames):
    marked = [(*frame, True) for frame in frames]
    marked[4] = (frames[4][0], frames[4][1][1:], None, True)
    with pytest.raises(_core.FrameError, match="shape") as caught:
        _core.Gauge(None, "all").measure_all(marked)
    assert pickle.loads(pickle.dumps(caught.value)).index == 4
