"""The monitor's page: its riskiest moments in the viewer, and the risk over time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from maskgauge._core import PackedMask
from maskgauge.analysis.risks import MOMENT_REACH, RiskyMoment, SequenceRisks, means_table
from maskgauge.analysis.series import Timeline
from maskgauge.analysis.verdict import Verdict
from maskgauge.display import cell
from maskgauge.files.output import StrPath, atomic_write
from maskgauge.files.recordings import Recording
from maskgauge.reports.charts import charts_of
from maskgauge.reports.reels import Footage, Shot, shots_of
from maskgauge.reports.viewer import DEFAULT_MEGABYTES, Page, pack, page_bytes

MOST_SEQUENCES = 400


def _window(moment: RiskyMoment) -> slice:
    return slice(max(moment.place - MOMENT_REACH, 0), moment.place + MOMENT_REACH + 1)


def _shots(
    frames: Sequence[str], masks: Iterable[PackedMask], windows: Sequence[slice]
) -> dict[str, list[Shot]]:
    """Those of the frames within any window, from one pass over the masks."""
    wanted = {frame for window in windows for frame in frames[window]}
    read = islice(zip(frames, masks, strict=True), max(window.stop for window in windows))
    return {x: shots_of(x, mask, mask, mask.values) for x, mask in read if x in wanted}


def _pictures(recording: Recording, frames: Sequence[str], _is_volume: bool) -> Iterator[Any]:
    assert recording.images is not None
    items = dict(zip(recording.images.frames, recording.images.items, strict=True))
    return recording.images.source.pictures([items[frame] for frame in frames])


def _footage(
    moment: RiskyMoment, recording: Recording, line: Timeline, shots: Mapping[str, list[Shot]]
) -> Footage:
    window = _window(moment)
    frames = recording.masks.frames[window]
    name = f"{moment.sequence}, frame {moment.frame}, label {moment.label}"
    return Footage(
        name,
        f"{name}: risk {moment.risk:.2f}",
        [lambda: [shot for frame in frames for shot in shots[frame]]],
        [dict(zip(frames, line.values[window].tolist(), strict=True))],
        moment.frame,
        pictures=partial(_pictures, recording),
    )


def write_monitor_page(
    path: StrPath,
    found: Sequence[tuple[Recording, SequenceRisks]],
    moments: Sequence[RiskyMoment],
    verdict: Verdict | None,
    read: Callable[[Recording], Iterable[PackedMask]],
) -> None:
    """`read` gives a recording's masks again. The sequences have their timelines."""
    found = sorted(found, key=lambda each: -np.nan_to_num(each[1].mean("risk"), nan=2))
    recordings = {risks.name: recording for recording, risks in found}
    lines = {
        risks.name: Timeline(np.array(recording.masks.frames), np.array(risks.timeline))
        for recording, risks in found
    }
    shots = {
        name: _shots(recording.masks.frames, read(recording), windows)
        for name, recording in recordings.items()
        if (windows := [_window(each) for each in moments if each.sequence == name])
    }
    footage = [
        _footage(x, recordings[x.sequence], lines[x.sequence], shots[x.sequence]) for x in moments
    ]

    page = Page(
        "monitor.html",
        ["masks"],
        {"score": "risk", "least": 0, "most": 1},
        views={"prediction": "masks"},
        assets=("monitor.js", "page.css"),
        filters={"cell": cell},
    )
    videos = [risks.name for _, risks in found if risks.frames > 1 and risks.rows]
    data = {"charts": charts_of([lines], videos, 1)}
    context: dict[str, Any] = {
        "moments": list(zip(moments, (each.name for each in footage), strict=True)),
        "verdict": verdict,
        "means": means_table([risks for _, risks in found[:MOST_SEQUENCES]]),
        "sequences": len(found),
    }
    room = page.room(page_bytes(DEFAULT_MEGABYTES), data, **context)
    text = page.render(pack(footage, room, 1), data, **context)
    with atomic_write(path) as file:
        file.write(text)
