from pathlib import Path

from arf_boards import alveo
from arf_boards.link.protocol import Identity
from arf_hdl.digest import source_digest
from arf_hdl.export.verilog import design_key


def kernel_key(spec):
    """Changes whenever the kernel's Verilog would."""
    return repr((design_key(spec), Identity.of(spec), source_digest(Path(alveo.__file__).parent)))
