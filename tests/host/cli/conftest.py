"""Each test starts beside a small data.csv."""

from pathlib import Path

import pytest

DATA = "x,id,y\n" + "".join(
    f"{row * 37 % 100},{row},{'high' if row * 37 % 100 > 40 else 'low'}\n" for row in range(800)
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text(DATA)
