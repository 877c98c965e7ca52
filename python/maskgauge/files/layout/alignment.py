"""Pairing frames whose numbers differ by an offset or a step, and noticing that they do."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from maskgauge.display import counted
from maskgauge.errors import OptionError, PairingError, Remedy
from maskgauge.files.formats.video import Video
from maskgauge.files.layout.pairing import frame_numbers, some
from maskgauge.files.sources import Clip


def as_step(step: object) -> Fraction:
    """A step such as 4, 0.25 or "1/4" as an exact ratio."""
    try:
        ratio = Fraction(str(step)).limit_denominator(1000)
    except (ValueError, ZeroDivisionError):
        ratio = Fraction(0)
    if ratio <= 0:
        raise OptionError(
            f"the step must be a positive number or ratio, not {step!r}",
            Remedy("use {} for a prediction with four times the frames", step=4),
            Remedy("{} for one with a quarter of them", step="1/4"),
        )
    return ratio


def is_video(clip: Clip) -> bool:
    return isinstance(clip.source, Video)


def _numbers(clip: Clip) -> Sequence[int]:
    numbers = range(len(clip.frames)) if is_video(clip) else frame_numbers(clip.frames)
    if numbers is None:
        raise PairingError(
            f"the names {some(clip.frames, 3)} do not number the frames",
            Remedy("number them"),
            Remedy("leave out {}", offset=None, step=None),
        )
    return numbers


def _origin(numbers: Sequence[int]) -> int:
    """The number that frames count from."""
    return int(min(numbers, default=0) == 1)


class Sides(NamedTuple):
    """What errors call the two sides, in the plural."""

    wanted: str
    offered: str


class Alignment(NamedTuple):
    """The reference's frame n goes with the other side's frame `step * n + offset`.

    A video's frames count from 0. Where the reference counts from 1, so do the steps: with a step
    of 4, its frames 1, 2, 3 go with 1, 5, 9.
    """

    offset: int | None = None
    step: float | str | None = None

    @property
    def given(self) -> bool:
        return self.offset is not None or self.step is not None

    def _targets(self, numbers: Sequence[int], offset: int) -> list[int | None]:
        """None for a frame that lies before the other side's start, or between its frames."""
        origin, step = _origin(numbers), as_step(self.step or 1)
        parts = (divmod((x - origin) * step.numerator, step.denominator) for x in numbers)
        start = origin + offset
        return [None if rest or start + whole < 0 else start + whole for whole, rest in parts]

    def scored(self, reference: Clip) -> Sequence[int]:
        """The indices of the reference's frames that the other side is to have."""
        if not self.given:
            return range(len(reference.frames))
        targets = self._targets(_numbers(reference), self.offset or 0)
        return [index for index, target in enumerate(targets) if target is not None]

    def notes(self, references: Sequence[Clip]) -> list[str]:
        if not self.given:
            return []
        given = [f"{name} {x}" for name, x in self._asdict().items() if x is not None]
        left_out = sum(len(clip.frames) - len(self.scored(clip)) for clip in references)
        rest = f", which leaves out {counted(left_out, 'reference frame')}" if left_out else ""
        return [f"frames are paired with {' and '.join(given)}{rest}"]

    def pair(self, wanted: Clip, offered: Clip, sides: Sides) -> list[int | None]:
        """For each wanted frame, the index of the offered one."""
        ours, theirs = _numbers(wanted), _numbers(offered)
        offset = self.offset
        if offset is None:
            offset = _origin(theirs) - _origin(ours)
            if offset and not (is_video(wanted) or is_video(offered)):
                raise _other_origin(offset, sides)
        by_number: dict[int | None, int] = {number: index for index, number in enumerate(theirs)}
        return [by_number.get(target) for target in self._targets(ours, offset)]


def _other_origin(offset: int, sides: Sides) -> PairingError:
    return PairingError(
        f"the {sides.offered} count from {int(offset > 0)}, "
        f"but the {sides.wanted} from {int(offset < 0)}",
        Remedy("use {} if both first frames are the same one", offset=offset),
        Remedy("{} if the numbers are right as they are", offset=0),
    )


def _spacing(numbers: Sequence[int]) -> int:
    """How far apart evenly spaced numbers are; 0 for others."""
    steps = {second - first for first, second in pairwise(numbers)}
    return max(steps.pop(), 0) if len(steps) == 1 else 0


def _step_remedy(advice: str, ours: Sequence[int], first: int, step: Fraction) -> list[Remedy]:
    """The options that take the reference's first frame to `first`, if any do."""
    origin = _origin(ours)
    offset = first - origin - step * (ours[0] - origin)
    if offset.denominator != 1:
        return []
    keywords: dict[str, object] = {"step": step.numerator if step.denominator == 1 else str(step)}
    if offset or first != ours[0]:
        keywords["offset"] = int(offset)
    return [Remedy(advice, **keywords)]


def check_numbering(wanted: Clip, offered: Clip, pairs: Sequence[int | None], sides: Sides) -> None:
    """Refuses folders in which frames seem to be missing because their numbers are shifted.

    To score these as empty would compare all other frames with their neighbours.
    """
    used = set(pairs)
    if None not in used or len(used) > len(offered.frames) or offered.sparse:
        return
    ours, theirs = frame_numbers(wanted.frames), frame_numbers(offered.frames)
    if not ours or not theirs or len(ours) < 2 or set(ours) <= set(theirs):
        return
    offset = theirs[0] - ours[0]
    is_stepped = len(ours) == len(theirs) and _spacing(ours) != _spacing(theirs)
    lacks_an_end = pairs[0 if offset > 0 else -1] is None
    if {ours[0], theirs[0]} == {0, 1} and lacks_an_end and not is_stepped:
        raise _other_origin(offset, sides)
    if len(ours) != len(theirs):
        return
    advice = "use {} if they are the same frames"
    remedies = []
    if all(y - x == offset for x, y in zip(ours, theirs, strict=True)):
        remedies = [Remedy(advice, offset=offset)]
    elif _spacing(ours) and _spacing(theirs):
        remedies = _step_remedy(advice, ours, theirs[0], Fraction(_spacing(theirs), _spacing(ours)))
    if remedies:
        raise PairingError(
            f"the {sides.offered} are numbered {some(theirs, 3)}, "
            f"but the {sides.wanted} {some(ours, 3)}",
            *remedies,
            Remedy("{} if the numbers are right as they are", offset=0),
        )


def _count_remedies(ours: Sequence[int], theirs: Sequence[int], in_video: bool) -> list[Remedy]:
    remedies = []
    consecutive = _spacing(ours) == _spacing(theirs) == 1
    fewer, more = sorted((len(ours), len(theirs)))
    if consecutive and (times := round(more / fewer)) > 1 and abs(more - times * fewer) < times:
        step = Fraction(times) ** (1 if len(theirs) == more else -1)
        advice = f"use {{}} if one has {times} frames for each of the other's"
        remedies += _step_remedy(advice, ours, theirs[0], step)
    offsets = {}
    if consecutive:
        lacking = "" if len(theirs) == more else ", and its last frames are missing"
        offsets[theirs[0] - ours[0]] = "both start at the same frame" + lacking
        offsets[theirs[-1] - ours[-1]] = "both end at the same frame"
    for origin in (0, 1):
        named = ours if in_video else theirs
        if named[0] >= origin and (not in_video or named[-1] - origin < len(theirs)):
            meaning = f"the files' numbers count the video's frames from {origin}"
            if not consecutive or named[0] > 1:
                offsets.setdefault(-origin if in_video else origin, meaning)
    remedies += [Remedy(f"use {{}} if {why}", offset=offset) for offset, why in offsets.items()]
    return remedies or [Remedy("say which frames go together with {}", offset=..., step=...)]


def pair_with_video(wanted: Clip, offered: Clip, sides: Sides) -> Sequence[int]:
    """Frame for frame. A video's frames have no names, so nothing else can pair them."""
    ours, theirs = len(wanted.frames), len(offered.frames)
    if ours == theirs:
        return range(ours)
    numbers = [frame_numbers(clip.frames) for clip in (wanted, offered)]
    remedies = [Remedy("give both the same frames")]
    if numbers[0] and numbers[1]:
        remedies = _count_remedies(numbers[0], numbers[1], is_video(offered))
    raise PairingError(
        f"the {sides.offered} have {counted(theirs, 'frame')}, but the {sides.wanted} {ours}",
        *remedies,
    )
