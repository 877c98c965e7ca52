"""The result of an evaluation: its rows, its summaries, and how they were made."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from maskgauge.display import Printable, Tabular
from maskgauge.errors import OptionError
from maskgauge.evaluation.captions import explanations
from maskgauge.evaluation.figures import Figures, summary_fields
from maskgauge.evaluation.settings import Settings
from maskgauge.evaluation.share import Share
from maskgauge.files.encoding.readings import readings_text
from maskgauge.files.layout.pairing import composed, some
from maskgauge.files.output import StrPath, write_csv
from maskgauge.protocols import PROTOCOLS, Protocol, curves
from maskgauge.protocols.tables import default_table
from maskgauge.scoring.aggregation import Columns
from maskgauge.scoring.results import Scores
from maskgauge.scoring.soft import named_curves

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from maskgauge.analysis.verdict import Verdict
    from maskgauge.evaluation.reload import FrameMasks, Reloader
    from maskgauge.protocols.events import Event

# From so many cases on, the table has a row for each class.
MANY_CASES = 10


class Failure(NamedTuple):
    """A sequence that could not be scored, and why."""

    sequence: str
    message: str


@dataclass(eq=False, repr=False, kw_only=True)
class Report(Share, Printable, Mapping[str, "NDArray[Any]"]):
    """What `evaluate` gives: columns by name, with a row per frame and object, and their summaries.

    `pandas.DataFrame(dict(report))` has the rows, and `pandas.DataFrame(report.sequences)` each
    object's means.

    Examples:
        >>> import maskgauge as mg
        >>> report = mg.merge({"a": mg.score_labels([[1, 1, 2]], [[1, 0, 2]])})
        >>> report["iou"].tolist(), report.summary()["iou"]
        ([0.5, 1.0], 0.75)
    """

    reference: str
    """The absolute path, as is `prediction`."""
    prediction: str
    settings: dict[str, Any]
    """The keywords of `evaluate` as plain data. Reports compare only if theirs are equal."""
    overall: dict[str, float]
    """The summary."""
    infinite: dict[str, int] = field(default_factory=dict)
    """For each score that had any, how many infinite values were counted as the diagonal."""
    notes: list[str] = field(default_factory=list)
    """What was read, and what was left out."""
    readings: dict[str, Any] = field(default_factory=dict)
    """For each folder, what the stored values of either side were taken for."""
    failures: list[Failure] = field(default_factory=list)
    """What could not be scored. With any, the report is partial, and passes no gate."""
    names: dict[int, str] = field(default_factory=dict)
    """The names of the labels."""
    tags: dict[str, list[str]] = field(default_factory=dict)
    """The sequences that have each tag."""

    def __post_init__(self) -> None:
        self.failures = [Failure(*each) for each in self.failures]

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

    @property
    def protocol(self) -> Protocol:
        return PROTOCOLS[self.settings["protocol"]]

    @property
    def figures(self) -> Figures:
        return Figures(self, self.settings)

    @cached_property
    def whole_sequences(self) -> set[str]:
        """Those that were scored, and of which no frame failed."""
        return self.lengths.keys() - {x.sequence for x in self.failures}

    @property
    def by_class(self) -> bool:
        """Whether the table has a row for each class, and not for each object."""
        many = self.of_cases and len(self.lengths) >= MANY_CASES
        has_classes = bool(len(self.spurious)) and self.protocol.per_object is None
        own = self.protocol.class_figures is not None and bool(self.lengths)
        return own or (has_classes and (many or bool(self.names)))

    def summary(self) -> Scores:
        """Sums up the report.

        Returns:
            The means over frames, then over objects, and the protocol's own figures.

        Examples:
            >>> import maskgauge as mg
            >>> mg.merge({"a": mg.score_labels([[1, 1]], [[1, 0]])}).summary()["iou"]
            0.5
        """
        scores = Scores(self.overall)
        scores.metrics = self.settings["metrics"]
        return scores

    def curves(self) -> Columns:
        """The saliency family's curves, averaged as its scores are.

        Returns:
            `precision`, `recall`, `f` and `e`, each at the thresholds 0 to 255. Without that family
            there are none.

        Examples:
            >>> import maskgauge as mg
            >>> report = mg.merge({"a": mg.score_sequence([[[1, 0]]], [[[0.9, 0.2]]], "saliency")})
            >>> report.curves()["precision"][[0, 255]].tolist()
            [0.5, 1.0]
        """
        if curves.POOL not in self.pools:
            return {}
        means = curves.mean_curves(self.pools[curves.POOL].total())
        return named_curves(means, self.settings["metrics"])

    def classes(self) -> Columns:
        """Columns with a row per label.

        Returns:
            `label`, `name`, and the protocol's figures for each class. Without such a protocol:
            `cases` (the sequences that show the label in either mask), `misses` (those where none
            of it was found), `spurious` (those where only the prediction has it), and each score's
            mean, with its standard deviation as `dice_sd` and its median as `dice_median`.

        Examples:
            >>> import maskgauge as mg
            >>> cases = {"a": [[1, 1, 2]], "b": [[1, 1, 0]]}
            >>> report = mg.merge({x: mg.score_labels([[1, 1, 2]], y) for x, y in cases.items()})
            >>> report.classes()["dice"].tolist(), report.classes()["misses"].tolist()
            ([1.0, 0.5], [0, 1])
        """
        figures = self.figures.by_class()
        names = [self.names.get(label, str(label)) for label in figures["label"].tolist()]
        return {"label": figures["label"], "name": np.array(names, object)} | figures

    def find(self, names: Iterable[str]) -> dict[str, list[str]]:
        """The sequences that each name stands for: itself, or those in or at the end of a path."""
        return {name: self._known_as.get(composed(name), []) for name in names}

    @cached_property
    def _known_as(self) -> dict[str, list[str]]:
        known: dict[str, list[str]] = {}
        of_cases = self.of_cases
        # The cases of a lone folder do not carry its name.
        only_folder = tuple(self.readings) if of_cases and len(self.readings) == 1 else ()
        for name in dict.fromkeys([*self.lengths, *(x.sequence for x in self.failures)]):
            folder, _, last = name.rpartition("/")
            folders = (folder, folder.rpartition("/")[2]) if of_cases and folder else only_folder
            for key in {name, last, *folders}:
                known.setdefault(key, []).append(name)
        return known

    def with_names(self, names: StrPath | Mapping[Any, Any]) -> Report:
        """The same report, with names for its labels.

        Args:
            names: Labels and their names, either way round; or a file of them, such as nnU-Net's
                dataset.json, or a table with a label and a name on each line.

        Returns:
            A report whose table has a row for each class, and whose gates take the names.

        Examples:
            >>> import maskgauge as mg
            >>> report = mg.merge({"a": mg.score_labels([[1, 2]], [[1, 0]])})
            >>> report.with_names({1: "liver", 2: "spleen"}).classes()["name"].tolist()
            ['liver', 'spleen']
        """
        from maskgauge.evaluation.annotation import named

        return named(self, names)

    def with_attributes(self, attributes: StrPath | Mapping[str, Iterable[str]]) -> Report:
        """The same report, with tags for its sequences.

        Args:
            attributes: Each sequence's tags, or a CSV file of them.

        Returns:
            A report that `breakdown`, gates and the page can divide by tag.

        Examples:
            >>> import maskgauge as mg
            >>> report = mg.merge({"a": mg.score_labels([[1, 2]], [[1, 0]])})
            >>> report.with_attributes({"a": ["night", "rain"]}).tags
            {'night': ['a'], 'rain': ['a']}
        """
        from maskgauge.evaluation.annotation import tagged

        return tagged(self, attributes)

    def select(self, sequences: StrPath | Iterable[str]) -> Report:
        """The report of some of the sequences, with its summary taken again.

        Args:
            sequences: Their names, or a text file that has one on each line.

        Returns:
            The numbers that scoring those sequences alone would give.

        Examples:
            >>> import maskgauge as mg
            >>> cases = {"a": [[1, 1]], "b": [[1, 0]]}
            >>> report = mg.merge({x: mg.score_labels([[1, 1]], y) for x, y in cases.items()})
            >>> report.select(["b"]).summary()["iou"]
            0.5
        """
        found = self.find(Settings(sequences=sequences).sequences)
        if not found or not all(found.values()):
            unknown = some([name for name, own in found.items() if not own]) or "none named"
            raise OptionError(
                f"the report of {self.prediction or 'these tables'} lacks the sequences to keep "
                f"({unknown}); it has {some(list(self.lengths))}"
            )
        report = self.restricted({name for own in found.values() for name in own})
        report.settings = self.settings | {"sequences": list(found)}
        return report

    def restricted(self, kept: set[str]) -> Report:
        """As `select`, for the exact names of sequences."""
        share = self.part([name for name in self.lengths if name in kept])
        cut = f"cut down to {len(share.lengths)} of {len(self.lengths)} sequences"
        tags = {tag: [x for x in own if x in kept] for tag, own in self.tags.items()}
        return replace(
            self,
            **summary_fields(share, self.settings),
            notes=[*self.notes, cut] if len(share.lengths) < len(self.lengths) else self.notes,
            # A failure may be that of a whole folder of cases.
            failures=[x for x in self.failures if kept.intersection(self._known_as[x.sequence])],
            tags={tag: own for tag, own in tags.items() if own},
        )

    def tabular(self, by: str | None = None) -> Tabular:
        """The protocol's table. `by` is the score whose spread a table by class shows."""
        table = {}
        if self.lengths:
            table = self.protocol.table(self) if self.protocol.table else default_table(self, by)
        return Tabular(
            table,
            "; ".join(self.notes),
            [readings_text(self.readings.values()), *explanations(self, table)],
        )

    def events(self) -> list[Event]:
        """The id switches, misses and false detections that the protocol found, the worst first.

        Returns:
            None but under `coco`, `youtube-vis` and `mots`. They are kept in a saved report.

        Examples:
            >>> import maskgauge as mg
            >>> mg.merge({"a": mg.score_labels([[1, 1]], [[1, 0]])}).events()
            []
        """
        return self.protocol.events(self) if self.protocol.events and self.lengths else []

    def masks(self, sequence: str, frame: str, label: int) -> FrameMasks:
        """Reads one row's two masks again, as they were scored."""
        return self._reloader.masks(str(sequence), str(frame), int(label))

    @cached_property
    def _reloader(self) -> Reloader:
        from maskgauge.evaluation.reload import Reloader

        return Reloader(self.reference, self.prediction, self.settings, self.readings, self.frames)

    def to_csv(self, path: StrPath) -> None:
        """Writes a row per frame and object."""
        write_csv(path, self.frames)

    def save(self, path: StrPath, verdict: Verdict | None = None) -> None:
        """Writes the whole report as strict JSON.

        Args:
            path: The file to write.
            verdict: What `gate` gave, to be saved with it.

        Examples:
            >>> import maskgauge as mg, tempfile
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     mg.merge({"a": mg.score_labels([[1, 1]], [[1, 0]])}).save(f"{folder}/a.json")
            ...     mg.Report.load(f"{folder}/a.json").summary()["iou"]
            0.5
        """
        from maskgauge.evaluation.report_file import FORMAT, document_of
        from maskgauge.files.documents import write_document

        gates = {} if verdict is None else {"verdict": verdict.as_dict()}
        write_document(path, "report", gates | document_of(self), FORMAT)

    @classmethod
    def load(cls, path: StrPath) -> Report:
        """Opens a saved report. `save` has an example.

        Args:
            path: What `save` or `maskgauge score --json` wrote, in this release or an earlier one.

        Returns:
            The report, with the numbers that it was saved with.
        """
        from maskgauge.evaluation.report_file import FORMAT, check_parts, fields_of
        from maskgauge.files.documents import read_document

        def build(document: dict[str, Any]) -> Report:
            report = cls(**fields_of(document))
            check_parts(report)
            report.tabular()
            return report

        return read_document(path, "report", build, FORMAT)


def _same(first: Any, second: Any) -> bool:
    """Equality that looks into arrays, and takes NaN for equal to itself."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_same(first[x], second[x]) for x in first)
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(_same, first, second))
    if isinstance(first, (np.ndarray, float)):
        return np.array_equal(first, second, equal_nan=np.asarray(first).dtype.kind == "f")
    return bool(first == second)
