"""The engines that can run a forest. Each is imported when it is asked for."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Protocol

from arf_hdl.errors import ArfError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from arf_hdl.samples import Results, Samples
    from arf_hdl.spec import Spec

BACKENDS = {"model": ("arf_sim.model", "Model"), "rtl": ("arf_sim.rtl", "RtlForest")}


class Backend(Protocol):
    def process(self, samples: Samples) -> Results: ...

    def drift_counts(self) -> tuple[int, int]:
        """Warnings and drifts so far."""

    def read_state(self) -> NDArray[np.uint32]: ...

    def write_state(self, words: NDArray[np.uint32]) -> None: ...


def open_backend(name: str, spec: Spec) -> Backend:
    if name not in BACKENDS:
        raise ArfError(f"there is no backend {name!r}; choose from {', '.join(BACKENDS)}")
    module, backend = BACKENDS[name]
    return getattr(import_module(module), backend)(spec)
