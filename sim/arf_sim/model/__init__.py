"""The golden model: the definition of the algorithm, in integer arithmetic.

`forest.py` shows what happens to one sample. Each other file is the twin of the gateware component
of its name.
"""

from .model import Model
from .state import Event

__all__ = ["Event", "Model"]
