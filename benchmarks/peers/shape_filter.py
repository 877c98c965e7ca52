"""The shape filter beside one distance transform of the frame, which any rival would need."""

from collections.abc import Iterator

import cv2
import numpy as np

import maskgauge as mg
from harness import Race
from suites.shape_filter import CASES, SCHEDULE, frames

cv2.setNumThreads(1)


def rows() -> Iterator[Race]:
    for name in CASES:
        tracker = mg.ShapeFilter(SCHEDULE)
        video = frames(name)
        yield Race(
            f"ShapeFilter.update, {name}",
            [(measured, image, (measured <= 0.5).view(np.uint8)) for measured, image in video],
            lambda measured, image, _, tracker=tracker: tracker.update(measured, image).mask,
            {"one OpenCV distance transform": distance_transform},
            2,
            agree=None,
        )


def distance_transform(_measured: object, _image: object, outside: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
