"""The default filter and the monitor on real methods' masks: the figures of docs/shape-filter.md
and docs/monitor.md.

Run with MASKGAUGE_DATA set, naming one part or both:

  filter   what it changes in J&F, quality and flicker, as a stream and looking ahead
  monitor  how well the risk, its parts, contrast and plain IoU rank the frames by their true error

The data are ten sequences of DAVIS 2016. The constants were tuned on five of them, with five
methods; --tuning shows those. The figures are from the other five, where the same methods served
to choose among variants. Three more methods are unseen: they settled no constant. The exit status
is 1 if those miss a target.
"""

import argparse
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from scipy import stats

import maskgauge as mg
from maskgauge.display import Tabular
from maskgauge.files.layout.companions import with_images
from maskgauge.files.layout.listing import list_clips
from maskgauge.files.masks import Masks
from maskgauge.tracking.monitor import PARTS
from suites import inputs

TUNING_SEQUENCES = ["blackswan", "breakdance", "drift-chicane", "horsejump-high", "libby"]
TEST_SEQUENCES = ["camel", "car-shadow", "dog", "kite-surf", "parkour"]
TUNING_METHODS = ["stm", "agame", "osvos", "cut", "plm"]
UNSEEN_METHODS = ["andiff", "lvo", "pml"]
REFERENCE = "the reference"
BAD_FRAME = 0.7  # J&F

Frames = Sequence[np.ndarray]


def masks_of(path: Path, sequence: str) -> list[np.ndarray]:
    [clip] = (each for each in list_clips(path, None).clips if each.name == sequence)
    return list(Masks(clip, binary=True).binary())


def clips(sequences: Iterable[str], methods: Iterable[str]) -> Iterator[tuple]:
    """Each method's name and masks on each sequence, with the frames and the references."""
    root = inputs.data_folder() / "davis2016"
    annotations = root / "DAVIS/Annotations/480p"
    for sequence in sequences:
        [(_, video)] = with_images(annotations / sequence, root / f"videos/{sequence}.mp4")
        images = list(video.source.pictures(video.items))
        truths = masks_of(annotations, sequence)
        for method in methods:
            folders = (root / "results" / method, root / f"more-results/{method}.zip", annotations)
            masks = masks_of(next(filter(Path.exists, folders)), sequence)
            yield method, masks, images[: len(masks)], truths


def scored(truths: Frames, masks: Frames) -> dict[str, np.ndarray]:
    """Without the first and the last frame, as in the DAVIS benchmark."""
    inner = slice(1, len(truths) - 1)
    table = mg.score_sequence(truths[inner], masks[inner], ["overlap", "boundary", "perceptual"])
    both = (table["iou"] + table["boundary_f"]) / 2
    return {"J&F": both, "quality": table["quality"], "flicker": table["flicker"]}


def filter_scores(sequences: Sequence[str], methods: Sequence[str]) -> dict[str, np.ndarray]:
    """Each method's J&F, quality and flicker in points: unfiltered, streamed and looking ahead."""
    found: dict[str, list] = {}
    for method, masks, images, truths in clips(sequences, methods):
        tracker = mg.ShapeFilter()
        steps = [tracker.update(mask, image) for mask, image in zip(masks, images, strict=True)]
        ways = masks, [x.mask for x in steps], [x.mask for x in mg.look_ahead(steps)]
        means = [[100 * x.mean() for x in scored(truths, each).values()] for each in ways]
        found.setdefault(method, []).append(means)
    return {method: np.mean(each, axis=0) for method, each in found.items()}


def filter_part(sequences: Sequence[str], groups: Mapping[str, Sequence[str]]) -> bool:
    scores = filter_scores(sequences, [*dict.fromkeys(chain(*groups.values())), REFERENCE])
    rows = scores | {name: np.mean([scores[x] for x in each], 0) for name, each in groups.items()}
    for way, title in enumerate(("as a stream", "looking ahead"), 1):
        columns = {
            "method": list(rows),
            "J&F": [f"{x[0, 0]:.1f}" for x in rows.values()],
            "+ J&F": [f"{x[way, 0] - x[0, 0]:+.2f}" for x in rows.values()],
            "+ quality": [f"{x[way, 1] - x[0, 1]:+.2f}" for x in rows.values()],
            "flicker": [f"{x[0, 2]:.2f}" for x in rows.values()],
            "+ flicker": [
                f"{x[way, 2] / x[0, 2] - 1:+.0%}" if x[0, 2] else "" for x in rows.values()
            ],
        }
        print(Tabular(columns, title).text(), end="\n\n")
    name, methods = next(iter(groups.items()))
    before, _, after = rows[name]
    targets = {
        "J&F rises by 1.0": after[0] - before[0] >= 1,
        "quality rises by 1.5": after[1] - before[1] >= 1.5,
        "flicker falls by 40%": after[2] <= 0.6 * before[2],
        "none loses over 0.2": all(scores[x][2, 0] - scores[x][0, 0] >= -0.2 for x in methods),
    }
    return all_met(targets, f"{name}, looking ahead")


def signals(masks: Frames, images: Frames, truths: Frames) -> dict[str, np.ndarray]:
    monitor = mg.Monitor()
    rows = [monitor.update(mask, image) for mask, image in zip(masks, images, strict=True)]
    found = {name: np.array([row[name] for row in rows[1:]]) for name in ("risk", *PARTS)}
    found["contrast alone"] = np.array(
        [mg.bhattacharyya(*each, margin=10) for each in zip(images[1:], masks[1:], strict=True)]
    )
    found["1 - IoU with the last mask"] = (
        1 - mg.score_sequence(masks[:-1], masks[1:], ["overlap"])["iou"]
    )
    both = scored(truths, masks)["J&F"]
    return {name: np.nan_to_num(each[: len(both)]) for name, each in found.items()} | {"J&F": both}


def monitor_part(sequences: Sequence[str], groups: Mapping[str, Sequence[str]]) -> bool:
    methods = list(dict.fromkeys(chain(*groups.values())))
    found = [(method, signals(*rest)) for method, *rest in clips(sequences, methods)]
    figures = []
    for group, members in groups.items():
        own = [each for method, each in found if method in members]
        pooled = {name: np.concatenate([each[name] for each in own]) for name in own[0]}
        both = pooled.pop("J&F")
        bad = both < BAD_FRAME
        columns = {
            "signal": list(pooled),
            "rank correlation": [stats.spearmanr(x, -both).statistic for x in pooled.values()],
            "area under ROC": [
                stats.mannwhitneyu(x[bad], x[~bad]).statistic / bad.sum() / (~bad).sum()
                for x in pooled.values()
            ],
            "within a clip": [within_clips(own, name) for name in pooled],
        }
        caption = f"{group}: {len(both)} frames, {bad.sum()} with J&F < {BAD_FRAME}"
        print(Tabular(columns, caption).text(), end="\n\n")
        figures.append((columns["rank correlation"][0], columns["area under ROC"][0]))
    correlation, area = figures[0]
    targets = {"a rank correlation of 0.6": correlation >= 0.6, "an area of 0.78": area >= 0.78}
    return all_met(targets, next(iter(groups)))


def within_clips(found: Sequence[Mapping[str, np.ndarray]], name: str) -> float:
    """The mean rank correlation over single clips. A constant signal has none."""
    each = [stats.spearmanr(x[name], -x["J&F"]).statistic if np.ptp(x[name]) else 0 for x in found]
    return float(np.mean(each))


def all_met(targets: Mapping[str, bool], of: str) -> bool:
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED':6} {target} ({of})")
    return all(targets.values())


def main() -> None:
    parts = {"filter": filter_part, "monitor": monitor_part}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="+", choices=list(parts))
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    sequences = TUNING_SEQUENCES if arguments.tuning else TEST_SEQUENCES
    groups = {"unseen methods": UNSEEN_METHODS, "all eight": UNSEEN_METHODS + TUNING_METHODS}
    if arguments.tuning:
        groups = {"tuning methods": TUNING_METHODS}
    met = [parts[name](sequences, groups) for name in arguments.parts]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
