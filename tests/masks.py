"""Masks for the tests: made-up ones of many kinds, and real ones."""

import numpy as np
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage


def random_mask(rng, shape):
    kind = rng.integers(6)
    if kind == 0:
        return rng.random(shape) < rng.choice([0, 0.002, 0.03, 0.5, 0.97, 0.998, 1])
    if kind == 1:
        mask = np.zeros(shape, bool)
        mask[tuple(slice(*sorted(rng.integers(0, side + 1, 2))) for side in shape)] = True
        return mask
    if kind == 2:
        slanted = np.tensordot(rng.integers(-2, 3, len(shape)), np.indices(shape), 1)
        return (slanted % rng.integers(2, 90) == 0) ^ bool(rng.integers(2))
    field = ndimage.gaussian_filter(rng.standard_normal(shape), rng.uniform(1, 12))
    return field > np.quantile(field, rng.uniform(0.05, 0.95))


def random_shape(rng, rank):
    """Sides around the widths of a vector and of a word, and the tiny ones."""
    sides = [1, 2, 3, 7, 8, 9, 15, 17, 31, 33, 40]
    if rank < 3:
        sides += [63, 64, 65, 100, 127, 129, 200]
    shape = [int(rng.choice(sides)) for _ in range(rank)]
    if rng.random() < 0.3:
        shape[rng.integers(rank)] = int(rng.integers(60, 140))
    return tuple(shape)


def random_spacing(rng, rank):
    # Powers of two apart from a common factor, or far from any tie: a float can tell them.
    choice = rng.integers(3)
    if choice == 0:
        return None
    return tuple(rng.choice([0.5, 1, 2, 8], rank) if choice == 1 else rng.uniform(0.3, 4, rank))


def without_flat_axes(masks, spacing):
    """The masks and the spacing without the axes of length 1, but with one axis at least."""
    kept = [axis for axis, side in enumerate(masks[0].shape) if side != 1] or [-1]
    return [np.atleast_1d(x.squeeze()) for x in masks], spacing and [spacing[x] for x in kept]


def disc(radius, column=300, row=240, shape=(480, 854)):
    y, x = np.ogrid[: shape[0], : shape[1]]
    return (y - row) ** 2 + (x - column) ** 2 <= radius**2


generators = st.integers(0, 2**32).map(np.random.default_rng)


def box(rows, columns, shape=(30, 40)):
    mask = np.zeros(shape, bool)
    mask[slice(*rows), slice(*columns)] = True
    return mask


SQUARE = box((10, 20), (10, 20))
EMPTY = np.zeros_like(SQUARE)


def davis_pairs(data, method="osvos", every=1):
    root = data / "davis2016"
    for path in sorted((root / "DAVIS/Annotations/480p").glob("*/*.png"))[::every]:
        result = root / "results" / method / path.parent.name / path.name
        yield np.asarray(Image.open(path)) > 0, np.asarray(Image.open(result)) > 0


def spine_pair(data, kind="semantic"):
    """The reference, the prediction, and the spacing in the arrays' order."""
    import SimpleITK

    folder = data / "volumes/spine" / kind
    images = [SimpleITK.ReadImage(folder / f"{name}.nii.gz") for name in ("ref", "pred")]
    return *map(SimpleITK.GetArrayFromImage, images), images[0].GetSpacing()[::-1]
