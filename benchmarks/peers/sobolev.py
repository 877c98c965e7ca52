"""The Sobolev distance beside OpenCV and NumPy."""

from collections.abc import Iterator

import maskgauge as mg
import recipes
from harness import Race
from suites import inputs


def rows() -> Iterator[Race]:
    yield Race(
        "sobolev, DAVIS",
        inputs.davis_pairs(60),
        lambda *pair: mg.score(*pair, ["sobolev"], threads=1)["sobolev"],
        {"OpenCV and NumPy": recipes.sobolev},
        40,
    )
