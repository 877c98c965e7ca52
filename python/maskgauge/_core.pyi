"""The compiled core. Every call that reads pixels releases the GIL."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from maskgauge.errors import InputError

# runtime
def default_threads() -> int: ...
def simd_level() -> str:
    """The instruction set in use: the best of `simd_levels()`, or what MASKGAUGE_SIMD names."""

def simd_levels() -> list[str]:
    """The instruction sets that this CPU can run, such as "sse2", "avx2" and "avx512"."""

# mask
def as_array(array: object, name: str) -> NDArray[Any]: ...
def as_image_array(image: object, /) -> NDArray[Any]: ...

class PackedMask:
    def __init__(self, mask: ArrayLike) -> None: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def values(self) -> tuple[int, ...]: ...
    @property
    def nbytes(self) -> int: ...
    def area(self, value: int) -> int: ...
    def erased(self, other: PackedMask, value: int, /) -> PackedMask: ...
    def relabeled(self, mapping: Mapping[int, int] | Sequence[tuple[int, int]]) -> PackedMask: ...
    def unpack(self, dtype: DTypeLike = "int64") -> NDArray[Any]: ...
    @staticmethod
    def concatenated(slabs: Sequence[PackedMask], /) -> PackedMask: ...
    @staticmethod
    def united(layers: Sequence[PackedMask], /) -> PackedMask: ...

def survey(mask: PackedMask, lines: int, /) -> tuple[NDArray[np.int64], int]: ...

class Reference:
    """A reference that keeps its share of the work, for scoring many predictions against it."""

    def __init__(self, mask: ArrayLike | PackedMask) -> None: ...
    @property
    def mask(self) -> PackedMask: ...
    @property
    def shape(self) -> tuple[int, ...]: ...

_Mask: TypeAlias = ArrayLike | PackedMask | Reference | Mapping[str, Any]
_Spacing: TypeAlias = float | Iterable[float] | None

def error_weights(
    gauge: Gauge, reference: _Mask, prediction: _Mask, valid: _Mask | None
) -> NDArray[np.float32]: ...

# distance
def edt(
    mask: ArrayLike,
    spacing: _Spacing,
    squared: bool,
    out: NDArray[np.float32] | None,
    threads: int | None,
) -> NDArray[np.float32]: ...
def signed_distance(
    mask: ArrayLike, spacing: _Spacing, threads: int | None
) -> NDArray[np.float32]: ...

# laplace
class LaplaceField:
    def __init__(self, reference: _Mask, prediction: _Mask, spacing: _Spacing) -> None: ...
    @property
    def potential(self) -> NDArray[np.float64]: ...
    @property
    def length(self) -> NDArray[np.float64]: ...
    @property
    def unmatched(self) -> NDArray[np.bool_]: ...
    def trajectories(self, every: int) -> list[NDArray[np.float64]]: ...

# png
def resize_linear(levels: NDArray[Any], shape: Sequence[int]) -> NDArray[Any]: ...
def resize_nearest(mask: PackedMask, shape: Sequence[int]) -> PackedMask: ...
def bounds_of(mask: PackedMask) -> tuple[tuple[int, ...], tuple[int, ...]] | None: ...
def crop(mask: PackedMask, begin: Sequence[int], end: Sequence[int]) -> PackedMask: ...
def outlines(
    reference: PackedMask,
    prediction: PackedMask,
    labels: Iterable[int],
    void: int | None,
    valid: PackedMask | None,
) -> list[tuple[bytes, bytes, bytes, int, int, int]]: ...
def to_full_range(luma: NDArray[Any], bits: int) -> NDArray[Any]: ...
def cut_at(levels: NDArray[Any], least: int, value: int, /) -> PackedMask: ...
def read_small_file(path: str, /) -> bytes: ...  # nothing if it is large, or cannot be read
def check_file_shape(shape: Sequence[int], /) -> None: ...

# Values, whether any pixel is 0, whether they are colours, bits a sample, PLTE and tRNS. It is the
# same object for as long as the files agree.
_PngContents: TypeAlias = tuple[tuple[int, ...], bool, bool, int, bytes, bytes]

# Takes paths or contents, and may stop after any file. A str says what is wrong with a PNG, and
# None stands for any other file that it does not read.
def decode_pngs(
    files: tuple[str | bytes, ...], most_bytes: int, /
) -> list[tuple[PackedMask, _PngContents] | str | None]: ...

# rle

class Labeling:
    def __init__(self, by_category: bool, labels: dict[int, int], crowd: int = 0) -> None: ...

class Annotations:
    def __init__(
        self,
        file: str,
        text: bytes | memoryview,
        masks: Iterable[Any],
        *,
        frames: Iterable[int] | None = None,
        entries: Iterable[int] | None = None,
        categories: Iterable[int | None] | None = None,
        ids: Iterable[int] | None = None,
        confidences: Iterable[float | None] | None = None,
        areas: Iterable[float | None] | None = None,
        boxes: Iterable[Any] | None = None,
        crowds: Iterable[bool | None] | None = None,
        count: int = 1,
        length: int | None = None,
    ) -> None: ...
    @staticmethod
    def from_mots(file: str, text: bytes, /) -> tuple[Annotations, int, int]: ...
    def __len__(self) -> int: ...
    def describe(self, entry: int, /) -> str: ...
    def frames(self) -> dict[int, int]: ...
    def categories(self, crowds: bool = False) -> dict[int, int]: ...
    def track_categories(self) -> list[tuple[int, int]]: ...
    def first_crowd(self) -> int | None: ...
    def first_polygon(self) -> int | None: ...
    def first_size(self) -> tuple[int, int]: ...
    def without_mask(self) -> list[int]: ...
    def confidences(self) -> tuple[float, float]: ...
    def pack(
        self, items: Sequence[tuple[Any, ...]], labeling: Labeling, threshold: float = ...
    ) -> list[PackedMask]: ...

class PairedAnnotations:
    def __init__(
        self,
        reference: Annotations,
        items: Sequence[tuple[Any, ...]],
        prediction: Annotations,
        others: Sequence[tuple[Any, ...] | None],
        categories: dict[int, int],
        threshold: float,
        reference_threshold: float,
        /,
    ) -> None: ...

DETECTION_FIGURES: tuple[str, ...]
TRACK_FIGURES: tuple[tuple[str, bool, bool], ...]
TRACK_SUMS: int

class DetectionScorer:
    def __init__(self, videos: bool, boundary_width: float | None, /) -> None: ...
    def restore(self, columns: dict[str, NDArray[Any]], images: set[int], /) -> None: ...
    def update(
        self,
        references: list[Any],
        reference_rows: Sequence[tuple[Any, ...]],
        detections: list[Any],
        detection_rows: Sequence[tuple[Any, ...]],
        image: int | None,
        /,
    ) -> None: ...
    def update_images(
        self, paired: PairedAnnotations, images: Sequence[int], threads: int, /
    ) -> None: ...
    def update_video(self, paired: PairedAnnotations, video: int, /) -> None: ...
    def merge(self, other: DetectionScorer, /) -> None: ...
    def columns(self) -> dict[str, NDArray[Any]]: ...
    def images(self) -> set[int]: ...

def detection_figures(
    columns: dict[str, NDArray[Any]], boundary: bool = False, threads: int = 1
) -> tuple[list[float], list[tuple[int, int, int, list[float]]]]: ...
def pair_tracks(frames: PairedAnnotations | Sequence[OverlapTable], /) -> list[tuple[int, int]]: ...
def score_tracks(
    frames: PairedAnnotations | Sequence[tuple[Any, Any, Any]], threads: int = ..., /
) -> tuple[dict[int, list[float]], list[list[int]]]: ...
def track_figures(sums: Sequence[float], /) -> list[float]: ...

# gauge
def family_names() -> list[str]: ...

class Column:
    name: str
    higher_is_better: bool
    unit: Literal["none", "pixels", "length", "squared_length", "amount", "outside_pixels"]

class Measurement:
    @property
    def labels(self) -> list[int]: ...
    @property
    def values(self) -> NDArray[np.float64]: ...
    def select(self, rows: Sequence[int]) -> Measurement: ...

class Measurements:
    def __init__(self, frames: Sequence[Measurement], /) -> None: ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Measurement: ...
    @property
    def curves(self) -> NDArray[np.float64]: ...

class Trace:
    def __init__(self) -> None: ...

class FrameError(ValueError):
    index: int
    error: InputError

class Gauge:
    soft: bool
    hard: bool
    def conclude(self, curves: Sequence[float], means: Sequence[float], /) -> list[float]: ...
    def __init__(
        self,
        metrics: Iterable[str | dict[str, Any]] | None = None,
        labels: Literal["all"] | Iterable[int] | None = None,
        ignore: int | Iterable[int] = (),
        spacing: _Spacing = None,
        threads: int | None = None,
    ) -> None: ...
    @property
    def metrics(self) -> tuple[dict[str, Any], ...]: ...
    @property
    def names(self) -> tuple[str, ...]: ...
    @property
    def arguments(self) -> tuple[Any, ...]: ...
    @property
    def columns(self) -> list[Column]: ...
    def measure(
        self, reference: _Mask, prediction: _Mask, valid: _Mask | None = None, still: bool = False
    ) -> Measurement: ...
    def measure_all(
        self,
        frames: Sequence[tuple[_Mask, _Mask, _Mask | None, bool]],
        trace: Trace | None = None,
        lead_in: bool = False,
    ) -> Measurements: ...
    def measure_pairs(
        self,
        reference: _Mask,
        prediction: _Mask,
        pairs: Sequence[tuple[int, int]],
        valid: _Mask | None = None,
    ) -> Measurement: ...
    def score(
        self, reference: _Mask, prediction: _Mask, valid: _Mask | None, out: dict[str, float]
    ) -> None: ...

# soft_mask
SALIENCY_CURVES: tuple[str, ...]

class SoftMask:
    shape: tuple[int, ...]
    def __init__(
        self,
        levels: Any,
        name: str,
        white: float | None = None,
        threshold: float | None = None,
        hard: Any = None,
        trimap: Any = None,
    ) -> None: ...

def measure_thresholds(
    gauge: Gauge, reference: Any, levels: Any, thresholds: Sequence[float], valid: Any, /
) -> list[Measurement]: ...

# scorer
class Summary:
    means: list[float]
    curves: list[float]
    infinite: list[int]
    objects: int
    frames: int

class Scorer:
    """`record` and `push` keep their rows until `take_rows`; `update` keeps none."""

    def __init__(self, gauge: Gauge, count_empty: bool = False) -> None: ...
    def record(self, measurement: Measurement, frame: int | None = None) -> None: ...
    def push(
        self,
        reference: _Mask,
        prediction: _Mask,
        valid: _Mask | None = None,
        frame: int | None = None,
    ) -> None: ...
    def save(self) -> list[float]: ...
    def restore(self, state: Sequence[float], /) -> None: ...
    def push_all(self, frames: Sequence[tuple[_Mask, _Mask, _Mask | None]]) -> None: ...
    def record_all(self, measurements: Measurements, frames: ArrayLike, separate: bool, /) -> None:
        """With `separate`, each frame is a sequence of its own."""
    def take_rows(self) -> tuple[dict[str, Any], Any, Any, Any]:
        """The columns, `counted`, `diagonal` and `spurious`."""
    def update(
        self,
        reference: _Mask,
        prediction: _Mask,
        valid: _Mask | None,
        frame: int | None,
        out: dict[str, float],
    ) -> None: ...
    def end_sequence(self) -> None: ...
    def reset(self) -> None: ...
    def merge(self, other: Scorer) -> None: ...
    def summary(self) -> Summary: ...
    def absent(self) -> list[float]: ...

# aggregator
_Kinds: TypeAlias = Sequence[tuple[bool, str]]

def object_means(
    kinds: _Kinds,
    values: Sequence[ArrayLike],
    sequence: ArrayLike,
    label: ArrayLike,
    counted: ArrayLike,
    spurious: ArrayLike,
    diagonal: ArrayLike,
    /,
) -> tuple[Any, Any, Any, Any, list[NDArray[np.float64]]]:
    """For each object: its sequence, label, counted frames, whether it is spurious, its means."""

def aggregate(
    kinds: _Kinds,
    values: Sequence[ArrayLike],
    presence: ArrayLike,
    spurious: ArrayLike,
    group: ArrayLike,
    sequences: ArrayLike,
    absent: Sequence[float],
    leave_out: bool,
    /,
) -> list[NDArray[np.float64]]:
    """Each score's mean in each group of objects, or with `leave_out` in all the other groups."""

def add_up(
    keys: Sequence[ArrayLike], values: ArrayLike, /
) -> tuple[list[NDArray[np.int64]], NDArray[np.float64]]:
    """The distinct keys, ascending, and the sum of the rows of `values` under each."""

# contrast
_Pair: TypeAlias = tuple[float, float]

def bhattacharyya(
    image: ArrayLike,
    mask: _Mask,
    margin: float | None,
    bins: int | None,
    range: _Pair | None,
    threads: int | None,
) -> float: ...
def contrast_histograms(
    image: ArrayLike,
    mask: _Mask,
    margin: float | None,
    bins: int | None,
    range: _Pair | None,
    threads: int | None,
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64] | None]: ...
def contrast_options(
    margin: float | None, bins: int | None, range: _Pair | None
) -> tuple[float | None, int | None, _Pair | None]: ...
def scene(inside: _Pair, outside: _Pair) -> tuple[_Pair, _Pair]: ...
def simulate(
    mask: _Mask, inside: _Pair, outside: _Pair, noise: float, seed: int
) -> NDArray[np.float32]: ...
def bayesian_mask(
    image: ArrayLike, inside: _Pair, outside: _Pair, smoothing: float, keep_thin: bool
) -> NDArray[np.bool_]: ...
def bayesian_posterior(
    image: ArrayLike, inside: _Pair, outside: _Pair, smoothing: float, keep_thin: bool
) -> NDArray[np.float32]: ...

# shape_filter
K21: float
K22: float
PATIENCE: int

class GainSchedule:
    @overload
    def __init__(self, gain: float, /) -> None: ...
    @overload
    def __init__(
        self,
        contrasts: Sequence[float],
        gains: Sequence[float],
        margin: float | None,
        bins: int | None,
        range: tuple[float, float] | None,
        /,
    ) -> None: ...
    def __call__(self, contrast: ArrayLike) -> Any: ...

class FilterStep:
    status: Literal["absent", "started", "corrected", "coasting"]
    gain: float
    contrast: float
    position: tuple[float, float]
    velocity: tuple[float, float]
    def mask(self) -> NDArray[np.bool_]: ...
    def probability(self) -> NDArray[np.float32]: ...
    def deformation(self) -> NDArray[np.float32]: ...
    def revised(self, next: FilterStep, /) -> FilterStep: ...

class LabelStep:
    def objects(self) -> dict[int, FilterStep]: ...
    def revised(self, next: LabelStep, /) -> LabelStep: ...
    def labels(self) -> NDArray[np.integer[Any]]: ...

class ShapeFilter:
    def __init__(self, *settings: Any) -> None:
        """(gain, k21, k22, patience), or for the default filter (estimate_flow, patience)."""
    def update(
        self, measurement: _Mask | None, image: ArrayLike | None, flow: ArrayLike | None
    ) -> FilterStep: ...
    def reset(self) -> None: ...

class LabelShapeFilter:
    def __init__(self, *settings: Any) -> None:
        """(gain, k21, k22, patience), or for the default filter (estimate_flow, patience)."""
    def update(
        self, measurement: _Mask | None, image: ArrayLike | None, flow: ArrayLike | None
    ) -> LabelStep: ...
    def reset(self) -> None: ...

# monitor
class Risk:
    risk: float
    unsteadiness: float
    beta: float
    drift: float
    fragmentation: float
    vanished: bool

class Monitor:
    def __init__(self, estimate_flow: Any, patience: int, /) -> None: ...
    def update(self, mask: _Mask, image: ArrayLike, flow: ArrayLike | None, /) -> Risk: ...
    def reset(self) -> None: ...

class LabelMonitor:
    def __init__(self, estimate_flow: Any, patience: int, /) -> None: ...
    def update(
        self, mask: _Mask, image: ArrayLike, flow: ArrayLike | None, /
    ) -> dict[int, Risk]: ...
    def reset(self) -> None: ...

class UnknownClass(ValueError):
    """Its arguments are the cause and the value."""

class Confusion:
    def __init__(
        self, classes: Iterable[int], ignore: int | Iterable[int], threads: int | None, /
    ) -> None: ...
    classes: list[int]
    ignore: list[int]
    def update(self, reference: Any, prediction: Any, valid: Any, /) -> None: ...
    def add(self, cells: ArrayLike, /) -> None: ...
    def merge(self, other: Confusion, /) -> None: ...
    def reset(self) -> None: ...
    def cells(self) -> NDArray[np.int64]: ...
    def matrix(self) -> NDArray[np.int64]: ...
    def class_scores(self) -> dict[str, NDArray[Any]]: ...
    def summary(self) -> dict[str, float]: ...

_Groups: TypeAlias = list[tuple[int, str, float, float]]

def confusion_cells(
    reference: _Mask, prediction: _Mask, valid: _Mask | None, ignore: Sequence[int], /
) -> NDArray[np.int64]: ...
def cityscapes_confusion() -> Confusion: ...
def cityscapes_instances(ids: PackedMask, prediction: PackedMask, /) -> NDArray[np.float64]: ...
def cityscapes_scores(
    pixels: Confusion, instances: ArrayLike | None, /
) -> tuple[dict[str, float], _Groups, _Groups]: ...

_Matching: TypeAlias = tuple[dict[str, NDArray[Any]], NDArray[np.float64], NDArray[np.float64]]
_Segments: TypeAlias = Sequence[tuple[int, int, bool]]

class Matcher:
    def __init__(
        self,
        metrics: Iterable[Any],
        thresholds: Sequence[float],
        by_dice: bool,
        components: bool,
        connectivity: int,
        ignore: int | Iterable[int],
        spacing: _Spacing,
        threads: int | None,
        /,
    ) -> None: ...
    columns: list[Column]
    def match(
        self, reference: _Mask, prediction: _Mask, valid: _Mask | None, /
    ) -> list[_Matching]: ...
    def match_segments(
        self, reference: _Mask, listed: _Segments, prediction: _Mask, predicted: _Segments, /
    ) -> _Matching: ...

def brats2023(
    reference: _Mask,
    prediction: _Mask,
    dilation: int,
    ignored_volume: float,
    spacing: _Spacing,
    threads: int | None,
    /,
) -> dict[str, float]: ...
def connected_components(mask: _Mask, connectivity: int, /) -> PackedMask: ...
def match_score_names() -> tuple[str, ...]: ...
def match_scores(
    totals: ArrayLike, group_of: Sequence[int], groups: int, pooled: bool, /
) -> NDArray[np.float64]: ...

class OverlapTable:
    def __init__(
        self,
        reference: Any,
        prediction: Any,
        ignore: Iterable[int] = (),
        valid: Any = None,
        threads: int | None = 1,
    ) -> None: ...
    reference: list[tuple[int, int, int]]
    prediction: list[tuple[int, int, int]]
    cells: list[tuple[int, int, int]]
    scored: int
    reference_overlaps: bool
    prediction_overlaps: bool

def best_assignment(
    rows: int, columns: int, candidates: Sequence[tuple[int, int, float]], /
) -> list[int]: ...
