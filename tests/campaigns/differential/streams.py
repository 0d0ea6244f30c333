"""A stream for any specification, with concepts that can be learnt, and that leave and return."""

import numpy as np

from arf_hdl.samples import Mode, Samples

CONCEPTS = 3


def random_stream(spec, rows, seed, concept_rows=1100):
    random, classes = np.random.default_rng(seed), spec.label.count
    # Few values for each feature, so that samples meet thresholds; the least and the greatest among them.
    values = [[0, 2**f.bits - 1, *random.integers(0, 2**f.bits, 4)] for f in spec.features]
    ranks = random.integers(0, 6, (rows, len(values)))
    codes = np.column_stack([np.take(column, ranks[:, n]) for n, column in enumerate(values)])

    concepts = []
    for _ in range(CONCEPTS):
        first, second = random.integers(0, len(values), 2)
        table = random.integers(0, classes, (2, 3))
        concepts.append(table[1 * (codes[:, first] > 0), codes[:, second] * 3 >> spec.features[second].bits])
    row = np.arange(rows)
    labels = np.choose(row // concept_rows % CONCEPTS, concepts)
    labels = np.where(random.random(rows) < 0.05, random.integers(0, classes, rows), labels)
    labels = np.where(row % 2900 > 2750, row // 20 % classes, labels)  # runs, for recency

    both = Mode.PREDICT | Mode.LEARN
    modes = random.choice([both, Mode.PREDICT, Mode.LEARN, 0], rows, p=[0.8, 0.09, 0.09, 0.02])
    modes |= np.where(random.random(rows) < 0.8, Mode.RECENCY, 0)
    return Samples(codes.astype(np.uint32), labels.astype(np.uint8), modes.astype(np.uint8))
