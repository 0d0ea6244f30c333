"""Two generated cores, which all tests here share."""

import numpy as np
import pytest

from arf_fpga import Forest
from host.integration.cores import PUMP, VALVE, generate


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "pump.ckpt"
    random = np.random.default_rng(0)
    level, reading = random.normal(size=3000), random.integers(-2048, 2048, 3000)
    classes = ((level > 0) + np.arange(3000) // 1000) % 3  # with two drifts
    forest = Forest(PUMP)
    forest.test_then_train({"*/": level, "??/": reading}, np.array(PUMP.label.classes)[classes])
    forest.save(path)
    return path


@pytest.fixture(scope="session")
def pump(tmp_path_factory, checkpoint):
    """The folder of a core that was generated from a checkpoint alone."""
    folder = tmp_path_factory.mktemp("pump")
    result = generate("--load", checkpoint, "--name", "pump", "-o", folder)
    assert result.exit_code == 0, result.stderr
    return folder


@pytest.fixture(scope="session")
def valve(tmp_path_factory):
    """The folder of one that was generated from a specification alone."""
    folder = tmp_path_factory.mktemp("valve")
    VALVE.save(folder / "given.toml")
    result = generate("--spec", folder / "given.toml", "--name", "Valve", "-o", folder)
    assert result.exit_code == 0, result.stderr
    return folder
