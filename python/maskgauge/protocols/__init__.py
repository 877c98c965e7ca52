"""The benchmarks' rules, as descriptions that the one evaluator follows."""

from maskgauge.protocols import brats2023
from maskgauge.protocols.base import Protocol
from maskgauge.protocols.cdnet import CDNET
from maskgauge.protocols.coco import COCO, YOUTUBE_VIS
from maskgauge.protocols.curves import curve_figures
from maskgauge.protocols.davis import DAVIS, DAVIS_UNSUPERVISED
from maskgauge.protocols.instances import INSTANCES, LESIONS, PANOPTIC
from maskgauge.protocols.mots import MOTS
from maskgauge.protocols.semantic import CITYSCAPES, SEMANTIC

__all__ = ["PROTOCOLS", "Protocol"]

PROTOCOLS: dict[str | None, Protocol] = {
    None: Protocol(figures=curve_figures),
    "davis": DAVIS,
    "davis-unsupervised": DAVIS_UNSUPERVISED,
    "cdnet": CDNET,
    "coco": COCO,
    "youtube-vis": YOUTUBE_VIS,
    "mots": MOTS,
    "semantic": SEMANTIC,
    "cityscapes": CITYSCAPES,
    "instances": INSTANCES,
    "lesions": LESIONS,
    **dict.fromkeys(brats2023.RULES, brats2023.BRATS_2023),
    "panoptic": PANOPTIC,
}
