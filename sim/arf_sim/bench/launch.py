"""Starts the bench in a simulator's process, and brings back what it found."""

import json
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np

from arf_hdl.samples import Samples
from arf_hdl.spec import Spec
from arf_sim.cocotb_runner import run_bench
from arf_sim.memory import simulated_key, simulated_verilog

FOLDER_VARIABLE = "ARF_BENCH_FOLDER"
SPEC_FILE, SAMPLES_FILE, REPORT_FILE = "forest.toml", "samples.npz", "report.json"


@dataclass(frozen=True)
class Report:
    """The bench stops at the first difference, so `mismatches` is 0 or 1."""

    samples: int
    cycles: int
    classes: list[int]
    first_difference: str | None

    @property
    def mismatches(self) -> int:
        return int(self.first_difference is not None)


def simulate(
    spec: Spec,
    samples: Samples,
    *,
    simulator: Literal["verilator", "icarus"] = "verilator",
    waves: Path | None = None,
) -> Report:
    """Runs the samples through the Verilog at full rate, and compares each result with the model's."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        spec.save(folder / SPEC_FILE)
        np.savez(folder / SAMPLES_FILE, **samples._asdict())
        run_bench(
            simulated_key(spec),
            lambda: simulated_verilog(spec),
            top="arf_core",
            simulator=simulator,
            test_module=f"{__package__}.replay",
            env={FOLDER_VARIABLE: name},
            waves=waves,
        )
        return Report(**json.loads((folder / REPORT_FILE).read_text()))
