"""Made-up footage with texture, on which optical flow works, and a segmenter that errs on it."""

import numpy as np
from scipy import ndimage

SHAPE = (96, 160)
SPEED = 2


def texture(seed, colour, shape=SHAPE):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(*shape, 3)), (2, 2, 0))
    return (np.array(colour) + 120 * noise).clip(0, 255).astype(np.uint8)


def disc(y, x, radius, shape=SHAPE):
    return np.hypot(*np.ogrid[-y : shape[0] - y, -x : shape[1] - x]) <= radius


def shot(frames=16, back=(70, 110, 80), front=(170, 90, 70), seed=0):
    """The images and true masks of a disc that moves over a still background."""
    ground, skin = texture(seed, back), texture(seed + 1, front)
    truths = [disc(48, 40 + SPEED * time, 22) for time in range(frames)]
    images = [
        np.where(truth[..., None], np.roll(skin, SPEED * time, 1), ground)
        for time, truth in enumerate(truths)
    ]
    return images, truths


def flow_of(truth):
    """The true flow from the frame of this mask to the next."""
    return np.dstack([SPEED * truth, 0 * truth]).astype(np.float32)


def flickering(truths, seed=0):
    """Each mask but the first gains a patch far away and loses one, at random places."""
    random = np.random.default_rng(seed)
    masks = [truths[0]]
    for time, truth in enumerate(truths[1:], 1):
        added = disc(random.integers(10, 86), random.integers(115, 150), 8)
        lost = disc(random.integers(30, 66), SPEED * time + random.integers(22, 58), 7)
        masks.append((truth | added) & ~lost)
    return masks


def wrong_pixels(masks, truths):
    return int(np.sum(np.array(masks) != np.array(truths)))
