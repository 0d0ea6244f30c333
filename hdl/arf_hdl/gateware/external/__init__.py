"""The leaves' counters in external memory: one store, which all lanes share."""

from .store import ExternalStore

__all__ = ["ExternalStore"]
