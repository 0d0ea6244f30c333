"""The training engine: bagging, room to grow, slots and their statistics."""

from arf_hdl.gateware.training.engine import TrainingEngine

__all__ = ["TrainingEngine"]
