import numpy as np
from scipy import ndimage


def spacing_of(mask, spacing):
    return np.broadcast_to(np.asarray(1 if spacing is None else spacing, float), np.ndim(mask))


def diagonal(mask, spacing=None):
    return float(np.linalg.norm(np.shape(mask) * spacing_of(mask, spacing)))


def edt(mask, spacing=None):
    mask = np.asarray(mask, bool)
    if mask.all():
        return np.full(mask.shape, np.inf)
    return ndimage.distance_transform_edt(mask, sampling=spacing_of(mask, spacing))


def signed_distance(mask, spacing=None):
    mask = np.asarray(mask, bool)
    half = spacing_of(mask, spacing).min() / 2
    return np.where(mask, half - edt(mask, spacing), edt(~mask, spacing) - half)


def filled(mask, valid, spacing=None):
    """Each ignored pixel takes the class of the nearest scored one; background on a tie."""
    to_object = edt(~(mask & valid), spacing)
    to_background = edt(~(~mask & valid), spacing)
    return to_object < to_background * (1 - 1e-12)
