"""For each FPGA family, how Yosys synthesises for it and what each of its cells costs."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Family:
    """`costs` maps a resource to the cell types (as glob patterns) that use it, and how much of it each."""

    command: str
    memory_step: str  # The label in Yosys's script at which memories are mapped.
    costs: dict[str, dict[str, float]]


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
    ),
    "ice40": Family(
        command="synth_ice40 -dsp",
        memory_step="map_ram",
        costs={
            # A carry shares its logic cell with a LUT that is already counted.
            "lut": {"SB_LUT4": 1},
            "ff": {"SB_DFF*": 1},
            "bram": {"SB_RAM40_4K*": 1},
            "uram": {"SB_SPRAM256KA": 1},
            "dsp": {"SB_MAC16": 1},
        },
    ),
    "xcup": Family(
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
            "bram": {"RAMB36E2": 1, "RAMB18E2": 0.5},
            "uram": {"URAM288": 1},
            "dsp": {"DSP48E2": 1},
        },
    ),
}
