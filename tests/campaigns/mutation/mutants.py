"""Small faults in the gateware: the file, its text, what replaces that, and the tests that must notice."""

from pathlib import PurePosixPath
from typing import NamedTuple


class Mutant(NamedTuple):
    file: str
    right: str
    wrong: str
    tests: str


def in_file(name, *changes, tests=None):
    """A module of the gateware. Its tests are in the file that mirrors it, unless they are named."""
    return _mutants("arf_hdl/gateware", "hdl/gateware", name, changes, tests)


def in_boards(name, *changes, tests=None):
    return _mutants("arf_boards", "boards", name, changes, tests)


def _mutants(package, mirror, name, changes, tests):
    module = PurePosixPath(name)
    tests = tests or f"{mirror}/{module.with_name(f'test_{module.name}.py')}"
    return [Mutant(f"{package}/{name}.py", right, wrong, tests) for right, wrong in changes]


WHOLE_CORE = "sim/core/test_rtl.py::test_lanes_change_nothing[3-8]"
SLOW_TRIALS = "sim/core/test_rtl.py::test_the_state_port_waits_for_trials_that_outlast_the_pipeline"
EXTERNAL = "sim/core/test_external.py::test_results_and_state_do_not_change"
LANDING = "hdl/gateware/management/test_landing.py"
SPLIT_ENGINE = "hdl/gateware/split_engine/test_engine.py"
FRAMES = "boards/link/test_board_frames.py"
MUTANTS = [
    *in_file(
        "broadcast",
        ("sample.label < g.classes", "sample.label <= g.classes"),
        ("code ^ sign", "code | sign"),
        ("clock.write.eq(p.learn)", "clock.write.eq(p.taken)"),
    ),
    *in_file("management/visits", ("stays = job.learn & ", "stays = ")),
    *in_file("management/frontier", ("init=delay)", "init=delay + 1)"), tests=LANDING),
    *in_file(
        "management/landing",
        ("frontier.passed & ~p.deciding", "frontier.passed"),
        ('"left": taking & ~cancelled', '"left": taking'),
    ),
    *in_file(
        "management/tokens",
        ("split.right_label, split.left_label", "split.left_label, split.right_label"),
        tests=LANDING,
    ),
    *in_file(
        "management/arbiter",
        ("member < clocks - clock", "member < clocks - clock - 1"),
        tests="hdl/gateware/management/test_visits.py",
    ),
    *in_file(
        "inference",
        ("~(threshold[:bits] < value[:bits])", "(value[:bits] < threshold[:bits])"),
        ("here & op.store | op.wipe", "here & op.store"),
    ),
    *in_file(
        "leaf_update",
        ("~(probability < p.own) & ~hit", "(p.own < probability) & ~hit"),
        ("trust > RECENCY_TRUSTED", "trust >= RECENCY_TRUSTED"),
        ("leaf.seen + ~leaf.seen.all()", "leaf.seen + 1"),
    ),
    *in_file(
        "training/bagging",
        ("generators.write(p.op.learn,", "generators.write(p.op.visit,"),
        ("bits[0] & winner.any()", "bits[0]"),
    ),
    *in_file("training/growth", ("level_has_room & ~splits.all()", "level_has_room")),
    *in_file(
        "training/slots",
        ("slot.lead >= c.MAX_LEAD", "slot.lead > c.MAX_LEAD"),
        ("[index_bits(c.STALE_AFTER) : c.CLOCK_BITS]", "[index_bits(c.STALE_AFTER) :]"),
        ("(~op.index[0] | (p.owner == 0))", "~op.index[0]"),
        ("due & ~p.trying", "due"),
    ),
    *in_file("training/statistics", ("blank(p.order.count & ~p.order.present)", "blank(0)")),
    *in_file("split_engine/fetch", ("(upcoming.final | self.counters.free)", "1"), tests=SPLIT_ENGINE),
    *in_file(
        "split_engine/entropy",
        ("so_far.weight < this.weight", "so_far.weight <= this.weight"),
        tests=SPLIT_ENGINE,
    ),
    *in_file(
        "split_engine/selection",
        ("(p.bound < p.lead) & (p.bound < p.gain)", "(p.bound < p.lead)"),
        ("p.enough < p.gain", "p.enough <= p.gain"),
        ("int(passes > 2)", "int(passes > 3)"),
        tests=SPLIT_ENGINE,
    ),
    *in_file(
        "adwin/window", ("~ring.head ^ p.age", "ring.head ^ p.age"), ("Mux(overflow, window.carry, 0)", "0")
    ),
    *in_file(
        "adwin/detector",
        ("alarm.duel > DUEL_AFTER_DRIFT", "alarm.duel >= DUEL_AFTER_DRIFT"),
        ("alarm.calm == CALM_BLOCKS - 1", "alarm.calm == CALM_BLOCKS - 2"),
    ),
    *in_file("vote_collection", ("RESULT_QUEUE - 2", "RESULT_QUEUE")),
    *in_file("adwin/cut_test", ("p.drift & p.warning & ~p.falling", "p.drift & p.warning")),
    *in_file("state_port/port", ("request.row < p.rows", "request.row <= p.rows")),
    *in_file(
        "state_port/row_port", ("as_unsigned() > self.last_member", "as_unsigned() >= self.last_member")
    ),
    *in_file("state_port/cycle_counters", ("p.full & ~p.blocked", "p.full")),
    *in_file("axi/lite", (" & ~(axi.arvalid & bus.write)", "")),
    *in_file(
        "parts/pipeline",
        ("a.score < b.score", "a.score <= b.score"),
        tests="hdl/gateware/test_vote_collection.py",
    ),
    *in_file("parts/queue", ("quiet.eq(left == 1)", "quiet.eq(left <= 2)")),
    *in_file("parts/memory", ("self._forwarded >= 2", "self._forwarded >= 3")),
    *in_file("lane", ("drained & ~training.undecided.valid", "drained"), tests=SLOW_TRIALS),
    *in_file("forest", ("self.geometry.first_members[number]", "number * counts[number]"), tests=WHOLE_CORE),
    *in_file("external/directory", (" & (ring.row.address == p.address)", ""), tests=EXTERNAL),
    *in_file("external/bank", ("offered & ~ResetSignal()", "offered")),
    *in_file("parts/stepping", ("self._wire(shown & outer.ready)", "self._wire(shown)")),
    *in_file(
        "agreement",
        ("Mux(p.opening, count >> 1, count)", "count"),
        ("p.scored | p.reset", "p.scored"),
        ("one_hot(p.answer.label, classes), one_hot(p.label, classes)", "[one_hot(p.label, classes)] * 2"),
    ),
    *in_file(
        "control_block",
        ("bus.write & ~bus.strobes.all()", "bus.write & ~bus.strobes.any()"),
        ("Cat(ends).all()", "Cat(ends[-1:]).all()"),
        (" & ~refused & ~asked", " & ~refused"),
        ("Mux(self.core_reset, 0, results + self.result_given)", "results + self.result_given"),
        (".any() & ~self.core_idle", ".any() & self.core_idle"),
        ("letting_in | self.core_ready", "letting_in"),
    ),
    *in_boards(
        "link/uart",
        ("~started & line", "0"),
        ("loaded.eq(left != 0)", "loaded.eq(left != 1)"),
    ),
    *in_boards(
        "link/framing",
        ("(byte == FLAG) | (byte == ESCAPE)", "byte == FLAG"),
        ("self.symbols.valid & symbol.end)", "symbol.end & 0)"),
    ),
    *in_boards("link/ring", ("m.If(self.seek | taken)", "m.If(taken)")),
    *in_boards("link/receiver", (" & due & ~overflowed", " & ~overflowed"), tests=FRAMES),
    *in_boards(
        "alveo/gearbox",
        ("Mux(word.valid, word.payload, 0)", "word.payload"),
        ("(words == 1) & self.output.ready", "(words == 1)"),
    ),
    *in_boards(
        "alveo/bursts",
        ("reserved <= QUEUE_BEATS - PAGE_BEATS", "reserved <= QUEUE_BEATS"),
        ("channel.len.eq(page_last)", "channel.len.eq(PAGE_BEATS - 1)"),
    ),
]
