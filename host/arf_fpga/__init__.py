"""Adaptive Random Forests that predict and learn on an FPGA."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arf_fpga.forest.forest import Forest
    from arf_fpga.specifying.infer_spec import infer_spec
    from arf_hdl.errors import ArfError, BoardReset
    from arf_hdl.spec import Spec

__all__ = ["ArfError", "BoardReset", "Forest", "Spec", "infer_spec"]

_HOMES = {
    "ArfError": "arf_hdl.errors",
    "BoardReset": "arf_hdl.errors",
    "Forest": "arf_fpga.forest.forest",
    "Spec": "arf_hdl.spec",
    "infer_spec": "arf_fpga.specifying.infer_spec",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `arf-fpga --help` waits for neither NumPy nor pydantic.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
