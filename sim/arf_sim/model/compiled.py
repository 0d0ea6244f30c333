"""How the model's functions are compiled."""

from collections.abc import Callable
from pathlib import Path

from numba import njit
from numba.extending import register_jitable

from arf_hdl.digest import source_digest

# The functions allocate nothing, and counting references to the state's arrays on every call would
# cost more than the learning does. Unlike `njit`, this builds no way in from Python, which halves the
# time to compile.
compiled = register_jitable(_nrt=False, forceinline=True, error_model="numpy", no_cfunc_wrapper=True)


def entry_point(function: Callable[..., None]) -> Callable[..., None]:
    """Compiles a function that Python calls, and keeps the machine code on disk.

    numba notices changes only to the function's own file, so its cache is named after all the sources.
    """
    function.__qualname__ += f"_{source_digest(Path(__file__).parent)[:16]}"
    return njit(_nrt=False, nogil=True, cache=True, no_cfunc_wrapper=True, error_model="numpy")(function)
