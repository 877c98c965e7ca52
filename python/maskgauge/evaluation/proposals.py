"""Matching a method's own proposals with the reference's objects, as unsupervised DAVIS does."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from maskgauge._core import Gauge
from maskgauge.errors import InputError
from maskgauge.evaluation.families import Families
from maskgauge.evaluation.method import Batch, Measured
from maskgauge.evaluation.settings import Settings
from maskgauge.files.encoding.rules import VOID

MOST_PROPOSALS = 20
_NOTHING = VOID + 1  # A label that no mask holds.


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
            scores = gauge.measure_pairs(
                frame.reference, frame.prediction, [*product(*labels)]
            ).values
            both = scores[:, gauge.names.index("iou")] + scores[:, gauge.names.index("boundary_f")]
            # In fixed point, so that the sums do not depend on how the frames were shared out.
            exact = (both * 2**32).astype("int64").reshape(len(labels[0]), -1)
            sums[labels] = sums.get(labels, 0) + exact
        return sums

    def conclude(self, measured: Measured) -> Any:
        measured.matches.update(_assign(measured, self.labels(measured)))
        return super().conclude(measured.again(Families(self.settings), measured.matches))


def _assign(measured: Measured, objects: Sequence[int]) -> dict[int, int]:
    """Gives proposals their objects' labels, so that the sum of J and F is greatest."""
    from scipy.optimize import linear_sum_assignment

    proposals = sorted(measured.prediction_labels)
    if len(proposals) > MOST_PROPOSALS:
        raise InputError(
            f"{measured.clip.name} has {len(proposals)} proposals, and the protocol allows "
            f"{MOST_PROPOSALS}; keep the most confident"
        )
    # An id that was skipped is an empty proposal, and there are enough of those for every object.
    numbered = max(proposals, default=0) if max(proposals, default=0) <= MOST_PROPOSALS else 0
    proposals += [_NOTHING] * (max(len(objects), numbered) - len(proposals))

    totals = np.zeros((len(objects), len(proposals)), np.int64)
    for piece in measured.pieces if objects else ():
        for (present, offers), sums in piece.items():
            totals += sums[np.ix_(_places(objects, present), _places(proposals, offers))]
    chosen = zip(*linear_sum_assignment(totals, maximize=True), strict=True)
    return {proposals[y]: objects[x] for x, y in chosen if proposals[y] != _NOTHING}


def _places(labels: Sequence[int], present: Sequence[int]) -> list[int]:
    """A label that a frame lacks has the scores of _NOTHING, which comes first."""
    return [present.index(label) if label in present else 0 for label in labels]
