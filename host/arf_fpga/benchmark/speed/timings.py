"""The commands and the Python calls, each timed on one input."""

import os
import secrets
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any, NamedTuple

import arf_boards
import arf_fpga
import arf_sim
from arf_fpga.benchmark.speed.inputs import Input
from arf_hdl.digest import GATEWARE, source_digest
from arf_hdl.errors import ArfError

_PROGRAM = [sys.executable, "-c", "from arf_fpga.cli import main; main()"]
_SINGLE_ROWS = 1000

# Each also gets the data and the number of trees. One that is listed twice compiles the first time.
COMMANDS = {
    "host": [
        "init -o forest.toml",
        "init -o fitted.toml --board alveo-u55c",
        "estimate",
        "settings",
        "run",
        "run --predictions predictions.csv --save forest.ckpt",
        "run --load forest.ckpt",
        "run --report run.html",
        "run --set reuse=true",
        "sweep --grid slots=16,32",
    ],
    "verilog": [
        "generate -o core",
        "build -o kernel --board alveo-u55c",
        *["run --backend rtl --check --limit 2000"] * 2,
        *["simulate --limit 2000"] * 2,
    ],
}


class Seconds(NamedTuple):
    by_title: dict[str, float]  # of CPU time


def _key(*parts: object) -> list[str]:
    packages = (Path(str(package.__file__)).parent for package in (arf_boards, arf_fpga, arf_sim))
    return [repr(parts), source_digest(GATEWARE, *packages)]


@dataclass(frozen=True)
class CommandTimings:
    """Whole processes, with the tools that they start."""

    table: str
    input: Input

    def key(self) -> list[str]:
        return _key(self.table, self.input)

    def measure(self) -> Seconds:
        arf_fpga.Forest().fit(*Input(rows=100).table())  # so that no command compiles the model
        # The seed reaches the Verilog, so a new one finds no build in the cache.
        seed = secrets.randbits(32) if self.table == "verilog" else 0
        shared = ["data.csv", "--trees", str(self.input.trees), "--seed", str(seed)]
        seconds: dict[str, float] = {}
        with TemporaryDirectory() as folder:
            self.input.write_csv(Path(folder, "data.csv"))
            for command in COMMANDS[self.table]:
                title = f"`{command}`" + ", again" * (f"`{command}`" in seconds)
                seconds[title] = _run([*command.split(), *shared], folder)
        return Seconds(seconds)


def _run(arguments: list[str], folder: str) -> float:
    before = os.times()
    process = subprocess.run([*_PROGRAM, *arguments], cwd=folder, capture_output=True, text=True)
    if process.returncode:
        raise ArfError(f"arf-fpga {' '.join(arguments)} failed: {process.stderr.strip().splitlines()[-1]}")
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


@dataclass(frozen=True)
class PythonTimings:
    """On arrays, in a process that has loaded the model."""

    input: Input

    def key(self) -> list[str]:
        return _key("python", self.input)

    def measure(self) -> Seconds:
        from arf_fpga import Forest, infer_spec

        seconds: dict[str, float] = {}

        def timed(title: str, call: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
            start = process_time()
            result = call(*arguments, **keywords)
            seconds[title] = process_time() - start
            return result

        def one_by_one(forest: Forest, rows: list[tuple[dict[str, float], int]]) -> None:
            for x, label in rows:
                forest.predict_one(x)
                forest.learn_one(x, label)

        Forest().fit(*Input(rows=100).table())
        X, y = self.input.table()
        spec = timed("`infer_spec`", infer_spec, X, y, trees=self.input.trees)
        forest = Forest(spec)
        timed("`test_then_train`", forest.test_then_train, X, y)
        timed("`predict`", forest.predict, X)
        timed("`predict_proba`", forest.predict_proba, X)
        timed("`fit`, with no specification", Forest(trees=self.input.trees).fit, X, y)
        names = [feature.name for feature in spec.features]
        picked = [n % len(y) for n in range(_SINGLE_ROWS)]
        rows = [(dict(zip(names, X[n].tolist(), strict=True)), int(y[n])) for n in picked]
        timed(f"{_SINGLE_ROWS:,} of `predict_one` and `learn_one`", one_by_one, forest, rows)
        with TemporaryDirectory() as folder:
            timed("`save`", forest.save, Path(folder, "forest.ckpt"))
            timed("`Forest.load`", Forest.load, Path(folder, "forest.ckpt"))
        return Seconds(seconds)
