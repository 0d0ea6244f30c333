"""Opens a virtual board, and holds its forest to the model's."""

import numpy as np

from arf_fpga.backends import open_backend


def connect(board, **options):
    """A busy test machine can stall the simulation for long."""
    return open_backend("serial", board.spec, port=board.port, baud=board.baud, timeout=120, **options)


def assert_alike(forest, model, samples):
    results, expected = forest.process(samples), model.process(samples)
    np.testing.assert_array_equal(results.classes, expected.classes)
    np.testing.assert_array_equal(results.scores, expected.scores)
    # The state counts the samples that were learnt, so none was lost or learnt twice.
    assert model.layout.first_difference(forest.read_state(), model.read_state()) is None
