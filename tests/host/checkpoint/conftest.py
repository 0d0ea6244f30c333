"""Each test starts among data.csv and its forest.toml."""

import pytest

from host.checkpoint.stream import write_data_and_spec


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_data_and_spec()
