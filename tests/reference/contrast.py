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


def sample_of(side):
    """The pixels on a lattice that leaves about 256 of them."""
    step = max(1, (int(np.sqrt(side.sum() / 256)) - 1) | 1)
    rows, columns = (np.minimum(x, x[::-1]) % step == step // 2 for x in map(np.arange, side.shape))
    return side & np.outer(rows, columns)


def gaussian_without_outliers(colours):
    for _ in range(7):
        colours = colours[(abs(colours - colours.mean(0)) <= 5 * colours.std(0)).all(1)]
    return colours.mean(0), np.cov(colours.T, bias=True)


def chroma_cells(colours, mask):
    """`colours` has the brightness, and then the axes of chroma."""
    (one, first), (other, second) = (
        gaussian_without_outliers(colours[sample_of(side)]) for side in (mask, ~mask)
    )
    within, between = (first + second) / 2, np.outer(one - other, one - other) / 4
    variances = np.diag(within + between)
    within = within + np.diag(1e-4 * variances + 1e-10 * variances.sum())
    residuals = np.c_[-within[1:, 0] / within[0, 0], np.eye(len(one) - 1)]
    factor = np.linalg.cholesky(residuals @ (within + between) @ residuals.T)
    to_chroma = np.linalg.solve(factor, residuals)
    chroma = (colours - (one + other) / 2) @ to_chroma.T

    half_gap = to_chroma @ (one - other) / 2
    inside, outside = (
        stats.multivariate_normal(mean, to_chroma @ x @ to_chroma.T + 1e-3 * np.eye(len(mean)))
        for mean, x in ((half_gap, first), (-half_gap, second))
    )
    ratio = (inside.logpdf(chroma) - outside.logpdf(chroma)).reshape(mask.shape)
    gap = 2 * np.sqrt(half_gap @ half_gap / max(1 - half_gap @ half_gap, 1e-3))
    size = mask.sum() * (~mask).sum() / mask.size
    slices, least_width = (2, 2) if size < 200 else (3, 1.25)
    cuts = int(size >= 1600) + int(size >= 40_000)
    slice_of = np.floor(ratio / np.clip(0.7 * gap, least_width, 2.5) + 0.5).clip(-slices, slices)
    grid = np.floor(chroma[..., :2] + 0.5).clip(-cuts, cuts)
    return slice_of + grid @ [10, 100][: grid.shape[-1]], cuts


def colour_default(image, mask, grey_default):
    """For uint8 images of 3 or 4 channels. grey_default(levels, mask) measures within one cell."""
    red, green, blue, *alpha = np.moveaxis(image.astype(float), -1, 0)
    brightness = red + green + blue
    cells, cuts = chroma_cells(np.dstack([brightness, red - green, blue - green, *alpha]), mask)
    levels = (brightness // 3 if cuts else brightness).astype("u2")
    wholes, total = np.array([mask.sum(), (~mask).sum()]), 0
    for cell in np.unique(cells):
        inside = mask[cells == cell]
        sizes = np.array([inside.sum(), (~inside).sum()])
        is_stray = (sizes == 0) | ((sizes <= 2) & (2 * sizes < wholes))
        beta = 1 if is_stray.any() else grey_default(levels[cells == cell], inside)
        total += beta * np.sqrt(sizes.prod() / wholes.prod())
    undivided, chance = grey_default(levels, mask), 0.5 / np.sqrt(wholes.prod() / mask.size)
    return undivided if undivided + chance < total else total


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
