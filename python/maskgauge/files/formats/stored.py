"""A mask as a file holds it, before its values are given a meaning."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from maskgauge._core import PackedMask
from maskgauge.errors import ReadError, Remedy
from maskgauge.files.formats.limits import check_colours

if TYPE_CHECKING:
    from numpy.typing import NDArray

# "grey" is any plain number; "rgb" is red + 256 green + 65536 blue; "ids" are objects by number;
# "cut" is what a threshold has made of soft values.
Kind: TypeAlias = Literal["grey", "palette", "rgb", "ids", "cut"]
Stack: TypeAlias = Literal["frames", "volume"] | None

WHITE = 255
_WHITES = {"?": WHITE, "B": WHITE, "H": 0xFFFF}  # by NumPy's letter for a type
CROWD = (1 << 31) - 1  # the value that annotations give to crowds, and declare void
FEW_VALUES = 16  # More colours, or levels of alpha, may be those of a cut-out photograph.
GREY = 0x010101  # Its multiples are the grey colours.


class Contents(NamedTuple):
    """All that the meaning of a file's values depends on."""

    kind: Kind
    values: tuple[int, ...]  # without zero
    has_zero: bool = True
    palette: bytes = b""
    white: int = 0  # the full scale of its type, such as 255 or 65535; 0 if the type has none
    void: tuple[int, ...] = ()  # the values that the file declares as not to be scored
    names: tuple[tuple[int, str], ...] = ()  # the names that the file gives its values


class Geometry(NamedTuple):
    """Where a volume lies. A format that declares only a spacing leaves the rest empty."""

    spacing: tuple[float, ...]  # by array axis
    origin: tuple[float, ...] = ()  # leftward, backward and upward, as in DICOM
    orientation: tuple[float, ...] = ()  # row by row, the matrix whose columns are x, y and z


class Stored(NamedTuple):
    mask: PackedMask
    contents: Contents
    geometry: Geometry | None = None


class Soft(NamedTuple):
    """Values that become a mask only when cut: floats, or levels that lossy compression blurred."""

    levels: NDArray[Any]
    geometry: Geometry | None = None
    white: int = 0  # the full scale of lossy whole levels; 0 for floats
    # Whether these are 8 bits of luma from 16 to 235. Only a reader that asks for such gets them.
    limited: bool = False


def stack_question(what: str) -> ReadError:
    return ReadError(
        f"it holds {what}",
        Remedy("use {} if they are a video's frames", stack="frames"),
        Remedy("{} if they are a volume to score", stack="volume"),
        Remedy("save one image of labels if they are classes"),
    )


def from_array(
    array: NDArray[Any], kind: Kind = "grey", palette: bytes = b"", geometry: Geometry | None = None
) -> Stored | Soft:
    if array.dtype.kind == "f":
        return Soft(array, geometry)
    return packed(array, kind, palette, geometry)


def packed(
    array: NDArray[Any], kind: Kind = "grey", palette: bytes = b"", geometry: Geometry | None = None
) -> Stored:
    mask = PackedMask(array)
    if array.dtype.kind == "b":
        mask = mask.relabeled({1: WHITE})
    contents = Contents(kind, mask.values, has_zero(array), palette, white_of_type(array))
    return Stored(mask, contents, geometry)


def has_zero(array: NDArray[Any]) -> bool:
    return not (array.size and array.flat[0] and array.all())


def white_of_type(array: NDArray[Any]) -> int:
    return _WHITES.get(array.dtype.char, 0)


def from_colours(mask: PackedMask, has_black: bool) -> Stored:
    """A mask of colours, or of grey levels if all its colours are grey."""
    colours = mask.values
    check_colours(len(colours))
    if any(colour % GREY for colour in colours):
        return Stored(mask, Contents("rgb", colours, has_black))
    mask = mask.relabeled({colour: colour // GREY for colour in colours})
    return Stored(mask, Contents("grey", mask.values, has_black, white=WHITE))
