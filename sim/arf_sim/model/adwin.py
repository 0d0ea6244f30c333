"""ADWIN: a window of a tree's errors, searched for a change at one bucket a sample."""

from arf_hdl import constants as c
from arf_hdl.constants import Action
from arf_sim.model.compiled import compiled
from arf_sim.model.logarithm import leading_one, log2
from arf_sim.model.state import Array, Record, Settings, State


@compiled
def watch(settings: Settings, state: State, member: int, erred: bool, rival_erred: bool, now: int) -> None:
    """One step. `rival_erred` is the background tree's error, or the same as `erred` if there is none."""
    window, alarm = state.windows[member], state.alarms[member]
    alarm.duel = min(max(alarm.duel + erred - rival_erred, -c.DUEL_LIMIT), c.DUEL_LIMIT - 1)
    step = now % c.BLOCK
    if step == 0:
        _close_block(window)
    window.block_errors += erred
    if step > c.LAST_STEP:
        return

    row, age = divmod(step, c.ROW_BUCKETS)
    ring, buckets = state.rings[member, row], state.buckets[member, row]
    if age == 0:
        _insert_carry(window, ring, buckets)
    if age < ring.filled:
        window.recent_blocks += 1 << row
        window.recent_errors += buckets[(ring.head - 1 - age) % c.ROW_BUCKETS]
        warning = cut(window, settings.warning_terms)
        alarm.rose |= warning > 0
        alarm.fell |= warning < 0
        alarm.drifted |= warning > 0 and cut(window, settings.drift_terms) > 0

    if step == c.VERDICT_STEP:
        _judge(settings, alarm, window.primed & ~window.emptying, state.verdicts[member])
    if step == c.LAST_STEP and window.carrying:  # out of the last row
        window.blocks -= 2**c.WINDOW_ROWS
        window.errors -= window.carry


@compiled
def _close_block(window: Record) -> None:
    """The finished block enters the window. A window that was forgotten is emptied instead."""
    window.emptying = not window.primed
    window.carrying = window.primed
    window.carry = window.block_errors
    window.blocks = window.blocks + 1 if window.primed else 0
    window.errors = window.errors + window.block_errors if window.primed else 0
    window.block_errors = window.recent_blocks = window.recent_errors = 0
    window.primed = 1


@compiled
def _insert_carry(window: Record, ring: Record, buckets: Array) -> None:
    """Virtual shifting: the head moves and the buckets stay. A full row merges into the next carry."""
    if window.emptying:
        ring.filled = 0
    if window.carrying:
        merged = buckets[0] + buckets[1]
        buckets[ring.head] = window.carry
        ring.head = (ring.head + 1) % c.ROW_BUCKETS
        window.carrying = ring.filled == c.ROW_BUCKETS
        window.carry = merged
        ring.filled = 1 if window.carrying else ring.filled + 1


@compiled
def cut(window: Record, terms: Array) -> int:
    """1 if the recent part of the window errs more than the rest, -1 if less, 0 if within the bound.

    ADWIN's `|mean1 - mean0| > sqrt(2 m v d) + 2 m d / 3`, multiplied out and then compared in logarithms.
    """
    older_blocks = window.blocks - window.recent_blocks
    difference = window.recent_errors * window.blocks - window.errors * window.recent_blocks
    position = leading_one(window.blocks)
    slack, log_confidence = terms[position, 0], terms[position, 1]
    excess = abs(difference) - ((slack * window.blocks) >> c.SLACK_BITS)
    if excess <= 0:
        return 0
    log_variance = log2(window.errors) + log2(c.BLOCK * window.blocks - window.errors)
    log_sizes = log2(older_blocks) + log2(window.recent_blocks) - log2(window.blocks)
    if 2 * log2(excess) <= log_confidence + log_variance + log_sizes:
        return 0
    return 1 if difference > 0 else -1


@compiled
def _judge(settings: Settings, alarm: Record, current: int, verdict: Record) -> None:
    """Turns the block's cuts into a verdict. Those of a window that has been forgotten do not count."""
    rose, drifted, fell = current & alarm.rose, current & alarm.drifted, current & alarm.fell
    alarm.rose = alarm.drifted = alarm.fell = 0
    alarm.confirmed |= drifted

    # A background tree must have won its duel: narrowly after a drift, clearly after a warning alone.
    background = settings.sides > 1
    margin = c.DUEL_AFTER_DRIFT if alarm.confirmed else c.DUEL_AFTER_WARNING
    replaced = alarm.warned & (alarm.duel > margin) if background else alarm.confirmed
    alarm.duel >>= 1

    # One change counts as one drift, whether ADWIN or the duel is first to be sure of it.
    alarm.drifts = (alarm.drifts + (drifted | (replaced & ~alarm.confirmed))) % 2**32

    action = Action.NONE
    if replaced:
        action = Action.PROMOTE if background else Action.RESTART
        alarm.warned = alarm.confirmed = alarm.calm = 0
    elif rose:
        if not alarm.warned:
            action = Action.START if background else Action.NONE
            alarm.warnings = (alarm.warnings + 1) % 2**32
            alarm.duel = 0
        alarm.warned, alarm.calm = 1, 0
    elif alarm.warned:
        alarm.calm += 1
        if alarm.calm == c.CALM_BLOCKS:
            action = Action.DROP
            alarm.warned = alarm.confirmed = alarm.calm = 0
    verdict.action = action.value
    verdict.forget = drifted | replaced | fell
