"""Forest management: the head of a lane's pipeline, and the only writer of its trees."""

from .arbiter import ForestManagement

__all__ = ["ForestManagement"]
