"""Each twin takes boolean masks without axes of length 1, the scored pixels and a spacing."""

import math
from fractions import Fraction

import numpy as np
from scipy import ndimage

from reference.distance import diagonal, edt, filled, signed_distance, spacing_of


def size_of(mask, spacing):
    return (mask.sum() * spacing_of(mask, spacing).prod()) ** (1 / mask.ndim)


def wide_void(r, c, valid, spacing):
    steps = spacing_of(r, spacing)
    distance = max(8 * steps.min(), *(size_of(mask & valid, spacing) / 8 for mask in (r, c)))
    radius = np.maximum(2, (distance / steps + 1e-9).astype(int))
    void = np.pad(~valid, radius[:, None], constant_values=True)
    centres = ndimage.minimum_filter(void, 2 * radius + 1, mode="constant", cval=True)
    wide = ndimage.maximum_filter(centres, 2 * radius + 1, mode="constant")
    return wide[tuple(slice(each, -each) for each in radius)]


def counted(contour, wrong, r, c, valid, spacing):
    """A contour outside the wide voids, and the wrong pixels that touch those."""
    wide = wide_void(r, c, valid, spacing)
    return (contour & ~wide) | (wrong & valid & ndimage.maximum_filter(wide, 3))


def overlap(r, c, valid, spacing):
    tp, fp, fn, tn = (int((x & valid).sum()) for x in (r & c, ~r & c, r & ~c, ~r & ~c))

    def ratio(part, whole):
        return part / whole if whole else float(tp + fp + fn == 0)

    return {
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": tn,
        "iou": ratio(tp, tp + fp + fn),
        "dice": ratio(2 * tp, 2 * tp + fp + fn),
        "precision": ratio(tp, tp + fp),
        "recall": ratio(tp, tp + fn),
    }


def error_weights(r, c, valid, spacing, reach=0.1):
    if not (r & valid).any():
        return np.where(c & valid, np.inf, 0)
    size, half = size_of(r & valid, spacing), spacing_of(r, spacing).min() / 2
    whole, found = filled(r, valid, spacing), filled(r & c, valid, spacing)
    depth = 0 if whole.all() else edt(whole, spacing) - half
    missed = np.maximum(np.minimum(edt(~found, spacing) - half, size / 2), depth) / (reach * size)
    added = np.log1p(np.maximum(edt(~whole, spacing) - half, 0) / (reach * size))
    return np.select([valid & r & ~c, valid & c & ~r], [missed, added])


def vanished_weight(before, now, spacing, reach=0.1):
    """V, from two frames' (reference, prediction, valid)."""
    (r0, c0), (r1, c1) = ((r & valid, c & valid) for r, c, valid in (before, now))
    if not (r0.any() and r1.any()):
        return 0
    centroids = [[Fraction(int(x.sum()), len(x)) for x in np.nonzero(r)] for r in (r0, r1)]
    shift = [math.floor(a - b + Fraction(1, 2)) for a, b in zip(*centroids, strict=True)]

    def moved(mask):
        return ndimage.shift(mask, shift, order=0)

    faces = sum(np.count_nonzero(np.diff(r0, axis=axis)) for axis in range(r0.ndim))
    slack = math.ceil(2 * (r0 ^ moved(r1)).sum() / max(faces, 1))
    vanished = np.zeros_like(r0)
    for earlier, later in [(c0 & ~r0, c1 & ~r1), (r0 & ~c0, r1 & ~c1)]:
        near = ndimage.maximum_filter(later, 2 * slack + 1, mode="constant")
        vanished |= earlier & ~later & ~moved(near) & now[2]
    return error_weights(*before, spacing, reach)[vanished].sum()


def quality(r, c, valid, spacing, reach=0.1, lingering=0):
    found, wrong = (r & c & valid).sum(), error_weights(r, c, valid, spacing, reach).sum()
    return found / (found + wrong + lingering) if found else float(wrong == 0)


def perceptual(r, c, valid, spacing, alpha_p=3, alpha_n=2.5, normalization="object", reach=0.1):
    h = spacing_of(r, spacing).min()
    big = diagonal(r, spacing) / h
    whole = filled(r, valid, spacing)
    d = np.minimum(np.where(whole, edt(whole, spacing), edt(~whole, spacing)) / h, big)
    w_p, w_n = alpha_p * np.log(d + 1) / big, alpha_n * d / big
    error = w_p[c & ~r & valid].sum() + w_n[r & ~c & valid].sum()
    wrong, area = ((r != c) & valid).sum(), (r & valid).sum()
    accuracy = max(0, 1 - wrong / area) if area else float(wrong == 0)
    weighted = max(0, 1 - error / w_n[r & valid].sum()) if area else float(wrong == 0)
    if normalization == "paper":
        accuracy, weighted = 1 - wrong / (max(valid.sum(), 1) * max(area, 1)), 1 - error
    return {
        "weighted_error": error,
        "accuracy": accuracy,
        "weighted_accuracy": weighted,
        "zeta": accuracy / 2,
        "weighted_zeta": weighted / 2,
        **dict.fromkeys(["quality", "frame_quality"], quality(r, c, valid, spacing, reach)),
        "flicker": 0,
    }


def sobolev(r, c, valid, spacing, alpha=0.5, band=3):
    r, c = filled(r, valid, spacing), filled(c, valid, spacing)
    if (r == c).all():
        return {"sobolev": 0}
    if any(mask.all() or not mask.any() for mask in (r, c)):
        return {"sobolev": np.inf}
    steps = spacing_of(r, spacing)
    one, other = signed_distance(r, spacing), signed_distance(c, spacing)
    gradient = sum(
        np.gradient(one - other, step, axis=axis) ** 2
        for axis, step in enumerate(steps)
        if r.shape[axis] > 1
    )
    domain = np.minimum(abs(one), abs(other)) <= (np.inf if band is None else band) * steps.min()
    for mask in (r, c):
        domain |= ndimage.binary_dilation(mask) & ndimage.binary_dilation(~mask)
    terms = (alpha * (one - other) ** 2 + (1 - alpha) * gradient)[
        counted(domain, r != c, r, c, valid, spacing)
    ]
    return {"sobolev": terms.mean() if terms.size else 0}


def boundary(r, c, valid, spacing, tolerance=0.008):
    def pixels(mask):
        mask = filled(mask, valid, spacing)
        edge = np.zeros_like(mask)
        edge[..., :-1] |= mask[..., :-1] != mask[..., 1:]
        if mask.ndim == 1:
            return edge
        edge[:-1] |= mask[:-1] != mask[1:]
        edge[:-1, :-1] |= mask[:-1, :-1] != mask[1:, 1:]
        return edge

    def matched(one, other, wrong):
        near = edt(~other)[counted(one, wrong, r, c, valid, spacing)] <= np.ceil(
            tolerance * diagonal(r)
        )
        return near.mean() if near.size else 1

    one, other = pixels(r), pixels(c)
    if not (one.any() and other.any()):
        return {"boundary_f": float(one.any() == other.any())}
    precision, recall = matched(other, one, c & ~r), matched(one, other, r & ~c)
    return {"boundary_f": 2 * precision * recall / ((precision + recall) or 1)}


def boundary_iou(r, c, valid, spacing, width=0.02):
    def rim(mask, wrong):
        mask = filled(mask, valid, spacing)
        padded = np.pad(np.atleast_2d(mask), 1)
        depth = ndimage.distance_transform_cdt(padded, "chessboard")[1:-1, 1:-1].reshape(r.shape)
        near = mask & (depth <= max(1, round(width * diagonal(r))))
        return counted(near, wrong, r, c, valid, spacing)

    one, other = rim(r, r & ~c), rim(c, c & ~r)
    either, both = (one | other).sum(), (one & other).sum()
    return {"boundary_iou": both / either if either else float((r == c)[valid].all())}


def surface(r, c, valid, spacing, tolerance=1, pooled=False, balanced=False):
    r, c = filled(r, valid, spacing), filled(c, valid, spacing)
    if r.any() != c.any():
        return {"hausdorff": np.inf, "hd95": np.inf, "assd": np.inf, "nsd": 0}
    one, other = (mask & ~ndimage.binary_erosion(mask) for mask in (r, c))
    directed = [
        edt(~to, spacing)[counted(start, wrong, r, c, valid, spacing)]
        for start, to, wrong in [(one, other, r & ~c), (other, one, c & ~r)]
    ]
    both = np.concatenate(directed)
    if not both.size:
        return {"hausdorff": 0, "hd95": 0, "assd": 0, "nsd": 1}
    samples = [both] if pooled else [each for each in directed if each.size]
    parts = directed if balanced else [both]
    return {
        "hausdorff": both.max(),
        "hd95": max(np.percentile(each, 95) for each in samples),
        "assd": np.mean([each.mean() if each.size else 0 for each in parts]),
        "nsd": np.mean([(x <= tolerance + 1e-9).mean() if x.size else 1 for x in parts]),
    }


def volume(r, c, valid, spacing):
    one, other = ((mask & valid).sum() * spacing_of(r, spacing).prod() for mask in (r, c))
    return {
        "reference_volume": one,
        "prediction_volume": other,
        "volume_difference": abs(one - other),
        "volume_similarity": 1 - abs(one - other) / (one + other or 1),
    }
