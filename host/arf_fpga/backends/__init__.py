"""The engines that can run a forest. Each is imported when it is asked for."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from arf_hdl.errors import ArfError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from arf_hdl.samples import Results, Samples
    from arf_hdl.spec import Spec


class _Entry(NamedTuple):
    module: str
    name: str
    options: tuple[str, ...] = ()


BACKENDS = {
    "model": _Entry("arf_sim.model", "Model"),
    "rtl": _Entry("arf_sim.rtl", "RtlForest"),
    "serial": _Entry(
        "arf_fpga.backends.serial_port.forest", "SerialForest", ("port", "baud", "timeout", "scores")
    ),
    "xrt": _Entry("arf_fpga.backends.xrt.forest", "XrtForest", ("xclbin", "device", "timeout")),
}


class Backend(Protocol):
    def process(self, samples: Samples) -> Results: ...

    def drift_counts(self) -> tuple[int, int]:
        """Warnings and drifts so far."""

    def read_state(self) -> NDArray[np.uint32]: ...

    def write_state(self, words: NDArray[np.uint32]) -> None: ...


def open_backend(name: str, spec: Spec, *, scores: bool = True, **options: Any) -> Backend:
    """A fresh forest, with its pool if it reuses trees. An option that is None counts as not given.

    Without `scores`, a backend that they would slow down gives results that have only classes.
    """
    if name not in BACKENDS:
        raise ArfError(f"there is no backend {name!r}; choose from {', '.join(BACKENDS)}")
    entry = BACKENDS[name]
    given = {option: value for option, value in options.items() if value is not None}
    for option in given:
        if option not in entry.options:
            takers = [other for other in BACKENDS if option in BACKENDS[other].options]
            remedy = f"leave it out, or choose the {takers[0]} backend" if takers else "leave it out"
            raise ArfError(f"the {name} backend takes no {option}; {remedy}")
    if "scores" in entry.options:
        given["scores"] = scores
    core = getattr(import_module(entry.module), entry.name)(spec, **given)
    if not spec.learner.reuse:
        return core
    from arf_fpga.reuse import Reusing

    return Reusing(core, spec)
