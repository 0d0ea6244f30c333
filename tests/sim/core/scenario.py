"""A small forest, and a stream that takes it down every path."""

import numpy as np

from arf_hdl.samples import Mode, Samples
from arf_hdl.spec import (
    BinaryFeature,
    IntegerFeature,
    Label,
    NominalFeature,
    NumericFeature,
    Spec,
    configure,
)

CLASSES = 3
FEATURES = (
    NumericFeature(name="numeric"),
    IntegerFeature(name="signed", bits=12, signed=True),
    NominalFeature(name="nominal", values=tuple("abcde")),
    BinaryFeature(name="binary"),
    IntegerFeature(name="wide", bits=32),
    IntegerFeature(name="narrow", bits=3),
    NominalFeature(name="large", values=tuple(map(str, range(40)))),
)
SMALL = {"trees": 5, "depth": 5, "level_nodes": 4, "slots": 2, "tests": 8, "delay": 12, "queue": 12}


def small_spec(**settings):
    label = Label(name="label", classes=tuple(map(str, range(CLASSES))))
    return configure(Spec(features=FEATURES, label=label), **SMALL | settings)


def drifting_stream(rows, seed=0):
    """Concepts that change abruptly, with short bursts of noise that warn without a drift."""
    random = np.random.default_rng(seed)
    limits = [2**16, 2**12, 6, 2, 2**32, 8, 41]
    codes = random.integers(0, limits, (rows, len(limits))).astype(np.uint32)
    numeric, signed, nominal, binary, wide, narrow, large = codes.T.astype(np.int64)
    concepts = [
        (numeric > 20000) + 1 * (signed >= 2**11),
        (nominal == 2) + 1 * (wide > 2**31) * binary,
        np.where(narrow > 4, 0, 1 + large % 2),
    ]
    row = np.arange(rows)
    labels = np.choose(row // 3000 % len(concepts), concepts)
    burst = (row % 3000 >= 1200) & (row % 3000 < 1220 + row // 3000 * 6 % 30)
    noisy = burst | (random.random(rows) < 0.03)
    labels = np.where(noisy, random.integers(0, CLASSES, rows), labels)
    labels = np.where(row % 3000 > 2800, row // 25 % CLASSES, labels)  # runs, for recency

    both = Mode.PREDICT | Mode.LEARN
    modes = random.choice([both, Mode.PREDICT, Mode.LEARN, 0], rows, p=[0.85, 0.07, 0.07, 0.01])
    modes |= np.where(random.random(rows) < 0.9, Mode.RECENCY, 0)
    return Samples(codes, labels.astype(np.uint8), modes.astype(np.uint8))


def part(samples, start, stop=None):
    return Samples(*(array[start:stop] for array in samples))
