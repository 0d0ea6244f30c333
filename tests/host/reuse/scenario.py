"""A small forest with reuse, and a stream whose concepts return."""

from itertools import pairwise

import numpy as np

from arf_fpga.backends import open_backend
from sim.core.scenario import CLASSES, drifting_stream, small_spec

PERIOD = 1500


def reusing_spec(**settings):
    return small_spec(**{"reuse": True} | settings)


def recurring_stream(rows, seed=0):
    """Three concepts in turn. Some samples are only predicted, and some only learnt."""
    samples = drifting_stream(rows, seed)
    numeric, signed, _, binary, wide, narrow, _ = samples.codes.T
    concepts = [(numeric > 30000) * (1 + (signed >= 2**11)), (wide > 2**31) + binary, (narrow > 3) * 2]
    labels = np.choose(np.arange(rows) // PERIOD % len(concepts), concepts)
    noisy = np.random.default_rng(seed).random(rows) < 0.03
    return samples._replace(labels=((labels + noisy) % CLASSES).astype(np.uint8))


def agree(backend, spec, samples, cuts=()):
    """Checks a backend against the model, on a run in which trees come back. Returns the model."""
    model = open_backend("model", spec)
    expected = model.process(samples)
    scores = [backend.process(samples.part(*ends)).scores for ends in pairwise([0, *cuts, None])]
    np.testing.assert_array_equal(np.concatenate(scores), expected.scores)
    state, wanted, layout = backend.read_state(), model.read_state(), model.core.layout
    assert layout.first_difference(state[: layout.size], wanted[: layout.size]) is None
    np.testing.assert_array_equal(state, wanted)
    assert backend.drift_counts() == model.drift_counts()
    figures = backend.pool_figures()
    assert figures == model.pool_figures()
    assert figures["reused_trees"] >= spec.learner.trees and 0 < figures["reuse_rate"] < 1
    return model
