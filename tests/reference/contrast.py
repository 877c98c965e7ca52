"""Contrast and the Bayesian segmenter, the slow and obvious way."""

import numpy as np
from scipy import ndimage, special, stats


def sides(image, mask, margin=None):
    mask = np.asarray(mask) != 0
    outside = ~mask
    if margin is not None:
        outside &= mask.any() and ndimage.distance_transform_edt(outside) <= margin
    return image[mask].astype(float), image[outside].astype(float)


def equal_bin_histograms(image, mask, bins, span=None, margin=None):
    both = [side.reshape(len(side), -1) for side in sides(image, mask, margin)]
    if span is None and image.dtype in (np.uint8, np.int8):
        span = np.iinfo(image.dtype).min, np.iinfo(image.dtype).max + 1
    low, high = span or (min(map(np.min, both)), max(map(np.max, both)))
    histograms = []
    for side in both:
        side = side[((side >= low) & (side <= high)).all(axis=1)]
        index = np.minimum((side - low) * bins // ((high - low) or 1), bins - 1).astype(int)
        counts = np.zeros((bins,) * side.shape[1])
        np.add.at(counts, tuple(index.T), 1)
        histograms.append(counts / len(side) if len(side) else counts + np.nan)
    return histograms


def two_gaussians(gap, first, second):
    total = first**2 + second**2
    return np.sqrt(2 * first * second / total) * np.exp(-(gap**2) / (4 * total))


def carried_down(evidence):
    carried = np.zeros_like(evidence)
    for y in range(1, len(evidence)):
        best = ndimage.maximum_filter1d(carried[y - 1] + evidence[y - 1], 3)
        carried[y] = np.clip(best - 1.1, 0, 12)
    return carried


def on_thin_parts(against):
    evidence = np.clip(against, -1, 5)
    both_ways = [carried_down(x) + carried_down(x[::-1])[::-1] for x in (evidence, evidence.T)]
    return (evidence + np.maximum(both_ways[0], both_ways[1].T) > 16) & (evidence > 1)


def bayesian_posterior(image, inside, outside, smoothing, keep_thin):
    image = np.asarray(image, float)
    share = np.clip((image.mean() - outside[0]) / (inside[0] - outside[0]), 0, 1)
    own = share * inside[1] ** 2 + (1 - share) * outside[1] ** 2
    noise = max(np.mean(np.diff(image) ** 2) / 2 - own, 1e-4)
    log_in, log_out = (
        stats.norm.logpdf(image, mean, np.sqrt(sigma**2 + noise))
        for mean, sigma in (inside, outside)
    )
    odds = log_in - log_out
    smooth = ndimage.gaussian_filter(special.expit(odds), smoothing)
    thin = keep_thin & on_thin_parts(np.where(smooth > 0.5, -odds, odds))
    return np.where(thin, special.expit(odds), smooth)
