"""Cohen's kappa, from the counts that the core keeps of each tree's recent answers."""

from typing import NamedTuple

from arf_hdl.state.layout import Fields


class Score(NamedTuple):
    kappa: float  # 0 if chance alone would give every answer right
    accuracy: float


def scores_of(agreement: Fields) -> list[Score]:
    """One for each row."""
    hits, answers, labels = agreement["hits"].ravel(), agreement["answers"], agreement["labels"]
    # Halving rounds each count down, so the two margins may have different sums.
    samples, answered = labels.sum(axis=1), answers.sum(axis=1)
    by_chance = (answers * labels).sum(axis=1)
    room = samples * answered - by_chance
    kappas = ((hits * answered - by_chance) * (room > 0) / room.clip(1)).clip(-1, 1)
    return list(map(Score, kappas.tolist(), (hits / samples.clip(1)).tolist()))
