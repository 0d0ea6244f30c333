import pytest

from command_line import invoke
from tiny_forest import SPEC


@pytest.fixture
def arf(tmp_path, monkeypatch):
    """Runs the command in a folder that holds `forest.toml`."""
    monkeypatch.chdir(tmp_path)
    SPEC.save("forest.toml")
    return invoke
