"""What a reader has and a test has not: a board, a card, a cluster and the vendor's tools."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from arf_boards.shell.target import Target
from arf_hdl.spec import Spec
from arf_sim.tools import ICARUS, VERILATOR, find_simulator
from boards.stand_ins import LOADER, STAND_IN, VIVADO, VPP, write_program
from checkout import CHECKOUT

BIN = Path(sys.executable).parent
SIMULATORS = {"iverilog": ICARUS, "vvp": ICARUS, "fusesoc": ICARUS, "verilator": VERILATOR}
USB_PORT, TERMINAL, SCHEDULER = r"/dev/ttyUSB\d", "/dev/pts/3", "tcp://head:8786"  # as the pages name them


class Equipment(ExitStack):
    def __init__(self, monkeypatch, tools):
        super().__init__()
        self._monkeypatch, self._port = monkeypatch, None
        for name, text in (("openFPGALoader", LOADER), ("vivado", VIVADO), ("v++", VPP)):
            write_program(tools / name, text)
        monkeypatch.setenv("OPENFPGALOADER", str(tools / "openFPGALoader"))
        monkeypatch.delenv("MAKEFLAGS", raising=False)
        for folder in (BIN, tools):
            monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)

    def route_a_stand_in(self):
        """`build` then places and routes a few cells in place of the forest."""
        self._monkeypatch.setattr(Target, "verilog", lambda target, spec: STAND_IN)

    def import_from(self, folders):
        self._monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, folders)))

    def environment(self, program):
        """That of a shell command, with the simulator that it calls on the `PATH`."""
        return find_simulator(SIMULATORS[program]).environment if program in SIMULATORS else None

    def serve(self, command):
        """Starts `virtual-board`, and returns its output with the port that the pages show."""
        board = self.enter_context(subprocess.Popen(shlex.split(command), stdout=subprocess.PIPE, text=True))
        self.callback(board.terminate)
        self._port = board.stdout.readline().strip()
        assert self._port, f"{command} printed no port"
        return f"{TERMINAL}\n"

    def prepare(self, command):
        """Sets up what the command needs, and returns it with the addresses of the stand-ins."""
        if re.search(USB_PORT, command):
            self.serve(" ".join(["arf-fpga virtual-board", *re.findall(r"--(?:spec|baud) \S+", command)]))
        if re.search(f"{USB_PORT}|{TERMINAL}", command):
            return re.sub(f"{USB_PORT}|{TERMINAL}", self._port, command)
        if command.startswith("arf-fpga build") and "--board alveo" in command:
            self._install_card(Spec.load(re.search(r"--spec (\S+)", command)[1]))
        if SCHEDULER in command:
            return command.replace(SCHEDULER, self._start_cluster())
        if command == "make demo":  # in the environment that runs the tests
            return shlex.join(["make", "-f", str(CHECKOUT / "Makefile"), "-o", "setup", f"BIN={BIN}", "demo"])
        return command

    def _install_card(self, spec):
        from host.backends.xrt.installing import install

        if not all(map(shutil.which, ["tclsh", "make"])):
            pytest.skip("the stand-in for Vitis needs tclsh and make")
        install(self._monkeypatch, spec, 2**15)

    def _start_cluster(self):
        from distributed import LocalCluster

        cluster = LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
        return self.enter_context(cluster).scheduler_address
