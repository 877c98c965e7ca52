"""Each twin takes boolean masks, the scored pixels and a spacing."""

import numpy as np
from scipy import ndimage

from reference.distance import diagonal, edt, filled, signed_distance, spacing_of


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


def perceptual(r, c, valid, spacing, alpha_p=3, alpha_n=2.5, normalization="object"):
    h = spacing_of(r, spacing).min()
    big = diagonal(r, spacing) / h
    whole = filled(r, valid, spacing)
    d = np.minimum(np.where(whole, edt(whole, spacing), edt(~whole, spacing)) / h, big)
    w_p, w_n = alpha_p * np.log(d + 1) / big, alpha_n * d / big
    error = w_p[c & ~r & valid].sum() + w_n[r & ~c & valid].sum()
    wrong, area = ((r != c) & valid).sum(), (r & valid).sum()
    accuracy = max(0, 1 - wrong / area) if area else float(wrong == 0)
    weighted = quality = max(0, 1 - error / w_n[r & valid].sum()) if area else float(wrong == 0)
    if normalization == "paper":
        accuracy, weighted = 1 - wrong / (max(valid.sum(), 1) * max(area, 1)), 1 - error
    return {
        "weighted_error": error,
        "accuracy": accuracy,
        "weighted_accuracy": weighted,
        "zeta": accuracy / 2,
        "weighted_zeta": weighted / 2,
        "quality": quality,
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
    terms = (alpha * (one - other) ** 2 + (1 - alpha) * gradient)[domain & valid]
    return {"sobolev": terms.mean() if terms.size else 0}


def boundary(r, c, valid, spacing, tolerance=0.008):
    def pixels(mask):
        mask = filled(mask, valid, spacing)
        edge = np.zeros_like(mask)
        edge[:, :-1] |= mask[:, :-1] != mask[:, 1:]
        edge[:-1] |= mask[:-1] != mask[1:]
        edge[:-1, :-1] |= mask[:-1, :-1] != mask[1:, 1:]
        return edge

    def matched(one, other):
        near = edt(~other)[one & valid] <= np.ceil(tolerance * diagonal(r))
        return near.mean() if near.size else 1

    one, other = pixels(r), pixels(c)
    if not (one.any() and other.any()):
        return {"boundary_f": float(one.any() == other.any())}
    precision, recall = matched(other, one), matched(one, other)
    return {"boundary_f": 2 * precision * recall / ((precision + recall) or 1)}


def boundary_iou(r, c, valid, spacing, width=0.02):
    def rim(mask):
        mask = filled(mask, valid, spacing)
        depth = ndimage.distance_transform_cdt(np.pad(mask, 1), "chessboard")[1:-1, 1:-1]
        return mask & valid & (depth <= max(1, round(width * diagonal(r))))

    either = (rim(r) | rim(c)).sum()
    both = (rim(r) & rim(c)).sum()
    return {"boundary_iou": both / either if either else float((r == c)[valid].all())}


def surface(r, c, valid, spacing, tolerance=1, pooled=False):
    r, c = filled(r, valid, spacing), filled(c, valid, spacing)
    if r.any() != c.any():
        return {"hausdorff": np.inf, "hd95": np.inf, "assd": np.inf, "nsd": 0}
    one, other = (mask & ~ndimage.binary_erosion(mask) for mask in (r, c))
    directed = [edt(~other, spacing)[one & valid], edt(~one, spacing)[other & valid]]
    both = np.concatenate(directed)
    if not both.size:
        return {"hausdorff": 0, "hd95": 0, "assd": 0, "nsd": 1}
    samples = [both] if pooled else [each for each in directed if each.size]
    return {
        "hausdorff": both.max(),
        "hd95": max(np.percentile(each, 95) for each in samples),
        "assd": both.mean(),
        "nsd": (both <= tolerance + 1e-9).mean(),
    }
