"""What decides the numbers of an evaluation, besides the masks."""

from __future__ import annotations

import math
import operator
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from maskgauge.files.encoding.values import Rules
from maskgauge.files.layout.listing import read_names
from maskgauge.files.output import StrPath
from maskgauge.protocols import PROTOCOLS, Protocol
from maskgauge.scoring.metrics import Labels, Metrics, Spacing, make_gauge


class Options(TypedDict, total=False):
    """The keywords of `evaluate` that say how to read the files. docs/files.md explains them."""

    protocol: str | None
    labels: Labels
    binary: bool
    ignore: int | Iterable[int]
    threshold: float | None
    palette: Literal["index", "colour"] | None
    stills: bool
    stack: Literal["frames", "volume"] | None
    missing: Literal["error", "empty"]
    spacing: Spacing
    sequences: StrPath | Iterable[str] | None


def _whole_numbers(values: Any, name: str) -> list[int]:
    try:
        each = values if isinstance(values, Iterable) else [values]
        return sorted(set(map(operator.index, each)))
    except TypeError:
        raise TypeError(f"{name} must be whole numbers, got {values!r}") from None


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

    def __post_init__(self) -> None:
        for name, choices in {
            "protocol": tuple(PROTOCOLS),
            "palette": (None, "index", "colour"),
            "stack": (None, "frames", "volume"),
            "missing": ("error", "empty"),
        }.items():
            if getattr(self, name) not in choices:
                known = ", ".join(filter(None, choices))
                raise ValueError(f"{name} must be one of {known}; got {getattr(self, name)!r}")
        self.metrics = self._with_protocol_families(self.metrics)
        self.ignore = _whole_numbers(self.ignore, "ignore")
        if self.labels is not None and not (isinstance(self.labels, str) and self.labels == "all"):
            self.labels = _whole_numbers(self.labels, "labels")
            make_gauge(None, labels=self.labels, ignore=self.ignore)
        if self.threshold is not None:
            self.threshold = float(self.threshold)
            if not math.isfinite(self.threshold):
                raise ValueError(f"threshold must be a finite number, got {self.threshold}")
        if self.spacing is not None:
            steps = self.spacing if isinstance(self.spacing, Iterable) else [self.spacing]
            self.spacing = [float(step) for step in steps]
            make_gauge(None, spacing=self.spacing)
        if isinstance(self.sequences, (str, os.PathLike)):
            self.sequences = read_names(self.sequences)
        if self.sequences is not None:
            self.sequences = sorted(set(self.sequences))
        self._check_combinations()

    def _with_protocol_families(self, metrics: Metrics) -> list[dict[str, Any]]:
        asked = list(make_gauge(metrics).metrics)
        plain = {metric["family"] for metric in asked if not metric["suffix"]}
        needed = [family for family in self.description.families if family not in plain]
        return [dict(metric) for metric in make_gauge([*asked, *needed]).metrics]

    def _check_combinations(self) -> None:
        if self.labels is not None and (self.binary or self.threshold is not None):
            raise ValueError("--binary and --threshold make one object; leave out --labels")
        if self.labels is not None and self.description.classes is not None:
            raise ValueError(f"--protocol {self.protocol} has one object; leave out --labels")
        if self.stills and self.protocol is not None:
            raise ValueError(f"--protocol {self.protocol} scores videos; leave out --stills")

    @property
    def description(self) -> Protocol:
        return PROTOCOLS[self.protocol]

    def rules(self) -> Rules:
        return Rules(
            labels=tuple(self.labels) if isinstance(self.labels, list) else self.labels,
            binary=bool(self.binary),
            ignore=frozenset(self.ignore),
            threshold=self.threshold,
            palette=self.palette,
            classes=self.description.classes,
            void_is_background=self.description.void == "background",
            proposals=self.description.objects == "matched",
        )
