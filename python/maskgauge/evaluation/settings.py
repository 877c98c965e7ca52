"""What decides the numbers of an evaluation, besides the masks."""

from __future__ import annotations

import math
import operator
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from maskgauge.errors import OptionError, Remedy
from maskgauge.files.encoding.rules import VOID, Background, Rules
from maskgauge.files.layout.alignment import Alignment, as_step
from maskgauge.files.layout.listing import read_names
from maskgauge.files.output import StrPath
from maskgauge.matching.totals import as_thresholds
from maskgauge.protocols import PROTOCOLS, Protocol
from maskgauge.scoring.metrics import Metrics, Spacing, make_gauge
from maskgauge.scoring.soft import Scale, check_trimap

if TYPE_CHECKING:
    from maskgauge.evaluation.method import Method


class Options(TypedDict, total=False):
    """The keywords of `evaluate` that say how to read the files. docs/files.md explains them."""

    protocol: str | None
    labels: Literal["all"] | Iterable[int | Iterable[int]] | None
    binary: bool
    ignore: int | Iterable[int]
    background: Background | tuple[Background, Background] | None
    threshold: float | None
    reference_threshold: float | None
    white: float | None
    reference_white: float | None
    trimap: StrPath | None
    palette: Literal["index", "colour"] | None
    stills: bool
    stack: Literal["frames", "volume"] | None
    match_threshold: float | Iterable[float] | None
    components: bool
    missing: Literal["error", "empty"]
    spacing: Spacing
    sequences: StrPath | Iterable[str] | None
    resize: bool
    offset: int | None
    step: float | str | None


def _whole_numbers(values: Any, name: str) -> list[int]:
    try:
        each = values if isinstance(values, Iterable) else [values]
        return sorted(set(map(operator.index, each)))
    except TypeError:
        raise TypeError(f"{name} must be whole numbers, got {values!r}") from None


def _labels(given: Any) -> list[Any]:
    """The single labels, and then the regions, each a list of several."""
    each = [
        _whole_numbers(x, "labels") for x in (given if isinstance(given, Iterable) else [given])
    ]
    regions = sorted({tuple(x) for x in each if len(x) > 1})
    if any(0 in region for region in regions):
        raise OptionError("the background cannot be part of a region; leave 0 out")
    return [*sorted({x[0] for x in each if len(x) == 1}), *map(list, regions)]


def backgrounds_of(given: Any) -> list[Background]:
    """The reference's and the prediction's, from one value or two."""
    pair = [given] * 2 if isinstance(given, str) or not isinstance(given, Iterable) else [*given]
    colours = [x for x in pair if isinstance(x, str)]
    if len(pair) != 2 or not all(re.fullmatch("#[0-9a-fA-F]{6}", x) for x in colours):
        raise OptionError(
            "a background is a whole number or a colour as #rrggbb, or one of these for each "
            f"side; got {given!r}"
        )
    pair = [x.lower() if isinstance(x, str) else _whole_numbers(x, "background")[0] for x in pair]
    if any(isinstance(x, int) and not -(2**63) <= x < 2**63 for x in pair):
        raise OptionError(f"a background has at most 64 bits, got {given!r}")
    return pair


@dataclass
class Settings:
    """Checked options as plain data: `vars(settings)` is what a Report keeps."""

    metrics: Any = None
    protocol: str | None = None
    labels: Any = None
    binary: bool = False
    ignore: Any = ()
    threshold: float | None = None
    palette: Literal["index", "colour"] | None = None
    stills: bool = False
    stack: Literal["frames", "volume"] | None = None
    missing: Literal["error", "empty"] = "error"
    spacing: Any = None
    sequences: Any = None
    background: Any = None
    reference_threshold: float | None = None
    white: float | None = None
    resize: bool = False
    offset: int | None = None
    step: Any = None
    match_threshold: Any = None
    components: bool = False
    reference_white: float | None = None
    trimap: Any = None

    def __post_init__(self) -> None:
        for name, choices in {
            "protocol": tuple(PROTOCOLS),
            "palette": (None, "index", "colour"),
            "stack": (None, "frames", "volume"),
            "missing": ("error", "empty"),
        }.items():
            if getattr(self, name) not in choices:
                known = ", ".join(filter(None, choices))
                raise OptionError(f"{name} must be one of {known}; got {getattr(self, name)!r}")
        self.metrics = self._with_protocol_families(self.metrics)
        self.ignore = _whole_numbers(self.ignore, "ignore")
        if self.labels is not None and not (isinstance(self.labels, str) and self.labels == "all"):
            self.labels = _labels(self.labels)
            make_gauge(None, labels=self.listed_labels, ignore=self.ignore)
        if self.background is not None:
            self.background = backgrounds_of(self.background)
        for name in ("threshold", "reference_threshold", "white", "reference_white"):
            if (number := getattr(self, name)) is not None:
                setattr(self, name, float(number))
                if not math.isfinite(number) or (name.endswith("white") and number <= 0):
                    kind = "positive" if name.endswith("white") else "finite"
                    raise OptionError(f"{name} must be a {kind} number, got {number}")
        self.resize = bool(self.resize)
        if self.offset is not None:
            self.offset = operator.index(self.offset)
        if self.step is not None:
            self.step = str(as_step(self.step))
        if self.spacing is not None:
            steps = self.spacing if isinstance(self.spacing, Iterable) else [self.spacing]
            self.spacing = [float(step) for step in steps]
            make_gauge(None, spacing=self.spacing)
        if isinstance(self.sequences, (str, os.PathLike)):
            self.sequences = read_names(self.sequences)
        if self.sequences is not None:
            self.sequences = sorted(set(self.sequences))
        if self.match_threshold is not None:
            self.match_threshold = list(dict.fromkeys(as_thresholds(self.match_threshold)))
            if not self.match_threshold or not all(0 <= x <= 1 for x in self.match_threshold):
                raise OptionError(f"a match's threshold is from 0 to 1, got {self.match_threshold}")
        if self.trimap is not None:
            self.trimap = os.path.abspath(self.trimap)
            check_trimap(self.metrics)
        self._check_combinations()

    def _with_protocol_families(self, metrics: Metrics) -> list[dict[str, Any]]:
        if metrics is None or metrics in ([], ()):
            own = self.description.default_metrics
            if own is not None and not (metrics := own if metrics is None else ()):
                return []
        asked = list(make_gauge(metrics).metrics)
        plain = {metric["family"] for metric in asked if not metric["suffix"]}
        needed = [family for family in self.description.families if family not in plain]
        return [dict(metric) for metric in make_gauge([*asked, *needed]).metrics]

    def _check_combinations(self) -> None:
        for name in ("match_threshold", "components"):
            if getattr(self, name) and name not in self.description.options:
                raise OptionError(
                    "this option is for protocols that match instances",
                    Remedy("leave out {}", **{name: None}),
                    Remedy("use {}", protocol="instances"),
                )
        one_object = self.binary or (self.threshold, self.reference_threshold) != (None, None)
        if self.labels is not None and one_object:
            raise OptionError(
                "merging or cutting values makes one object", Remedy("leave out {}", labels=None)
            )
        if self.labels is not None and self.description.classes is not None:
            raise OptionError(
                f"the protocol {self.protocol} has one object", Remedy("leave out {}", labels=None)
            )
        if self.labels is not None and self.description.by_instance:
            raise OptionError(
                f"the protocol {self.protocol} scores all instances",
                Remedy("leave out {}", labels=None),
            )
        if self.stills and self.description.nature == "video":
            raise OptionError(
                f"the protocol {self.protocol} scores videos", Remedy("leave out {}", stills=None)
            )

    @property
    def is_soft(self) -> bool:
        """Whether a family scores the levels as they are."""
        return bool(self.metrics) and make_gauge(self.metrics).soft

    def _soft_rules(self) -> Rules:
        gauge = make_gauge(self.metrics)
        Scale(self.threshold, self.white, self.reference_white).checked(gauge)
        for name in ("protocol", "labels", "binary", "ignore", "background", "palette"):
            if getattr(self, name):
                raise OptionError(
                    "the soft families score one object by its levels, in every frame",
                    Remedy("leave out {}", **{name: None}),
                )
        if gauge.hard and self.threshold is None:
            raise OptionError(
                "some of the families score binary masks",
                Remedy("say where to cut the prediction for them, as in {}", threshold=0.5),
            )
        cuts = (0.5 if x is None else x for x in (self.reference_threshold, self.threshold))
        return Rules(
            thresholds=(next(cuts), next(cuts)),
            white=self.white,
            reference_white=self.reference_white,
            soft="cut" if gauge.hard else "uncut",
            resize=self.resize,
        )

    @property
    def description(self) -> Protocol:
        return PROTOCOLS[self.protocol]

    @property
    def alignment(self) -> Alignment:
        return Alignment(self.offset, self.step)

    @property
    def regions(self) -> dict[int, list[int]]:
        """The values that make each listed label. Regions are numbered on from the last value."""
        listed = self.labels if isinstance(self.labels, list) else []
        several = [each for each in listed if isinstance(each, list)]
        single = {each: [each] for each in listed if not isinstance(each, list)}
        first = max((*single, *(each[-1] for each in several), 0)) + 1
        return single | dict(enumerate(several, first))

    @property
    def listed_labels(self) -> list[int]:
        return list(self.regions)

    def region_names(self) -> dict[int, str]:
        return {x: "+".join(map(str, y)) for x, y in self.regions.items() if len(y) > 1}

    def rules(self) -> Rules:
        if self.is_soft:
            return self._soft_rules()
        Scale(reference_white=self.reference_white).checked(make_gauge(self.metrics or None))
        protocol = self.description
        pairs = [(value, label) for label, values in self.regions.items() for value in values]
        if self.region_names() and (0, 0) in pairs:
            raise OptionError("the background cannot be scored beside regions; leave 0 out")
        rules = Rules(
            labels=tuple({x for x, _ in pairs}) if isinstance(self.labels, list) else self.labels,
            labels_are_given=self.labels is not None,
            regions=(*pairs, (VOID, VOID)) if self.region_names() else (),
            binary=bool(self.binary),
            ignore=frozenset(self.ignore),
            thresholds=(self.reference_threshold, self.threshold),
            white=self.white,
            backgrounds=self.background and tuple(self.background),
            palette=self.palette,
            classes=protocol.classes or (),
            void=protocol.void,
            own_numbers=protocol.objects == "matched",
            resize=self.resize,
        )
        return protocol.rules(rules) if protocol.rules else rules

    def method(self) -> Method:
        method: Method = resolve_name(self.description.method)(self)
        return method
