"""State-adaptive tree reuse, after Wu, Koh and Russello: the host's part, for every backend.

Start with `search.py`. See docs/design/reuse.md.
"""

from arf_fpga.reuse.backend import Reusing

__all__ = ["Reusing"]
