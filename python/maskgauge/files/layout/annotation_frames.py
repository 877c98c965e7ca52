"""Pairing the frames of annotations, which may have names, ids, or nothing but their places."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from maskgauge.errors import PairingError, Remedy
from maskgauge.files.formats.annotations.source import Annotated
from maskgauge.files.layout.alignment import Sides, is_video, pair_with_video
from maskgauge.files.layout.pairing import frame_numbers, some
from maskgauge.files.sources import Clip


def _frames_by(clip: Clip) -> str:
    if isinstance(clip.source, Annotated):
        return clip.source.frames_by
    return "place" if is_video(clip) else "name"


def _is_text(clip: Clip) -> bool:
    return isinstance(clip.source, Annotated) and clip.source.is_text


def numbers_of(clip: Clip) -> Sequence[int] | None:
    return clip.frame_ids if _is_text(clip) else frame_numbers(clip.frames)


def _step(clip: Clip) -> int:
    return clip.source.step if isinstance(clip.source, Annotated) else 1


def _by_key(wanted: Sequence[object], offered: Sequence[object]) -> list[int | None]:
    return list(map({key: place for place, key in enumerate(offered)}.get, wanted))


def _is_whole(clip: Clip) -> bool:
    """Whether its frames are numbered one by one from the start."""
    numbers = frame_numbers(clip.frames)
    return bool(numbers and numbers[0] <= 1 and numbers[-1] - numbers[0] == len(numbers) - 1)


def _places_in(sparse: Clip, whole: Clip) -> Sequence[int] | None:
    """Where the frames of `sparse` lie in `whole`, if that has all the frames which they span."""
    count = len(whole.frames)
    candidates: list[Sequence[int] | None] = []
    if _step(sparse) > 1 and _is_whole(whole):
        candidates.append(range(0, _step(sparse) * len(sparse.frames), _step(sparse)))
    if _frames_by(whole) == "place" and _frames_by(sparse) == "name":
        candidates += [frame_numbers(sparse.frames), sparse.frame_ids]
    for numbers in filter(None, candidates):
        step = min((y - x for x, y in pairwise(numbers)), default=0)
        if step > 1 and numbers[0] % step == 0 and numbers[-1] < count <= numbers[-1] + step:
            return numbers
    return None


def _check_rate(sav: Clip, other: Clip, is_reference: bool) -> None:
    """Too few frames, numbered one by one, may be the start at either rate."""
    numbers = frame_numbers(other.frames)
    if not numbers or frame_numbers(sav.frames[1:2]) != frame_numbers([str(_step(sav))]):
        return
    if numbers[-1] <= len(sav.frames) and any(each % _step(sav) for each in numbers):
        step = f"1/{_step(sav)}" if is_reference else _step(sav)
        raise PairingError(
            f"SA-V annotates {len(sav.frames)} frames, 6 a second of 24, and the other side has "
            f"the frames {some(numbers, 3)}",
            Remedy("use {} if those are at 6 a second", step=step),
            Remedy("{} if they are at 24", offset=0),
        )


def pair_annotated(wanted: Clip, offered: Clip, sides: Sides) -> Sequence[int | None] | None:
    """For each wanted frame, the place of the offered one. None leaves it to their names."""
    if not any(isinstance(clip.source, Annotated) for clip in (wanted, offered)):
        return None
    kinds = _frames_by(wanted), _frames_by(offered)
    if "id" in kinds:
        both = wanted.frame_ids is not None and offered.frame_ids is not None
        if both and wanted.nature != offered.nature and offered.frames:
            raise PairingError("one side lists separate images by id, and the other a video")
        # One tool may write the id 7 where another writes "7".
        return (
            _by_key(*([*map(str, x.frame_ids or ())] for x in (wanted, offered))) if both else None
        )
    if _is_text(wanted) or _is_text(offered):
        numbers = numbers_of(wanted), numbers_of(offered)
        return None if None in numbers else _by_key(numbers[0] or (), numbers[1] or ())
    if "place" not in kinds and _step(wanted) == _step(offered) == 1:
        return None
    if len(wanted.frames) == len(offered.frames):
        return range(len(wanted.frames))
    if places := _places_in(wanted, offered):
        return places
    if places := _places_in(offered, wanted):
        return _by_key(range(len(wanted.frames)), places)
    if "place" in kinds:
        return pair_with_video(wanted, offered, sides)
    sav, other = (wanted, offered) if _step(wanted) > 1 else (offered, wanted)
    _check_rate(sav, other, sav is wanted)
    return None
