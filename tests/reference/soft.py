"""The matte errors and the saliency scores, the slow and obvious way."""

import numpy as np
from scipy import ndimage

EPS = np.spacing(1)


def stretched(values):
    span = np.ptp(values)
    return (values - values.min()) / span if span else values


def gradient(alpha):
    x = np.arange(-4, 5)
    bell = np.exp(-(x**2) / (2 * 1.4**2))
    kernel = np.outer(bell, x * bell)
    kernel /= np.linalg.norm(kernel)
    alpha = stretched(alpha.astype(float))
    return np.hypot(*(ndimage.correlate(alpha, k, mode="nearest") for k in (kernel, kernel.T)))


def connected_level(true, alpha):
    connected = np.ones(true.shape, bool)
    steps = np.zeros(true.shape, "f4")
    for step in range(1, 11):
        labels, count = ndimage.label(np.minimum(true, alpha).astype(float) * 10 >= step)
        connected &= labels == (1 + np.bincount(labels.ravel())[1:].argmax() if count else -1)
        steps += connected
    return steps / 10


def matte(true, alpha, scored=True):
    """The mattes are float32, as the kits hold them."""
    scored = np.broadcast_to(scored, true.shape)
    difference, pixels = (alpha.astype(float) - true)[scored], max(scored.sum(), 1)
    level = connected_level(true, alpha)
    loose = [np.where(each - level >= 0.15, each - level, 0) for each in (true, alpha)]
    return {
        "sad": abs(difference).sum() / 1000,
        "mad": abs(difference).sum() / pixels * 1000,
        "mse": (difference**2).sum() / pixels * 1000,
        "dtssd": 0,
        "grad": ((gradient(true) - gradient(alpha))[scored] ** 2).sum() / 1000,
        "conn": abs(loose[0] - loose[1])[scored].sum(dtype=float) / 1000,
    }


def dtssd(trues, alphas, scored=True):
    change = np.diff(np.subtract(alphas, trues, dtype=float), axis=0)[0]
    change = change[np.broadcast_to(scored, change.shape)]
    return 100 * np.sqrt((change**2).sum() / max(change.size, 1))


def cut_scores(true, chosen):
    """Precision, recall, F and E."""
    hits = (true & chosen).sum()
    precision, recall = hits / max(chosen.sum(), 1), hits / max(true.sum(), 1)
    f = 1.3 * precision * recall / (0.3 * precision + recall) if hits else 0
    one, other = chosen - chosen.mean(), true - true.mean()
    enhanced = (2 * one * other / (one**2 + other**2 + EPS) + 1) ** 2 / 4
    enhanced = chosen == true if true.all() or not true.any() else enhanced
    return precision, recall, f, enhanced.sum() / max(true.size - 1, 1)


def curves(true, levels):
    whole = (levels * 255).astype("u1")
    return np.transpose([cut_scores(true, whole >= level) for level in range(256)])


def similarity(true, levels):
    one, other = (x - x.mean() if np.ptp(x) else 0 * x for x in (levels, true.astype(float)))
    divisor = true.size - 1 + EPS
    shared = 4 * levels.mean() * true.mean() * (one * other).sum() / divisor
    whole = (levels.mean() ** 2 + true.mean() ** 2) * (one**2 + other**2).sum() / divisor
    return shared / (whole + EPS) if shared else float(whole == 0)


def s_measure(true, levels):
    if true.all() or not true.any():
        return levels.mean() if true.any() else 1 - levels.mean()
    total = 0
    for side in (levels[true], 1 - levels[~true]):
        deviation = side.std(ddof=1) if side.size > 1 else 0
        total += side.size * 2 * side.mean() / (side.mean() ** 2 + 1 + deviation + EPS)
    y, x = np.argwhere(true).mean(axis=0).round().astype(int) + 1
    for part in (np.s_[:y, :x], np.s_[:y, x:], np.s_[y:, :x], np.s_[y:, x:]):
        total += true[part].size and true[part].size * similarity(true[part], levels[part])
    return max(0, total / 2 / true.size)


def weighted_f(true, levels):
    if not true.any():
        return 0
    distance, nearest = ndimage.distance_transform_edt(~true, return_indices=True)
    error = abs(levels - true)
    smooth = ndimage.gaussian_filter(error[tuple(nearest)], 5, mode="constant", radius=3)
    found = (1 - np.minimum(error, smooth))[true].sum()
    added = (error * (2 - 0.5 ** (distance / 5)))[~true].sum()
    recall, precision = found / true.sum(), found / (found + added + EPS)
    return 2 * recall * precision / (recall + precision + EPS)


def saliency(true, levels, rescale=True):
    levels = stretched(levels) if rescale else levels
    *_, f, e = curves(true, levels)
    *_, adaptive_f, adaptive_e = cut_scores(true, levels >= min(2 * levels.mean(), 1))
    return {
        "mae": abs(levels - true).mean(),
        "s_measure": s_measure(true, levels),
        "weighted_f": weighted_f(true, levels),
        "max_f": f.max(),
        "mean_f": f.mean(),
        "adaptive_f": adaptive_f,
        "max_e": e.max(),
        "mean_e": e.mean(),
        "adaptive_e": adaptive_e,
    }
