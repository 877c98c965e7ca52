"""Sharing frames among threads or an executor's workers, and taking their results in order."""

from __future__ import annotations

import math
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from maskgauge.evaluation.measure import (
    Candidate,
    Method,
    Result,
    Stretch,
    Tally,
    measure_stretches,
    mixed_sizes,
)
from maskgauge.evaluation.plan import Frames, Unit
from maskgauge.files.formats.stored import Stored

if TYPE_CHECKING:
    from concurrent.futures import Executor

Progress: TypeAlias = Callable[[int, int], None]

# Frames in a task. A thread's are few, so that all end together; a cluster's task costs 5 ms.
THREAD_FRAMES = 24
EXECUTOR_FRAMES = 256
EXECUTOR_TASKS = 2048  # in flight
# Below this many pixels the interpreter is most of a frame's cost, and threads only queue for it.
SMALL_FRAME = 1 << 16


class Job(NamedTuple):
    unit: Unit
    candidates: list[Candidate]


def _stretch(job: Job, part: slice) -> Stretch:
    def cut(frames: Frames) -> Frames:
        return Frames(frames.source, frames.items[part])

    unit = job.unit
    candidates = [each._replace(frames=cut(each.frames)) for each in job.candidates]
    given = unit.given if part.start == 0 else None
    return Stretch(cut(unit.reference), candidates, given, unit.region, unit.cases is None)


def _tasks(jobs: Sequence[Job], size: int) -> Iterator[list[Stretch]]:
    """Long units are cut and short ones joined. A volume is a task by itself."""
    task, room = [], size
    for job in jobs:
        start = 0
        while start < len(job.unit.frames):
            count = 1 if job.unit.volumes else min(room, len(job.unit.frames) - start)
            task.append(_stretch(job, slice(start, start + count)))
            start += count
            room = 0 if job.unit.volumes else room - count
            if room == 0:
                yield task
                task, room = [], size
    if task:
        yield task


def _in_order(
    executor: Executor, tasks: Iterator[list[Stretch]], window: int, *arguments: Any
) -> Iterator[list[Result]]:
    pending: deque[tuple[Any, list[Stretch]]] = deque()

    def first_result() -> list[Result]:
        future, task = pending[0]
        try:
            results: list[Result] = future.result()
        except (ValueError, TypeError, AttributeError):
            # Dask's executor unpacks a good result as an error if its worker dies just after
            # delivering it. Doing the task here settles that: a true error comes again.
            results = measure_stretches(task, *arguments)
        pending.popleft()
        return results

    try:
        for task in tasks:
            pending.append((executor.submit(measure_stretches, task, *arguments), task))
            while len(pending) >= window or (pending and pending[0][0].done()):
                yield first_result()
        while pending:
            yield first_result()
    finally:
        for future, _ in pending:
            future.cancel()


class Workers(NamedTuple):
    executor: Executor | None
    threads: int
    progress: Progress | None

    def _results(
        self, jobs: Sequence[Job], method: Method, total: int
    ) -> Generator[list[Result], None, None]:
        if self.executor is not None:
            size = max(1, min(EXECUTOR_FRAMES, total // 16))
            yield from _in_order(self.executor, _tasks(jobs, size), EXECUTOR_TASKS, method)
            return
        from concurrent.futures import ThreadPoolExecutor

        threads = min(self.threads, total)
        method = method._replace(threads=self.threads // threads)
        size = max(1, min(THREAD_FRAMES, total // (4 * threads)))
        if threads > 1 and _has_small_frames(jobs[0].unit):
            threads, size = 1, 8 * size
        # Even one thread is a pool's, so that this one hears Ctrl-C during a long frame.
        pool, stop = ThreadPoolExecutor(threads), threading.Event()
        try:
            yield from _in_order(pool, _tasks(jobs, size), 8 * threads, method, stop)
        except BaseException:
            stop.set()
            pool.shutdown(wait=False)
            raise
        pool.shutdown()

    def measure(self, jobs: Sequence[Job], method: Method) -> Generator[list[Tally], None, None]:
        """For each job in turn, a tally for each of its candidates."""
        total, done = sum(len(job.unit.frames) for job in jobs), 0
        if not total:
            return
        with closing(self._results(jobs, method, total)) as tasks:
            results = (result for task in tasks for result in task)
            for unit, candidates in jobs:
                tallies, shape, start = [Tally() for _ in candidates], None, 0
                while start < len(unit.frames):
                    result = next(results)
                    shape = shape or result.shape
                    if unit.cases is None and result.shape != shape:
                        source, items = unit.reference
                        raise mixed_sizes(source, (items[0], shape), (items[start], result.shape))
                    for tally, more in zip(tallies, result.tallies, strict=True):
                        tally.extend(more)
                    start, done = start + result.frames, done + result.frames
                    if self.progress is not None:
                        self.progress(done, total)
                yield tallies
            next(results, None)  # Lets the pool wind down.


def _has_small_frames(unit: Unit) -> bool:
    if unit.volumes:
        return False
    read = unit.reference.source.read(unit.reference.items[0])
    return (
        math.prod(read.mask.shape if isinstance(read, Stored) else read.levels.shape) < SMALL_FRAME
    )
