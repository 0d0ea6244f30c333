import pytest

from command_line import invoke
from host.checkpoint.stream import SMALL, write_rows


@pytest.fixture(scope="session")
def spec_text(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spec")
    write_rows(folder / "data.csv")
    assert invoke(f"init {folder}/data.csv {SMALL} -o {folder}/forest.toml").exit_code == 0
    return (folder / "forest.toml").read_text()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, spec_text):
    """Each test starts among data.csv and its forest.toml."""
    monkeypatch.chdir(tmp_path)
    write_rows("data.csv")
    (tmp_path / "forest.toml").write_text(spec_text)
