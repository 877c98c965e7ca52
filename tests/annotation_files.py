"""Small COCO, YouTube-VIS and MOTS files, written with pycocotools."""

import json

import numpy as np
from pycocotools import mask as coco


def encoded(mask):
    compressed = coco.encode(np.asfortranarray(mask, "u1"))
    return compressed | {"counts": compressed["counts"].decode()}


def write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def written(folder, reference, prediction):
    return write(folder / "truth.json", reference), write(folder / "results.json", prediction)


def box(shape, top, left, height, width):
    mask = np.zeros(shape, bool)
    mask[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)] = True
    return mask


def polygon(random, shape):
    """A star that may leave the frame."""
    angles = np.sort(random.uniform(0, 2 * np.pi, random.integers(3, 12)))
    radii = random.choice([8, 30, 90]) * random.uniform(0.6, 1.2, len(angles))
    centre = random.uniform(0, shape[::-1])
    corners = centre + radii[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    return corners.round(random.integers(3)).ravel().tolist()


def detection_files(seed, images=12):
    """With ties in confidence and in IoU, crowds, empty images, and areas on the ranges' ends."""
    random = np.random.default_rng(seed)
    listed, annotations, results = [], [], []
    for image in (3 * random.permutation(images)).tolist():
        shape = tuple(random.integers(100, 180, 2).tolist())
        listed.append(
            {"id": image, "file_name": f"{image}.jpg", "height": shape[0], "width": shape[1]}
        )
        for _ in range(random.choice([0, 3, 8])):
            if random.random() < 0.5:
                shapes = [polygon(random, shape) for _ in range(random.integers(1, 3))]
                mask = coco.decode(coco.merge(coco.frPyObjects(shapes, *shape)))
            else:
                side = random.choice([4, 10, 32, 96])
                mask = box(shape, *random.integers(0, 3, 2) * 2, side, side)
                shapes = encoded(mask)
            entry = {"image_id": image, "category_id": int(random.integers(3))}
            own = {"id": len(annotations) + 1, "iscrowd": int(random.random() < 0.2)}
            annotations.append(entry | own | {"segmentation": shapes, "area": int(mask.sum())})
            for _ in range(random.choice([0, 1, 3, 40], p=[0.2, 0.4, 0.35, 0.05])):
                moved = np.roll(mask, random.integers(-2, 3, 2), (0, 1))
                moved[: random.choice([0, 0, 5, 40])] = 0
                score = random.integers(1, 6) / 5
                results.append(entry | {"segmentation": encoded(moved), "score": score})
        for _ in range(random.choice([0, 2, 110], p=[0.5, 0.4, 0.1])):
            stray = encoded(box(shape, *random.integers(0, 60, 4)))
            entry = {"image_id": image, "category_id": int(random.choice([1, 1, 1, 7]))}
            results.append(entry | {"segmentation": stray, "score": random.integers(1, 6) / 5})
    random.shuffle(results)
    categories = [{"id": each, "name": f"kind {each}"} for each in (0, 1, 2, 7, 9)]
    return {"images": listed, "annotations": annotations, "categories": categories}, results


def track_files(seed, videos=4, shape=(300, 320)):
    random = np.random.default_rng(seed)
    listed, annotations, results = [], [], []
    for video in range(videos, 0, -1):
        length = int(random.integers(1, 6))
        files = [f"video{video}/{5 * time:05}.jpg" for time in range(length)]
        listed.append({"id": video, "file_names": files, "height": shape[0], "width": shape[1]})
        for _ in range(random.integers(4)):
            place, side = random.integers(0, 20, 2), random.choice([30, 128, 200, 280])
            masks = [box(shape, *place + time, side, side) for time in range(length)]

            def track(shift, masks=masks):
                shown = random.random(len(masks)) < 0.8
                return [
                    encoded(np.roll(x, shift, 0)) if y else None
                    for x, y in zip(masks, shown, strict=True)
                ]

            entry = {"video_id": video, "category_id": int(random.integers(1, 3))}
            own = {"segmentations": track(0), "iscrowd": int(random.random() < 0.2)}
            areas = [each and int(coco.area(each)) for each in own["segmentations"]]
            annotations.append(entry | own | {"areas": areas, "id": len(annotations) + 1})
            for _ in range(random.integers(4)):
                score = random.integers(1, 4) / 4
                results.append(entry | {"segmentations": track(random.integers(9)), "score": score})
    categories = [{"id": 1, "name": "dog"}, {"id": 2, "name": "cat"}]
    return {"videos": listed, "annotations": annotations, "categories": categories}, results


def tracked_labels(seed, frames=25, shape=(24, 48)):
    """Two sequences in MOTS's values, with id switches, splits in halves and an ignored region."""
    random = np.random.default_rng(seed)
    truth, found = np.zeros((2, frames, *shape), np.uint16)
    truth[:, :, 40:] = 10000
    for place, label in enumerate((1001, 1002, 1003, 2001, 2002)):
        own = label // 1000 * 1000 + 10 * place + 5
        for time in range(frames):
            top, left = 4 * place, 2 * (time % 20)
            if random.random() < 0.8:
                truth[time][box(shape, top, left, 4, 8)] = label
            own += int(random.random() < 0.1) if own % 10 < 9 else -4
            if (chance := random.random()) < 0.7:
                moved = top + random.choice([0, 0, 1, 2]), left + random.integers(-3, 4)
                found[time][box(shape, *moved, 4, 8)] = own
            elif chance < 0.85:
                found[time][box(shape, top, left, 4, 4)] = own
                found[time][box(shape, top, left + 4, 4, 4)] = own + 100
    found[random.random(frames) < 0.15] = 0
    return truth, found


def mots_text(path, frames):
    lines = [
        f"{time} {label} {label // 1000} {frame.shape[0]} {frame.shape[1]} "
        f"{encoded(frame == label)['counts']}\n"
        for time, frame in enumerate(frames)
        for label in np.unique(frame[frame > 0])
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines))
    return path
