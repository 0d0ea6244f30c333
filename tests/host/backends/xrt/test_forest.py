"""The driver that ships, on the simulated kernel."""

import gc
import json
import sys
from pathlib import Path

import numpy as np
import pytest

from arf_fpga import BoardReset, Forest
from arf_fpga.backends import open_backend
from arf_fpga.backends.xrt.forest import XrtForest
from arf_hdl.errors import ArfError
from arf_hdl.spec import configure
from arf_hdl.state.counters import Activity
from arf_sim.model import Model
from command_line import as_json, invoke
from host.backends.xrt import pyxrt_stand_in
from host.checkpoint.stream import outcome
from host.forest.habits import use_every_method
from host.reuse.scenario import agree, recurring_stream, reusing_spec
from tiny_forest import SPEC
from tiny_irises import assert_same, iris_stream, irises

STREAM = iris_stream(9000)
ON_CARD = "--backend xrt --xclbin arf.xclbin"


@pytest.fixture
def forest(machine):
    with XrtForest(SPEC, xclbin="arf.xclbin") as forest:
        yield forest


@pytest.fixture
def run(machine):
    SPEC.save("forest.toml")
    X, y = irises(1500)
    X.assign(label=y).to_csv("data.csv", index=False)

    def run(options, checkpoint):
        figures = as_json(f"run data.csv --spec forest.toml --label-delay 2 --save {checkpoint} {options}")
        return outcome(figures, checkpoint)

    return run


def test_results_state_and_counters_are_the_models(forest):
    model = Model(SPEC)
    for start, stop in ((0, 0), (0, 1), (1, 4), (4, 4100), (4100, 4100), (4100, 9000)):
        samples = STREAM.part(start, stop)
        assert_same(forest.process(samples), model.process(samples))
    np.testing.assert_array_equal(forest.read_state(), model.read_state())
    assert forest.drift_counts() == model.drift_counts() > (0, 0)
    assert 2 * 9000 <= forest.activity()[Activity.VISITS] < forest.cycles


def test_a_state_moves_to_the_card_in_calls_that_end_within_rows(machine, monkeypatch):
    monkeypatch.setattr("arf_fpga.backends.xrt.forest.BUFFER_BYTES", 56)
    model = Model(SPEC)
    model.process(STREAM.part(0, 3000))
    with XrtForest(SPEC, xclbin="arf.xclbin", device=machine.address) as forest:
        forest.write_state(model.read_state())
        assert_same(forest.process(STREAM.part(3000, 3100)), model.process(STREAM.part(3000, 3100)))
        np.testing.assert_array_equal(forest.read_state(), model.read_state())


def test_transfers_overlap_the_kernel(machine, forest):
    machine.log.clear()
    forest.process(STREAM)
    handover = ["send", "done", "fetch", "start", "fetch"]  # only the report is fetched between two calls
    assert machine.log == ["send", "start", *handover, *handover, "done", "fetch", "fetch"]


@pytest.mark.parametrize(
    ("argument", "cause"),
    [("items", "bus error in reading"), ("replies", "bus error in writing"), ("report", "write its report")],
)
def test_a_bus_error_reaches_the_host_and_a_checkpoint_heals_it(machine, forest, argument, cause):
    model, samples = Model(SPEC), STREAM.part(0, 300)
    machine.unmapped = {argument}
    with pytest.raises(ArfError, match=cause):
        forest.process(samples)
    machine.unmapped = set()
    with pytest.raises(BoardReset, match="cut short"):
        forest.read_state()
    model.process(samples)
    forest.write_state(model.read_state())
    assert_same(forest.process(samples), model.process(samples))


def test_a_call_that_takes_too_long_is_an_error_and_is_never_destroyed(machine):
    forest = XrtForest(SPEC, xclbin="arf.xclbin", timeout=0.002)
    with pytest.raises(ArfError, match=r"did not finish in 0\.002 s; reset the card"):
        forest.process(STREAM)
    forest.close()
    del forest
    gc.collect()
    assert machine.kernels and set(machine.busy) <= {buffer._offset for buffer in machine.buffers}


def test_a_run_that_xrt_aborts_is_an_error(machine, forest):
    machine.verdict = pyxrt_stand_in.ert_cmd_state.ERT_CMD_STATE_ABORT
    with pytest.raises(ArfError, match="ended in ERT_CMD_STATE_ABORT"):
        forest.drift_counts()


def test_ctrl_c_leaves_no_call_under_way_and_no_half_learnt_forest(machine, forest, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pyxrt_stand_in.run, "wait", interrupt)
        forest.process(STREAM)
    with pytest.raises(BoardReset):
        forest.read_state()
    assert not forest.read_state().any()


def test_a_closed_forest_continues_unless_another_has_had_the_card(forest):
    model, samples = Model(SPEC), STREAM.part(0, 200)
    with pytest.raises(ArfError, match="stop its other user"):
        XrtForest(SPEC, xclbin="arf.xclbin")
    for _ in range(2):
        assert_same(forest.process(samples), model.process(samples))
        forest.close()
    with XrtForest(SPEC, xclbin="arf.xclbin") as other:
        assert not other.read_state().any()
        other.process(samples)
    with pytest.raises(BoardReset, match="used by another program"):
        forest.process(samples)
    assert_same(forest.process(samples), Model(SPEC).process(samples))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--backend xrt", "needs an --xclbin"),
        ("--backend xrt --xclbin absent", "there is no file absent"),
        ("--backend xrt --xclbin forest.toml", "Invalid xclbin"),
        (f"{ON_CARD} --seed 5", "arf.xclbin has another specification"),
        (f"{ON_CARD} --device 1", "cannot open card 1"),
        (f"{ON_CARD} --device first", "'first' names no card"),
        (f"{ON_CARD} --port x", "takes no port"),
        ("--xclbin arf.xclbin", "choose the xrt backend"),
    ],
)
def test_refusals(machine, run, options, cause):
    result = invoke(f"run data.csv --spec forest.toml {options}")
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert cause in result.stderr


def test_without_xrt_the_error_says_how_to_get_it(machine, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyxrt", None)
    with pytest.raises(ArfError, match="Install XRT"):
        XrtForest(SPEC, xclbin="arf.xclbin")


def test_hardware_settings_need_not_match(machine):
    spec, samples = configure(SPEC, lanes=2, tag_bits=9), STREAM.part(0, 100)
    with XrtForest(spec, xclbin="arf.xclbin") as forest:
        assert_same(forest.process(samples), Model(SPEC).process(samples))


@pytest.mark.parametrize(("first", "second"), [(ON_CARD, ""), ("", f"{ON_CARD} --check")])
def test_a_checkpoint_moves_between_the_card_and_the_model(machine, run, first, second):
    run(f"--limit 701 {first}", "halves")
    assert run(f"--load halves {second}", "halves") == run("", "whole")


def test_a_run_that_saves_outlives_a_reset_of_the_card(machine, run, monkeypatch, caplog):
    resets, process = iter([False, False, True]), XrtForest.process

    def unlucky_process(forest, samples):
        if next(resets, False):
            machine.card.reset()
        return process(forest, samples)

    monkeypatch.setattr(XrtForest, "process", unlucky_process)
    assert run(f"{ON_CARD} --save-every 500", "card") == run("", "whole")
    assert "The board was reset" in caplog.text


def test_python_saves_and_loads_on_the_card(machine):
    X, y = irises(600)
    with Forest(SPEC, "xrt", xclbin="arf.xclbin") as forest:
        predictions = forest.test_then_train(X[:333], y[:333]).tolist()
        forest.save("c")
    with Forest.load("c", "xrt", xclbin="arf.xclbin", device=0) as forest:
        predictions += forest.test_then_train(X[333:], y[333:]).tolist()
    assert predictions == Forest(SPEC).test_then_train(X, y).tolist()


def test_the_methods_of_river_and_scikit_learn_give_the_models_answers(machine):
    assert use_every_method(Forest(SPEC, "xrt", xclbin="arf.xclbin")) == use_every_method(Forest(SPEC))


def test_flash_loads_the_xclbin_and_says_how_to_run(machine, monkeypatch):
    SPEC.save("forest.toml")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("arf_boards.alveo.building.kernel_verilog", lambda spec: "")
    assert invoke("build --spec forest.toml --board alveo-u55c -o out").exit_code == 0
    assert "in out, run: make" in invoke("flash out").stderr
    Path("arf.xclbin").rename("out/arf.xclbin")
    assert "leave out --persistent" in invoke("flash out --persistent").stderr
    assert json.loads(invoke("flash out --dry-run --json").stdout)["programmed"] is False
    assert machine.loaded is None
    assert "--backend xrt --xclbin out/arf.xclbin --spec out/arf.toml" in invoke("flash out").stdout
    assert machine.loaded and not machine.kernels


@pytest.mark.slow
def test_trees_return_through_the_kernel(install_card):
    spec = reusing_spec(trees=2, depth=4, leaves=16, tests=14)
    install_card(spec, 2**15)
    with open_backend("xrt", spec, xclbin="arf.xclbin") as forest:
        agree(forest, spec, recurring_stream(8000))
