"""The files from which Vitis makes an xclbin. No text of the user's reaches them."""

from dataclasses import dataclass
from xml.etree import ElementTree

from arf_boards.alveo.interface import (
    CLOCK,
    CONTROL_ADDRESS_BITS,
    CONTROL_PORT,
    KERNEL,
    MEMORY_ADDRESS_BITS,
    PRESCRIBED,
    REGISTER_BITS,
    Register,
    arguments,
    masters,
)

XCLBIN = "arf.xclbin"
WORK = "arf_vitis"  # the folder for all that the tools leave behind
PLATFORM_VARIABLE = "VITIS_PLATFORM"
_VERILOG, _DESCRIPTION, _SCRIPT, _CONFIGURATION = f"{KERNEL}.v", "kernel.xml", "package.tcl", "link.cfg"
_OBJECT = f"{WORK}/{KERNEL}.xo"
_VENDOR, _LIBRARY = "arf_fpga", "kernel"


@dataclass(frozen=True)
class Card:
    platform: str
    part: str
    memory: str  # whose bank 0 holds the kernel's buffers
    statistics: range  # the banks for external statistics
    bank_bytes: int


CARDS = {
    "alveo-u55c": Card(
        "xilinx_u55c_gen3x16_xdma_3_202210_1", "xcu55c-fsvh2892-2L-e", "HBM", range(1, 5), 2**29
    ),
    "alveo-u280": Card(
        "xilinx_u280_gen3x16_xdma_1_202211_1", "xcu280-fsvh2892-2L-e", "HBM", range(1, 5), 2**28
    ),
    "alveo-u250": Card(
        "xilinx_u250_gen3x16_xdma_4_1_202210_1", "xcu250-figd2104-2L-e", "DDR", range(4), 2**33
    ),
}


def project_files(card: Card, clock_mhz: int, verilog: str, banks: int = 0) -> dict[str, bytes]:
    texts = {
        _VERILOG: verilog,
        _DESCRIPTION: _description(banks),
        _SCRIPT: _script(card, banks),
        _CONFIGURATION: _configuration(card, clock_mhz, banks),
        "Makefile": _makefile(card),
    }
    return {name: text.encode() for name, text in texts.items()}


def _description(banks: int) -> str:
    root = ElementTree.Element("root", versionMajor="1", versionMinor="6")
    kernel = ElementTree.SubElement(
        root,
        "kernel",
        name=KERNEL,
        language="ip_c",
        vlnv=f"{_VENDOR}:{_LIBRARY}:{KERNEL}:1.0",
        attributes="",
        preferredWorkGroupSizeMultiple="0",
        workGroupSize="1",
        interrupt="true",
        hwControlProtocol="ap_ctrl_hs",
    )
    ports, args = ElementTree.SubElement(kernel, "ports"), ElementTree.SubElement(kernel, "args")
    for name, mode, span, bits in (
        (CONTROL_PORT, "slave", 2**CONTROL_ADDRESS_BITS, REGISTER_BITS),
        *((name, "master", 2**MEMORY_ADDRESS_BITS - 1, bits) for name, bits in masters(banks).items()),
    ):
        shape = {"range": f"0x{span:X}", "dataWidth": str(bits), "portType": "addressable", "base": "0x0"}
        ElementTree.SubElement(ports, "port", {"name": name, "mode": mode} | shape)
    for number, argument in enumerate(arguments(banks)):
        ElementTree.SubElement(
            args,
            "arg",
            name=argument.name,
            id=str(number),
            addressQualifier="1" if argument.port else "0",
            port=argument.port or CONTROL_PORT,
            type="void*" if argument.port else "uint",
            offset=hex(argument.offset),
            size=hex(argument.bits // 8),
            hostOffset="0x0",
            hostSize=hex(argument.bits // 8),
        )
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _declaration(register: Register) -> str:
    port = f" {register.port}" if register.port else ""
    return f"declare {register.name} {register.offset:#04x} {register.bits} {{{register.description}}}{port}"


def _script(card: Card, banks: int) -> str:
    declarations = "\n".join(map(_declaration, PRESCRIBED + arguments(banks)))
    return f"""\
# Packages {_VERILOG} as {_OBJECT}. The Makefile runs it in Vivado, from this folder.
file delete -force {_OBJECT} {WORK}/ip
file mkdir {WORK}
create_project -force -part {card.part} packaging {WORK}/packaging
add_files -norecurse {_VERILOG}
set_property top {KERNEL} [current_fileset]
update_compile_order -fileset sources_1

ipx::package_project -root_dir {WORK}/ip -vendor {_VENDOR} -library {_LIBRARY} -taxonomy /KernelIP \\
    -import_files -set_current true
set core [ipx::current_core]
foreach port {{{CONTROL_PORT} {" ".join(masters(banks))}}} {{
    ipx::associate_bus_interfaces -busif $port -clock {CLOCK} $core
}}

set block [ipx::add_address_block -quiet reg0 [ipx::add_memory_map -quiet {CONTROL_PORT} $core]]
proc declare {{name offset bits description {{port ""}}}} {{
    set register [ipx::add_register $name $::block]
    set_property address_offset $offset $register
    set_property size $bits $register
    set_property description $description $register
    if {{$port ne ""}} {{
        set_property value $port [ipx::add_register_parameter ASSOCIATED_BUSIF $register]
    }}
}}
{declarations}
set_property slave_memory_map_ref {CONTROL_PORT} [ipx::get_bus_interfaces {CONTROL_PORT} -of_objects $core]

set_property sdx_kernel true $core
set_property sdx_kernel_type rtl $core
set_property supported_families {{ }} $core
set_property auto_family_support_level level_2 $core
ipx::create_xgui_files $core
ipx::update_checksums $core
ipx::check_integrity -kernel $core
ipx::save_core $core
close_project

package_xo -xo_path {_OBJECT} -kernel_name {KERNEL} -ip_directory {WORK}/ip -kernel_xml {_DESCRIPTION}
"""


def _configuration(card: Card, clock_mhz: int, banks: int) -> str:
    bank_of = dict(zip(masters(banks), [0, *card.statistics], strict=False))
    links = "".join(
        f"sp={KERNEL}_1.{argument.name}:{card.memory}[{bank_of[argument.port]}]\n"
        for argument in arguments(banks)
        if argument.port
    )
    return f"kernel_frequency=0:{clock_mhz}\n\n[connectivity]\nnk={KERNEL}:1:{KERNEL}_1\n{links}"


def _makefile(card: Card) -> str:
    return f"""\
# Needs vivado and v++ on the PATH: source Vitis's settings64.sh first.
{PLATFORM_VARIABLE} ?= {card.platform}
export {PLATFORM_VARIABLE}

# It is linked elsewhere and then moved, so that a failure leaves nothing to be loaded.
{XCLBIN}: {_OBJECT} {_CONFIGURATION}
\trm -f $@
\tv++ --link --target hw --platform "$${PLATFORM_VARIABLE}" --config {_CONFIGURATION} \\
\t    --temp_dir {WORK}/link --log_dir {WORK}/logs --report_dir {WORK}/reports --output {WORK}/$@ $<
\tmv {WORK}/$@ $@

{_OBJECT}: {_VERILOG} {_DESCRIPTION} {_SCRIPT}
\trm -f {XCLBIN}
\tmkdir -p {WORK}
\tvivado -mode batch -nojournal -log {WORK}/package.log -source {_SCRIPT}

clean:
\trm -rf {WORK} {XCLBIN}

.PHONY: clean
.DELETE_ON_ERROR:
"""
