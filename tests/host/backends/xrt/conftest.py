import pytest
from click.testing import CliRunner

from arf_fpga.cli import main
from tiny_forest import SPEC


@pytest.fixture
def arf(tmp_path, monkeypatch):
    """Runs the command in a folder that holds `forest.toml`."""
    monkeypatch.chdir(tmp_path)
    SPEC.save("forest.toml")
    return lambda command: CliRunner().invoke(main, command, catch_exceptions=False)
