"""What a worker does: read a stretch of frames and measure them. It keeps nothing between calls."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from maskgauge._core import Gauge, Measurement, Measurements, PackedMask, Reference
from maskgauge.evaluation.plan import Frames
from maskgauge.files.encoding.colours import Value, grey_level, values_of
from maskgauge.files.encoding.relabel import Renaming, relabeled, renaming_of
from maskgauge.files.encoding.soft import hardened
from maskgauge.files.encoding.values import VOID, Reading, Rules, first_reading
from maskgauge.files.formats.stored import Contents, Soft, Stored
from maskgauge.files.sources import Files, Source, named

NOTHING = VOID + 1  # A label that no mask holds.
_EMPTY = Contents("grey", (), has_zero=False)


class Method(NamedTuple):
    """How frames are measured."""

    metrics: list[dict[str, Any]]
    spacing: list[float] | None
    erase_void: bool = False
    all_pairs: bool = False  # every object against every proposal
    threads: int = 1


class Candidate(NamedTuple):
    frames: Frames
    rules: Rules
    reading: Reading | None  # None while each frame is read by its own values


class Stretch(NamedTuple):
    """Consecutive frames of one unit."""

    reference: Frames
    candidates: list[Candidate]
    given: Any = None
    region: Files | None = None
    one_size: bool = True


class Tally:
    """One candidate's measurements, and the labels that the values of both sides were given."""

    def __init__(self) -> None:
        self.measurements: list[Measurement] = []
        self.earlier: list[Measurements] = []  # of the stretches that `extend` added
        # For the labels and proposals of a frame, the sum of J + F of each pair over such frames.
        self.pair_sums: dict[tuple[tuple[int, ...], tuple[int, ...]], Any] = {}
        self.applied: tuple[set[tuple[Value, int]], set[tuple[Value, int]]] = (set(), set())
        self.given: set[Value] = set()

    def extend(self, other: Tally) -> None:
        self.earlier.append(Measurements(other.measurements))
        for labels, sums in other.pair_sums.items():
            self.pair_sums[labels] = self.pair_sums.get(labels, 0) + sums
        self.given |= other.given
        for own, more in zip(self.applied, other.applied, strict=True):
            own |= more


class Result(NamedTuple):
    tallies: list[Tally]
    frames: int
    shape: tuple[int, ...]  # of the first frame


class Loaded(NamedTuple):
    """A frame's masks with their final labels."""

    reference: PackedMask | Reference
    prediction: PackedMask
    spacing: Sequence[float] | None

    @property
    def reference_mask(self) -> PackedMask:
        return self.reference if isinstance(self.reference, PackedMask) else self.reference.mask


def size_text(shape: Sequence[int]) -> str:
    return " x ".join(map(str, reversed(shape)))


def mixed_sizes(source: Source, *frames: tuple[Any, Sequence[int]]) -> ValueError:
    sizes = " but ".join(f"{source.describe(item)} is {size_text(x)}" for item, x in frames)
    return ValueError(f"{sizes}. A sequence has one size; for unrelated images, use --stills")


def read_region(folder: Files | None, shape: Sequence[int]) -> PackedMask | None:
    """The white pixels of ROI.bmp; None if all are."""
    if folder is None:
        return None
    mask, contents, _ = _hardened(folder.read("ROI.bmp"), folder, "ROI.bmp", Rules(), True)
    if mask.shape != shape:
        raise ValueError(
            f"{folder.describe('ROI.bmp')} is {size_text(mask.shape)}, but the frames are "
            f"{size_text(shape)}; resize it to match"
        )
    levels = {value.number: grey_level(value.colour) or 0 for value in values_of(contents)}
    inside = {number: int(2 * level > max(levels.values())) for number, level in levels.items()}
    return None if all(inside.values()) else relabeled(mask, inside)


def _hardened(
    read: Stored | Soft, source: Source, item: Any, rules: Rules, is_reference: bool
) -> Stored:
    try:
        return hardened(read, rules, is_reference=is_reference)
    except ValueError as error:
        raise named(error, source.describe(item)) from error


def _check_alike(reference: Stored, prediction: Stored) -> str:
    if reference.mask.shape != prediction.mask.shape:
        sizes = size_text(prediction.mask.shape), size_text(reference.mask.shape)
        return "size {} against {}".format(*sizes)
    if reference.geometry and prediction.geometry:
        from maskgauge.files.formats.geometry import difference

        return difference(reference.geometry, prediction.geometry)
    return ""


def _erased(reference: PackedMask, prediction: PackedMask) -> tuple[PackedMask, PackedMask]:
    image = prediction.unpack()
    image[reference.relabeled({VOID: 1}).unpack() != 0] = 0
    return reference.relabeled({x: x for x in reference.values if x != VOID}), PackedMask(image)


@lru_cache(maxsize=64)
def _suggested(reference: Contents, prediction: Contents, rules: Rules) -> Reading:
    return first_reading((values_of(reference), values_of(prediction)), rules)


class Loader:
    """Reads a stretch's frames. Each file is read once, however many candidates need it."""

    def __init__(self, stretch: Stretch, erase_void: bool) -> None:
        self.stretch = stretch
        self.tallies = [Tally() for _ in stretch.candidates]
        self._erase_void = erase_void
        self._renamings: dict[tuple[int, Contents, Contents], tuple[Renaming, Renaming]] = {}

    def reference(self, item: Any) -> Stored:
        source = self.stretch.reference.source
        return _hardened(source.read(item), source, item, self.stretch.candidates[0].rules, True)

    def _renaming(self, key: tuple[int, Contents, Contents]) -> tuple[Renaming, Renaming]:
        which, *contents = key
        _, rules, reading = self.stretch.candidates[which]
        reading = reading or _suggested(*contents, rules)
        renamings = renaming_of(key[1], reading.reference), renaming_of(key[2], reading.prediction)
        for applied, each, meaning in zip(
            self.tallies[which].applied, contents, reading, strict=True
        ):
            applied.update((value, meaning[value]) for value in values_of(each))
        self._renamings[key] = renamings
        return renamings

    def load(self, index: int, reference: Stored) -> Iterator[Loaded]:
        """The frame's masks for each candidate."""
        candidates = self.stretch.candidates
        last_source = truth = truth_renaming = None
        for which, ((source, items), rules, _) in enumerate(candidates):
            if (item := items[index]) is None:
                prediction = Stored(reference.mask.relabeled({}), _EMPTY)
            else:
                if source is not last_source:
                    read, last_source = source.read(item), source
                prediction = _hardened(read, source, item, rules, False)
            if difference := _check_alike(reference, prediction):
                other, other_items = self.stretch.reference
                raise ValueError(
                    f"{source.describe(item)} does not fit {other.describe(other_items[index])}"
                    f": {difference}. Resample the prediction onto the reference's grid"
                )
            key = which, reference.contents, prediction.contents
            first, second = self._renamings.get(key) or self._renaming(key)
            if truth is None or first != truth_renaming:
                mask, truth_renaming = relabeled(reference.mask, first), first
                truth = Reference(mask) if len(candidates) > 1 else mask
            geometry = reference.geometry or prediction.geometry
            spacing = geometry.spacing if geometry else None
            if self._erase_void and VOID in mask.values:
                yield Loaded(*_erased(mask, relabeled(prediction.mask, second)), spacing)
            else:
                yield Loaded(truth, relabeled(prediction.mask, second), spacing)


def _add_all_pairs(gauge: Gauge, frame: Loaded, tally: Tally) -> None:
    labels = (NOTHING, *frame.reference_mask.values), (NOTHING, *frame.prediction.values)
    scores = gauge.measure_pairs(frame.reference, frame.prediction, list(product(*labels))).values
    j_and_f = scores[:, gauge.names.index("iou")] + scores[:, gauge.names.index("boundary_f")]
    # In fixed point, so that the sums do not depend on how the frames were shared out.
    exact = (j_and_f * 2**32).astype("int64").reshape(len(labels[0]), -1)
    tally.pair_sums[labels] = tally.pair_sums.get(labels, 0) + exact


def _measure(
    stretch: Stretch, method: Method, gauge: Gauge, stop: threading.Event | None
) -> Result:
    loader = Loader(stretch, method.erase_void)
    source, items = stretch.reference
    if stretch.given is not None:
        given = set(values_of(loader.reference(stretch.given).contents))
        for tally in loader.tallies:
            tally.given = given
    for index, item in enumerate(items):
        if stop is not None and stop.is_set():
            raise InterruptedError
        reference = loader.reference(item)
        if index == 0:
            shape = reference.mask.shape
            valid = read_region(stretch.region, shape)
        elif stretch.one_size and reference.mask.shape != shape:
            raise mixed_sizes(source, (items[0], shape), (item, reference.mask.shape))
        for tally, frame in zip(loader.tallies, loader.load(index, reference), strict=True):
            own = (
                gauge if frame.spacing is None or method.spacing else _gauge(method, frame.spacing)
            )
            try:
                if method.all_pairs:
                    _add_all_pairs(own, frame, tally)
                else:
                    tally.measurements.append(own.measure(frame.reference, frame.prediction, valid))
            except ValueError as error:
                raise ValueError(f"cannot score {source.describe(item)}: {error}") from error
    return Result(loader.tallies, len(items), shape)


def _gauge(method: Method, spacing: Sequence[float] | None) -> Gauge:
    return Gauge(method.metrics, "all", [VOID], spacing, method.threads)


def measure_stretches(
    stretches: Sequence[Stretch], method: Method, stop: threading.Event | None = None
) -> list[Result]:
    gauge = _gauge(method, method.spacing)
    return [_measure(stretch, method, gauge, stop) for stretch in stretches]
