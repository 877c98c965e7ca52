"""The page's pictures of the worst moments, in which errors are shaded by their weight."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge._core import PackedMask
from maskgauge.analysis.moments import Moment
from maskgauge.display import cell, printable
from maskgauge.errors import InputError
from maskgauge.reports import pictures
from maskgauge.reports.backdrops import Images, as_bytes, check_fits, jpeg
from maskgauge.reports.difference import as_errors, shares_of_pair
from maskgauge.reports.footage import COUNTS, Replay, total_counts
from maskgauge.reports.recording import shots_of_pair
from maskgauge.reports.reels import LAYERS, Shot, shots_of, size_of, track

if TYPE_CHECKING:
    from maskgauge.evaluation.report import Report
    from maskgauge.files.reader import FramePair
    from maskgauge.protocols.events import Event

WEIGHT_STEPS = 7  # as in stage.js


@dataclass
class Card:
    sequence: str
    frame: str
    label: int
    headline: str
    detail: str
    counts: tuple[int, ...] | None = None  # of its row in the report
    slice: str | None = None
    note: str = ""
    data: dict[str, Any] | None = None  # what page.js draws
    number: int | None = None  # its place among the page's pictures


def _label_name(report: Report, label: int) -> str:
    return report.names.get(label, f"label {label}")


def moment_card(replay: Replay, moment: Moment) -> Card:
    report = replay.report
    detail = f"frame {moment.frame}, {_label_name(report, moment.label)}"
    if moment.first != moment.last:
        detail += f"; bad from {moment.first} to {moment.last}"
    has_counts = all(name in report.frames for name in COUNTS)
    counts = tuple(int(report[name][moment.row]) for name in COUNTS) if has_counts else None
    headline = f"{moment.score} {cell(moment.value)}"
    return Card(moment.sequence, moment.frame, moment.label, headline, detail, counts)


def unmatched_cards(report: Report, count: int) -> list[Card]:
    """The classes of single cases in which most instances have no partner."""
    lone = report["iou"] == 0
    keys = list(
        zip(*(report[x][lone].tolist() for x in ("sequence", "frame", "label")), strict=True)
    )
    missed = Counter(compress(keys, (report["reference_pixels"][lone] > 0).tolist()))
    cards = []
    for key, total in Counter(keys).most_common(count):
        sequence, frame, label = key
        headline = f"{missed[key]} missed, {total - missed[key]} false"
        cards.append(Card(sequence, frame, label, headline, _label_name(report, label)))
    return cards


def event_card(replay: Replay, event: Event) -> Card:
    frame = replay.frame_of(event)
    detail = f"frame {frame}, {replay.report.names.get(event.category, f'class {event.category}')}"
    return Card(event.sequence, frame, event.label, event.text, detail)


def _polylines(lines: Sequence[Any]) -> list[list[float]]:
    """As x, y, x, y, ... from the frame's corner, and through about 12 points each."""
    thinned = (np.vstack([x[: -1 : 1 + len(x) // 12], x[-1]]) for x in lines)
    return [np.round(line[:, ::-1] + 0.5, 1).ravel().tolist() for line in thinned]


class Cards:
    """One method's cards. Each is drawn when its frame passes on the way to the viewer."""

    def __init__(self, replay: Replay, method: int, cards: list[Card]) -> None:
        self.cards, self._replay, self._method = cards, replay, method
        self._waiting: dict[tuple[str, str], list[Card]] = defaultdict(list)
        for card in cards:
            self._waiting[card.sequence, card.frame].append(card)
        replay.watch = self._offer

    def _offer(self, sequence: str, frame: str, pair: FramePair) -> None:
        for card in self._waiting.pop((sequence, frame), ()):
            try:
                card.data = self._draw(card, pair)
            except ValueError as error:
                card.note = f"No picture: {error}"

    def _draw(self, card: Card, pair: FramePair) -> dict[str, Any]:
        shots = shots_of_pair(card.frame, pair, [card.label])
        if card.counts not in (None, total_counts(shots)):
            raise InputError(pictures.CHANGED)
        metrics = self._replay.report.settings["metrics"]
        masks = pictures.object_masks(pair, card.label)
        if pair.levels is None:
            index, shades = pictures.worst_shades(masks, pictures.perceptual_of(metrics))
            shot = shots[index]
        else:
            truth, claim, shades = as_errors(*shares_of_pair(pair))
            [shot] = shots_of(card.frame, PackedMask(truth), PackedMask(claim), [1])
        card.slice = shot.name if len(shot.shape) == 3 else None
        steps = PackedMask(np.ceil(shades * WEIGHT_STEPS).astype(np.uint8))
        weights = shots_of("", steps, steps, steps.values)[0].layers[0]
        lines = []
        if card.slice is None and any(each["family"] == "laplace" for each in metrics):
            lines = _polylines(pictures.trajectories_of(masks))
        return _as_reel(card, shot, weights) | {"method": self._method, "lines": lines}

    def finish(self, images: Images | None, room: int) -> None:
        """Draws those whose frames did not pass, and keeps as many pictures as fit in `room`."""
        for sequence in dict.fromkeys(name for name, _ in self._waiting):
            frames = [frame for name, frame in self._waiting if name == sequence]
            try:  # In one pass, since a video is slow to seek in.
                for frame, pair in self._replay.pairs(sequence, frames):
                    self._offer(sequence, frame, pair)
            except (ValueError, OSError) as error:
                for card in (
                    x for frame in frames for x in self._waiting.pop((sequence, frame), ())
                ):
                    card.note = f"No picture: {error}"
        for card in self.cards:
            if card.data is not None and (size := size_of(card.data)) <= room:
                room -= size
            elif card.data is not None:
                card.data, card.note = None, "No picture, to keep the page to its size."
        for card in self.cards if images else ():
            if card.data is not None and images is not None:
                room -= _add_backdrop(card, card.data, images, room)


def _as_reel(card: Card, shot: Shot, weights: bytes) -> dict[str, Any]:
    pane: dict[str, Any] = {name: place for place, name in enumerate((*LAYERS, "weights"))}
    tracks = [track([layer]) for layer in (*shot.layers, weights)]
    return {
        "name": printable(card.sequence),
        "label": card.label,
        "size": [shot.shape[-1], shot.shape[-2]],
        "ratio": shot.ratio,
        "parts": [{"frames": [printable(shot.name)], "tracks": tracks, "panes": [pane]}],
    }


def _add_backdrop(card: Card, data: dict[str, Any], images: Images, room: int) -> int:
    try:
        shown = [card.frame if card.slice is None else card.slice]
        [picture] = images.backdrops(card.sequence, shown, is_volume=card.slice is not None)
        if picture is None:
            card.note = "There is no image of this frame."
            return 0
        check_fits(picture, data["size"][::-1])
    except (ValueError, OSError) as error:
        card.note = f"Drawn without its image: {error}"
        return 0
    if len(encoded := jpeg(as_bytes(picture))) + 20 > room:
        return 0
    data["pictures"] = [encoded]
    return len(encoded) + 20
