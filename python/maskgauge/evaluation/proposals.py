"""Matching a method's own proposals with the reference's objects, as unsupervised DAVIS does."""

from __future__ import annotations

from collections.abc import Sequence

from maskgauge.evaluation.measure import NOTHING, Method, Tally
from maskgauge.files.encoding.values import Reading, objects_of

MOST_PROPOSALS = 20


def survey_method(method: Method) -> Method:
    """J and F alone, for every object against every proposal."""
    own = [x for x in method.metrics if x["family"] in ("overlap", "boundary") and not x["suffix"]]
    return method._replace(metrics=own, all_pairs=True)


def assign(name: str, tally: Tally, reading: Reading) -> Reading:
    """Gives each proposal its object's label, or 0, so that the sum of J and F is greatest."""
    import numpy as np
    from scipy.optimize import linear_sum_assignment

    objects, proposals = (sorted(objects_of(meaning)) for meaning in reading)
    if len(proposals) > MOST_PROPOSALS:
        raise ValueError(
            f"{name} has {len(proposals)} proposals, and the protocol allows {MOST_PROPOSALS}; "
            "keep the most confident"
        )
    # An id that was skipped is an empty proposal, and there are enough of those for every object.
    numbered = max(proposals, default=0) if max(proposals, default=0) <= MOST_PROPOSALS else 0
    proposals += [NOTHING] * (max(len(objects), numbered) - len(proposals))

    totals = np.zeros((len(objects), len(proposals)), np.int64)
    for (present, offers), sums in tally.pair_sums.items() if objects else ():
        totals += sums[np.ix_(_places(objects, present), _places(proposals, offers))]
    chosen = zip(*linear_sum_assignment(totals, maximize=True), strict=True)
    labels = {proposals[proposal]: objects[target] for target, proposal in chosen}
    return reading._replace(prediction={x: labels.get(y, 0) for x, y in reading.prediction.items()})


def _places(labels: Sequence[int], present: Sequence[int]) -> list[int]:
    """A label that a frame lacks has the scores of NOTHING, which comes first."""
    return [present.index(label) if label in present else 0 for label in labels]
