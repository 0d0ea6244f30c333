import subprocess
import sys

import pytest

from arf_hdl.cache import cached_directory
from arf_hdl.errors import ArfError

BUILDER = """
import os, sys, time
from arf_hdl.cache import cached_directory

def build(directory):
    print("built")
    (directory / "first half").touch()
    if sys.argv[1] == "die":
        os._exit(1)
    time.sleep(0.3)
    (directory / "second half").touch()

assert (cached_directory("kind", ["key"], build) / "second half").exists()
"""


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("ARF_FPGA_CACHE", str(tmp_path))


def start_builder(fate):
    return subprocess.Popen([sys.executable, "-c", BUILDER, fate], stdout=subprocess.PIPE, text=True)


def test_each_key_is_built_once_in_a_directory_of_its_own(tmp_path):
    built = []
    found = [cached_directory("kind", key, built.append) for key in (["ab", "c"], ["a", "bc"], ["ab", "c"])]
    assert built == found[:2]
    assert found[0] == found[2] != found[1]
    assert found[0].is_relative_to(tmp_path)


def test_one_of_several_processes_builds_and_the_others_wait():
    builders = [start_builder("live") for _ in range(3)]
    assert sorted(builder.communicate()[0] for builder in builders) == ["", "", "built\n"]
    assert [builder.returncode for builder in builders] == [0, 0, 0]


def test_a_killed_build_starts_again_from_nothing(tmp_path):
    start_builder("die").communicate()
    assert list(tmp_path.rglob("first half"))
    contents = []
    cached_directory("kind", ["key"], lambda directory: contents.append(list(directory.iterdir())))
    assert contents == [[]]


def test_an_unusable_cache_names_the_remedy(tmp_path):
    (tmp_path / "kind").touch()
    with pytest.raises(ArfError, match="ARF_FPGA_CACHE"):
        cached_directory("kind", ["key"], print)
