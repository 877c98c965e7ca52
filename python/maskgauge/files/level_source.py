"""Any source, read as levels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from maskgauge.files.formats.stored import Soft
from maskgauge.files.paired import Feed, PairedClip
from maskgauge.files.sources import Source


class LevelSource(Source):
    """Gives every frame as `Soft`, so that no level is taken for a label."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def files_of(self, items: Sequence[Any]) -> list[str]:
        return self._source.files_of(items)

    def run_up(self, item: Any) -> int:
        return self._source.run_up(item)

    @contextmanager
    def opened(self, threads: int = 1, *, limited: bool = False) -> Iterator[Source]:
        with self._source.opened(threads) as source:
            yield LevelSource(source)

    def describe(self, item: Any) -> str:
        return self._source.describe(item)

    def decode(self, item: Any) -> Soft:
        return self._source.decode_levels(item)


def as_levels(clip: PairedClip) -> PairedClip:
    """The clip with all its sources read as levels. Feeds that shared a source still do."""
    sources: dict[int, LevelSource] = {}

    def soft(feed: Feed) -> Feed:
        return Feed(sources.setdefault(id(feed.source), LevelSource(feed.source)), feed.items)

    return clip._replace(
        reference=soft(clip.reference),
        predictions=list(map(soft, clip.predictions)),
        trimaps=clip.trimaps and soft(clip.trimaps),
    )
