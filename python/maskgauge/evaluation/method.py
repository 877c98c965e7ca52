"""How a protocol gets from labelled frames to the numbers of a report."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from maskgauge.evaluation.summaries import summarize
from maskgauge.files.encoding.rules import Rules
from maskgauge.files.formats.annotations.source import Annotated
from maskgauge.files.paired import PairedClip
from maskgauge.files.reader import FramePair

if TYPE_CHECKING:
    from maskgauge.evaluation.settings import Settings


class Batch(NamedTuple):
    """Consecutive frames of one stretch, with one prediction."""

    clip: PairedClip  # the stretch; `FramePair.place` is an index of its frames
    frames: Sequence[FramePair]
    lead_in: bool  # whether the first frame only leads into the second, and is not to be scored
    memory: dict[str, Any]  # the method's own, from one batch of the stretch to the next
    threads: int

    def describe(self, index: int) -> str:
        source, items = self.clip.reference
        return source.describe(items[self.frames[index].place])


class Measured(NamedTuple):
    """A whole sequence, or some separate cases, with one prediction."""

    clip: PairedClip  # without the frames that could not be read
    pieces: list[Any]  # what `Method.measure` gave, in order
    reference_labels: set[int]
    prediction_labels: set[int]
    again: Callable[[Method, Mapping[int, int]], Measured]
    """Reads the clip once more for another method, with the prediction's labels renamed."""
    matches: dict[int, int]
    """For a method that matches objects to fill: the label under which each predicted one was
    scored. The report keeps it, so that its masks can be read again."""


class Method:
    """Has `measure` and `conclude` for masks, or `reads` and `measure_clip` for annotations.

    A method is pickled for workers, as are its pieces. Its shares are kept by `resume`.
    """

    needs_lead_in = False
    """Whether a frame's measurement depends on the frame before it."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def rules(self) -> Rules:
        return self.settings.rules()

    def other_files(self, clip: PairedClip) -> list[str]:
        """The paths that it reads by itself, so that `resume` notices when they change."""
        return []

    def reads(self, clip: PairedClip) -> bool:
        """Whether it takes this clip, which has one prediction, undecoded and in one piece."""
        return False

    def measure_clip(self, clip: PairedClip, threads: int) -> Any:
        """Runs in a worker, and gives the share of a clip that it `reads`."""
        raise NotImplementedError

    def names(self, clip: PairedClip) -> dict[int, str]:
        """The names that the reference gives to the labels of the report."""
        source = clip.reference.source
        return source.label_names if isinstance(source, Annotated) else {}

    def as_scored(self, clip: PairedClip, frame: FramePair) -> FramePair:
        """A frame with the labels that the report's rows have, to show it."""
        return frame

    def measure(self, batch: Batch) -> Any:
        """Runs in a worker, and gives a piece. No result may depend on where batches are cut."""
        raise NotImplementedError

    def conclude(self, measured: Measured) -> Any:
        """Gives the clip's share of the report."""
        raise NotImplementedError

    def by_report(self, shares: Sequence[Any]) -> list[tuple[Settings, Sequence[Any]]]:
        """The settings and the shares of each report that one pass gives."""
        return [(self.settings, shares)]

    def summarize(self, shares: Sequence[Any]) -> dict[str, Any]:
        """Gives the fields of a Report that hold its numbers."""
        return summarize(shares, self.settings)
