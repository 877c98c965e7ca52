"""From measurements, in order, to the rows and summaries of a Report."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import iadd
from typing import Any, NamedTuple

from maskgauge._core import Gauge, Measurement, Scorer
from maskgauge.evaluation.columns import Columns, floats
from maskgauge.evaluation.plan import Unit
from maskgauge.evaluation.report import ScoreKind
from maskgauge.evaluation.settings import Settings
from maskgauge.files.encoding.values import Reading, objects_of
from maskgauge.protocols import Protocol


class Recorded(NamedTuple):
    """One unit's share of a report."""

    rows: Columns  # with "counted" and "diagonal"
    objects: Columns
    infinite: Counter[str]
    absent: list[float]  # the summary if there is no object at all


def _labels_to_score(reading: Reading, settings: Settings) -> Any:
    if settings.description.objects != "either":
        return sorted(objects_of(reading.reference))
    if settings.labels is not None:
        return settings.labels
    labels = objects_of(reading.reference) | objects_of(reading.prediction)
    return "all" if len(labels) > 1 else list(labels) or [1]  # Binary masks get a row a frame.


def record(
    unit: Unit, measurements: Iterable[Measurement], reading: Reading, settings: Settings
) -> Recorded:
    """Applies the temporal terms and takes each object's means."""
    protocol = settings.description
    gauge = Gauge(settings.metrics, _labels_to_score(reading, settings) or "all")
    if protocol.objects != "either" and not objects_of(reading.reference):
        measurements = (each.select([]) for each in measurements)
    scorer = Scorer(gauge, protocol.count_empty)
    sequences, labels, frames, means = [], array("q"), array("q"), array("d")
    infinite: Counter[str] = Counter()

    def end_sequence(name: str) -> None:
        for label, summary in scorer.object_summaries():
            if summary.frames or protocol.per_object:
                sequences.append(name)
                labels.append(label)
                frames.append(summary.frames)
                means.extend(summary.means)
                if any(counts := summary.infinite):
                    infinite.update(dict(zip(gauge.names, counts, strict=True)))
        scorer.end_sequence()

    for index, measurement in enumerate(measurements):
        scorer.record(measurement, unit.numbers[index])
        if unit.cases:
            end_sequence(unit.cases[index])
    end_sequence(unit.name)

    rows, counted, diagonal = scorer.take_rows(plain=True)

    def of_rows(names: Sequence[str]) -> list[str]:
        return list(map(dict(zip(unit.numbers, names, strict=True)).__getitem__, rows["frame"]))

    sequence = of_rows(unit.cases) if unit.cases else [unit.name] * len(counted)
    rows = {"sequence": sequence, **rows, "frame": of_rows(unit.frames)}
    rows |= {"counted": counted, "diagonal": diagonal}
    objects: Columns = {"sequence": sequences, "label": labels, "frames": frames}
    objects |= {name: means[at :: len(gauge.names)] for at, name in enumerate(gauge.names)}
    if unit.category is not None:
        objects["category"] = [unit.category] * len(labels)
    _add_protocol_scores(rows, objects, protocol)
    return Recorded(rows, objects, infinite, scorer.summary().means)


def _add_protocol_scores(rows: Columns, objects: Columns, protocol: Protocol) -> None:
    if protocol.per_frame:
        rows |= protocol.per_frame(rows)
    if protocol.per_object and len(objects["label"]):
        # Under a protocol, every object has a row in every frame.
        own = (slice(at, None, len(objects["label"])) for at in range(len(objects["label"])))
        scores = [protocol.per_object({x: y[each] for x, y in rows.items()}) for each in own]
        objects |= {name: floats(each[name] for each in scores) for name in scores[0]}


def _joined(parts: Sequence[Columns]) -> Columns:
    """Frees each column of the parts as it goes."""
    parts = [part for part in parts if len(part["label"])] or parts[:1]
    return {name: reduce(iadd, (part.pop(name) for part in parts)) for name in list(parts[0])}


def summarize(units: Sequence[Recorded], settings: Settings) -> dict[str, Any]:
    """The fields of a Report that hold its numbers."""
    protocol, gauge = settings.description, Gauge(settings.metrics)
    rows, objects = _joined([x.rows for x in units]), _joined([x.objects for x in units])
    names = [name for name in objects if name not in ("sequence", "label", "frames", "category")]
    if len(objects["label"]):
        overall = protocol.overall(objects, names)
    elif protocol.objects == "either":
        overall = dict(zip(gauge.names, units[0].absent, strict=True))
    else:
        raise ValueError(
            f"the reference is empty, and --protocol {settings.protocol} scores its objects"
        )
    kinds = {name: ScoreKind(name not in protocol.lower_is_better, "none") for name in names}
    kinds |= {x.name: ScoreKind(x.higher_is_better, x.unit) for x in gauge.columns}
    return {
        "counted": rows.pop("counted"),
        "diagonal": rows.pop("diagonal"),
        "frames": rows,
        "sequences": objects,
        "overall": overall,
        "kinds": kinds,
        "infinite": dict(sum((unit.infinite for unit in units), Counter[str]())),
    }
