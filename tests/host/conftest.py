import os
from pathlib import Path

import pytest

from arf_fpga import infer_spec
from arf_fpga.coding.encoding import Encoder
from arf_fpga.data.opening import open_source
from arf_fpga.evaluation.scheduling import join
from arf_hdl.spec import Reading


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    """From a file's content to its specification, codes and class indexes."""

    def read(content, name="data.csv", spec=None, limit=None, with_reading=False, **options):
        path = write(content, name)
        spec = spec or infer_spec(path, **options)
        given = Reading(**{key: options[key] for key in Reading.model_fields if key in options})
        with open_source(str(path), given=given, saved=spec) as source:
            rows = join(*Encoder(spec).read(source, limit))
        return (
            spec if with_reading else spec.with_fields(reading=Reading()),
            rows.codes.tolist(),
            rows.labels.tolist(),
        )

    return read


@pytest.fixture(scope="session")
def moa_jar():
    if "MOA_JAR" not in os.environ:
        pytest.skip("MOA_JAR does not name MOA's jar")
    return Path(os.environ["MOA_JAR"]).absolute()


@pytest.fixture(params=["python", "duckdb"])
def each_parser(request, monkeypatch):
    monkeypatch.setattr("arf_fpga.data.database.QUICK_FROM", 10**9 if request.param == "python" else 1)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr("arf_fpga.data.source.Source.block_rows", 100)
