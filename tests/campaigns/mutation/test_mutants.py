"""The tests must catch each fault that is put into a copy of the gateware."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import arf_hdl
from campaigns.mutation.mutants import MUTANTS
from checkout import CHECKOUT

PACKAGE, TESTS = Path(arf_hdl.__file__).parent, CHECKOUT / "tests"


def test_every_mutant_names_one_place():
    assert [m for m in MUTANTS if (PACKAGE / "gateware" / m.file).read_text().count(m.right) != 1] == []


@pytest.mark.campaign
@pytest.mark.parametrize("mutant", MUTANTS, ids=lambda mutant: f"{mutant.file}: {mutant.right}")
def test_it_is_caught(mutant, tmp_path):
    file = shutil.copytree(PACKAGE, tmp_path / "arf_hdl") / "gateware" / mutant.file
    file.write_text(file.read_text().replace(mutant.right, mutant.wrong))
    search_path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    finished = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-x",
            "-q",
            "--tb=line",
            "-p",
            "no:cacheprovider",
            TESTS / mutant.tests,
        ],
        env=os.environ | {"PYTHONPATH": search_path},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert finished.returncode == pytest.ExitCode.TESTS_FAILED, finished.stdout[-500:]
    print(finished.stdout[-500:])
