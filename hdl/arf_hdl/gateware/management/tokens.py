"""The ops that carry out a split or a verdict."""

from amaranth import Cat, Mux, Value
from amaranth.lib import data

from arf_hdl.constants import Action
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.management.roles import side_of
from arf_hdl.gateware.parts.logic import pack, replace


def parent_token(layouts: Layouts, tree: Value, split: data.View) -> data.View:
    test = {"branch": 1, "feature": split.feature, "value": split.threshold, "pair": split.pair}
    place = {"tree": tree, "level": split.level, "index": split.index}
    return pack(layouts.op, place | {"node": pack(layouts.node, test), "store": 1, "branch": 1})


def child_token(layouts: Layouts, tree: Value, split: data.View, right: Value) -> data.View:
    place = {"tree": tree, "level": split.level + 1, "index": Cat(right, split.pair)}
    leaf = pack(layouts.node, {"value": Mux(right, split.right_leaf, split.left_leaf)})
    label = Mux(right, split.right_label, split.left_label)
    return pack(layouts.op, place | {"node": leaf, "label": label, "store": 1, "plant": 1})


def verdict_token(layouts: Layouts, member: Value, verdict: data.View, roles: data.View) -> data.View:
    start = verdict.action == Action.START
    reset = start | (verdict.action == Action.RESTART)
    tree = layouts.tree_of(side_of(roles, start), member)
    flags = dict.fromkeys(("store", "plant", "reset"), reset)
    return pack(layouts.op, flags | {"tree": tree, "forget": verdict.forget})


def roles_after(verdict: data.View, roles: data.View) -> data.View:
    start, drop, promote = (
        verdict.action == action for action in (Action.START, Action.DROP, Action.PROMOTE)
    )
    background = start | roles.background & ~drop & ~promote
    turned = {"turned": roles.turned ^ promote} if len(roles.side) == 2 else {}
    return replace(roles, side=side_of(roles, promote), background=background, **turned)
