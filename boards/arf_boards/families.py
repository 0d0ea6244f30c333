"""For each FPGA family: how Yosys synthesises for it, what its cells cost, and its kinds of memory."""

from dataclasses import dataclass, replace

from arf_boards.resources import Resources


@dataclass(frozen=True)
class RamCell:
    """`shapes` are its depths and widths. Yosys takes the cells whose `price` adds up to the least."""

    uses: Resources
    price: float
    shapes: tuple[tuple[int, int], ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Family:
    """`costs` maps a resource to the cell types (as glob patterns) that use it, and how much of it each.

    `clock_mhz` turns cycles into time when the user names no clock. Only the ECP5's has been routed.
    """

    command: str
    preparation: tuple[str, ...] = ()  # Yosys's commands before `command`, for a compact core.
    memory_step: str  # The label in Yosys's script at which memories are mapped.
    costs: dict[str, dict[str, float]]
    lut_inputs: int
    narrowest_product: int  # Bits of a product from which Yosys spends a multiplier on it.
    ram_cells: tuple[RamCell, ...]
    single_port_rams: int = 0  # That `preparation` fills.
    clock_mhz: float

    def multiplexer(self, inputs: int) -> float:
        """The LUTs that pick one bit."""
        return (inputs - 1) / {4: 1.5, 6: 3}[self.lut_inputs]


def _shapes(shallowest: int, *widths: int) -> tuple[tuple[int, int], ...]:
    return tuple((shallowest << n, width) for n, width in enumerate(widths))


_AMD_BLOCKS = (
    RamCell(Resources(bram=0.5), 129, _shapes(512, 36, 18, 9, 4, 2, 1)),
    RamCell(Resources(bram=1), 257, _shapes(512, 72, 36, 18, 9, 4, 2, 1)),
)
_ULTRASCALE = Family(
    command="synth_xilinx -family xcup -uram -flatten -noiopad -noclkbuf",
    memory_step="map_memory",
    costs={
        # Carry chains sit beside LUTs that are already counted.
        "lut": {
            **dict.fromkeys(["LUT[1-6]", "INV", "SRL*", "RAM32X1S", "RAM64X1S"], 1),
            **dict.fromkeys(["RAM32X1D", "RAM64X1D", "RAM128X1S"], 2),
            **dict.fromkeys(["RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"], 4),
            **dict.fromkeys(["RAM32M16", "RAM64M8", "RAM256X1D", "RAM512X1S"], 8),
            **dict.fromkeys(["RAM32X16DR8", "RAM64X8SW"], 8),
        },
        "ff": {"FD*": 1},
        "bram": {"RAMB36E?": 1, "RAMB18E?": 0.5},
        "uram": {"URAM288": 1},
        "dsp": {"DSP48E?": 1},
    },
    lut_inputs=6,
    narrowest_product=9,
    ram_cells=(
        RamCell(Resources(lut=8), 16, _shapes(32, 14, 7)),
        *_AMD_BLOCKS,
        RamCell(Resources(uram=1), 1024, _shapes(4096, 72)),
    ),
    clock_mhz=200,
)

# An iCE40 runs out of cells long before it runs out of time.
_ICE40_FOR_AREA = (
    "proc",
    "opt_expr",
    "wreduce",
    # On the carry chain, a comparison takes two cells a bit.
    "alumacc t:$lt t:$le t:$gt t:$ge",
    "techmap t:$alu",
    # A compact core's counts of warnings and drifts need one port only, and fill the four SPRAMs.
    'setattr -set ram_style "huge" *.alarms.rows/column[0123] a:ram_style=block %i',
    # Harder work at mapping, with 80 ns to spend.
    "scratchpad -copy abc9.script.flow3mfs abc9.script",
    "scratchpad -set abc9.D 80000",
)

FAMILIES = {
    "ecp5": Family(
        command="synth_ecp5",
        memory_step="map_ram",
        costs={
            # A distributed RAM takes four LUTs to store and two for its write port.
            "lut": {"LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6},
            "ff": {"TRELLIS_FF": 1},
            "bram": {"DP16KD": 1, "PDPW16KD": 1},
            "uram": {},
            "dsp": {"MULT18X18D": 1},
        },
        lut_inputs=4,
        narrowest_product=4,
        ram_cells=(
            RamCell(Resources(lut=6), 4, _shapes(16, 4)),
            RamCell(Resources(bram=1), 128, _shapes(512, 36, 18, 9, 4, 2, 1)),
        ),
        clock_mhz=90,
    ),
    "ice40": Family(
        command="synth_ice40 -dsp",
        preparation=_ICE40_FOR_AREA,
        memory_step="map_ram",
        costs={
            # A carry shares its logic cell with a LUT that is already counted.
            "lut": {"SB_LUT4": 1},
            "ff": {"SB_DFF*": 1},
            "bram": {"SB_RAM40_4K*": 1},
            "uram": {"SB_SPRAM256KA": 1},
            "dsp": {"SB_MAC16": 1},
        },
        lut_inputs=4,
        narrowest_product=12,
        ram_cells=(RamCell(Resources(bram=1), 64, _shapes(256, 16, 8, 4, 2)),),
        single_port_rams=4,
        clock_mhz=9,
    ),
    "xc7": replace(
        _ULTRASCALE,
        command="synth_xilinx -family xc7 -flatten -noiopad -noclkbuf",
        ram_cells=(RamCell(Resources(lut=4), 8, _shapes(32, 6, 3)), *_AMD_BLOCKS),
        clock_mhz=100,
    ),
    "xcup": _ULTRASCALE,
}
