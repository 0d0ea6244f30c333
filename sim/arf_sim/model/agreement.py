"""Agreement: the counts from which a tree's recent Cohen's kappa follows."""

from arf_hdl.constants import AGREEMENT_BITS, AGREEMENT_STEP, BLOCK
from arf_sim.model.compiled import compiled
from arf_sim.model.leaf_update import answers_last_label
from arf_sim.model.state import Settings, State


@compiled
def count_agreement(
    settings: Settings, state: State, tree: int, leaf: int, y: int, recency: bool, now: int
) -> None:
    """Counts the tree's answer, before it learns `y`."""
    answer = state.leaves[tree, leaf].last
    if not answers_last_label(settings, state, tree, recency):
        answer, probabilities = 0, state.probabilities[tree, leaf]
        for label in range(len(probabilities)):
            if probabilities[label] > probabilities[answer]:
                answer = label

    record, answers, labels = state.agreement[tree], state.answers[tree], state.labels[tree]
    if now % BLOCK == 0:
        record.hits >>= 1
        for label in range(len(labels)):
            answers[label] >>= 1
            labels[label] >>= 1
    record.hits = (record.hits + AGREEMENT_STEP * (answer == y)) % 2**AGREEMENT_BITS
    answers[answer] += AGREEMENT_STEP
    labels[y] += AGREEMENT_STEP


@compiled
def forget_agreement(state: State, tree: int) -> None:
    state.agreement[tree].hits = 0
    state.answers[tree].fill(0)
    state.labels[tree].fill(0)
