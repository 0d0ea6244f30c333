"""Every structure that passes between components."""

from typing import Any

from amaranth import Cat, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from arf_hdl import constants as c
from arf_hdl.gateware.parts.logic import select, times, vector
from arf_hdl.geometry import Geometry, index_bits
from arf_hdl.spec import Spec
from arf_hdl.state.banks import Banks
from arf_hdl.state.counters import Activity
from arf_hdl.state.regions import WORD_BITS
from arf_hdl.timing import Timing
from arf_hdl.wire import Widths, Wire

# The stage after the inference engine in which a leaf's errors are known. The training engine and ADWIN
# start beside the leaf update, and time their reads to meet it there.
ASSESSED = 5


def struct(**fields: Any) -> data.StructLayout:
    return data.StructLayout(fields)


def _spare_port(rows: int, row: data.Layout, late: bool = False) -> wiring.Member:
    """A read port on loan. `row` follows `address` by two clocks if the port was `free` with it.

    A `late` one gives a row only for each `read`, and says when it has `arrived`.
    """
    members = {"free": Out(1), "address": In(range(rows)), "row": Out(row)}
    return Out(wiring.Signature(members | ({"read": In(1), "arrived": Out(1)} if late else {})))


def _from_widths(widths: Widths, **more: int) -> data.StructLayout:
    fields = {name: vector(bits) if isinstance(bits, list) else bits for name, bits in widths.items()}
    return struct(**fields, **more)


class Layouts:
    """The layouts for one specification. Inside a lane, trees and members are numbered from zero."""

    def __init__(self, spec: Spec) -> None:
        self.geometry = g = Geometry(spec)
        self.timing = Timing.of(g)
        self.wire = Wire(g)
        self.state = self.wire.state
        self.side_bits = index_bits(g.sides)
        self.banks = Banks(g)
        self.external = self.banks.count > 0
        self.on_chip = [r for r in self.state.regions.values() if not self.external or r.name != "statistics"]

        # The core's ports
        self.sample = _from_widths(self.wire.sample, last=1)
        self.result = _from_widths(self.wire.result, last=1)
        self.state_request = _from_widths(self.wire.state_request)
        self.state_reply = _from_widths(self.wire.state_reply)
        self.word = WORD_BITS
        # What a result takes from its sample
        self.ticket = struct(predict=1, tag=spec.hardware.tag_bits, last=1)

        label, leaf, node = range(g.classes), range(g.leaves), range(max(g.level_nodes))
        self.tree, self.member, self.stamp = range(g.lane_trees), range(g.lane_capacity), range(c.BLOCK)
        self.forest_member = range(g.members)
        self.slot_address = range(g.lane_trees * g.slots)
        self.counters_address = range(len(self.slot_address) * g.classes)
        self.slot_weight = range(c.MAX_SLOT_WEIGHT + 1)
        self.choices = self.row("slots")["choices"].shape

        # The state bus carries words to the lanes, and rows inside them. `clear` writes to every region.
        # `store` marks the last word of a row that is written, and `nodes` a level of the trees.
        self.access = _from_widths(self.wire.state_request, valid=1, clear=1, store=1, nodes=1)
        self.widest_row = max(sum(region.widths) for region in self.state.regions.values())
        place = {name: self.state.address_widths[name] for name in ("row", "region")}
        self.row_access = struct(data=self.widest_row, **place, member=self.member, valid=1, write=1, clear=1)
        self.activity = len(Activity)  # a bit for each

        # What stays the same for all of a sample's visits, and the sample as a lane receives it.
        self.features = struct(codes=vector(g.feature_bits), now=c.CLOCK_BITS)
        self.job = struct(features=self.features, label=label, learn=1, recency=1)

        self.node = self.row(f"level{g.depth - 1}")  # the widest

        # What travels down a lane's pipeline: a sample's visit to a tree, or a token that rewrites one.
        self.op = struct(
            tree=self.tree,
            level=range(g.depth + 1),  # the node that a visit has reached, or that a token writes
            index=node,
            node=self.node,  # the last that it read, or what it writes
            label=label,
            # Visits
            visit=1,
            learn=1,
            recency=1,
            voting=1,
            **({"scored": 1} if g.reuse else {}),  # learning, or a candidate's
            first=1,  # of the sample's visits
            last=1,  # of its voting visits
            # Tokens
            store=1,  # write the node
            wipe=1,  # on every level
            branch=1,  # it is a leaf that becomes a test
            plant=1,  # it is a new leaf
            reset=1,  # and the root of a new tree
            forget=1,  # empty the member's window
        )

        self.probabilities = self.row("leaves")["probabilities"].shape
        self.vote = struct(probabilities=self.probabilities, weight=range(c.VOTE_WEIGHTS.max() + 1))
        self.lane_scores = vector([(c.FULL_VOTE * g.lane_capacity).bit_length()] * g.classes)

        # Inside the training engine
        self.draw = struct(weight=range(c.MAX_WEIGHT + 1), coin=1, choices=self.choices)
        self.room = struct(any=1, pair=range(len(node) // 2), leaf=leaf)  # for the children of a split
        self.order = struct(  # from a slot to its statistics
            slot=self.slot_address,
            counters=self.counters_address,
            choices=self.choices,
            take=g.group_tests,  # one bit for each row of thresholds
            count=1,
            present=1,
            weight=range(c.MAX_WEIGHT + 1),
        )
        self.candidate = struct(  # a leaf that may be split
            tree=self.tree,
            raised=self.stamp,
            level=range(g.depth),
            index=node,
            leaf=leaf,
            room=self.room,
            choices=self.choices,
        )
        self.evaluation = struct(first_row=self.counters_address, present=g.classes, weight=self.slot_weight)
        self.trial = struct(valid=1, candidate=self.candidate, evaluation=self.evaluation)
        self.counters = self.row("statistics")["counters"].shape
        thresholds = vector([bits for bits in g.group_bits for _ in range(g.group_tests)])
        self.spare_ports = wiring.Signature(
            {
                "counters": _spare_port(len(self.counters_address), self.counters, self.external),
                "thresholds": _spare_port(len(self.slot_address), thresholds),
            }
        )

        # Between the lanes and a store in external memory. A row is `blank` if it counts from zero.
        change = {"write": 1, "blank": 1}
        self.update = struct(
            address=self.counters_address, **change, weight=range(c.MAX_WEIGHT + 1), passed=g.tests
        )
        self.store_port = wiring.Signature(
            {"updates": Out(stream.Signature(self.update)), "arrived": In(1), "row": In(self.counters)}
        )
        # The store's clients are the lanes and then the state port, which wants one word of the row.
        asker = {"client": range(g.lanes + 1), "word": range(self.state["statistics"].words)}
        self.store_access = struct(address=range(self.banks.rows), **change, addend=self.counters, **asker)
        self.store_answer = struct(valid=1, write=1, row=self.counters, **asker)

        # Inside the split engine, which scores `split_width` tests in each pass over a class
        self.split_width = min(spec.hardware.split_width, 2 ** index_bits(g.tests))
        self.split_passes = -(-g.tests // self.split_width)
        self.beat = struct(
            valid=1,
            number=range(self.split_passes),
            final=1,  # after its classes, when `total` is the slot's weight
            label=label,
            total=self.slot_weight,
        )
        self.score = struct(entropy=signed(int(c.N_LOG_N[-1]).bit_length() + 1), left=label, right=label)
        self.outcome = struct(split=1, test=range(g.tests), left=label, right=label)

        # Inside ADWIN
        window = self.row("windows")
        sums = ("blocks", "errors", "recent_blocks", "recent_errors")
        self.cut = struct(**{name: window[name].shape for name in sums})
        self.step = struct(member=self.member, active=1, tested=1, judge=1, current=1)

        # Decisions, on their way back to forest management
        self.decision = struct(valid=1, tree=self.tree, raised=self.stamp, split=self.row("splits"))
        self.undecided = struct(valid=1, raised=self.stamp)  # the oldest trial still in the split engine
        self.verdict = struct(valid=1, member=self.member, verdict=self.row("verdicts"))

    def row(self, region: str) -> data.StructLayout:
        fields = self.state[region].fields
        return struct(**{f.name: vector(f.widths) if f.is_vector else f.values for f in fields})

    def leaf_of(self, op: data.View) -> Any:
        return op.node.value[: index_bits(self.geometry.leaves)]

    def member_of(self, tree: Any) -> Any:
        if self.geometry.reuse:
            return select(tree, [number // 3 for number in self.tree])
        return tree[self.side_bits :]

    def tree_of(self, side: Any, member: Any) -> Any:
        side = side[: self.side_bits]
        return times(member, 3) + side if self.geometry.reuse else Cat(side, member)
