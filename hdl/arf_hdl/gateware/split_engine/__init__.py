"""The split engine: information gain and the Hoeffding test, shared by a lane's trees."""

from .engine import SplitEngine

__all__ = ["SplitEngine"]
