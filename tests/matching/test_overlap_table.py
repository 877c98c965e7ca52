"""The overlap table against counting with NumPy, and the assignment against SciPy's."""

from collections import Counter

import numpy as np
import pytest
from pycocotools import mask as coco_mask
from scipy.optimize import linear_sum_assignment

from maskgauge import _core, score_labels


def blocks(rng, shape, values, side):
    coarse = rng.choice(values, [-(-length // side) for length in shape])
    return np.kron(coarse, np.ones([side] * len(shape), coarse.dtype))[tuple(map(slice, shape))]


def counted(reference, prediction, ignore, valid):
    scored = ~np.isin(reference, ignore) & (True if valid is None else valid)

    def objects(mask, left_out):
        on, off = Counter(mask[scored].tolist()), Counter(mask[~scored].tolist())
        return [(x, on[x], off[x]) for x in sorted({*on, *off} - {0, *left_out})]

    pairs = Counter(zip(reference[scored].tolist(), prediction[scored].tolist(), strict=True))
    cells = sorted((*pair, pixels) for pair, pixels in pairs.items() if all(pair))
    return objects(reference, ignore), objects(prediction, ()), cells, scored.sum()


def contents(table):
    return table.reference, table.prediction, table.cells, table.scored


LAYOUTS = [
    np.ascontiguousarray,
    np.asfortranarray,
    lambda mask: np.repeat(mask, 2, -1)[..., ::2],
    lambda mask: np.ascontiguousarray(mask[::-1])[::-1],
    _core.PackedMask,
    lambda mask: _core.PackedMask(np.asfortranarray(mask)),
]
VALUES = {
    "bool": [0, 1],
    "uint8": [0, 1, 2, 18, 255],
    "int8": [0, -1, 2, 100],
    "uint16": range(0, 3000, 2),
    "int32": range(20),
    "int64": [0, 2, -(2**63), 2**63 - 1],
    "float16": [0, -0.0, 2, 7],
    "float32": [0, -0.0, 2, 200],
}


@pytest.mark.parametrize("seed", range(4))
def test_every_layout_and_type_gives_the_plain_counts(seed):
    rng = np.random.default_rng(seed)
    for _ in range(60):
        shape = [(65,), (4097,), (7, 9), (70, 131), (5, 9, 66), (0, 4), (1, 1)][rng.integers(7)]
        masks = [
            blocks(rng, shape, np.array(VALUES[kind], kind), rng.choice([1, 3, 20, 20]))
            for kind in rng.choice(list(VALUES), 2)
        ]
        ignore = [(), (), (2,), (0, 255)][rng.integers(4)]
        valid = rng.random(shape) < 0.8 if rng.random() < 0.2 else None
        laid_out = [LAYOUTS[rng.integers(len(LAYOUTS))](mask) for mask in masks]
        assert contents(_core.OverlapTable(*laid_out, ignore, valid)) == counted(
            *masks, ignore, valid
        )


def test_threads_share_a_frame_of_runs_and_speckle():
    rng = np.random.default_rng(0)
    reference, prediction = (blocks(rng, (1500, 1501), np.arange(9), 40) for _ in range(2))
    prediction[700:900] = rng.integers(0, 200, (200, 1501))
    prediction[700:710] %= 4
    prediction[800, 5] = 70000
    codes, counts = np.unique(reference << 20 | prediction, return_counts=True)
    cells = [(x >> 20, x % 2**20, n) for x, n in zip(codes, counts, strict=True)]
    for threads in (1, 2):
        table = _core.OverlapTable(reference, prediction, threads=threads)
        assert table.cells == [cell for cell in cells if all(cell)]


def test_run_lengths_meet_an_array():
    mask = np.tri(70, 90, dtype=np.uint8)
    table = _core.OverlapTable(mask[::-1], coco_mask.encode(np.asfortranarray(mask)))
    assert table.cells == [(1, 1, (mask & mask[::-1]).sum())]
    assert not table.prediction_overlaps


def test_fractions_are_refused_unless_they_lie_on_void():
    reference, prediction = np.array([1, 9]), np.array([1, 0.25])
    with pytest.raises(ValueError, match=r"prediction holds 0\.25.*argmax"):
        _core.OverlapTable(reference, prediction)
    assert _core.OverlapTable(reference, prediction, [9]).cells == [(1, 1, 1)]


@pytest.mark.parametrize("levels", [[1.0], [1.0, 2.0, 3.0], [0.1, 0.2, 0.3, 1 / 3], None])
def test_the_assignment_breaks_ties_as_scipy_does(levels):
    rng = np.random.default_rng(1)
    for _ in range(1500):
        shape = rng.integers(1, 13, 2)
        weights = rng.random(shape) if levels is None else rng.choice(levels, shape)
        weights *= rng.random(shape) < rng.choice([0.1, 0.3, 0.6, 1])
        entries = [(*place, weights[tuple(place)]) for place in np.argwhere(weights).tolist()]
        chosen = {entries[place][:2] for place in _core.best_assignment(*shape, entries)}
        pairs = zip(*linear_sum_assignment(-weights), strict=True)
        assert chosen == {pair for pair in pairs if weights[pair]}


def test_the_assignment_needs_no_dense_matrix():
    count = 100_000
    entries = [(row, row + step, 1.0 + step) for row in range(count) for step in (0, 1)]
    assert _core.best_assignment(count, count + 1, entries) == list(range(1, 2 * count, 2))
    with pytest.raises(ValueError, match="must lie in the matrix"):
        _core.best_assignment(1, 1, [(0, 1, 1.0)])


@pytest.mark.parametrize("side", [1, 6])
@pytest.mark.parametrize("labels", ["all", range(1, 400), range(400)])
def test_many_packed_labels_score_as_their_arrays(side, labels):
    rng = np.random.default_rng(2)
    reference, other = (blocks(rng, (60, 130), np.arange(300), side) for _ in range(2))
    prediction = np.where(rng.random(other.shape) < 0.7, reference, other + 50)
    for options in ({}, {"ignore": [0, 7]}, {"valid": other % 3 > 0}):
        masks = reference, prediction
        packed = score_labels(*map(_core.PackedMask, masks), "overlap", labels=labels, **options)
        assert packed == score_labels(*masks, "overlap", labels=labels, **options)
