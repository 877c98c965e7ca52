"""Sharing frames among threads or an executor's workers, and taking their results in order."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, Self, TypeAlias

from maskgauge.errors import InputError
from maskgauge.evaluation.stretch import Outcome, Stretch, measure_stretches
from maskgauge.files.sample import take_sample

Progress: TypeAlias = Callable[[int, int], None]
_Task: TypeAlias = list[Stretch]

# Frames in a task. Tasks shrink toward the end of a run, so that all workers end together.
MOST_FRAMES = 256
FEWEST_FRAMES = 8
RUN_UP_SHARE = 8  # A stretch is so many times as long as what is decoded only to reach the next.
MOST_DECODERS = 16  # threads for one video, each of which holds a frame
EXECUTOR_WORKERS = 8  # An executor does not say how many it has.
EXECUTOR_TASKS = 2048  # in flight


class Workers:
    """Measures whole clips, each given as one Stretch. Use it as a context manager."""

    def __init__(
        self, executor: Executor | None, threads: int, total: int, progress: Progress | None
    ) -> None:
        self.is_remote = executor is not None
        self._workers = EXECUTOR_WORKERS if self.is_remote else max(1, min(threads, total))
        self._window = EXECUTOR_TASKS if self.is_remote else 4 * self._workers
        self._stop = threading.Event()
        self._arguments = () if self.is_remote else (threads // self._workers, self._stop)
        # Even one thread is a pool's, so that this one hears Ctrl-C during a long frame.
        self._executor = executor or ThreadPoolExecutor(self._workers)
        self._progress, self.total = progress, total
        self._given = self._done = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._stop.set()
        if not self.is_remote:
            self._executor.shutdown(wait=failure is None, cancel_futures=True)

    def skip(self, frames: int) -> None:
        """Counts frames that need no work."""
        self._given += frames
        self._advance(frames)

    def add(self, frames: int) -> None:
        """Counts frames that are to be read once more."""
        self.total += frames

    def _advance(self, frames: int) -> None:
        self._done += frames
        if self._progress is not None:
            self._progress(self._done, self.total)

    def _task_size(self) -> int:
        if self._workers == 1:
            return MOST_FRAMES
        fewest = min(FEWEST_FRAMES, max(1, self.total // (2 * self._workers)))
        return max(fewest, min(MOST_FRAMES, (self.total - self._given) // (2 * self._workers)))

    def _share_of_threads(self, frames: int) -> int:
        """A long stretch that cannot be cut uses the idle cores within its decoder."""
        return (
            1 if self.is_remote else min(MOST_DECODERS, round(self._workers * frames / self.total))
        )

    def _cut(self, whole: Stretch) -> Iterator[Stretch | Outcome]:
        """A long clip is sampled here, so that all of its stretches get the same encodings."""
        clip, start = whole.clip, 0
        count = len(clip.frames)
        if whole.undecoded or count <= 1.5 * self._task_size():
            self._given += count
            yield whole._replace(decoders=self._share_of_threads(count))
            return
        try:
            sample = whole.sample or take_sample(clip, whole.rules, whole.keep_going)
        except InputError as error:
            self._given += count
            yield Outcome(error=error)
            return
        leads = clip.cases is None and any(method.needs_lead_in for method in whole.methods)
        while start < count:
            stop = min(start + self._task_size(), count)
            # A video's stretch ends near a key frame, or the next would decode much of it again.
            while stop < count and clip.run_up(stop - leads) * RUN_UP_SHARE > stop - start:
                stop += 1
            lead_in = leads and start > 0
            self._given += stop - start
            part = clip.part(range(start - lead_in, stop))
            decoders = self._share_of_threads(stop - start)
            yield whole._replace(clip=part, sample=sample, lead_in=lead_in, decoders=decoders)
            start = stop

    def measure(self, clips: Iterable[Stretch]) -> Iterator[Outcome]:
        """The outcome of each clip in turn. The clips are taken only as workers need them."""
        counts: deque[int] = deque()

        def stretches() -> Iterator[Stretch | Outcome]:
            for whole in clips:
                counts.append(len(whole.clip.frames))
                yield from self._cut(whole)

        outcome, frames = None, 0
        for count, part in self._in_order(self._joined(stretches())):
            count = count or counts[0]
            self._advance(count)
            if outcome is None:
                outcome = part
            else:
                outcome.extend(part)
            frames += count
            if frames == counts[0]:
                counts.popleft()
                yield outcome
                outcome, frames = None, 0

    def _joined(self, stretches: Iterable[Stretch | Outcome]) -> Iterator[_Task | Outcome]:
        """Short clips share a task, which on a cluster costs milliseconds."""
        task: _Task = []
        for stretch in stretches:
            if isinstance(stretch, Stretch):
                task.append(stretch)
            full = 2 * sum(len(each.clip.frames) for each in task) >= self._task_size()
            if task and (isinstance(stretch, Outcome) or stretch.clip.volumes or full):
                yield task
                task = []
            if isinstance(stretch, Outcome):
                yield stretch
        if task:
            yield task

    def _in_order(self, tasks: Iterable[_Task | Outcome]) -> Iterator[tuple[int, Outcome]]:
        """Each stretch's outcome, with its number of frames, or with 0 for a whole clip."""
        pending: deque[tuple[Future[list[Outcome]], _Task]] = deque()

        def oldest() -> Iterator[tuple[int, Outcome]]:
            outcomes = self._result(*pending[0])
            counts = [len(each.clip.frames) - each.lead_in for each in pending.popleft()[1]]
            return zip(counts, outcomes, strict=True)

        try:
            for task in tasks:
                if isinstance(task, Outcome):
                    while pending:
                        yield from oldest()
                    yield 0, task
                    continue
                pending.append((self._submit(task), task))
                while len(pending) >= self._window or (pending and pending[0][0].done()):
                    yield from oldest()
            while pending:
                yield from oldest()
        finally:
            for future, _ in pending:
                future.cancel()

    def _submit(self, task: Sequence[Stretch]) -> Future[list[Outcome]]:
        work: Any = measure_stretches
        return self._executor.submit(work, task, *self._arguments)

    def _result(self, future: Future[list[Outcome]], task: _Task) -> list[Outcome]:
        try:
            return future.result()
        except (ValueError, TypeError, AttributeError):
            if not self.is_remote:
                raise
            # Dask's executor unpacks a good result as an error if its worker dies just after
            # delivering it. Bad input comes as a value, so this is that or a fault that repeats.
            return self._submit(task).result()
