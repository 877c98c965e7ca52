"""What went wrong with single instances."""

from __future__ import annotations

from typing import Literal, NamedTuple


def unmatched_label(prediction: int) -> int:
    """The label by which `Report.masks` finds a prediction that has no partner."""
    return -1 - prediction


class Event(NamedTuple):
    """An id switch, or a stretch of frames in which an object was missed or falsely found.

    Attributes:
        kind: "id_switch", "miss" or "false_detection".
        sequence: The video, or the image.
        first: The number of its first frame, or its place from 0 where frames have no numbers.
        last: That of its last frame.
        frames: How many frames it lasts; for an id switch, how long the new id stays.
        category: The id of its category.
        reference: The reference's track, or for an image its entry in the file; None without one.
        prediction: The same for the prediction.
        previous: The prediction's track before an id switch.
        confidence: That of a false detection, where detections are ranked.
        place: The place of its first frame in the sequence, from 0.

    Examples:
        >>> Event("id_switch", "0000", 17, 40, 24, 1, reference=1002, prediction=9, previous=4).text
        'id switch from 4 to 9 on 1002'
    """

    kind: Literal["id_switch", "miss", "false_detection"]
    sequence: str
    first: int
    last: int
    frames: int
    category: int
    reference: int | None = None
    prediction: int | None = None
    previous: int | None = None
    confidence: float | None = None
    place: int = 0

    @property
    def label(self) -> int:
        """The label to give `Report.masks`."""
        return unmatched_label(self.prediction or 0) if self.reference is None else self.reference

    @property
    def text(self) -> str:
        """A caption."""
        if self.kind == "id_switch":
            return f"id switch from {self.previous} to {self.prediction} on {self.reference}"
        length = f" for {self.frames} frames" * (self.frames > 1)
        if self.kind == "miss":
            return f"miss of {self.reference}{length}"
        confidence = "" if self.confidence is None else f", confidence {self.confidence:.3g}"
        return f"false detection {self.prediction}{length}{confidence}"
