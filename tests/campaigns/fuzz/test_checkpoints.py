"""A checkpoint that was changed and sealed again is refused, or else continues. Its file stays as it is."""

import hashlib
import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arf_fpga.checkpoint.archive import MANIFEST
from campaigns.fuzz.effort import EFFORTS, ODD_NUMBERS, assert_short, edited, examples
from command_line import invoke
from host.checkpoint.stream import run, write_data_and_spec
from host.checkpoint.tampering import in_entry, in_manifest, rewrite

OPTIONS = "data.csv --label-fraction 0.9 --window 300"
VALUES = [*ODD_NUMBERS, None, True, "", "x", [], [0], [[]], {}, float("nan")]
SEAL_BYTES = 64


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_data_and_spec()


@pytest.fixture(params=["", "--set reuse=true"])
def saved(request):
    run(f"{OPTIONS} --spec forest.toml {request.param} --limit 900 --label-delay 5 --windows w.csv --save c")
    return Path("c")


def places(table, *keys):
    yield keys
    if isinstance(table, dict | list):
        for key, value in table.items() if isinstance(table, dict) else enumerate(table[:2]):
            if key != "regions":
                yield from places(value, *keys, key)


def assert_refused_or_continued(path):
    before = path.read_bytes()
    result = invoke(f"run {OPTIONS} --load c --limit 1100 --save next --force")
    if result.exit_code:
        assert_short(result.stderr.partition("Error: ")[2].strip())
    assert path.read_bytes() == before


@EFFORTS
def test_other_contents(effort, saved):
    original = saved.read_bytes()
    with ZipFile(saved) as file:
        entries = {name: file.read(name) for name in file.namelist() if file.getinfo(name).file_size}
    fields = list(places(json.loads(entries[MANIFEST])))[1:]

    @examples(12 * effort)
    @given(st.data())
    def check(data):
        if data.draw(st.booleans()):
            change = in_manifest(
                *data.draw(st.sampled_from(fields)), value=data.draw(st.sampled_from(VALUES))
            )
        else:
            name = data.draw(st.sampled_from(list(entries)))
            content = data.draw(edited(entries[name])).ljust(len(entries[name]))[: len(entries[name])]
            change = in_entry(name, lambda _: content)
        saved.write_bytes(original)
        rewrite(saved, change)
        assert_refused_or_continued(saved)

    check()


@EFFORTS
def test_another_container(effort, saved):
    @examples(12 * effort)
    @given(edited(saved.read_bytes()[:-SEAL_BYTES]))
    def check(body):
        saved.write_bytes(body + hashlib.sha256(body).hexdigest().encode())
        assert_refused_or_continued(saved)

    check()
