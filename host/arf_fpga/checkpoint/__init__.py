"""A forest and its place in a stream, as a file that any backend can continue."""

from arf_fpga.checkpoint.archive import require_replaceable
from arf_fpga.checkpoint.contents import Checkpoint, require_same_forest

__all__ = ["Checkpoint", "require_replaceable", "require_same_forest"]
