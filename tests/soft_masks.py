"""Soft masks for tests."""

import numpy as np
from hypothesis import strategies as st
from scipy import ndimage

shapes = st.tuples(st.integers(1, 50), st.sampled_from([1, 2, 15, 33, 63, 64, 65, 128, 150]))


def blobs(shape, seed, *, sharpness=4.0, noise=0.0, low=0, high=255):
    """Two alike uint8 masks, which are flat but for their edges, unless `noise` is large."""
    random = np.random.default_rng(seed)
    truth, error = (ndimage.gaussian_filter(random.normal(size=shape), x) * 3 * x for x in (4, 2))
    guess = (truth + error / 3) * sharpness + noise * random.normal(size=shape)
    true = (truth * sharpness + 0.5).clip(0, 1) * 255
    return true.round().astype("u1"), (low + (guess + 0.5).clip(0, 1) * (high - low)).astype("u1")


pairs = st.builds(
    blobs,
    shapes,
    st.integers(0, 999),
    sharpness=st.sampled_from([0.3, 4, 100]),
    noise=st.sampled_from([0, 0, 0.1, 3]),
    low=st.sampled_from([0, 0, 7]),
    high=st.sampled_from([255, 255, 200]),
)


def stored_as(levels, dtype):
    """The same degrees as uint8 `levels`, in another type."""
    if dtype in ("u1", "u2"):
        return levels.astype(dtype) * (np.iinfo(dtype).max // 255)
    return (levels / 255).astype(dtype)


def shares(levels):
    white = np.iinfo(levels.dtype).max if levels.dtype.kind == "u" else 1
    return levels.astype("f4") / white
