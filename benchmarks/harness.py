"""Times a piece of work beside its peers, after checking that the answers agree."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


def close(ours: Any, theirs: Any, tolerance: float = 1e-5) -> bool:
    return bool(np.allclose(ours, theirs, rtol=tolerance, atol=tolerance))


@dataclass(frozen=True)
class Outcome:
    """A line of the report. A module of peers may yield these itself, for what is not a race."""

    name: str
    ours: str
    peer: str
    ratio: float
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool:
        return (self.at_least or 0) <= self.ratio <= (self.at_most or np.inf)


@dataclass(frozen=True)
class Race:
    """`ours` against the fastest of `peers`. Each is called with each tuple of `inputs` in turn."""

    name: str
    inputs: Sequence[tuple[Any, ...]]
    ours: Callable[..., Any]
    peers: Mapping[str, Callable[..., Any]]
    at_least: float | None = None
    agree: Callable[[Any, Any], bool] | None = close
    """Given our answer and a peer's. None where the peer gives no answer, as when it only reads."""

    def run(self, rounds: int = 3) -> Outcome:
        first_calls = {}
        for name, peer in self.peers.items():
            start = time.perf_counter()
            theirs = peer(*self.inputs[0])
            first_calls[name] = time.perf_counter() - start
            if self.agree and not self.agree(self.ours(*self.inputs[0]), theirs):
                raise AssertionError(f"{self.name}: {name} gives another answer")
        # A peer that is far behind on its second call as well cannot be the fastest, and one call
        # that takes seconds is not worth repeating.
        limit = min(3 * min(first_calls.values()), 3 if len(self.inputs) == 1 else np.inf)
        rivals = {
            name: peer
            for name, peer in self.peers.items()
            if first_calls[name] <= limit
            or (first_calls[name] < 3 and seconds_each(peer, self.inputs[:1]) <= limit)
        }

        ours, theirs = np.inf, dict.fromkeys(rivals, np.inf) or first_calls
        for _ in range(rounds):  # In turns, so that a noisy spell hits both sides.
            ours = min(ours, *(seconds_each(self.ours, self.inputs) for _ in range(2)))
            for name, peer in rivals.items():
                theirs[name] = min(theirs[name], seconds_each(peer, self.inputs))
        fastest = min(theirs, key=theirs.__getitem__)
        peer_text = f"{fastest}, {duration(theirs[fastest])}"
        return Outcome(self.name, duration(ours), peer_text, theirs[fastest] / ours, self.at_least)


def seconds_each(work: Callable[..., Any], inputs: Sequence[tuple[Any, ...]]) -> float:
    """The mean time of a call, over one pass through the inputs."""
    start = time.perf_counter()
    for arguments in inputs:
        work(*arguments)
    return (time.perf_counter() - start) / len(inputs)


def least_seconds(work: Callable[[], Any]) -> float:
    """The quickest of a tenth of a second's calls, and of three at least."""
    times: list[float] = []
    while len(times) < 3 or (sum(times) < 0.1 and len(times) < 200):
        times.append(seconds_each(work, [()]))
    return min(times)


def duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"
