"""Generated label images: classes, cells and lesions, with predictions that are a little off."""

import numpy as np
from scipy import ndimage


def regions(rng, shape, count, jitter=2.0):
    """Two Voronoi diagrams of nearly the same seeds, with regions numbered from 0."""
    seeds = rng.random((count, len(shape))) * shape
    pixels = np.indices(shape).reshape(len(shape), -1).T
    return [
        ((pixels[:, None] - moved) ** 2).sum(-1).argmin(1).reshape(shape)
        for moved in (seeds, seeds + rng.normal(0, jitter, seeds.shape))
    ]


def classes(rng, values, shape=(40, 70), count=25):
    """A fifth of the regions get another class in the prediction."""
    true = rng.choice(values, count)
    predicted = np.where(rng.random(count) < 0.2, rng.choice(values, count), true)
    reference, prediction = regions(rng, shape, count)
    return true[reference], predicted[prediction]


def cells(rng, shape=(40, 70), count=30):
    """Each side numbers its cells at random, and lacks some."""
    return [
        ((rng.permutation(5 * count)[:count] + 1) * (rng.random(count) < 0.8))[side]
        for side in regions(rng, shape, count)
    ]


def lesions(rng, shape=(30, 34, 22)):
    """Binary volumes of a few dozen blobs, which split, merge, vanish and appear."""
    shared, *own = (ndimage.gaussian_filter(rng.normal(size=shape), 1.5) for _ in range(3))
    return [(shared + 0.35 * each > 1.9 * shared.std()).astype("u1") for each in own]
