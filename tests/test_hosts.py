"""What long-running programs do to a library: threads, processes, and too little memory."""

import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import maskgauge as mg

FAMILIES = ["overlap", "perceptual", "sobolev", "laplace", "boundary", "boundary_iou", "surface"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def disc(side, shift=0):
    y, x = np.ogrid[:side, :side]
    return np.hypot(y - side / 2, x - side / 2 - shift) < side / 3


def threaded_call(shift):
    """Large enough for the core to start threads."""
    mask = disc(1500, shift)
    scorer = mg.Scorer(threads=2)
    scorer.update(disc(1500), mask)
    return mg.signed_distance(mask, threads=2).sum(), scorer


def run_script(code):
    """Runs `code` in a process of its own, where memory() gives its address space in bytes."""
    start = """if True:
        import resource
        import numpy as np, pytest, maskgauge as mg
        def memory():
            with open("/proc/self/statm") as file:
                return int(file.read().split()[0]) * resource.getpagesize()
    """
    done = subprocess.run([sys.executable, "-c", start + code], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "survived\n"), done.stderr


def at_once(task):
    barrier = threading.Barrier(8)

    def started_together(index):
        barrier.wait()
        return task(index)

    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(started_together, range(8)))


def test_eight_threads_get_the_results_of_one():
    reference = mg.Reference(disc(200))

    def task(index):
        scorer, shapes, results = mg.Scorer(FAMILIES), mg.ShapeFilter(0.5), []
        for frame in range(10):
            mask = disc(200, index + frame)
            distance = mg.edt(mask)
            results += [
                dict(scorer.update(reference, mask)),
                dict(mg.score(reference, mask, FAMILIES)),
                distance.tobytes(),
                mg.bhattacharyya(distance, reference),
                shapes.update(mask).probability.tobytes(),
            ]
        return results

    assert at_once(task) == [task(index) for index in range(8)]


def test_threads_that_share_a_scorer_lose_no_frame():
    scorer, reference, prediction = mg.Scorer(["overlap", "surface"]), disc(300), disc(300, 4)
    expected = dict(mg.score(reference, prediction, ["overlap", "surface"]))
    results = at_once(lambda _: [dict(scorer.update(reference, prediction)) for _ in range(50)])
    assert results == [[expected] * 50] * 8
    assert scorer.summary().frames == 400


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_finish_after_a_threaded_call_in_the_parent(method):
    expected = [threaded_call(shift) for shift in (1, 2)]
    with multiprocessing.get_context(method).Pool(2) as pool:
        results = pool.map_async(threaded_call, (1, 2)).get(timeout=120)
    for (total, scorer), (expected_total, expected_scorer) in zip(results, expected, strict=True):
        assert total == expected_total
        assert dict(scorer.summary()) == dict(expected_scorer.summary())


@linux_only
def test_a_memory_cap_gives_memory_error_and_the_next_call_works():
    run_script("""
        small = np.eye(50, dtype=bool)
        large = np.zeros((6000, 6000), bool)
        large[1:-1, 1:-1] = True
        dot = np.zeros_like(large)
        dot[3000, 3000] = True
        scorer = mg.Scorer(["perceptual", "laplace"], threads=2)
        expected = dict(scorer.update(small, small[::-1]))

        limits = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (memory() + 30_000_000, limits[1]))
        for call in (
            lambda: mg.edt(large),
            lambda: mg.score(large, dot, [mg.Sobolev(band=None), "laplace"], threads=2),
            lambda: scorer.update(large, dot),
        ):
            with pytest.raises(MemoryError):
                call()
            assert mg.score(small, small)["quality"] == 1
        assert dict(scorer.update(small, small[::-1])) == expected
        assert scorer.summary().frames == 2
        print("survived")
    """)


@linux_only
def test_work_gets_done_when_no_thread_can_start():
    run_script("""
        mask = np.ones((1500, 1500), bool)
        mask[7, 9] = False
        expected, out = mg.edt(mask, threads=1), np.empty(mask.shape, np.float32)
        limits = resource.getrlimit(resource.RLIMIT_AS)
        # Less than a thread's stack.
        resource.setrlimit(resource.RLIMIT_AS, (memory() + 4_000_000, limits[1]))
        mg.edt(mask, out=out, threads=4)
        resource.setrlimit(resource.RLIMIT_AS, limits)
        assert np.array_equal(out, expected)
        print("survived")
    """)


@linux_only
def test_memory_stays_flat_over_many_frames():
    run_script("""
        masks = np.random.default_rng(0).random((16, 8, 8)) < 0.5
        scorer = mg.Scorer()
        def stream(frames):
            for frame in range(frames):
                scorer.update(masks[frame % 16], masks[frame % 15])
                if frame % 100 == 0:
                    scorer.end_sequence()
            return memory()
        before = stream(1000)
        assert stream(100_000) - before < 400_000
        print("survived")
    """)


@pytest.mark.parametrize(
    "call",
    [
        mg.edt,
        mg.signed_distance,
        mg.Reference,
        lambda huge: mg.score(huge, huge),
        lambda huge: mg.score_labels(huge, huge),
        lambda huge: mg.score_sequence([huge], [huge]),
        lambda huge: mg.Scorer().update(huge, huge),
        lambda huge: mg.laplace_field(huge, huge),
        lambda huge: mg.bhattacharyya(huge, huge),
        lambda huge: mg.ShapeFilter(0.5).update(huge),
    ],
)
@pytest.mark.parametrize("shape", [(2**16, 2**15), (2**25, 2**25)])
def test_an_image_past_the_limit_is_refused(call, shape):
    with pytest.raises(ValueError, match=r"limit of 2\^31 - 1 pixels"):
        call(np.broadcast_to(np.uint8(1), shape))


def test_an_image_just_within_the_limit_is_right():
    row = np.zeros(2**15, np.uint8)
    row[-1] = 1
    reference = np.broadcast_to(row, (2**16 - 1, 2**15))
    prediction = np.broadcast_to(np.roll(row, -3), reference.shape)
    scores = mg.score(reference, prediction, ["overlap", "surface"])
    assert (scores["fp"], scores["tn"]) == (2**16 - 1, (2**16 - 1) * (2**15 - 2))
    assert scores["hausdorff"] == 3
