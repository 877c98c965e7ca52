"""Sequences of masks as the viewer reads them, within a number of bytes."""

from __future__ import annotations

import struct
from base64 import b64encode
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
import numpy as np
from zlib_ng import zlib_ng

from maskgauge._core import PackedMask, outlines
from maskgauge.display import printable
from maskgauge.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

LAYERS = ("reference", "prediction", "ignored")
PART_FRAMES = 32  # The browser inflates so many at once.
MOST_PIXELS = 1 << 26  # of a frame that a browser can hold in a canvas


class Shot(NamedTuple):
    """One frame of one method, or one slice of a volume."""

    name: str
    shape: tuple[int, ...]  # of the whole mask
    aspect: float  # a pixel's height over its width
    layers: tuple[bytes, bytes, bytes]  # as LAYERS
    counts: tuple[int, int, int]  # the pixels found, added and missed
    difference: str | None = None  # of soft values, as `jpeg` gives it; mid-grey is none

    @property
    def ratio(self) -> float:
        """The width over the height, as it is shown."""
        return max(round(self.shape[-1] / self.shape[-2] / self.aspect, 4), 1e-4)


def shots_of(
    name: str,
    reference: PackedMask,
    prediction: PackedMask,
    labels: Iterable[int],
    *,
    void: int | None = None,
    valid: PackedMask | None = None,
    spacing: Sequence[float] | None = None,
) -> list[Shot]:
    """One shot for an image, and for a volume one for each slice, named by its index."""
    shape = reference.shape
    if len(shape) < 2 or shape[-1] * shape[-2] > MOST_PIXELS:
        raise InputError(f"masks of the shape {shape} cannot be drawn; the limit is 2^26 pixels")
    aspect = spacing[-2] / spacing[-1] if spacing and len(spacing) > 1 else 1
    return [
        Shot(name if len(shape) == 2 else str(index), shape, aspect, each[:3], each[3:])
        for index, each in enumerate(outlines(reference, prediction, labels, void, valid))
    ]


class Footage(NamedTuple):
    """A sequence that the viewer may show. Nothing is read until it is its turn."""

    name: str
    title: str
    # For each method, what gives its shots in order. It raises ValueError or OSError if it cannot.
    methods: Sequence[Callable[[], Iterable[Shot]]]
    values: Sequence[Mapping[str, float]]  # for each method, the score of each frame
    start: str | None  # the frame to open at
    labels: Sequence[int] = ()  # the objects that can be shown alone
    # The pictures of the named frames or, given True, slices in turn; None for one without any.
    pictures: Callable[[Sequence[str], bool], Iterable[NDArray[Any] | None]] | None = None


def track(slices: Sequence[bytes]) -> str:
    """The form that `readTrack` in outlines.js takes."""
    # Outlines repeat too little for a search for matches to pay.
    deflater = zlib_ng.compressobj(1, strategy=zlib_ng.Z_RLE)
    data = struct.pack(f"<{len(slices)}I", *map(len, slices)) + b"".join(slices)
    return b64encode(deflater.compress(data) + deflater.flush()).decode()


def size_of(data: Any) -> int:
    return len(as_json(data))


def as_json(data: Any) -> bytes:
    """JSON that cannot end the element that holds it. NaN and infinity become null."""
    return msgspec.json.encode(data).replace(b"<", rb"\u003c")


def rounded(values: Iterable[float]) -> list[float]:
    return [float(f"{value:.5g}") for value in values]


class _Part(NamedTuple):
    """Consecutive shots of one method."""

    shots: list[Shot]  # without their layers
    tracks: list[str]

    @property
    def size(self) -> int:
        differences = sum(len(shot.difference or "") for shot in self.shots)
        return sum(map(len, self.tracks)) + differences


def _parts(shots: Iterable[Shot], start: str | None, room: int) -> dict[int, _Part]:
    """The parts that may fit: those within `room` bytes before or after the frame `start`."""
    kept: deque[tuple[int, _Part]] = deque()
    used, is_before, rest = 0, start is not None, iter(shots)
    for number, batch in enumerate(iter(lambda: list(islice(rest, PART_FRAMES)), [])):
        tracks = list(map(track, zip(*(shot.layers for shot in batch), strict=True)))
        part = _Part([shot._replace(layers=(b"", b"", b"")) for shot in batch], tracks)
        kept.append((number, part))
        used += part.size
        if (
            len(batch[0].shape) == 3
        ):  # Its worst slice is not known yet, and it is in memory anyway.
            continue
        if is_before and any(shot.name == start for shot in batch):
            used, is_before = 0, False
        elif used > room and is_before:
            used -= kept.popleft()[1].size
        elif used > room:
            break
    return dict(kept)


def _joined(parts: Sequence[_Part | None]) -> dict[str, Any]:
    """The same frames of all methods. Equal tracks, as of their reference, are kept once."""
    tracks: dict[str, int] = {}
    panes: list[dict[str, Any] | None] = []
    for part in parts:
        pane: dict[str, Any] = {}
        if part is not None:
            places = (tracks.setdefault(each, len(tracks)) for each in part.tracks)
            pane = dict(zip(LAYERS, places, strict=True))
            if part.shots[0].difference:
                pane["differences"] = [shot.difference for shot in part.shots]
        panes.append(pane)
    frames = [printable(shot.name) for shot in next(filter(None, parts)).shots]
    return {"frames": frames, "tracks": list(tracks), "panes": panes}


def _values(
    scores: Mapping[str, float] | None, part: _Part | None, names: list[str]
) -> list[float]:
    """Without scores for single frames or slices, the chart counts wrong pixels."""
    if part is not None and scores is None:
        return [shot.counts[1] + shot.counts[2] for shot in part.shots]
    return rounded((scores or {}).get(name, np.nan) for name in names)


def _read(footage: Footage, room: int) -> tuple[list[dict[int, _Part]], list[str]]:
    """Each method's parts, and why it has none."""
    methods: list[dict[int, _Part]] = []
    faults = []
    for shots in footage.methods:
        try:
            parts = _parts(shots(), footage.start, room)
            for number, other in next(filter(None, methods), {}).items():
                names = [[x.name for x in part.shots] for part in (other, parts.get(number, other))]
                if names[0] != names[1]:
                    raise InputError("the files no longer hold the frames that were scored")
            faults.append("" if parts else "no frame can be read")
        except (ValueError, OSError) as error:
            parts = {}
            faults.append(str(error))
        methods.append(parts)
    return methods, faults


def _worst_slice(methods: list[dict[int, _Part]]) -> str:
    """Where the last method has most wrong voxels beyond those of the first, or most at all."""
    shots = [[x for part in each.values() for x in part.shots] for each in methods[:2] if each]
    wrong = np.array([[sum(shot.counts[1:]) for shot in each] for each in shots])
    beyond = wrong[-1] - wrong[0]
    return shots[0][int((beyond if beyond.max() > 0 else wrong[-1]).argmax())].name


class Reel(NamedTuple):
    data: dict[str, Any]
    frames: list[str]
    size: int
    whole: bool


def make_reel(footage: Footage, room: int) -> Reel | None:
    """As many frames around the one to open at as fit; None if none do.

    Raises InputError if no method's masks can be read.
    """
    methods, faults = _read(footage, room)
    if all(faults):
        raise InputError(faults[-1])
    first = next(filter(None, methods))
    shot = next(iter(first.values())).shots[0]
    is_volume = len(shot.shape) == 3
    start = _worst_slice(methods) if is_volume else footage.start
    middle = next(
        (x for x, y in first.items() if any(z.name == start for z in y.shots)), min(first)
    )
    data = {
        "name": printable(footage.name),
        "title": printable(footage.title),
        "size": [shot.shape[-1], shot.shape[-2]],
        "ratio": shot.ratio,
        "step": "slice" if is_volume else "frame",
        "labels": list(footage.labels),
        "faults": [fault and printable(f"No picture: {fault}") for fault in faults],
        "remarks": [],
    }
    has_scores = any(footage.values) and not is_volume
    size = size_of(data) + 400  # with the fields that follow, and a remark
    chosen: dict[int, tuple[list[str], dict[str, Any], list[list[float]]]] = {}
    for number in sorted(first, key=lambda x: abs(x - middle)):
        parts = [each.get(number) for each in methods]
        if any(each and not part for each, part in zip(methods, parts, strict=True)):
            break
        names = [shot.name for shot in first[number].shots]
        values = [
            _values(scores if has_scores else None, part, names)
            for scores, part in zip(footage.values, parts, strict=True)
        ]
        entry = names, _joined(parts), values
        if size + (more := size_of(entry[1:])) > room:
            break
        chosen[number], size = entry, size + more
    if not chosen:
        return None
    entries = [chosen[number] for number in sorted(chosen)]
    frames = [name for names, _, _ in entries for name in names]
    data["parts"] = [part for _, part, _ in entries]
    data["values"] = lines = [[x for *_, y in entries for x in y[i]] for i in range(len(methods))]
    data["start"] = frames.index(start) if start in frames else 0
    if not has_scores:
        data |= {
            "score": f"wrong {'voxels' if is_volume else 'pixels'}",
            "least": 0,
            "most": int(np.nanmax(lines)) or 1,
        }
    whole = len(chosen) == max(map(len, methods)) and min(chosen) == 0
    if not whole:
        ends = " to ".join(map(printable, (frames[0], frames[-1])))
        data["remarks"] = [f"To keep to its size, the page has only {data['step']}s {ends}."]
    return Reel(data, frames, size, whole)
