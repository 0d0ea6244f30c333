import re
from pathlib import Path

import pytest

from arf_fpga.benchmark.speed import report, timings
from arf_fpga.benchmark.speed.inputs import Input
from arf_hdl.errors import ArfError
from checkout import DOCS
from command_line import succeed

SMALL = Input(rows=60, features=3, trees=2)


def test_the_page_gets_a_figure_for_each_call(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARF_FPGA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(report, "INPUTS", {"small": SMALL})
    published = (DOCS / "speed.md").read_text()
    Path("page.md").write_text(published)
    succeed("benchmark speed --page page.md --table python")
    titles = re.findall(r"^\| ([^|]+) \| \d+\.\d{3} \|$", Path("page.md").read_text(), re.MULTILINE)
    assert "`test_then_train`" in titles and "`Forest.load`" in titles


def test_a_repeated_command_is_timed_twice_and_a_failed_one_is_no_figure(monkeypatch):
    monkeypatch.setitem(timings.COMMANDS, "host", ["estimate", "estimate"])
    seconds = timings.CommandTimings("host", SMALL).measure().by_title
    assert list(seconds) == ["`estimate`", "`estimate`, again"] and all(seconds.values())
    monkeypatch.setitem(timings.COMMANDS, "host", ["estimate --board none"])
    with pytest.raises(ArfError, match=r"estimate --board none .* failed: .*board"):
        timings.CommandTimings("host", SMALL).measure()
