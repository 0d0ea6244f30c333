"""The leaves' counters in external memory: one store, which all lanes share."""

from arf_hdl.gateware.external.store import ExternalStore

__all__ = ["ExternalStore"]
