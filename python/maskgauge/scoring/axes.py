"""What an array's axes are. Where a shape has two meanings, the caller has to say which it has."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from maskgauge import _core
from maskgauge.errors import InputError, OptionError, PairingError, Remedy
from maskgauge.scoring.soft import NO_SCALE, Scale

if TYPE_CHECKING:
    from numpy.typing import NDArray

Stack: TypeAlias = Literal["frames", "volume"] | None

MOST_CHANNELS = 4
ONE_CHANNEL = Remedy("give one channel (for scores by class, take the argmax)")
BY_PLANE = Remedy("score each plane by itself")
AS_VOLUME = Remedy("use {} if it is a volume", stack="volume")


def says_volume(gauge: _core.Gauge, stack: Stack) -> bool:
    """Whether the caller has said that masks with three axes are volumes."""
    if stack not in (None, "volume"):
        raise OptionError(
            f"stack is {stack!r}", Remedy("use {}, or for frames score_sequence()", stack="volume")
        )
    return stack == "volume" or len(gauge.arguments[3] or ()) == 3


def shape_of(mask: Any) -> tuple[int, ...]:
    """Empty for an image or a run-length code, which the core checks."""
    if (shape := getattr(mask, "shape", None)) is not None:
        return tuple(shape)
    if isinstance(mask, Mapping) or hasattr(mask, "getbands"):
        return ()
    return _core.as_array(mask, "reference").shape


def is_3d(shape: tuple[int, ...]) -> bool:
    return len(shape) == 3 and 1 not in shape


def ends_in_channels(shape: tuple[int, ...]) -> bool:
    return len(shape) == 3 and shape[2] <= MOST_CHANNELS and shape[2] < min(shape[:2])


def _is_grey_in_planes(mask: Any, shape: tuple[int, ...]) -> bool:
    """Whether it looks like a grey image that was read as (3, height, width)."""
    if shape[0] != 3 or min(shape[1:]) <= MOST_CHANNELS or not is_array(mask):
        return False
    planes = _core.as_array(mask, "reference")
    return bool((planes[0] == planes[1:]).all() and planes.min() != planes.max())


def _class_axis(shape: tuple[int, ...]) -> int | None:
    """The first or the last axis, if it is the shortest, as one of classes would be."""
    return next((x for x in (0, 2) if shape[x] < min(shape[1], shape[2 - x])), None)


def _holds_classes(planes: NDArray[Any], ignore: Sequence[int]) -> bool:
    """Whether the planes divide the image among them, or are a few that are apart or nested.

    Many planes that are merely apart are as likely to be thick slices with small lesions. Nearly
    every volume shows on a coarse grid that it is none of these, and so is not read twice.
    """
    from numpy import count_nonzero

    are_few = len(planes) <= MOST_CHANNELS
    for step in (max(1, min(planes.shape[1:]) // 8), 8, 1):
        grid = planes[:, ::step, ::step]
        is_covered = bool(grid.any(axis=0).all())
        if not (are_few or is_covered):
            return False
        for value in ignore:
            grid = grid * (grid != value)
        total = count_nonzero(grid)
        shared = total > count_nonzero(grid.any(axis=0))
        if shared and not (are_few and _are_nested(grid)):
            return False
    areas = list(map(count_nonzero, grid))
    if shared:
        return len({0, *areas}) > len(areas)
    return bool(max(areas) < total or (is_covered and total))  # One plane may be the background.


def _are_nested(planes: NDArray[Any]) -> bool:
    masks = planes != 0
    return not any((x > y).any() and (y > x).any() for x, y in itertools.combinations(masks, 2))


def _check_no_classes(reference: Any, shape: tuple[int, ...], ignore: Sequence[int]) -> None:
    if (axis := _class_axis(shape)) is None or not is_array(reference):
        return
    planes = _core.as_array(reference, "reference").swapaxes(0, axis)
    if _holds_classes(planes, ignore):
        is_one_hot = (planes.sum(axis=0) == 1).all()
        by_label = Remedy(f"give the argmax over axis {axis} to score_labels()")
        raise InputError(
            f"reference has the shape {shape}, and seems to hold a plane for each class",
            by_label if is_one_hot else BY_PLANE,
            AS_VOLUME,
        )


def check_no_channels(reference: Any, gauge: _core.Gauge, stack: Stack) -> None:
    """Refuses a mask that would be scored as a volume, but may be an image with channels."""
    shape = shape_of(reference)
    if (stack is None and not is_3d(shape)) or says_volume(gauge, stack):
        return
    if ends_in_channels(shape) or _is_grey_in_planes(reference, shape):
        raise InputError(
            f"reference has the shape {shape}, which seems to include channels",
            ONE_CHANNEL,
            AS_VOLUME,
        )
    _check_no_classes(reference, shape, gauge.arguments[2])


def is_array(value: object) -> bool:
    protocols = ("__array__", "__array_interface__", "__dlpack__")
    return isinstance(value, memoryview) or any(hasattr(value, name) for name in protocols)


def frames_of(source: Any, name: str, *, meant: bool = False) -> Iterable[Any]:
    """The masks of an array or an iterable. `meant` says that no short axis holds channels."""
    from numpy import dtype

    if is_array(source) and getattr(source, "dtype", None) != dtype(object):
        # An array that lives in a file, as in HDF5 or Zarr, is read a frame at a time.
        frames = source if hasattr(source, "chunks") else _core.as_array(source, name)
        if frames.ndim == 5 and frames.shape[1] == 1:
            frames = frames[:, 0]
        shape = tuple(frames.shape)
        if len(shape) not in (3, 4):
            raise InputError(
                f"{name} has the shape {shape}",
                Remedy("give (frames, height, width)"),
                Remedy("use score() for a single image"),
            )
        if not meant and ends_in_channels(shape):
            raise InputError(
                f"{name} has the shape {shape}, which seems to be one image with channels",
                Remedy("give one channel to score()"),
                Remedy("use {} if its first axis counts frames", stack="frames"),
            )
        if not meant and is_3d(shape[1:]) and min(shape[1], shape[3]) <= MOST_CHANNELS:
            raise InputError(
                f"{name} has the shape {shape}, which seems to include channels",
                ONE_CHANNEL,
                Remedy("use {} if each frame is a volume", stack="volume"),
            )
        return frames
    if isinstance(source, (str, Mapping)) or not isinstance(source, Iterable):
        raise TypeError(
            f"{name} must be a (frames, height, width) array or an iterable of masks, "
            f"got {type(source).__name__}; for files, use evaluate()"
        )
    return source


def in_step(sources: dict[str, Iterable[Any]]) -> Iterator[tuple[Any, ...]]:
    ended = object()
    for index, frame in enumerate(itertools.zip_longest(*sources.values(), fillvalue=ended)):
        for name, mask in zip(sources, frame, strict=True):
            if mask is ended:
                raise PairingError(
                    f"{name} ends after {index} frames, before the others",
                    Remedy(f"give {' and '.join(sources)} the same length"),
                )
        yield frame


def _is_one_image(valid: Any) -> bool:
    if isinstance(valid, (list, tuple)) and valid:
        from numpy import ndim

        return ndim(valid[0]) == 1
    if is_array(valid):
        return _core.as_array(valid, "valid").ndim == 2
    return isinstance(valid, Mapping) or not isinstance(valid, Iterable)


def paired_frames(
    references: Any,
    predictions: Any,
    valid: Any,
    gauge: _core.Gauge,
    stack: Stack,
    scale: Scale = NO_SCALE,
    trimap: Any = None,
) -> tuple[Iterator[tuple[Any, ...]], bool]:
    """Each frame's (reference, prediction, valid), and whether they all exist at once.

    An iterator may hand out one buffer again and again, so its frames cannot wait for others.
    """
    from numpy import ndarray

    frame_stack = None if stack == "frames" else stack
    volumes = says_volume(gauge, frame_stack)
    frames_meant = stack == "frames" or len(gauge.arguments[3] or ()) == 2
    given = {"references": references, "predictions": predictions}
    shared = {"valid": valid, "trimap": trimap}
    given |= {name: each for name, each in shared.items() if not _is_one_image(each)}
    sources = {
        name: frames_of(each, name, meant=volumes or frames_meant) for name, each in given.items()
    }

    def frames() -> Iterator[tuple[Any, ...]]:
        for index, frame in enumerate(in_step(sources)):
            if index == 0:
                check_no_channels(frame[0], gauge, frame_stack)
            if len(frame) == 2:
                yield *scale.pair(gauge, frame[0], frame[1], trimap), valid
            else:
                own = shared | dict(zip(sources, frame, strict=True))
                yield *scale.pair(gauge, frame[0], frame[1], own["trimap"]), own["valid"]

    return frames(), all(isinstance(each, (list, tuple, ndarray)) for each in sources.values())
