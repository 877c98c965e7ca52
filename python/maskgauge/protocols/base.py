"""What a protocol describes."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from maskgauge.files.formats.stored import Stack
from maskgauge.files.layout.listing import REFERENCES, Layout, Listing
from maskgauge.files.output import StrPath

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from maskgauge.evaluation.report import Report
    from maskgauge.files.encoding.rules import Rules
    from maskgauge.protocols.events import Event
    from maskgauge.protocols.tables import Cells
    from maskgauge.scoring.aggregation import Columns

# Each pool's columns over some sequences. "objects" has the means of their objects.
Totals: TypeAlias = Mapping[str, "Columns"]


class Protocol(NamedTuple):
    families: tuple[str, ...] = ()
    """Scored whatever else is asked for."""
    default_metrics: tuple[Any, ...] | None = None
    """The families where none are asked for, if they are not the usual ones."""
    options: tuple[str, ...] = ()
    """Which it takes of the options that only some protocols do."""
    method: str = "maskgauge.evaluation.families:Families"
    """The Method that measures and concludes, named as `pkgutil.resolve_name` takes it."""
    nature: Literal["any", "video", "cases"] = "any"
    """"video" refuses stills and volumes, and "cases" takes every frame as a still."""
    rules: Callable[[Rules], Rules] | None = None
    """Changes what the options say about values."""
    by_instance: bool = False
    """Whether it matches the instances that annotations list. Families then score the matched
    pairs, and only if they are asked for."""
    events: Callable[[Report], list[Event]] | None = None
    """What went wrong with single instances."""
    frames: Literal["all", "inner", "roi"] = "all"
    """"inner" leaves out the first and last; "roi" follows temporalROI.txt and ROI.bmp."""
    layout: Layout = REFERENCES
    listing: Callable[[StrPath, Stack, Listing | None], Listing] | None = None
    """Lists a path in a way of its own. With a prediction's, it is given the reference's."""
    image_sets: tuple[str, ...] = ()
    """Below a data set's root, the files that may list the sequences to score."""
    objects: Literal["either", "reference", "matched"] = "either"
    """Whose labels are the objects. "matched" assigns the prediction's to the reference's."""
    void: Literal["ignored", "background", "erased"] = "ignored"
    """"erased" makes both masks background where the reference is void."""
    classes: tuple[tuple[int, int], ...] | None = None
    count_empty: bool = False
    """Whether frames in which an object is in neither mask count toward its mean."""
    per_frame: Callable[[Columns], Columns] | None = None
    """More scores for each row."""
    per_object: Callable[[Columns, NDArray[Any], int], Columns] | None = None
    """More scores for each object, from the rows, each row's object, and the number of objects."""
    lower_is_better: tuple[str, ...] = ()
    figures: Callable[[Totals, Mapping[str, Any]], Mapping[str, float]] | None = None
    """The pooled figures, from the totals and the settings. It must take totals without rows."""
    class_figures: Callable[[Totals, Mapping[str, Any]], Mapping[str, Any]] | None = None
    """As `figures`, but columns with a row for each class, of which `label` is one."""
    class_means: Mapping[str, str] = MappingProxyType({})
    """For a figure such as mIoU, the column of `class_figures` that it averages."""
    figure_names: tuple[str, ...] = ()
    """The names that the protocol adds to a summary."""
    undefined: float = math.nan
    """The value of a figure that there is no data for."""
    score: str | None = None
    """What ranks, unless another score is named."""
    table: Callable[[Report], Cells] | None = None
