"""The tests must catch each fault that is put into a copy of the gateware."""

import os
import shutil
import subprocess
import sys
from importlib.resources import files

import pytest

from campaigns.mutation.mutants import MUTANTS
from checkout import CHECKOUT


def source(mutant):
    package, _, file = mutant.file.partition("/")
    return (files(package) / file).read_text()


def test_every_mutant_names_one_place_and_tests_that_exist():
    assert [mutant for mutant in MUTANTS if source(mutant).count(mutant.right) != 1] == []
    assert [m for m in MUTANTS if not (CHECKOUT / "tests" / m.tests.partition("::")[0]).exists()] == []


@pytest.mark.campaign
@pytest.mark.parametrize("mutant", MUTANTS, ids=lambda mutant: f"{mutant.file}: {mutant.right}")
def test_it_is_caught(mutant, tmp_path):
    package = mutant.file.partition("/")[0]
    shutil.copytree(str(files(package)), tmp_path / package)
    (tmp_path / mutant.file).write_text(source(mutant).replace(mutant.right, mutant.wrong))
    search_path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    options = ["-x", "-q", "--tb=line", "-p", "no:cacheprovider"]
    finished = subprocess.run(
        [sys.executable, "-m", "pytest", *options, CHECKOUT / "tests" / mutant.tests],
        env=os.environ | {"PYTHONPATH": search_path},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert finished.returncode == pytest.ExitCode.TESTS_FAILED, finished.stdout[-500:]
    print(finished.stdout[-500:])
