"""What happens to a sample before the trees see it."""

from arf_hdl.constants import CLOCK_BITS, MAX_MAJORITY
from arf_hdl.samples import Mode
from arf_sim.model.compiled import compiled, entry_point
from arf_sim.model.state import Array, Record, Settings, State

NOT_LEARNT = -1
_LEARN = int(Mode.LEARN)


@entry_point
def broadcast(
    settings: Settings,
    state: State,
    codes: Array,
    labels: Array,
    modes: Array,
    features: Array,
    stamps: Array,
) -> None:
    """Fills in each sample's features, and stamps those that are learnt with the clock."""
    clock, inputs = state.clock[0], codes.shape[1]
    for n in range(len(codes)):
        # Flipping the sign bit makes two's complement compare like an unsigned number.
        for number in range(inputs):
            features[n, number] = (codes[n, number] & settings.masks[number]) ^ settings.signs[number]

        learn = (modes[n] & _LEARN) != 0 and labels[n] < state.probabilities.shape[2]
        stamps[n] = clock.now if learn else NOT_LEARNT
        clock.now = (clock.now + learn) % 2**CLOCK_BITS

        # One test can set only one value apart, so a large nominal also gives its value's usual label.
        for k, number in enumerate(settings.summarised):
            majority = state.majorities[settings.majority_starts[k] + features[n, number]]
            features[n, inputs + k] = majority.leader + 1 if majority.lead else 0
            if learn:
                count_lead(majority, int(labels[n]), 1)
                majority.lead = min(majority.lead, MAX_MAJORITY)


@compiled
def count_lead(record: Record, y: int, weight: int) -> None:
    """Boyer and Moore's majority vote."""
    if record.leader == y:
        record.lead += weight
    elif record.lead >= weight:
        record.lead -= weight
    else:
        record.leader, record.lead = y, weight - record.lead
