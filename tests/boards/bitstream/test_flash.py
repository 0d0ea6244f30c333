import json
import shlex
from pathlib import Path

import pytest

from boards.stand_ins import LOADER, write_program


@pytest.fixture(autouse=True)
def loader(arf, stand_in, monkeypatch):
    assert arf("build data.csv --board ulx3s-12f -o out").exit_code == 0
    program = Path("openFPGALoader").absolute()
    write_program(program, LOADER)
    monkeypatch.setenv("OPENFPGALOADER", str(program))


def arguments():
    return json.loads(Path("arguments.json").read_text())


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "--board ulx3s --write-sram"),
        ("--persistent", "--board ulx3s --write-flash --verify"),
        ("--loader ulx3s_esp -- --freq 1000000", "--board ulx3s_esp --write-sram --freq 1000000"),
    ],
)
def test_the_loader_gets_the_board_and_the_bitstream(arf, options, expected):
    result = arf(f"flash out {options}")
    assert arguments() == [*expected.split(), str(Path("out/arf.bit").absolute())]
    assert "Loading" in result.stderr and "--spec out/arf.toml --baud 3000000" in result.stdout


def test_a_dry_run_prints_the_command_that_would_run_whatever_the_folders_name(arf):
    folder = "-f; it's $(my) folder"
    Path("out").rename(folder)
    printed = shlex.split(arf(["flash", "--dry-run", "--", folder]).stdout)
    assert not Path("arguments.json").exists()
    ran = json.loads(arf(["flash", "--json", "--", folder]).stdout)
    assert printed == ran["command"] and printed[1:] == arguments()
    assert Path(printed[-1]).is_file() and printed[-1].startswith("/")


def test_a_missing_loader_is_named_but_a_dry_run_needs_none(arf, refused, monkeypatch):
    monkeypatch.delenv("OPENFPGALOADER")
    monkeypatch.setenv("PATH", "out")
    assert "openFPGALoader is not installed" in refused("flash out")
    assert arf("flash out --dry-run").stdout.startswith("openFPGALoader --board ulx3s")


@pytest.mark.parametrize(("variable", "value"), [("STATUS", "1"), ("SAYS", "Fail"), ("SAYS", "FAIL")])
def test_a_failure_of_the_loader_is_a_failure(refused, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    assert "openFPGALoader failed" in refused("flash out")


def test_a_changed_or_missing_bitstream_is_not_programmed(refused):
    bitstream = Path("out/arf.bit")
    bitstream.write_bytes(bitstream.read_bytes()[:-1])
    assert "missing or has changed" in refused("flash out")
    bitstream.unlink()
    assert "missing or has changed" in refused("flash out")
    assert "holds no build" in refused("flash elsewhere")
    Path("out/build.json").write_text("{")
    assert "is damaged" in refused("flash out")
    assert not Path("arguments.json").exists()


def test_a_flash_is_overwritten_only_on_request(arf, refused):
    arf("build data.csv --board icebreaker -o out")
    assert "add --persistent" in refused("flash out")
    arf("flash out --persistent")
    assert arguments()[:3] == ["--board", "ice40_generic", "--write-flash"]
