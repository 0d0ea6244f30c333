"""The cocotb test behind `arf-fpga simulate`."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import cocotb
import numpy as np

from arf_hdl.samples import Samples
from arf_hdl.spec import Spec
from arf_sim.bench.launch import FOLDER_VARIABLE, REPORT_FILE, SAMPLES_FILE, SPEC_FILE, Report
from arf_sim.bench.scoreboard import MismatchError, Scoreboard


@cocotb.test()
async def replay(dut: Any) -> None:
    folder = Path(os.environ[FOLDER_VARIABLE])
    samples = Samples(**np.load(folder / SAMPLES_FILE))
    board = Scoreboard(dut, Spec.load(folder / SPEC_FILE))
    await board.reset()
    difference = None
    try:
        await board.process(samples)
    except MismatchError as mismatch:
        difference = str(mismatch)
    report = Report(len(board.classes), board.samples.cycles, board.classes, difference)
    (folder / REPORT_FILE).write_text(json.dumps(asdict(report)))
