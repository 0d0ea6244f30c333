"""Forest management: the head of a lane's pipeline, and the only writer of its trees."""

from arf_hdl.gateware.management.arbiter import ForestManagement

__all__ = ["ForestManagement"]
