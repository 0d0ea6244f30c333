"""The split engine: information gain and the Hoeffding test, shared by a lane's trees."""

from arf_hdl.gateware.split_engine.engine import SplitEngine

__all__ = ["SplitEngine"]
