"""The benchmarks' rules, as descriptions that the one evaluator follows."""

from maskgauge.protocols.base import Protocol
from maskgauge.protocols.cdnet import CDNET
from maskgauge.protocols.davis import DAVIS, DAVIS_UNSUPERVISED

__all__ = ["PROTOCOLS", "Protocol"]

PROTOCOLS: dict[str | None, Protocol] = {
    None: Protocol(),
    "davis": DAVIS,
    "davis-unsupervised": DAVIS_UNSUPERVISED,
    "cdnet": CDNET,
}
