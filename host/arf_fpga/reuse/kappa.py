"""Cohen's kappa, from the counts that the core keeps of each tree's recent answers."""

from arf_hdl.state_layout import Fields


def kappas(agreement: Fields) -> list[float]:
    """One for each row. It is 0 if chance alone would give every answer right."""
    answers, labels = agreement["answers"], agreement["labels"]
    # Halving rounds each count down, so the two margins may have different sums.
    samples, answered = labels.sum(axis=1), answers.sum(axis=1)
    by_chance = (answers * labels).sum(axis=1)
    above_chance = agreement["hits"].ravel() * answered - by_chance
    room = samples * answered - by_chance
    return (above_chance * (room > 0) / room.clip(1)).clip(-1, 1).tolist()
