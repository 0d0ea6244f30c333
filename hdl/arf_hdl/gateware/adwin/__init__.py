"""ADWIN: one drift detector for each member, with a warning and a drift threshold."""

from .detector import Adwin

__all__ = ["Adwin"]
