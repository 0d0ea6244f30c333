"""The training engine: bagging, room to grow, slots and their statistics."""

from .engine import TrainingEngine

__all__ = ["TrainingEngine"]
