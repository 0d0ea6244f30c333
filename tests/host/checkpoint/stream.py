"""A drifting stream with every kind of feature, and the command line to run it.

The stored checkpoints have seen its rows, so they must stay as they are.
"""

import json
from functools import cache
from pathlib import Path

from arf_fpga.checkpoint import Checkpoint
from command_line import refused, succeed

ROWS = 3000
HEADER = "size,adc,town,flag,grade\n"
SMALL = "--integer adc=s8 --trees 3 --set depth=4 --set slots=4"


def line(row):
    size, adc, town, flag = row * 37 % 101 / 4, row * 29 % 97 - 48, row * 7 % 41, row * 11 % 13 > 6
    grade = (size > 12) + (adc > 10) if row < 1800 else 2 * (size <= 12)
    return f"{size},{adc},town{town},{flag},{'' if row % 50 == 49 else ('low', 'mid', 'high')[grade]}\n"


def write_rows(name, start=0, stop=ROWS):
    Path(name).write_text(HEADER + "".join(map(line, range(start, stop))))


def write_data_and_spec():
    """data.csv and its forest.toml, which is inferred only once."""
    write_rows("data.csv")
    Path("forest.toml").write_text(_spec_text())


@cache
def _spec_text():
    succeed(f"init data.csv {SMALL} -o forest.toml")
    return Path("forest.toml").read_text()


def run(arguments, stdin=None):
    """The figures of a run that must succeed, and its notes."""
    result = succeed(f"run {arguments} --json", stdin)
    return json.loads(result.stdout), result.stderr


def outcome(figures, checkpoint):
    """All that must not depend on where a run was broken, or on its backend."""
    keys = ["samples", "scored", "accuracy", "kappa", "kappa_temporal", "no_change", "majority", "recall"]
    saved = Checkpoint.load(Path(checkpoint))
    return {key: figures[key] for key in (*keys, "drift_warnings", "drifts")} | {
        "state": saved.state.tobytes(),
        "waiting": [array.tolist() for array in saved.waiting],
    }


def saved_rows():
    return Checkpoint.load(Path("c")).progress.tally.rows


def refusal(arguments):
    """The message of a run that must fail briefly and change nothing."""
    result = refused(f"run {arguments}")
    assert result.exit_code == 1
    return result.stderr


def recorded_run(name, options):
    """The outcome, the predictions and the windows of a run on data.csv, in files called `name`."""
    figures, _ = run(f"data.csv --save {name} --predictions {name}.p --windows {name}.w {options}")
    return outcome(figures, name), Path(f"{name}.p").read_text(), Path(f"{name}.w").read_text()
