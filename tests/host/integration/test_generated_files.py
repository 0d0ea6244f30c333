"""What `generate` writes, and what it leaves alone."""

import json
import re
import shutil

import pytest

from arf_fpga.integration.vectors import make_vectors
from arf_hdl.export.datasheet import datasheet
from arf_hdl.geometry import Geometry
from arf_hdl.spec import Label, NominalFeature, Spec
from arf_hdl.state.layout import StateLayout
from host.integration.cores import AWKWARD, PUMP, VALVE, generate


@pytest.fixture
def known_verilog(pump, monkeypatch):
    """Spares Yosys from writing the pump again."""
    for kind in ("core", "axi"):
        text = (pump / f"pump_{kind}.v").read_text().rpartition("// Generated with")[0]
        monkeypatch.setattr(f"arf_hdl.export.files.{kind}_verilog", lambda spec, name, text=text: text)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_load_adds_the_state_and_changes_nothing_else(pump, known_verilog, tmp_path):
    assert generate("--spec", pump / "pump.toml", "--name", "pump", "-o", tmp_path).exit_code == 0
    loaded = contents(pump)
    del loaded["pump_state.h"], loaded["pump_state.hex"]
    assert contents(tmp_path) == loaded


@pytest.mark.parametrize("file", ["pump.core", "pump_state.h", "pump_results.hex"])
def test_an_edited_file_is_kept(file, pump, checkpoint, known_verilog, tmp_path):
    shutil.copytree(pump, tmp_path, dirs_exist_ok=True)
    (tmp_path / file).write_text("\n" + (tmp_path / file).read_text())
    before = contents(tmp_path)
    result = generate("--load", checkpoint, "--name", "pump", "-o", tmp_path)
    assert result.exit_code != 0 and f"{file} was edited" in result.stderr
    assert contents(tmp_path) == before


def test_a_state_image_is_not_left_beside_another_forest(pump, known_verilog, tmp_path):
    shutil.copytree(pump, tmp_path, dirs_exist_ok=True)
    before = contents(tmp_path)
    result = generate("--spec", pump / "pump.toml", "--seed", 77, "--name", "pump", "-o", tmp_path)
    assert result.exit_code != 0 and "pump_state.hex is of the earlier specification" in result.stderr
    assert contents(tmp_path) == before


def test_a_checkpoint_refuses_another_forest(checkpoint, valve, tmp_path):
    for options in (["--trees", 3], ["--spec", valve / "Valve.toml"]):
        result = generate("--load", checkpoint, *options, "-o", tmp_path / "core")
        assert result.exit_code != 0 and f"in {checkpoint}, not" in result.stderr
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("module", ["pump_core", "pump_axi"])
def test_the_datasheet_has_the_ports_of_the_verilog(module, pump):
    verilog = re.search(rf"module {module}\(.*?endmodule", (pump / f"{module}.v").read_text(), re.DOTALL)[0]
    declared = re.findall(r"^  (in|out)put (?:\[(\d+):0\] )?(\w+);", verilog, re.MULTILINE)
    row = rf"\| `(\w+)` \| (in|out) \| (\d+) \| (?:both|`{module}`) \|"
    listed = re.findall(row, (pump / "pump_ports.md").read_text(encoding="utf-8"))
    assert len(listed) > 10
    assert sorted(listed) == sorted((port, way, str(int(top or 0) + 1)) for way, top, port in declared)


def test_users_text_stays_in_code_spans_in_the_datasheet():
    features = tuple(NominalFeature(name=text, values=AWKWARD) for text in AWKWARD)
    page = datasheet(Spec(features=features, label=Label(name="label", classes=AWKWARD)), "arf")
    quoted = r'`("[^`|\n]*")`'
    assert {json.loads(span) for span in re.findall(quoted, page)} == set(AWKWARD)
    assert [text for text in AWKWARD if text != "Module" and text in re.sub(quoted, "", page)] == []


@pytest.mark.parametrize("spec", [PUMP, VALVE], ids=["pump", "valve"])
def test_the_vectors_make_trees_split(spec):
    vectors, layout = make_vectors(spec), StateLayout(Geometry(spec))
    assert layout.decode("growth", layout.split(vectors.final_state)["growth"])["splits"].sum() >= 2
    assert len(set(vectors.results.classes)) > 1
