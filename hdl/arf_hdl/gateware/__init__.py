"""The forest in Amaranth. `ForestCore` is the whole of it; each box of its block diagram is a module here."""

from arf_hdl.gateware.core import ForestCore

__all__ = ["ForestCore"]
