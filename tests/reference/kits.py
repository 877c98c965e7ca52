"""The figures of other people's kits, from the kits themselves."""

import contextlib
import copy
import io

import numpy as np
from pycocotools import mask as coco
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scipy import ndimage


def _loaded(document):
    data = COCO()
    data.dataset = {"info": {}} | copy.deepcopy(document)
    data.createIndex()
    return data


def _run(evaluation):
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation


class _BoundaryEval(COCOeval):
    def computeIoU(self, image, category):
        ious = super().computeIoU(image, category)
        truths = self._gts[image, category]
        found = sorted(self._dts[image, category], key=lambda each: -each["score"])[:100]
        for row, column in np.argwhere(np.asarray(ious) >= 0.5).reshape(-1, 2):
            if not truths[column]["iscrowd"]:
                first, second = _rim(found[row]), _rim(truths[column])
                ious[row, column] = min(
                    ious[row, column], (first & second).sum() / (first | second).sum()
                )
        return ious


def _rim(entry):
    mask = coco.decode(entry["segmentation"]).astype(bool)
    width = max(1, round(0.02 * np.hypot(*mask.shape)))
    return mask & ~ndimage.binary_erosion(mask, np.ones((3, 3)), iterations=width)


def coco_kit(document, results, boundary=False):
    with contextlib.redirect_stdout(io.StringIO()):
        truth = _loaded(document)
        found = truth.loadRes(copy.deepcopy(results))
        return _run((_BoundaryEval if boundary else COCOeval)(truth, found, "segm"))


def _track_iou(first, second):
    common = either = 0
    for one, other in zip(first, second, strict=True):
        if one and other:
            common += int(coco.area(coco.merge([one, other], True)))
            either += int(coco.area(coco.merge([one, other], False)))
        elif one or other:
            either += int(coco.area(one or other))
    return common / either if either else 0


class _TrackEval(COCOeval):
    def computeIoU(self, video, category):
        found = sorted(self._dts[video, category], key=lambda each: -each["score"])[:100]
        truths = self._gts[video, category]
        ious = [[_track_iou(x["segmentations"], y["segmentations"]) for y in truths] for x in found]
        return np.reshape(ious, (len(found), len(truths)))


def youtube_vis_kit(document, results):
    """That kit is pycocotools with videos for images, another IoU, and other areas."""

    def as_instances(tracks, areas_of):
        listed = []
        for number, track in enumerate(tracks, 1):
            area = np.mean([each for each in areas_of(track) if each] or [0])
            listed.append(
                {"iscrowd": 0, **track, "id": number, "image_id": track["video_id"], "area": area}
            )
        data = COCO()
        data.dataset = {**document, "images": document["videos"], "annotations": listed}
        data.createIndex()
        return data

    with contextlib.redirect_stdout(io.StringIO()):
        truth = as_instances(document["annotations"], lambda track: track["areas"])
        found = as_instances(results, lambda x: [y and coco.area(y) for y in x["segmentations"]])
        evaluation = _TrackEval(truth, found, "bbox")
        evaluation.params.areaRng = [[0, 1e10], [0, 128**2], [128**2, 256**2], [256**2, 1e10]]
        return _run(evaluation)


TRACK_FIELDS = {
    "HOTA": {
        x.lower(): x for x in ("HOTA", "DetA", "AssA", "DetRe", "DetPr", "AssRe", "AssPr", "LocA")
    },
    "CLEAR": {
        "motsa": "MOTA",
        "smotsa": "sMOTA",
        "motsp": "MOTP",
        "id_switches": "IDSW",
        "misses": "CLR_FN",
        "false_detections": "CLR_FP",
        "fragments": "Frag",
        "mostly_tracked": "MT",
        "mostly_lost": "ML",
    },
    "Identity": {"idf1": "IDF1", "idr": "IDR", "idp": "IDP"},
}


def track_figures(results):
    """TrackEval's results for one class, under our names."""
    return {
        name: float(np.mean(results[metric][field]))
        for metric, fields in TRACK_FIELDS.items()
        for name, field in fields.items()
    }


def mots_kit(folder, lengths):
    """`folder` has gt/label_02 and trackers/ours/data."""
    import trackeval

    quiet = {"PRINT_CONFIG": False}
    data = trackeval.datasets.KittiMOTS(
        quiet
        | {
            "GT_FOLDER": f"{folder}/gt",
            "TRACKERS_FOLDER": f"{folder}/trackers",
            "SEQ_INFO": lengths,
        }
    )
    metrics = (
        trackeval.metrics.HOTA(),
        trackeval.metrics.CLEAR(quiet),
        trackeval.metrics.Identity(quiet),
    )
    figures = {}
    for kind in ("car", "pedestrian"):
        sequences = {
            name: data.get_preprocessed_seq_data(data.get_raw_seq_data("ours", name), kind)
            for name in lengths
        }
        figures[kind] = track_figures(
            {
                x.get_name(): x.combine_sequences(
                    {y: x.eval_sequence(z) for y, z in sequences.items()}
                )
                for x in metrics
            }
        )
    return figures
