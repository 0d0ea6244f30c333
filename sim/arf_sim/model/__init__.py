"""The golden model: the definition of the algorithm, in integer arithmetic.

`forest.py` shows what happens to one sample. Each other file is the twin of the gateware component
of its name.
"""

from arf_sim.model.model import Model
from arf_sim.model.state import Event

__all__ = ["Event", "Model"]
