"""Each test starts beside a data.csv that drifts."""

import pytest

from host.report.pages import write_drifting


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_drifting()
