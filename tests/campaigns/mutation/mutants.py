"""Small faults in the gateware: the file, its text, what replaces that, and the tests that must notice."""

from typing import NamedTuple


class Mutant(NamedTuple):
    file: str
    right: str
    wrong: str
    tests: str


def in_file(file, tests, *changes):
    path = tests if "/" in tests else f"hdl/gateware/test_{tests}.py"
    return [Mutant(f"{file}.py", right, wrong, path) for right, wrong in changes]


WHOLE_CORE = "sim/core/test_rtl.py::test_lanes_change_nothing[3-8]"
SLOW_TRIALS = "sim/core/test_rtl.py::test_the_state_port_waits_for_trials_that_outlast_the_pipeline"
EXTERNAL = "sim/core/test_external.py::test_results_and_state_do_not_change"
MUTANTS = [
    *in_file(
        "broadcast",
        "broadcast",
        ("sample.label < g.classes", "sample.label <= g.classes"),
        ("code ^ sign", "code | sign"),
        ("clock.write.eq(p.learn)", "clock.write.eq(p.taken)"),
    ),
    *in_file("management/visits", "management", ("stays = job.learn & ", "stays = ")),
    *in_file("management/frontier", "management", ("init=delay)", "init=delay + 1)")),
    *in_file(
        "management/landing",
        "management",
        ("frontier.passed & ~p.deciding", "frontier.passed"),
        ('"left": taking & ~cancelled', '"left": taking'),
    ),
    *in_file(
        "management/tokens",
        "management",
        ("split.right_label, split.left_label", "split.left_label, split.right_label"),
    ),
    *in_file("management/arbiter", "management", ("member < clocks - clock", "member < clocks - clock - 1")),
    *in_file(
        "inference",
        "inference",
        ("~(threshold[:bits] < value[:bits])", "(value[:bits] < threshold[:bits])"),
        ("here & op.store | op.wipe", "here & op.store"),
    ),
    *in_file(
        "leaf_update",
        "leaf_update",
        ("~(probability < p.own) & ~hit", "(p.own < probability) & ~hit"),
        ("trust > RECENCY_TRUSTED", "trust >= RECENCY_TRUSTED"),
        ("leaf.seen + ~leaf.seen.all()", "leaf.seen + 1"),
    ),
    *in_file(
        "training/bagging",
        "bagging",
        ("generators.write(p.op.learn,", "generators.write(p.op.visit,"),
        ("bits[0] & winner.any()", "bits[0]"),
    ),
    *in_file("training/growth", "growth", ("level_has_room & ~splits.all()", "level_has_room")),
    *in_file(
        "training/slots",
        "slots",
        ("slot.lead >= c.MAX_LEAD", "slot.lead > c.MAX_LEAD"),
        ("[index_bits(c.STALE_AFTER) : c.CLOCK_BITS]", "[index_bits(c.STALE_AFTER) :]"),
        ("(~op.index[0] | (p.owner == 0))", "~op.index[0]"),
        ("due & ~p.trying", "due"),
    ),
    *in_file("training/statistics", "statistics", ("blank(p.order.count & ~p.order.present)", "blank(0)")),
    *in_file("split_engine/fetch", "split_engine", ("(upcoming.final | self.counters.free)", "1")),
    *in_file(
        "split_engine/entropy",
        "split_engine",
        ("so_far.weight < this.weight", "so_far.weight <= this.weight"),
    ),
    *in_file(
        "split_engine/selection",
        "split_engine",
        ("(p.bound < p.lead) & (p.bound < p.gain)", "(p.bound < p.lead)"),
        ("p.enough < p.gain", "p.enough <= p.gain"),
    ),
    *in_file(
        "adwin/window",
        "adwin",
        ("~ring.head ^ p.age", "ring.head ^ p.age"),
        ("Mux(overflow, window.carry, 0)", "0"),
    ),
    *in_file(
        "adwin/detector",
        "adwin",
        ("alarm.duel > DUEL_AFTER_DRIFT", "alarm.duel >= DUEL_AFTER_DRIFT"),
        ("alarm.calm == CALM_BLOCKS - 1", "alarm.calm == CALM_BLOCKS - 2"),
    ),
    *in_file(
        "vote_collection",
        "vote_collection",
        ("RESULT_QUEUE - 2", "RESULT_QUEUE"),
    ),
    *in_file("adwin/cut_test", "adwin", ("p.drift & p.warning & ~p.falling", "p.drift & p.warning")),
    *in_file("state_port/port", "state_port", ("request.row < p.rows", "request.row <= p.rows")),
    *in_file(
        "state_port/row_port",
        "row_port",
        ("as_unsigned() > self.last_member", "as_unsigned() >= self.last_member"),
    ),
    *in_file("state_port/cycle_counters", "cycle_counters", ("p.full & ~p.blocked", "p.full")),
    *in_file("axi/lite", "axi_lite", (" & ~(axi.arvalid & bus.write)", "")),
    *in_file("parts/pipeline", "vote_collection", ("a.score < b.score", "a.score <= b.score")),
    *in_file("parts/queue", "parts", ("quiet.eq(left == 1)", "quiet.eq(left <= 2)")),
    *in_file("parts/memory", "storage", ("self._forwarded >= 2", "self._forwarded >= 3")),
    *in_file("lane", SLOW_TRIALS, ("drained & ~training.undecided.valid", "drained")),
    *in_file("forest", WHOLE_CORE, ("self.geometry.first_members[number]", "number * counts[number]")),
    *in_file("external/directory", EXTERNAL, (" & (ring.row.address == p.address)", "")),
    *in_file("external/bank", "external", ("offered & ~ResetSignal()", "offered")),
]
