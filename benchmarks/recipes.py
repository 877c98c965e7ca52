"""Each family's scores as a user would get them without maskgauge, from uint8 masks of 0 and 1."""

from typing import Any

import cv2
import edt
import numpy as np

cv2.setNumThreads(1)


def distance(mask: np.ndarray) -> np.ndarray:
    if mask.ndim == 3:
        return edt.edt(mask, parallel=1)
    return cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def filled(mask: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Each ignored pixel takes the class of the nearest scored one."""
    to_object, to_background = (distance(1 - (side & valid)) for side in (mask, 1 - mask))
    return (to_object < to_background).view("u1")


def iou(reference: np.ndarray, prediction: np.ndarray) -> float:
    both = np.count_nonzero(np.logical_and(reference, prediction))
    return both / (np.count_nonzero(reference) + np.count_nonzero(prediction) - both)


def iou_by_label(reference: np.ndarray, prediction: np.ndarray) -> np.ndarray:
    """From the confusion matrix."""
    size = int(max(reference.max(), prediction.max())) + 1
    pairs = reference.astype(np.intp) * size + prediction.astype(np.intp, copy=False)
    matrix = np.bincount(pairs.ravel(), minlength=size * size).reshape(size, size)
    both, either = matrix.diagonal()[1:], (matrix.sum(0) + matrix.sum(1) - matrix.diagonal())[1:]
    return both[either > 0] / either[either > 0]


def by_label(recipe: Any, reference: np.ndarray, prediction: np.ndarray) -> list[float]:
    """A recipe on each label's own crop, which spares it the rest of the frame."""
    from scipy.ndimage import find_objects

    masks = [mask.astype(np.int32, copy=False) for mask in (reference, prediction)]
    scores = []
    for label, boxes in enumerate(zip(*map(find_objects, masks), strict=True), 1):
        if all(boxes):
            crop = tuple(
                slice(max(min(one.start, other.start) - 1, 0), max(one.stop, other.stop) + 1)
                for one, other in zip(*boxes, strict=True)
            )
            scores.append(recipe(*((mask[crop] == label).view("u1") for mask in masks)))
    return scores


def weighted_accuracy(reference: np.ndarray, prediction: np.ndarray) -> float:
    inside, outside = distance(reference), distance(1 - reference)
    added = 3 * np.log1p(outside[prediction > reference]).sum()
    missed = 2.5 * inside[prediction < reference].sum()
    return max(0, 1 - (added + missed) / (2.5 * inside.sum()))


def sobolev(reference: np.ndarray, prediction: np.ndarray) -> float:
    one, other = (
        distance(1 - mask) - distance(mask) + mask - 0.5 for mask in (reference, prediction)
    )
    band = np.minimum(np.abs(one), np.abs(other)) <= 3
    difference = one - other
    gradient = sum(along[band] ** 2 for along in np.gradient(difference))
    return np.mean(difference[band] ** 2 + gradient) / 2


def boundary_iou(reference: np.ndarray, prediction: np.ndarray) -> float:
    width = max(1, round(0.02 * np.hypot(*reference.shape)))
    square = np.ones((3, 3), np.uint8)
    one, other = (
        mask - cv2.erode(mask, square, iterations=width, borderValue=0)
        for mask in (reference, prediction)
    )
    return np.count_nonzero(one & other) / max(np.count_nonzero(one | other), 1)


def j_and_f(reference: np.ndarray, prediction: np.ndarray) -> list[list[float]]:
    from vos_benchmark.evaluator import Evaluator

    evaluator = Evaluator()
    evaluator.feed_frame(prediction, reference)
    by_label = (evaluator.object_iou, evaluator.boundary_f)
    return [[scores[label][0] for label in sorted(scores)] for scores in by_label]


def medpy_surface(reference: np.ndarray, prediction: np.ndarray, spacing: Any = None) -> float:
    """All four scores from one pair of directed distances, the least that MedPy can do."""
    from medpy.metric import binary

    directed = getattr(binary, "__surface_distances")
    both = np.concatenate(
        [directed(reference, prediction, spacing), directed(prediction, reference, spacing)]
    )
    np.percentile(both, 95), both.mean(), np.mean(both <= 1)
    return both.max()


def deepmind_surface(reference: np.ndarray, prediction: np.ndarray, spacing: Any = None) -> float:
    import surface_distance as peer

    distances = peer.compute_surface_distances(
        reference.view(bool), prediction.view(bool), spacing or (1,) * reference.ndim
    )
    peer.compute_robust_hausdorff(distances, 95)
    peer.compute_average_surface_distance(distances)
    peer.compute_surface_dice_at_tolerance(distances, 1)
    return peer.compute_robust_hausdorff(distances, 100)
