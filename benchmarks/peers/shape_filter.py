"""The filters beside what any rival would need: optical flow, or a distance transform."""

from collections.abc import Iterator
from itertools import cycle, product, starmap

import cv2
import numpy as np

import maskgauge as mg
from harness import Race
from suites.shape_filter import CASES, SCHEDULE, frames, real_frames

cv2.setNumThreads(1)


def rows() -> Iterator[Race]:
    for size, method in product([(854, 480), (1920, 1080)], ["osvos", "cut"]):
        pairs = real_frames("libby", method, size, 8)
        greys = [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for _, image in pairs]
        inputs = [(*pair, greys[index - 1], greys[index]) for index, pair in enumerate(pairs)]
        dis = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        peers = {"DIS alone, preset fast": lambda *x, dis=dis: dis.calc(*x[2:], None)}
        tracker, monitor = mg.ShapeFilter(), mg.Monitor()
        yield Race(
            f"default filter with its flow, {size[1]}p, {method} masks",
            inputs,
            lambda *x, tracker=tracker: tracker.update(*x[:2]).mask,
            peers,
            1 / 1.5,
            agree=None,
        )
        steps = mg.look_ahead(starmap(mg.ShapeFilter().update, cycle(pairs)))
        yield Race(
            f"default filter with its flow, looking ahead, {size[1]}p, {method} masks",
            inputs,
            lambda *_, steps=steps: next(steps).mask,
            peers,
            1 / 1.5,
            agree=None,
        )
        yield Race(
            f"Monitor with its flow, {size[1]}p, {method} masks",
            inputs,
            lambda *x, monitor=monitor: monitor.update(*x[:2]),
            peers,
            agree=None,
        )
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
