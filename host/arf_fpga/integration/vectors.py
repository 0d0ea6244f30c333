"""Made-up samples for any specification, and what the golden model makes of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_hdl.samples import Mode, Results, Samples
from arf_hdl.spec import NominalFeature, Spec

_SAMPLES = 300  # enough for trees to split several times, and few enough for Icarus
_TELLING_FEATURES = 3
_NOISE = 0.05
_BOTH = Mode.PREDICT | Mode.LEARN
_MODE_SHARES = {_BOTH: 0.5, _BOTH | Mode.RECENCY: 0.3, Mode.PREDICT: 0.1, Mode.LEARN: 0.1}


class Vectors(NamedTuple):
    samples: Samples
    tags: NDArray[np.uint64]
    results: Results
    final_state: NDArray[np.uint32]


def make_vectors(spec: Spec) -> Vectors:
    """For a fresh forest. The labels follow the first few features, so that there is something to learn."""
    from arf_sim.model import Model  # so that a refusal need not wait for numba to load

    random, classes = np.random.default_rng(spec.learner.seed), spec.label.count
    limits = np.array([f.count + 1 if isinstance(f, NominalFeature) else 2**f.bits for f in spec.features])
    codes = random.integers(0, limits, (_SAMPLES, len(limits)))
    upper_half = (2 * codes >= limits)[:, :_TELLING_FEATURES]
    labels = upper_half.sum(axis=1) * classes // (upper_half.shape[1] + 1)
    labels = np.where(random.random(_SAMPLES) < _NOISE, random.integers(0, classes, _SAMPLES), labels)
    modes = random.choice(list(_MODE_SHARES), _SAMPLES, p=list(_MODE_SHARES.values()))
    modes[0] = Mode.PREDICT  # the bench times this one
    tags = random.integers(0, 2**spec.hardware.tag_bits, _SAMPLES, np.uint64)

    samples = Samples(codes.astype(np.uint32), labels.astype(np.uint8), modes.astype(np.uint8))
    model = Model(spec)
    return Vectors(samples, tags, model.process(samples), model.read_state())
