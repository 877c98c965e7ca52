"""Ranked detections and tracks, and run-length JSON, from files and on one thread."""

import contextlib
import importlib
import io
import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

os.environ["RAYON_NUM_THREADS"] = "1"  # The peers in Rust read this once.

import motrics
import msgspec
import numpy as np
from pycocotools import mask as coco
from vernier import instance as vernier

import maskgauge as mg
from harness import Outcome, Race, close, duration, least_seconds
from suites import inputs

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from reference.kits import youtube_vis_kit

Paths = tuple[Path, Path]
exactly = partial(close, tolerance=1e-12)

# A child's ru_maxrss starts from its parent's, so the child reports its own peak.
PEAK = 'import atexit, sys; atexit.register(lambda: print(open("/proc/self/status").read()))\n'
SCORE = PEAK + "import runpy; runpy.run_module('maskgauge', run_name='__main__')"
KIT = """
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
truth = COCO(sys.argv[1])
evaluation = COCOeval(truth, truth.loadRes(sys.argv[2]), "segm")
evaluation.evaluate()
evaluation.accumulate()
"""


def loaded(path: Path) -> Any:
    return msgspec.json.decode(path.read_bytes())


def repeated(folder: Path, truth: Any, results: Any, copies: int) -> Paths:
    """The same images or videos, again and again under new ids and names."""
    owners, key = ("videos", "video_id") if "videos" in truth else ("images", "image_id")

    def each(entries: list[dict[str, Any]], name: str) -> list[dict[str, Any]]:
        return [x | {name: x[name] + copy * 10**6} for copy in range(copies) for x in entries]

    listed = each(truth[owners], "id")
    for owner in listed:
        owner["file_name"] = f"{owner['id']:012}.jpg"
        if "file_names" in owner:
            owner["file_names"] = [f"{owner['id']}{name}" for name in owner["file_names"]]
    annotations = [x | {"id": y} for y, x in enumerate(each(truth["annotations"], key), 1)]
    folder.mkdir()
    paths = folder / "truth.json", folder / "results.json"
    paths[0].write_bytes(msgspec.json.encode(truth | {owners: listed, "annotations": annotations}))
    paths[1].write_bytes(msgspec.json.encode(each(results, key)))
    return paths


def figures(protocol: str, *paths: Path, metrics: Any = None, prefix: str = "") -> list[float]:
    summary = mg.evaluate(*paths, metrics, protocol=protocol, threads=1).summary()
    return [
        value for name, value in summary.items() if name.startswith((prefix + "ap", prefix + "ar"))
    ]


def like_pycocotools(package: str, truth: Path, results: Path) -> Any:
    module = importlib.import_module(package)
    with contextlib.redirect_stdout(io.StringIO()):
        data = module.COCO(str(truth))
        evaluation = module.COCOeval(data, data.loadRes(str(results)), "segm")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return evaluation.stats


def with_vernier(kind: Any, truth: Path, results: Path) -> Any:
    evaluator = vernier.Evaluator(iou=kind, parity_mode="strict")
    return evaluator.evaluate(truth.read_bytes(), results.read_bytes(), num_threads=1).stats


def peak_megabytes(program: str, *arguments: object) -> float:
    output = subprocess.check_output(
        [sys.executable, "-c", program, *map(str, arguments)], text=True
    )
    return int(output.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


class Later:
    """A row that is no race, and is measured only if it is chosen."""

    def __init__(self, name: str, measure: Callable[[str], Outcome]) -> None:
        self.name, self.run = name, lambda rounds: measure(name)


def kit_memory(paths: Paths, name: str) -> Outcome:
    ours = peak_megabytes(SCORE, "score", *paths, "--protocol", "coco", "--threads", 1)
    theirs = peak_megabytes(PEAK + KIT, *paths)
    return Outcome(name, f"{ours:.0f} MB", f"pycocotools, {theirs:.0f} MB", theirs / ours, 2)


def file_memory(folder: Path, truth: Any, results: Any, name: str) -> Outcome:
    """Half of the file is polygons, and half RLE."""
    size = sum(len(msgspec.json.encode(each)) for each in (3 * truth["annotations"], results))
    both = truth | {"annotations": 3 * truth["annotations"] + results}
    paths = repeated(folder, both, [], round(200e6 / size))
    ours = peak_megabytes(SCORE, "score", *paths, "--metrics", "overlap")
    size = paths[0].stat().st_size / 1e6
    return Outcome(name, f"{ours:.0f} MB", f"the file, {size:.0f} MB", ours / size, None, 3)


def two_threads(protocol: str, paths: Paths, name: str, metrics: Any = None) -> Outcome:
    score = partial(mg.evaluate, *paths, metrics, protocol=protocol)
    one, two = (least_seconds(partial(score, threads=threads)) for threads in (1, 2))
    return Outcome(name, duration(two), f"one thread, {duration(one)}", one / two, 1.6)


def our_tracks(*paths: Path) -> list[float]:
    classes = mg.evaluate(*paths, protocol="mots", threads=1).classes()
    return [classes[name][place] for place in (0, 1) for name in ("hota", "motsa", "idf1")]


def with_motrics(truth: Path, results: Path) -> list[float]:
    """The figures of the last sequence, which the others repeat."""
    for path in sorted(truth.iterdir()):
        objects, ignored = motrics.load_kitti_mots_gt(path)
        found, scores = motrics.load_kitti_mots(results / path.name), []
        for kind in ("car", "pedestrian"):
            frames = motrics.preprocess_kitti_mots(objects, found, kind, ignore_regions=ignored)
            scores += [
                motrics.compute_hota_from_similarity(*frames).hota,
                motrics.compute_clear_from_similarity(*frames).mota,
                motrics.compute_identity_from_similarity(*frames).idf1,
            ]
    return scores


def sequences(folder: Path, copies: int) -> Paths:
    source = inputs.data_folder() / "tasks" / "tracking"
    for side in ("gt", "trackers"):
        (folder / side).mkdir(parents=True)
        for copy in range(copies):
            (folder / side / f"{copy:04}.txt").symlink_to(next((source / side).rglob("*.txt")))
    return folder / "gt", folder / "trackers"


class _Masked(msgspec.Struct, gc=False):
    segmentation: dict[str, Any]


class _Listed(msgspec.Struct):
    annotations: list[_Masked]


def only_decode(package: str, truth: Path, results: Path) -> None:
    """To runs, which taking each area does, and not to images."""
    area = importlib.import_module(package + ".mask").area
    first = msgspec.json.decode(truth.read_bytes(), type=_Listed).annotations
    for entries in (first, msgspec.json.decode(results.read_bytes(), type=list[_Masked])):
        for start in range(0, len(entries), 250):
            area([each.segmentation for each in entries[start : start + 250]])


def common_by_pycocotools(truth: Path, results: Path) -> int:
    groups = defaultdict(lambda: ([], []))
    sides = json.loads(truth.read_bytes())["annotations"], json.loads(results.read_bytes())
    for side, entries in enumerate(sides):
        for each in entries:
            groups[each["image_id"], each["category_id"]][side].append(each["segmentation"])
    common = 0
    for group in groups.values():
        unions = [coco.merge(masks) for masks in group if masks]
        coco.area(unions)
        common += int(coco.area(coco.merge(unions, True))) if len(unions) == 2 else 0
    return common


def run_length_rows(folder: Path, truth: Any, results: Any) -> Iterator[Race]:
    def moved(entry: dict[str, Any]) -> dict[str, Any]:
        runs = coco.encode(np.asfortranarray(np.roll(coco.decode(entry["segmentation"]), 2, 1)))
        return entry | {"score": 1, "segmentation": runs | {"counts": runs["counts"].decode()}}

    def ours(*paths: Path) -> int:
        return int(mg.evaluate(*paths, "overlap", threads=1)["tp"].sum())

    paths = repeated(folder, truth | {"annotations": results}, list(map(moved, results)), 30)
    name = "overlap of COCO RLE, 100,000 masks a side"
    yield Race(name, [paths], ours, {"pycocotools": common_by_pycocotools}, 2)
    packages = ("pycocotools", "hotcoco", "ultrafast_pycocotools")
    decoders = {f"msgspec and {x} only decoding": partial(only_decode, x) for x in packages}
    yield Race(name + ", against decoding", [paths], ours, decoders, 1 / 1.5, None)


def rows() -> Iterator[Any]:
    tasks = inputs.data_folder() / "tasks"
    truth, results = (loaded(tasks / "instance-yolact" / x) for x in ("gt.json", "pred.json"))
    # vernier needs a box in each result.
    boxed = [x | {"bbox": coco.toBbox(x["segmentation"]).tolist()} for x in results]
    peers = {x: partial(like_pycocotools, x) for x in ("hotcoco", "ultrafast_pycocotools")}
    peers["vernier"] = partial(with_vernier, vernier.Segm())
    with TemporaryDirectory() as name:
        folder = Path(name)
        small, large = (repeated(folder / str(x), truth, boxed, x) for x in (1, 50))
        mask_ap = partial(figures, "coco")
        yield Race("mask AP, 5,000 images", [large], mask_ap, peers, 2, exactly)
        yield Race("mask AP, 100 images", [small], mask_ap, peers, None, exactly)
        yield Later("mask AP, 5,000 images: peak memory", partial(kit_memory, large))
        yield Later("mask AP, 5,000 images: two threads", partial(two_threads, "coco", large))

        boundary_ap = partial(figures, "coco", metrics="boundary_iou", prefix="boundary_")
        rims = {"vernier": partial(with_vernier, vernier.Boundary())}
        yield Race("Boundary AP, 100 images", [small], boundary_ap, rims, 2, exactly)
        both = partial(two_threads, "coco", large, metrics="boundary_iou")
        yield Later("Boundary AP, 5,000 images: two threads", both)

        video = [loaded(tasks / "vis" / each) for each in ("gt.json", "pred.json")]
        videos = repeated(folder / "videos", *video, 20)
        kit = {"its rules on pycocotools": lambda *x: youtube_vis_kit(*map(loaded, x)).stats}
        yield Race(
            "YouTube-VIS AP, 20 videos", [videos], partial(figures, "youtube-vis"), kit, 20, exactly
        )
        yield Later("YouTube-VIS AP: two threads", partial(two_threads, "youtube-vis", videos))

        for copies, target in ((21, 3), (1, 3)):
            paths = sequences(folder / f"mots{copies}", copies)
            title = f"HOTA, CLEAR and IDF1, {copies} of KITTI MOTS's sequences"
            yield Race(title, [paths], our_tracks, {"motrics": with_motrics}, target, exactly)
        many = folder / "mots21" / "gt", folder / "mots21" / "trackers"
        yield Later("HOTA, CLEAR and IDF1: two threads", partial(two_threads, "mots", many))

        yield from run_length_rows(folder / "runs", truth, results)
        yield Later(
            "peak memory on a 200 MB file", partial(file_memory, folder / "huge", truth, results)
        )
