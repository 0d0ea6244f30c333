"""A small forest with reuse, and a stream whose concepts return."""

import numpy as np

from core.scenario import CLASSES, drifting_stream, small_spec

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
