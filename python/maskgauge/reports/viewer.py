"""A page with a viewer: one file of a bounded size that fetches nothing."""

from __future__ import annotations

import hashlib
import math
from base64 import b64encode
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from importlib import resources
from itertools import islice
from typing import Any, NamedTuple

from maskgauge.display import counted, printable
from maskgauge.errors import InputError, OptionError, Remedy
from maskgauge.extras import import_extra
from maskgauge.reports.backdrops import add_pictures
from maskgauge.reports.colours import COLOURS
from maskgauge.reports.reels import Footage, Reel, as_json, make_reel

DEFAULT_MEGABYTES = 25
LEAST_MEGABYTES = 0.1
MOST_REELS = 1000
VIEWS = {"errors": "errors", "reference": "reference", "prediction": "prediction"}
_SCRIPTS = ("outlines.js", "stage.js", "chart.js", "zoom.js", "viewer.js")
_NOTES_BYTES = 4000  # Kept free for the viewer's markup, and for what the page says it left out.


def import_jinja() -> Any:
    return import_extra("jinja2", "plot", "the HTML page")


def page_bytes(megabytes: float) -> int:
    if not LEAST_MEGABYTES <= megabytes < math.inf:
        raise OptionError(f"a page needs at least {LEAST_MEGABYTES} MB, not {megabytes}")
    return int(megabytes * 1e6)


class Reels(NamedTuple):
    """The sequences that fit, and what to say of the others."""

    data: Sequence[dict[str, Any]] = ()
    notes: Sequence[str] = ()

    @property
    def has_pictures(self) -> bool:
        return any("pictures" in each for each in self.data)


def _in_turn(
    footage: Iterable[Footage], room: int, threads: int
) -> Iterator[tuple[Footage, Future[Reel | None]]]:
    """Reads a few sequences ahead of the one that is asked for."""
    with ThreadPoolExecutor(threads) as pool:
        started = ((each, pool.submit(make_reel, each, room)) for each in footage)
        pending = deque(islice(started, threads - 1))
        for each in started:
            pending.append(each)
            yield pending.popleft()
        yield from pending


def pack(footage: Sequence[Footage], room: int, threads: int) -> Reels:
    """The first sequences that fit. With images, the masks may take half of the room."""
    has_pictures = any(each.pictures for each in footage)
    left = room // 2 if has_pictures else room
    taken: list[tuple[Footage, Reel]] = []
    faults = []
    with closing(_in_turn(footage[:MOST_REELS], left, threads)) as reels:  # type: ignore[type-var]
        for each, future in reels:
            try:
                reel = future.result()
            except InputError as error:
                faults.append(f"{each.name}: {error}")
                continue
            if reel is None or reel.size > left or (taken and not reel.whole):
                break
            taken.append((each, reel))
            left -= reel.size

    notes = []
    if left_out := len(footage) - len(taken) - len(faults):
        count = f"{left_out} of {counted(len(footage), 'sequence')}"
        notes.append(f"To keep the page to its size, the viewer leaves out the best {count}.")
    if faults:
        notes.append(f"No pictures of {counted(len(faults), 'sequence')}, as of {faults[0][:300]}")
    left = room - sum(reel.size for _, reel in taken)
    for place, (each, reel) in enumerate(taken if has_pictures else ()):
        used, complete = add_pictures(reel, each, left)
        left -= used
        if not complete:
            rest = counted(len(taken) - place, "sequence")
            notes.append(f"To keep the page to its size, the best {rest} lack some or all images.")
            break
    return Reels([reel.data for _, reel in taken], notes)


def _shown(value: Any) -> Any:
    """Every name on its way into the page. Markup has been through here already."""
    is_safe = hasattr(value, "__html__") or isinstance(value, float)
    return value if is_safe else printable(str(value))


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath("web", name).read_text("utf-8")


class Page:
    """A template in web/ that extends base.html, with its own scripts and styles.

    `methods` name the viewer's panes, of which the first two are shown at first. `scale` has the
    `score` of the charts, and its `least` and `most`. `names` are those of the labels.
    """

    def __init__(
        self,
        template: str,
        methods: Sequence[str],
        scale: Mapping[str, Any],
        *,
        names: Mapping[int, str] | None = None,
        views: Mapping[str, str] = VIEWS,
        assets: Sequence[str] = (),
        filters: Mapping[str, Any] | None = None,
    ) -> None:
        jinja = import_jinja()
        environment = jinja.Environment(
            loader=jinja.FunctionLoader(_asset),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
            finalize=_shown,
        )
        environment.filters.update(filters or {})
        self._template = environment.get_template(template)
        self._trusted = environment.filters["safe"]
        files = (*_SCRIPTS, "viewer.css", *assets)
        script, style = ("".join(_asset(x) for x in files if x.endswith(y)) for y in ("js", "css"))
        self._context = {
            "script": self._trusted(script),
            "script_hash": b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            "style": self._trusted(style),
            "colours": COLOURS,
            "methods": methods,
            "views": views,
        }
        self._data = {
            "methods": list(map(printable, methods)),
            "scale": scale,
            "names": {str(label): printable(name) for label, name in (names or {}).items()},
            "colours": COLOURS,
        }

    def render(self, reels: Reels, data: Mapping[str, Any], **context: Any) -> str:
        """`data` is for the page's own script, and `context` for its template."""
        text = as_json({**self._data, **data, "reels": reels.data}).decode()
        page: str = self._template.render(
            **self._context, **context, reels=reels, data=self._trusted(text)
        )
        return page

    def room(self, size: int, data: Mapping[str, Any], **context: Any) -> int:
        """How many of `size` bytes this leaves for the viewer."""
        used = len(self.render(Reels(), data, **context).encode()) + _NOTES_BYTES
        if used > size:
            raise OptionError(
                "the page's tables and charts alone are past its size",
                Remedy("use {}", html_size=math.ceil(used / 5e5)),
            )
        return size - used
