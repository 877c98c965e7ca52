"""Decoding a batch of frames from all of a clip's sources. A bad file does not end the batch."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

from maskgauge.errors import ReadError
from maskgauge.files.formats.stored import Soft, Stored
from maskgauge.files.paired import Feed
from maskgauge.files.sources import Source

# None is an empty prediction.
Decoded: TypeAlias = Stored | Soft | ReadError | None
# One frame: the reference, and then each prediction.
Row: TypeAlias = tuple[Decoded, ...]

_BATCH_PIXELS = 1 << 23
_MOST_IN_BATCH = 64


def shape_of(decoded: Stored | Soft) -> tuple[int, ...]:
    return decoded.mask.shape if isinstance(decoded, Stored) else decoded.levels.shape


def size_text(shape: Sequence[int]) -> str:
    return " x ".join(map(str, reversed(shape)))


def batch_size(shape: Sequence[int]) -> int:
    """Frames enough that the GIL is taken rarely, and few enough that they stay in the cache."""
    return max(1, min(_MOST_IN_BATCH, _BATCH_PIXELS // max(1, math.prod(shape))))


def _decode(source: Source, items: Sequence[Any]) -> list[Decoded]:
    wanted = [item for item in items if item is not None]
    decoded: list[Decoded] = []
    while len(decoded) < len(wanted):
        try:
            decoded += source.read_many(wanted[len(decoded) :])
        except ReadError as error:
            decoded.append(error.with_traceback(None))
    if len(wanted) == len(items):
        return decoded
    found = iter(decoded)
    return [None if item is None else next(found) for item in items]


@contextmanager
def opened(
    feeds: Sequence[Feed], threads: int = 1, *, limited: bool = False
) -> Iterator[list[Feed]]:
    """The feeds for one thread. A video's decoder then keeps its place from batch to batch."""
    with ExitStack() as stack:
        distinct = {id(feed.source): feed.source for feed in feeds}
        sources = {
            key: stack.enter_context(x.opened(threads, limited=limited))
            for key, x in distinct.items()
        }
        yield [Feed(sources[id(source)], items) for source, items in feeds]


def decode_rows(feeds: Sequence[Feed], places: Sequence[int]) -> list[Row]:
    """Feeds that share a source, as the thresholds of a sweep do, share the decoding too."""
    columns: list[list[Decoded]] = []
    before = None
    for source, items in feeds:
        wanted = [items[place] for place in places]
        repeated = before is not None and before[0] is source and before[1] == wanted
        columns.append(columns[-1] if repeated else _decode(source, wanted))
        before = source, wanted
    return list(zip(*columns, strict=True))
