"""The tables of the speed page: a row for each command or call, and a column for each input."""

from collections.abc import Mapping
from typing import Any

from cpuinfo import get_cpu_info

from arf_fpga.benchmark.page import markdown_table
from arf_fpga.benchmark.speed.inputs import INPUTS
from arf_fpga.benchmark.speed.timings import CommandTimings, PythonTimings, Seconds


def jobs_of(table: str) -> list[CommandTimings | PythonTimings]:
    return [
        PythonTimings(shape) if table == "python" else CommandTimings(table, shape)
        for shape in INPUTS.values()
    ]


def section(table: str, results: Mapping[Any, Seconds]) -> str:
    columns = [results[job].by_title for job in jobs_of(table)]
    decimals = 3 if table == "python" else 1
    rows = ([title, *(f"{column[title]:.{decimals}f}" for column in columns)] for title in columns[0])
    method = f"CPU seconds of one run each, on {get_cpu_info()['brand_raw']}."
    return f"{markdown_table(['', *INPUTS], rows)}\n\n{method}"
