"""The learner's fixed numbers and tables, shared by the golden model and the gateware."""

from enum import IntEnum
from math import ceil, exp, factorial, log, log2, sqrt

import numpy as np
from numpy.typing import NDArray

CLOCK_BITS = 16  # the clock counts learning samples, and wraps

# Nominal features with many values
MANY_VALUES = 16  # with more, the trees also see each value's majority label
MAX_MAJORITY = 7

# Leaves
CERTAIN = 255  # probability one
SLOWEST_RATE = 5  # probabilities move by at least 2^-5 of the way
CHILD_SEEN = 7  # samples that a new leaf's first guess counts for
RECENCY_LIMIT = 16
RECENCY_TRUSTED = 4  # a tree answers with the last label once its counter is above this

# Votes
SKILL_BITS = 12  # a moving average of a tree's right answers
SKILL_RATE = 6
VOTE_WEIGHTS = np.array([1, 1, 1, 1, 1, 2, 3, 4])  # for each eighth of skill
FULL_VOTE = CERTAIN * int(VOTE_WEIGHTS.max())

# Bagging
LFSR_POLYNOMIAL = 0xEDB88320  # CRC-32's: primitive, and dense enough to mix a word in one step
MAX_WEIGHT = 15
POISSON_BITS = 12
DRAW_STRIDE = 5  # odd, so that 32 feature groups read the random word at 32 different places

# Slots
STALE_AFTER = 256
LAST_CHECKPOINT = 256
MAX_SLOT_WEIGHT = LAST_CHECKPOINT - 1 + MAX_WEIGHT
MAX_LEAD = 208  # a class this far ahead stops counting, which keeps every counter within 8 bits

# Splits, in quarters of a bit times the slot's weight
GAIN_ONE = 4
BOUND_SHIFT = 4  # the bound is tabled for every 16th weight

# ADWIN
BLOCK = 32  # samples in a bucket of row 0
WINDOW_ROWS = 10
ROW_BUCKETS = 2
LAST_STEP = WINDOW_ROWS * ROW_BUCKETS - 1
VERDICT_STEP = 5  # once the newest rows are tested; cuts further back count towards the next verdict
MAX_BLOCKS = ROW_BUCKETS * (2**WINDOW_ROWS - 1) + 1
CALM_BLOCKS = 32  # blocks without a warning, after which a background tree is dropped
DUEL_LIMIT = 32  # the duel counts the errors that a background tree saves, and halves every block
DUEL_AFTER_DRIFT = 2  # a background tree that is further ahead is promoted
DUEL_AFTER_WARNING = 9
LOG_BITS = 5  # fraction bits of a logarithm
SLACK_BITS = 3  # fraction bits of the bound's linear term

# Tree reuse
THIRD_SIDE_KEY = 1 << 16  # beyond the numbers that key the generators of the other two sides
AGREEMENT_BITS = 8  # of the counts behind a tree's kappa, which halve every block
AGREEMENT_STEP = 2**AGREEMENT_BITS // (2 * BLOCK)  # what a sample adds


class Action(IntEnum):
    """What a drift detector asks of forest management."""

    NONE = 0
    START = 1  # begin a background tree
    DROP = 2  # give the background tree up
    PROMOTE = 3  # the background tree becomes the voting tree
    RESTART = 4  # the voting tree begins again


N_LOG_N = np.array([round(GAIN_ONE * n * log2(max(n, 1))) for n in range(MAX_SLOT_WEIGHT + 1)])

# Indexed by the bits that follow a number's leading one.
LOG_FRACTIONS = np.array([round(2**LOG_BITS * log2(1 + i / 2**LOG_BITS)) for i in range(2**LOG_BITS)])


def poisson_weights(mean: float) -> NDArray[np.uint8]:
    """The weight for each value of `POISSON_BITS` random bits."""
    mass = [exp(-mean) * mean**k / factorial(k) for k in range(MAX_WEIGHT)]
    quantiles = (np.arange(2**POISSON_BITS) + 0.5) / 2**POISSON_BITS
    return np.searchsorted(np.cumsum(mass), quantiles).astype(np.uint8)


def split_bounds(delta: float, features_a_group: int) -> NDArray[np.int64]:
    """For each tabled weight: the lead over the next feature, and the gain, that are enough to split.

    The lead is the Hoeffding bound. A leaf that sees few of the features may have drawn only useless ones,
    so the bound widens by half with each doubling of the groups' size.
    """
    widening = 1 + (features_a_group.bit_length() - 1) / 2
    bounds = []
    for weight in range(0, MAX_SLOT_WEIGHT + 1, 2**BOUND_SHIFT):
        lead = ceil(GAIN_ONE * widening * sqrt(-log(delta) * weight / 2))
        bounds.append((lead, lead if weight >= LAST_CHECKPOINT else 5 * lead // 2))
    return np.array(bounds, np.int64)


def cut_terms(delta: float) -> NDArray[np.int64]:
    """ADWIN's `2d / 3` and `log2(2d / BLOCK)` for `d = ln(2 ln(samples) / delta)`.

    There is one pair for each position of the leading one of the window's length in blocks.
    """
    terms = []
    for position in range(MAX_BLOCKS.bit_length()):
        d = log(2 * log(1.5 * BLOCK * 2**position)) - log(delta)
        terms.append((round(2**SLACK_BITS * 2 * d / 3), round(2**LOG_BITS * log2(2 * d / BLOCK))))
    return np.array(terms, np.int64)


def generator_key(seed: int) -> int:
    """What a tree's index is XORed with to key its generator. Never zero, which would stop it."""
    return (seed * 0x9E3779B97F4A7C15 + 0x632BE59BD9B4E019) >> 33 & 0x7FFFFFFF | 1 << 31
