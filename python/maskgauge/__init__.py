"""How good a segmentation is, as a viewer would judge it, at the speed of reading the masks."""

import importlib
from typing import TYPE_CHECKING, Any

from maskgauge._core import Reference as Reference
from maskgauge._core import simd_level as simd_level
from maskgauge._core import simd_levels as simd_levels
from maskgauge.scoring.distance import edt as edt
from maskgauge.scoring.distance import signed_distance as signed_distance
from maskgauge.scoring.laplace import LaplaceField as LaplaceField
from maskgauge.scoring.laplace import laplace_field as laplace_field
from maskgauge.scoring.metrics import Boundary as Boundary
from maskgauge.scoring.metrics import BoundaryIoU as BoundaryIoU
from maskgauge.scoring.metrics import Laplace as Laplace
from maskgauge.scoring.metrics import Overlap as Overlap
from maskgauge.scoring.metrics import Perceptual as Perceptual
from maskgauge.scoring.metrics import Sobolev as Sobolev
from maskgauge.scoring.metrics import Surface as Surface
from maskgauge.scoring.results import Scores as Scores
from maskgauge.scoring.results import Summary as Summary
from maskgauge.scoring.results import Table as Table
from maskgauge.scoring.score import score as score
from maskgauge.scoring.score import score_labels as score_labels
from maskgauge.scoring.score import score_sequence as score_sequence
from maskgauge.scoring.scorer import LabelScorer as LabelScorer
from maskgauge.scoring.scorer import Scorer as Scorer

if TYPE_CHECKING:
    from maskgauge import plot as plot
    from maskgauge.analysis.comparison import Comparison as Comparison
    from maskgauge.analysis.comparison import compare as compare
    from maskgauge.analysis.gates import Verdict as Verdict
    from maskgauge.analysis.gates import gate as gate
    from maskgauge.analysis.moments import worst_moments as worst_moments
    from maskgauge.analysis.tuning import Tuning as Tuning
    from maskgauge.analysis.tuning import sweep as sweep
    from maskgauge.analysis.tuning import tune as tune
    from maskgauge.embedding import get_cmake_dir as get_cmake_dir
    from maskgauge.embedding import get_include as get_include
    from maskgauge.evaluation.evaluate import evaluate as evaluate
    from maskgauge.evaluation.report import Report as Report
    from maskgauge.reports.demo import demo_clip as demo_clip
    from maskgauge.reports.page import write_html as write_html
    from maskgauge.tracking.calibration import calibrate_gain as calibrate_gain
    from maskgauge.tracking.calibration import fit_gain as fit_gain
    from maskgauge.tracking.characterization import characterize as characterize
    from maskgauge.tracking.contrast import Contrast as Contrast
    from maskgauge.tracking.contrast import Histograms as Histograms
    from maskgauge.tracking.contrast import bhattacharyya as bhattacharyya
    from maskgauge.tracking.contrast import contrast_histograms as contrast_histograms
    from maskgauge.tracking.gain_schedule import GainSchedule as GainSchedule
    from maskgauge.tracking.noise_model import NoiseModel as NoiseModel
    from maskgauge.tracking.noise_model import OutOfRangeWarning as OutOfRangeWarning
    from maskgauge.tracking.segmenters import BayesianSegmenter as BayesianSegmenter
    from maskgauge.tracking.segmenters import ChanVeseSegmenter as ChanVeseSegmenter
    from maskgauge.tracking.shape_filter import FilterStep as FilterStep
    from maskgauge.tracking.shape_filter import LabelShapeFilter as LabelShapeFilter
    from maskgauge.tracking.shape_filter import LabelStep as LabelStep
    from maskgauge.tracking.shape_filter import ShapeFilter as ShapeFilter
    from maskgauge.tracking.shapes import builtin_sequences as builtin_sequences
    from maskgauge.tracking.shapes import builtin_shapes as builtin_shapes
    from maskgauge.tracking.simulation import noisy_image as noisy_image

__version__ = "0.1.0"

# Imported at first use, so that `import maskgauge` costs little more than `import numpy`.
_LAZY: dict[str, str] = {
    "get_cmake_dir": "embedding",
    "get_include": "embedding",
    "characterize": "tracking.characterization",
    "Contrast": "tracking.contrast",
    "Histograms": "tracking.contrast",
    "bhattacharyya": "tracking.contrast",
    "contrast_histograms": "tracking.contrast",
    "NoiseModel": "tracking.noise_model",
    "OutOfRangeWarning": "tracking.noise_model",
    "BayesianSegmenter": "tracking.segmenters",
    "ChanVeseSegmenter": "tracking.segmenters",
    "builtin_sequences": "tracking.shapes",
    "builtin_shapes": "tracking.shapes",
    "noisy_image": "tracking.simulation",
    "calibrate_gain": "tracking.calibration",
    "fit_gain": "tracking.calibration",
    "GainSchedule": "tracking.gain_schedule",
    "FilterStep": "tracking.shape_filter",
    "LabelShapeFilter": "tracking.shape_filter",
    "LabelStep": "tracking.shape_filter",
    "ShapeFilter": "tracking.shape_filter",
    "evaluate": "evaluation.evaluate",
    "Report": "evaluation.report",
    "plot": "plot",
    "compare": "analysis.comparison",
    "Comparison": "analysis.comparison",
    "demo_clip": "reports.demo",
    "gate": "analysis.gates",
    "Verdict": "analysis.gates",
    "worst_moments": "analysis.moments",
    "write_html": "reports.page",
    "Tuning": "analysis.tuning",
    "sweep": "analysis.tuning",
    "tune": "analysis.tuning",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'maskgauge' has no attribute {name!r}")
    module = importlib.import_module(f"maskgauge.{_LAZY[name]}")
    globals()[name] = value = module if _LAZY[name] == name == "plot" else getattr(module, name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY})
