"""The model's arrays, and their image in the layout that the state port uses."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_hdl import constants as c
from arf_hdl.geometry import Geometry, index_bits
from arf_hdl.state.layout import StateLayout
from arf_hdl.state.regions import Field, Region

Array = NDArray[Any]
Record = Any  # one row of a region, with its fields as attributes


class Event(IntEnum):
    """What the model counts, so that a test can tell which paths a stream reached."""

    SPLIT = 0
    FULL_LEVEL = 1
    TAKEOVER = 2
    CANCELLED_SPLIT = 3
    PROMOTION = 4
    RESTART = 5
    EXPIRY = 6
    FORGETTING = 7


class Settings(NamedTuple):
    """What the compiled functions need of a specification."""

    sides: int
    reuse: bool
    groups: int
    group_tests: int
    slot_bits: int
    grace: int
    hard_votes: bool
    depth: int
    delay: int
    key: int
    draw_bits: int
    level_starts: Array  # where each level begins in a tree's nodes, and where the last one ends
    reach: Array  # [feature]: how far below a threshold a value may be and still pass
    masks: Array  # [input]
    signs: Array  # [input]
    summarised: Array
    majority_starts: Array  # where each summarised input's values begin in `majorities`
    poisson_weights: Array
    split_bounds: Array
    warning_terms: Array
    drift_terms: Array


class State(NamedTuple):
    """A record array for each region of the state layout, and a plain array for each vector field."""

    clock: Array
    majorities: Array  # [value]: the summarised inputs end to end
    roles: Array  # [member]
    verdicts: Array  # [member]
    schedule: Array  # [tree]
    splits: Array  # [tree]
    nodes: Array  # [tree, node]: the levels end to end
    leaves: Array  # [tree, leaf]
    probabilities: Array  # [tree, leaf, class]
    standing: Array  # [tree]
    agreement: Array  # [tree]
    answers: Array  # [tree, class]
    labels: Array  # [tree, class]
    generators: Array  # [tree]
    growth: Array  # [tree]
    pairs: Array  # [tree, level of the parent]
    winners: Array  # [member, group]
    trials: Array  # [tree]
    slots: Array  # [tree, slot]
    present: Array  # [tree, slot, class]
    choices: Array  # [tree, slot, group]
    thresholds: Array  # [tree, slot, test]
    counters: Array  # [tree, slot, class, test]
    windows: Array  # [member]
    rings: Array  # [member, row]
    buckets: Array  # [member, row, bucket]
    alarms: Array  # [member]
    events: Array  # [member, Event]; not part of the image


def settings(g: Geometry) -> Settings:
    learner = g.spec.learner
    return Settings(
        sides=g.sides,
        reuse=g.reuse,
        groups=g.groups,
        group_tests=g.group_tests,
        slot_bits=index_bits(g.slots),
        grace=learner.grace,
        hard_votes=learner.hard_votes,
        depth=g.depth,
        delay=g.delay,
        key=c.generator_key(learner.seed),
        draw_bits=g.draw_bits,
        level_starts=np.cumsum([0, *g.level_nodes]),
        reach=np.array([2**32 * ordered for ordered in g.ordered], np.uint64),
        masks=np.array([2**bits - 1 for bits in g.input_bits], np.uint32),
        signs=np.array(g.sign_bits, np.uint32),
        summarised=np.array(g.summarised, np.int64),
        majority_starts=_majority_starts(g),
        poisson_weights=c.poisson_weights(learner.poisson_mean),
        split_bounds=g.split_bounds,
        warning_terms=c.cut_terms(learner.warning_delta),
        drift_terms=c.cut_terms(learner.drift_delta),
    )


def _majority_starts(g: Geometry) -> Array:
    return np.cumsum([0, *(2 ** g.input_bits[number] for number in g.summarised)])


def fresh_state(g: Geometry, layout: StateLayout) -> State:
    def named(fields: list[str], *shape: int) -> Array:
        # One type for every specification, so that the model is compiled only once.
        return np.zeros(shape, [(name, np.int64) for name in fields])

    def records(region: str, *shape: int) -> Array:
        return named([field.name for field in layout[region].fields if not field.is_vector], *shape)

    members, trees = g.members, g.members * g.sides
    return State(
        clock=records("clock", 1),
        majorities=named(["leader", "lead"], _majority_starts(g)[-1]),
        roles=named(["side", "background", "turned", "candidate"], members),
        verdicts=records("verdicts", members),
        schedule=records("schedule", trees),
        splits=records("splits", trees),
        nodes=records("level0", trees, sum(g.level_nodes)),
        leaves=records("leaves", trees, g.leaves),
        probabilities=np.zeros((trees, g.leaves, g.classes), np.uint8),
        standing=records("standing", trees),
        agreement=named(["hits"], trees),
        answers=np.zeros((trees, g.classes), np.uint8),
        labels=np.zeros((trees, g.classes), np.uint8),
        generators=records("generators", trees),
        growth=records("growth", trees),
        pairs=np.zeros((trees, g.depth), np.int64),
        winners=np.zeros((members, g.groups), np.int64),
        trials=records("trials", trees),
        slots=records("slots", trees, g.slots),
        present=np.zeros((trees, g.slots, g.classes), np.uint8),
        choices=np.zeros((trees, g.slots, g.groups), np.int16),
        thresholds=np.zeros((trees, g.slots, g.tests), np.uint32),
        counters=np.zeros((trees, g.slots, g.classes, g.tests + 1), np.uint8),
        windows=records("windows", members),
        rings=records("rings", members, c.WINDOW_ROWS),
        buckets=np.zeros((members, c.WINDOW_ROWS, c.ROW_BUCKETS), np.int64),
        alarms=records("alarms", members),
        events=np.zeros((members, len(Event)), np.int64),
    )


def copy_state(state: State, g: Geometry, fresh: State, larger: Geometry) -> None:
    """Into a fresh state with more classes or wider codes. What belongs to unused codes is all zero."""
    for name in State._fields:
        if name != "majorities":
            array = getattr(state, name)
            getattr(fresh, name)[tuple(map(slice, array.shape))] = array
    tables = np.split(state.majorities, _majority_starts(g)[1:-1])
    for start, table in zip(_majority_starts(larger), tables, strict=False):
        fresh.majorities[start : start + len(table)] = table


def views(state: State, g: Geometry, region: Region) -> Iterator[tuple[Field, Array]]:
    """Each field of a region, and the part of the arrays that holds it."""
    kind = region.name.rstrip("0123456789")
    number = int(region.name.removeprefix(kind) or 0)
    for field in region.fields:
        if kind == "level":
            start = sum(g.level_nodes[:number])
            yield field, state.nodes[field.name][:, start : start + g.level_nodes[number]]
        elif kind == "majorities":
            start, stop = _majority_starts(g)[number : number + 2]
            yield field, state.majorities[field.name][start:stop]
        elif kind == "thresholds":
            yield field, state.thresholds[..., number :: g.group_tests]
        elif field.is_vector:
            yield field, getattr(state, field.name)
        else:
            yield field, getattr(state, kind)[field.name]


def to_image(state: State, g: Geometry, layout: StateLayout) -> NDArray[np.uint32]:
    parts = []
    for name, region in layout.regions.items():
        fields = {field.name: view.reshape(-1, len(field.ranges)) for field, view in views(state, g, region)}
        parts.append(layout.encode(name, fields))
    return np.concatenate(parts)


def load_image(state: State, g: Geometry, layout: StateLayout, image: NDArray[np.uint32]) -> None:
    for name, words in layout.split(image).items():
        values = layout.decode(name, words)
        for field, view in views(state, g, layout[name]):
            view[...] = values[field.name].reshape(view.shape)
