"""ADWIN: one drift detector for each member, with a warning and a drift threshold."""

from arf_hdl.gateware.adwin.detector import Adwin

__all__ = ["Adwin"]
