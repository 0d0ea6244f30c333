"""Fisher's irises, cut to fit the tiny forest, so that its bare core is compiled only once."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

from arf_fpga.coding.encoding import Encoder
from arf_fpga.data.memory import MemoryTable, columns_of
from arf_hdl.samples import Mode, Samples
from tiny_forest import LABEL, SPEC


@cache
def irises(rows):
    """Measurements and species, drawn with replacement. Half way, the species trade names."""
    measurements, species = load_iris(return_X_y=True)
    drawn = np.random.default_rng(0).integers(0, len(species), rows)
    sepal_length, sepal_width, petal_length, petal_width = measurements[drawn].T
    colour = np.array(["red", "green", "blue"])[np.digitize(sepal_length, [5.5, 6.3])]
    X = pd.DataFrame({"x": petal_length, "y": petal_width, "colour": colour, "flag": 1 * (sepal_width > 3)})
    return X, np.array(LABEL.classes)[(species[drawn] + (np.arange(rows) >= rows // 2)) % 3]


def iris_stream(rows):
    """Samples of every mode."""
    X, y = irises(rows)
    [encoded] = Encoder(SPEC).read(MemoryTable([*columns_of(X), (LABEL.name, y)]))
    both = Mode.PREDICT | Mode.LEARN
    choices = [both | Mode.RECENCY, both, Mode.PREDICT, Mode.LEARN]
    modes = np.random.default_rng(1).choice(choices, rows, p=[0.7, 0.1, 0.1, 0.1])
    return Samples(encoded.codes, encoded.labels.astype(np.uint8), modes.astype(np.uint8))


def assert_same(results, expected):
    np.testing.assert_array_equal(results.classes, expected.classes)
    np.testing.assert_array_equal(results.scores, expected.scores)
