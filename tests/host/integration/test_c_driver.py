"""The C driver and the state image."""

import ctypes
from hashlib import sha256

import numpy as np
import pytest

from arf_boards.link.protocol import Identity
from arf_fpga.checkpoint import Checkpoint
from arf_fpga.integration.c_driver import driver_header
from arf_fpga.integration.state_image import state_header
from arf_hdl.control_registers import Register, identity_registers
from arf_hdl.spec import configure
from arf_sim.cocotb_runner import run_bench
from host.integration.cores import PUMP, c_library, gcc

NO_CORE, OTHER_CORE, NOT_READY, WRONG_SIZE = 1, 2, 3, 4


@pytest.fixture(scope="module")
def driver(pump, tmp_path_factory):
    return c_library(tmp_path_factory.mktemp("driver"), pump / "pump_state.h")


def test_the_driver_works_the_simulated_block(pump, driver, checkpoint):
    verilog = (pump / "pump_core.v").read_text() + (pump / "pump_axi.v").read_text()
    run_bench(
        sha256(verilog.encode()).hexdigest(),
        lambda: verilog,
        top="pump_axi",
        simulator="icarus",
        test_module="host.integration.control_bench",
        env={"LIBRARY": driver._name, "CHECKPOINT": str(checkpoint)},
    )


@pytest.mark.parametrize(
    ("registers", "status"),
    [
        ({}, NO_CORE),
        (identity_registers(configure(PUMP, seed=1)), OTHER_CORE),
        (identity_registers(configure(PUMP, tag_bits=9)), OTHER_CORE),
        (identity_registers(configure(PUMP, lanes=2)), NOT_READY),
    ],
)
def test_the_loader_writes_nothing_to_the_wrong_device(driver, registers, status):
    memory = np.zeros(64, np.uint32)
    for register, value in registers.items():
        memory[register // 4] = value
    before = memory.copy()
    functions = (ctypes.cast(f, ctypes.c_void_p) for f in (driver.pump_mapped_read, driver.pump_mapped_write))
    bus = (ctypes.c_void_p * 3)(*functions, memory.ctypes.data)
    assert driver.pump_load_state(bus) == status
    assert driver.pump_write_state(bus, memory.ctypes, ctypes.c_size_t(len(memory))) == WRONG_SIZE
    np.testing.assert_array_equal(memory, before)


def test_the_registers_hold_the_hash_that_a_board_gives():
    registers = identity_registers(PUMP)
    halves = (registers[half].to_bytes(4) for half in (Register.SPEC_HIGH, Register.SPEC_LOW))
    assert b"".join(halves) == Identity.of(PUMP).specification


def test_the_memory_file_holds_the_checkpoints_state(pump, checkpoint):
    lines = (pump / "pump_state.hex").read_text().splitlines()
    words = [int(line, 16) for line in lines if not line.startswith("//")]
    assert words == Checkpoint.load(checkpoint).state.tolist()


def test_a_state_that_is_left_over_from_another_specification_does_not_compile(pump, tmp_path):
    (tmp_path / "pump_state.h").write_text((pump / "pump_state.h").read_text())
    (tmp_path / "pump_axi.h").write_text(driver_header(configure(PUMP, seed=1), "pump"))
    status, output = gcc(tmp_path, '#include "pump_state.h"\n', "-c")
    assert status != 0 and "left over from another specification" in output


def test_the_header_spells_words_of_every_length_and_across_blocks():
    edges = [16**digits + step for digits in range(8) for step in (-1, 0)] + [2**32 - 1]
    image = np.resize(np.array(edges, np.uint32), 2**16 + 11)
    lines = state_header(PUMP, "pump", image).split("= {\n")[1].split("\n};")[0].splitlines()
    assert " ".join(lines) == " ".join(f"{word:#x}," for word in image.tolist())
    assert {line.count(",") for line in lines[:-1]} == {8}
