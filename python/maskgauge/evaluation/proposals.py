"""Matching a method's own proposals with the reference's objects, as unsupervised DAVIS does.

Which proposal belongs to an object is known only at the end of its sequence, and a temporal score
needs the pixels of that pair. So the packed masks wait in memory, and no file is read twice.
"""

from __future__ import annotations

import threading
import weakref
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from maskgauge._core import Gauge, Reference, best_assignment
from maskgauge.errors import InputError
from maskgauge.evaluation.families import Families
from maskgauge.evaluation.method import Batch, Measured
from maskgauge.evaluation.settings import Settings
from maskgauge.files.encoding.rules import VOID
from maskgauge.files.reader import FramePair

MOST_PROPOSALS = 20
MOST_WAITING_BYTES = 1 << 28  # A sequence whose masks do not fit is read again.
_NOTHING = VOID + 1  # A label that no mask holds.


class _Room:
    """Counts the memory of all masks that wait in this process."""

    def __init__(self) -> None:
        self._lock, self._used = threading.RLock(), 0

    def take(self, owner: object, size: int) -> bool:
        """Holds room for as long as `owner` lives, if there is enough."""
        with self._lock:
            if fits := self._used + size <= MOST_WAITING_BYTES:
                self._used += size
                weakref.finalize(owner, self._give_back, size)
        return fits

    def _give_back(self, size: int) -> None:
        with self._lock:
            self._used -= size


_ROOM = _Room()


class _Piece:
    """A batch's sums of J and F, by its frames' labels, and the frames if there is room."""

    def __init__(self, sums: dict[Any, Any], frames: Sequence[FramePair] = (), threads: int = 1):
        size = sum(x.reference.nbytes + x.prediction.nbytes for x in frames)
        self.sums, self.threads = sums, threads
        self.frames = frames if frames and _ROOM.take(self, size) else ()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process's masks stay there: its workers read them faster than one can score."""
        return _Piece, (self.sums,)


class Proposals(Families):
    """Measures J and F of every object against every proposal, and then scores the best pairs."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.needs_lead_in = False

    def measure(self, batch: Batch) -> Any:
        own = [x for x in self.settings.metrics if x["family"] in ("overlap", "boundary")]
        gauge = Gauge([x for x in own if not x["suffix"]], "all", (), self.settings.spacing, 1)
        sums: dict[Any, Any] = {}
        for frame in batch.frames:
            labels = (_NOTHING, *frame.reference.values), (_NOTHING, *frame.prediction.values)
            reference = frame.shared or Reference(frame.reference)
            scores = gauge.measure_pairs(reference, frame.prediction, [*product(*labels)]).values
            both = scores[:, gauge.names.index("iou")] + scores[:, gauge.names.index("boundary_f")]
            # In fixed point, so that the sums do not depend on how the frames were shared out.
            exact = (both * 2**32).astype("int64").reshape(len(labels[0]), -1)
            sums[labels] = sums.get(labels, 0) + exact
        # A frame's place becomes its number, which means the same in every stretch.
        frames = [x._replace(shared=None, place=batch.clip.numbers[x.place]) for x in batch.frames]
        return _Piece(sums, frames, batch.threads)

    def conclude(self, measured: Measured) -> Any:
        measured.matches.update(_assign(measured, self.labels(measured)))
        families, clip = Families(self.settings), measured.clip
        if not all(piece.frames for piece in measured.pieces):
            measured.pieces.clear()
            return families.conclude(measured.again(families, measured.matches))
        places = {number: place for place, number in enumerate(clip.numbers)}
        memory: dict[str, Any] = {}
        pieces = []
        for piece in measured.pieces:
            frames = [
                frame._replace(
                    prediction=frame.prediction.relabeled(measured.matches),
                    follows=frame.place - 1 in places,
                    place=places[frame.place],
                )
                for frame in piece.frames
            ]
            pieces.append(families.measure(Batch(clip, frames, False, memory, piece.threads)))
        matched = {*measured.matches.values()}
        return families.conclude(measured._replace(pieces=pieces, prediction_labels=matched))


def _assign(measured: Measured, objects: Sequence[int]) -> dict[int, int]:
    """Gives proposals their objects' labels, so that the sum of J and F is greatest."""
    proposals = sorted(measured.prediction_labels)
    if len(proposals) > MOST_PROPOSALS:
        raise InputError(
            f"{measured.clip.name} has {len(proposals)} proposals, and the protocol allows "
            f"{MOST_PROPOSALS}; keep the most confident"
        )
    # An id that was skipped is an empty proposal, and there are enough of those for every object.
    numbered = max(proposals, default=0) if max(proposals, default=0) <= MOST_PROPOSALS else 0
    proposals += [_NOTHING] * (max(len(objects), numbered) - len(proposals))

    # From 1, since every object takes a proposal, even one that it never meets.
    totals = np.ones((len(objects), len(proposals)), np.int64)
    for piece in measured.pieces if objects else ():
        for (present, offers), sums in piece.sums.items():
            totals += sums[np.ix_(_places(objects, present), _places(proposals, offers))]
    pairs = [(row, column, float(total)) for (row, column), total in np.ndenumerate(totals)]
    chosen = (pairs[place] for place in best_assignment(len(objects), len(proposals), pairs))
    return {proposals[y]: objects[x] for x, y, _ in chosen if proposals[y] != _NOTHING}


def _places(labels: Sequence[int], present: Sequence[int]) -> list[int]:
    """A label that a frame lacks has the scores of _NOTHING, which comes first."""
    return [present.index(label) if label in present else 0 for label in labels]
