"""A Report as a JSON document, and back. Format 1 lacks what merging needs, which is derived."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge.evaluation.settings import Settings
from maskgauge.evaluation.share import Share, changes
from maskgauge.files.documents import Records
from maskgauge.scoring.aggregation import Pool, ScoreKind
from maskgauge.scoring.score import score

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from maskgauge.evaluation.report import Report

FORMAT = 2
_WHOLE_UNITS = ("pixels", "outside_pixels")
_UNITS = ("none", "length", "squared_length", "amount", *_WHOLE_UNITS)
# The scores whose units format 1 did not tell from others.
_UNITS_SINCE_FORMAT_1 = {
    "overlap": ("tn", "outside_pixels"),
    "perceptual": ("weighted_error", "amount"),
}


def document_of(report: Report) -> dict[str, Any]:
    body = {
        "reference": report.reference,
        "prediction": report.prediction,
        "settings": report.settings,
        "notes": report.notes,
        "failures": [failure._asdict() for failure in report.failures],
        "summary": report.overall,
        "infinite": report.infinite,
        "kinds": {name: kind._asdict() for name, kind in report.kinds.items()},
        "names": {str(label): name for label, name in report.names.items()},
        "tags": report.tags,
        "lengths": Records({"sequence": [*report.lengths], "frames": [*report.lengths.values()]}),
        "sequences": Records(report.sequences),
        "spurious": report.spurious,
        "absent": report.absent,
        "frames": report.frames,
        "counted": report.counted,
        "diagonal": report.diagonal,
        "pools": {name: _pool_entry(pool) for name, pool in report.pools.items()},
        "readings": report.readings,
    }
    return body | ({"classes": Records(report.classes())} if report.by_class else {})


def _pool_entry(pool: Pool) -> dict[str, Any]:
    types = {name: [x.dtype.name, *x.shape[1:]] for name, x in pool.columns.items()}
    return {"keys": pool.keys, "types": types, "columns": pool.columns}


def fields_of(document: dict[str, Any]) -> dict[str, Any]:
    """The fields of the Report that a document holds."""
    kinds = {
        name: ScoreKind(x["higher_is_better"], x["unit"]) for name, x in document["kinds"].items()
    }
    if any(type(higher) is not bool or unit not in _UNITS for higher, unit in kinds.values()):
        raise ValueError("each of its 'kinds' must hold a direction and a unit")
    means = dict.fromkeys(kinds, float)
    types = {x: np.int64 if kind.unit in _WHOLE_UNITS else float for x, kind in kinds.items()}
    objects = document["sequences"]
    scores = [name for name in kinds if name in document["frames"]]
    headings = objects[0] if objects else ("sequence", "label", "frames", *scores)
    fields = {
        "reference": _texts("reference", [document["reference"]])[0],
        "prediction": _texts("prediction", [document["prediction"]])[0],
        "settings": _settings(document["settings"]),
        "notes": _texts("notes", document["notes"]),
        "kinds": kinds,
        "frames": {
            name: _column(name, x, types.get(name)) for name, x in document["frames"].items()
        },
        "counted": _column("counted", document["counted"], bool),
        "diagonal": _column("diagonal", document["diagonal"], float),
        "sequences": {
            name: _column(name, [x[name] for x in objects], means.get(name)) for name in headings
        },
        "overall": {name: float(value) for name, value in document["summary"].items()},
        "infinite": {name: int(count) for name, count in document["infinite"].items()},
        "readings": dict(document["readings"]),
    }
    if document["format"] == 1:
        return fields | _derived(fields)
    lengths = document["lengths"]
    names = _texts("lengths", [each["sequence"] for each in lengths])
    return fields | {
        "lengths": dict(zip(names, (int(each["frames"]) for each in lengths), strict=True)),
        "spurious": _column("spurious", document["spurious"], bool),
        "absent": {name: float(value) for name, value in document["absent"].items()},
        "pools": {name: _pool(entry) for name, entry in document["pools"].items()},
        "failures": [
            _texts("failures", [x["sequence"], x["message"]]) for x in document["failures"]
        ],
        "names": {int(x): _texts("names", [y])[0] for x, y in document["names"].items()},
        "tags": {tag: _texts("tags", own) for tag, own in document["tags"].items()},
    }


def _settings(stored: dict[str, Any]) -> dict[str, Any]:
    _texts("sequences", stored.get("sequences") or [])  # Never a path to open.
    # Tables that were merged may differ in a setting, which is then kept by sequence.
    varied = {x: stored[x] for x in ("labels", "ignore", "spacing") if isinstance(stored[x], dict)}
    settings = vars(Settings(**{x: y for x, y in stored.items() if x not in varied})) | varied
    # Its lack of `reach` is what shows that the first definition of quality made a report.
    first = {
        x.get("suffix", "")
        for x in stored["metrics"]
        if x["family"] == "perceptual" and "reach" not in x
    }
    for metric in settings["metrics"]:
        if metric["family"] == "perceptual" and metric["suffix"] in first:
            metric.pop("reach", None)
    return settings


def _derived(fields: Mapping[str, Any]) -> dict[str, Any]:
    rows, objects, metrics = fields["frames"], fields["sequences"], fields["settings"]["metrics"]
    lengths = dict(Counter(rows["sequence"][changes(rows["sequence"], rows["frame"])]))
    kinds = dict(fields["kinds"])
    for metric in metrics:
        if metric["family"] in _UNITS_SINCE_FORMAT_1:
            name, unit = _UNITS_SINCE_FORMAT_1[metric["family"]]
            kinds[name + metric["suffix"]] = kinds[name + metric["suffix"]]._replace(unit=unit)
    spurious = np.zeros(len(objects["label"]), bool)
    if "tp" in objects and fields["settings"]["protocol"] is None:
        spurious = objects["tp"] + objects["fn"] == 0
    empty = np.zeros((2, 2), bool)
    absent = {x: float(y) for x, y in score(empty, empty, metrics).items() if x in kinds}
    return {"lengths": lengths, "kinds": kinds, "spurious": spurious, "absent": absent}


def _pool(entry: Mapping[str, Any]) -> Pool:
    columns = {}
    for name, values in entry["columns"].items():
        dtype, *width = entry["types"][name]
        if np.dtype(dtype).kind not in "biuf":
            raise ValueError(f"its pooled {name!r} must hold numbers")
        columns[name] = np.array(values, dtype).reshape(len(values), *width)
    keys = None if entry["keys"] is None else tuple(_texts("keys", entry["keys"]))
    if len({len(x) for x in columns.values()}) != 1 or not {"sequence", *(keys or ())} <= {
        *columns
    }:
        raise ValueError("the columns of one of its 'pools' do not fit each other")
    return Pool(columns, keys)


def check_parts(report: Report) -> None:
    """Raises unless the parts of a loaded report fit each other, as its users assume."""
    averaged = [name for name in report.kinds if name in report.frames]
    for part, columns, due in (
        ("frames", report.frames, ("sequence", "frame", "label", *report.absent)),
        ("sequences", report.sequences, ("sequence", "label", "frames", *averaged)),
        ("summary", report.overall, averaged),
        ("kinds", report.kinds, (*report.absent, *report.overall, *report.infinite)),
    ):
        if lacking := [name for name in due if name not in columns]:
            raise ValueError(f"its {part!r} has no {lacking[0]!r}")
    shapes = {x.shape for x in (*report.frames.values(), report.counted, report.diagonal)}
    if (
        shapes != {(report.counted.size,)}
        or report.spurious.shape != report.sequences["label"].shape
    ):
        raise ValueError("its columns differ in length")
    _check_order(report)


def _check_order(share: Share) -> None:
    if min(share.lengths.values(), default=1) < 1:
        raise ValueError("its 'lengths' must be positive")
    pooled = (pool.columns["sequence"] for pool in share.pools.values())
    for owners in (share.row_owners, share.object_owners, *pooled):
        if (np.diff(owners, prepend=0, append=len(share.lengths) - 1) < 0).any() and len(owners):
            raise ValueError("its rows are not in the order of its sequences")
    own = share.row_objects[share.counted]
    if len(own) and not (
        len(share.spurious)
        and np.array_equal(share.sequences["label"][own], share.frames["label"][share.counted])
        and np.array_equal(share.object_owners[own], share.row_owners[share.counted])
    ):
        raise ValueError("its 'sequences' lacks an object of its 'frames'")


def _texts(name: str, values: Any) -> list[str]:
    if not isinstance(values, list) or not set(map(type, values)) <= {str}:
        raise ValueError(f"its {name!r} must hold text")
    return values


def _column(name: str, values: list[Any], dtype: Any = None) -> NDArray[Any]:
    """Without a `dtype`, the name or the values decide it."""
    types = set(map(type, values))
    words = types == {str} and not set(values) <= {"Infinity", "-Infinity", "NaN"}
    if name in ("sequence", "frame", "category") or (dtype is None and words):
        return np.array(_texts(name, values), dtype=object)
    if not types <= {int, float, bool, str}:  # NumPy would take null for NaN.
        raise ValueError(f"its {name!r} must hold numbers")
    if name in ("label", "frames") or (dtype is None and types == {int}):
        dtype = np.int64
    return np.array(values, dtype or (bool if types == {bool} else float))
