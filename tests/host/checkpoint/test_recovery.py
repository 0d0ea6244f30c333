"""Resets at every point of a run, on a model that forgets as a board does."""

from itertools import count

import numpy as np
import pytest

from arf_hdl.errors import BoardReset
from arf_sim.model import Model
from command_line import invoke
from host.checkpoint.stream import recorded_run

OPTIONS = "--label-delay 3 --window 1000"


class ForgetfulBoard:
    def __init__(self, spec, resets):
        self._model, self._resets, self._calls = Model(spec), resets, count()

    def __getattr__(self, name):
        method = getattr(self._model, name)

        def call(*arguments):
            result = method(*arguments)
            if next(self._calls) in self._resets:
                self._model.write_state(np.zeros(self._model.layout.size, np.uint32))
                raise BoardReset("the board was reset")
            return result

        return call


@pytest.fixture
def reset_in_calls(monkeypatch):
    def reset_in_calls(resets):
        def open_board(name, spec, **options):
            return ForgetfulBoard(spec, resets) if name == "serial" else Model(spec)

        monkeypatch.setattr("arf_fpga.cli.commands.run.running.open_backend", open_board)

    return reset_in_calls


def result(name, options):
    return recorded_run(name, f"{OPTIONS} {options}")


@pytest.mark.parametrize("resets", [*({call} for call in range(12)), {6, 7, 9}], ids=str)
def test_a_reset_in_any_call_changes_nothing(reset_in_calls, resets, caplog):
    expected = result("whole", "--spec forest.toml")
    result("c", "--spec forest.toml --limit 500")
    reset_in_calls(resets)
    assert result("c", "--load c --backend serial --save-every 1300") == expected
    assert caplog.text.count("The board was reset") == len(resets)


@pytest.mark.parametrize(("journal_bytes", "restored"), [(2**26, "a fresh forest"), (1, "its last")])
def test_a_reset_before_the_first_save_changes_nothing(
    reset_in_calls, monkeypatch, caplog, journal_bytes, restored
):
    expected = result("whole", "--spec forest.toml")
    reset_in_calls({5})
    monkeypatch.setattr("arf_fpga.backends.recovery._MOST_JOURNAL_BYTES", journal_bytes)
    assert result("c", "--spec forest.toml --backend serial") == expected
    assert f"restoring {restored}" in caplog.text


def test_a_board_that_keeps_resetting_stops_the_run(reset_in_calls):
    reset_in_calls(range(2, 1000))
    stopped = invoke("run data.csv --spec forest.toml --backend serial --save c --save-every 1000")
    assert stopped.exit_code == 1
    assert (
        "reset 4 times running; check its power and cable\nc holds the forest after 1,000" in stopped.stderr
    )


def test_without_a_checkpoint_a_reset_stops_the_run(reset_in_calls):
    reset_in_calls({0})
    stopped = invoke("run data.csv --spec forest.toml --backend serial")
    assert (stopped.exit_code, stopped.stdout) == (1, "")
    assert "the board was reset\nWith --save" in stopped.stderr
