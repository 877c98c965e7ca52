"""The result of an evaluation: its rows, its summaries, and how they were made."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from maskgauge._core import Gauge
from maskgauge.display import Printable, Tabular
from maskgauge.evaluation.columns import Arrays
from maskgauge.evaluation.settings import Settings
from maskgauge.files.output import StrPath, write_csv
from maskgauge.protocols import PROTOCOLS
from maskgauge.scoring.results import Scores, normalization_note

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from maskgauge.evaluation.reload import FrameMasks, Reloader


class ScoreKind(NamedTuple):
    higher_is_better: bool
    unit: str  # "none", "pixels", "length" or "squared_length"


@dataclass(eq=False, repr=False, kw_only=True)
class Report(Printable, Mapping[str, "NDArray[Any]"]):
    """Columns by name, with a row per frame and object. `pandas.DataFrame(dict(report))` works."""

    reference: str
    """The absolute path, as is `prediction`."""
    prediction: str
    settings: dict[str, Any]
    """The keywords of `evaluate` as plain data. Reports compare only if theirs are equal."""
    kinds: dict[str, ScoreKind]
    """Each score's direction and unit."""
    frames: Arrays[dict[str, NDArray[Any]]] = Arrays()
    """`sequence`, `frame`, `label` and the scores. An object's rows are in order of time."""
    counted: Arrays[NDArray[np.bool_]] = Arrays()
    """Whether each row counts toward its object's mean."""
    diagonal: Arrays[NDArray[np.float64]] = Arrays()
    """The most that a distance counts for in each row."""
    sequences: Arrays[dict[str, NDArray[Any]]] = Arrays()
    """A row per object: `sequence`, `label`, `frames` (those counted) and its summary.
    A still or a volume is a sequence of its own."""
    overall: dict[str, float]
    infinite: dict[str, int] = field(default_factory=dict)
    """For each score that had any, how many infinite values were counted as the diagonal."""
    notes: list[str] = field(default_factory=list)
    """What was read, and what was left out."""
    readings: dict[str, Any] = field(default_factory=dict)
    """For each folder, the label that each stored value of either side was taken for."""

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.frames[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.frames)

    def __len__(self) -> int:
        return len(self.frames)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Report):
            return NotImplemented
        return all(_same(getattr(self, x), getattr(other, x)) for x in self.__dataclass_fields__)

    def summary(self) -> Scores:
        """The means over frames, then over objects, and the protocol's own figures."""
        scores = Scores(self.overall)
        scores.metrics = self.settings["metrics"]
        return scores

    def tabular(self) -> Tabular:
        """The protocol's table: a row per object, and one for the whole run."""
        notes = [*self.notes, normalization_note(self.settings["metrics"])]
        notes += [f"{name}: {count} infinite" for name, count in self.infinite.items()]
        table = PROTOCOLS[self.settings["protocol"]].table(vars(self)["sequences"], self.overall)
        return Tabular(table, "; ".join(filter(None, notes)))

    def masks(self, sequence: str, frame: str, label: int) -> FrameMasks:
        """Reads one row's two masks again, as they were scored."""
        return self._reloader.masks(str(sequence), str(frame), int(label))

    @cached_property
    def _reloader(self) -> Reloader:
        from maskgauge.evaluation.reload import Reloader

        return Reloader(self.reference, self.prediction, self.settings, self.readings)

    def to_csv(self, path: StrPath) -> None:
        """Writes a row per frame and object."""
        write_csv(path, vars(self)["frames"])

    def save(self, path: StrPath) -> None:
        """Writes the whole report as strict JSON."""
        from maskgauge.files.documents import write_document

        held = vars(self)
        objects = zip(*held["sequences"].values(), strict=True)
        body = {
            "reference": self.reference,
            "prediction": self.prediction,
            "settings": self.settings,
            "notes": self.notes,
            "summary": self.overall,
            "infinite": self.infinite,
            "kinds": {name: kind._asdict() for name, kind in self.kinds.items()},
            "sequences": [dict(zip(held["sequences"], row, strict=True)) for row in objects],
            "frames": held["frames"],
            "counted": list(map(bool, held["counted"])),
            "diagonal": held["diagonal"],
            "readings": self.readings,
        }
        write_document(path, "report", body)

    @classmethod
    def load(cls, path: StrPath) -> Report:
        """Restores what `save` or `maskgauge score --json` wrote."""
        from maskgauge.files.documents import read_document

        return read_document(path, "report", cls._from_document)

    @classmethod
    def _from_document(cls, document: dict[str, Any]) -> Report:
        kinds = {name: ScoreKind(**kind) for name, kind in document["kinds"].items()}
        if any(tuple(map(type, kind)) != (bool, str) for kind in kinds.values()):
            raise ValueError("each of its 'kinds' must hold a direction and a unit")
        _check_texts("sequences", document["settings"]["sequences"] or [])  # Never a path to open.
        whole = {name for name, kind in kinds.items() if kind.unit == "pixels"}
        objects = document["sequences"]
        names = objects[0] if objects else ("sequence", "label", "frames", *kinds)
        report = cls(
            reference=document["reference"],
            prediction=document["prediction"],
            settings=vars(Settings(**document["settings"])),
            kinds=kinds,
            frames={name: _column(name, x, whole) for name, x in document["frames"].items()},
            counted=_column("counted", document["counted"]).astype(bool),
            diagonal=_column("diagonal", document["diagonal"]),
            sequences={name: _column(name, [x[name] for x in objects]) for name in names},
            overall={name: float(value) for name, value in document["summary"].items()},
            infinite={name: int(count) for name, count in document["infinite"].items()},
            notes=document["notes"],
            readings={
                name: [
                    [[kind, int(x), colour, int(y)] for kind, x, colour, y in side]
                    for side in (first, second)
                ]
                for name, (first, second) in document["readings"].items()
            },
        )
        report._check_parts()
        return report

    def _check_parts(self) -> None:
        """Raises unless the parts of a loaded report fit each other, as its users assume."""
        for name in ("reference", "prediction"):
            _check_texts(name, [getattr(self, name)])
        _check_texts("notes", self.notes)
        scores = Gauge(self.settings["metrics"]).names
        for part, columns, due in (
            ("frames", self.frames, ("sequence", "frame", "label", *scores)),
            ("sequences", self.sequences, ("sequence", "label", "frames", *self.kinds)),
            ("summary", self.overall, self.kinds),
            ("kinds", self.kinds, (*scores, *self.overall, *self.infinite)),
        ):
            if lacking := [name for name in due if name not in columns]:
                raise ValueError(f"its {part!r} has no {lacking[0]!r}")
        shapes = {x.shape for x in (*self.frames.values(), self.counted, self.diagonal)}
        if shapes != {(self.counted.size,)}:
            raise ValueError("its columns differ in length")
        objects = set(zip(self.sequences["sequence"], self.sequences["label"], strict=True))
        rows = zip(self["sequence"][self.counted], self["label"][self.counted], strict=True)
        if not objects.issuperset(rows):
            raise ValueError("its 'sequences' lacks an object of its 'frames'")
        self.tabular()


def _check_texts(name: str, values: Any) -> None:
    if not isinstance(values, list) or not set(map(type, values)) <= {str}:
        raise ValueError(f"its {name!r} must hold text")


def _column(name: str, values: list[Any], whole: Any = ()) -> NDArray[Any]:
    import numpy as np

    if name in ("sequence", "frame", "category"):
        _check_texts(name, values)
        return np.array(values, dtype=object)
    if None in values:  # NumPy would take it for NaN.
        raise ValueError(f"its {name!r} must hold numbers")
    return np.array(values, dtype=np.int64 if name in ("label", "frames", *whole) else float)


def _same(first: Any, second: Any) -> bool:
    """Equality that looks into arrays, and takes NaN for equal to itself."""
    import numpy as np

    if isinstance(first, dict):
        return first.keys() == second.keys() and all(_same(first[x], second[x]) for x in first)
    if isinstance(first, (np.ndarray, float)):
        return np.array_equal(first, second, equal_nan=np.asarray(first).dtype.kind == "f")
    return bool(first == second)
