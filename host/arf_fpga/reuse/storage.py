"""The pool as words, which follow the core's image in a forest's state.

They are the length of a JSON record, that record, and then the trees in the order of their numbers.
"""

import json
from dataclasses import asdict
from functools import cache
from math import isfinite

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError

from arf_fpga.reuse.exchange import Memory
from arf_fpga.reuse.trees import Tree
from arf_hdl.constants import BLOCK
from arf_hdl.errors import ArfError
from arf_hdl.spec import Learner
from arf_hdl.state.layout import StateLayout


@cache
def _records() -> TypeAdapter[Memory]:
    return TypeAdapter(Memory)


def pack_pool(memory: Memory, trees: dict[int, Tree]) -> NDArray[np.uint32]:
    text = json.dumps(asdict(memory), default=sorted).encode()  # equal sets give equal words
    record = np.frombuffer(text + b" " * (-len(text) % 4), "<u4")
    parts = [part for number in sorted(trees) for part in trees[number].words.values()]
    return np.concatenate([np.array([len(record)], np.uint32), record, *parts], dtype=np.uint32)


def unpack_pool(
    words: NDArray[np.uint32], learner: Learner, layout: StateLayout
) -> tuple[Memory, dict[int, Tree]]:
    if not len(words):
        raise ArfError("the state lacks its pool, which a forest with reuse = true needs")
    try:
        record, words = np.split(words[1:], [words[0]])
        memory = _records().validate_json(record.astype("<u4").tobytes(), strict=True)
        trees = {}
        for number in sorted(number for state in memory.catalogue.states for number in state.trees):
            trees[number] = Tree.first_in(layout, words)
            words = words[trees[number].size :]
        priced = memory.row_words.keys() == layout.regions.keys()
        if len(words) or not priced or not _is_consistent(memory, learner):
            raise ValueError("its parts contradict each other")
    except ValueError as error:
        problem = "its record is not valid" if isinstance(error, ValidationError) else error
        raise ArfError(f"the pool does not fit this forest: {problem}") from None
    return memory, trees


def _is_consistent(memory: Memory, learner: Learner) -> bool:
    catalogue, search = memory.catalogue, memory.search
    trees = [number for state in catalogue.states for number in state.trees]
    states = {state.number for state in catalogue.states}
    owners = {number: state.number for state in catalogue.states for number in state.trees}
    return (
        len(catalogue.voting) == len(memory.sides) == len(memory.warned) == learner.trees
        and set(memory.sides) <= {0, 1, 2}
        and memory.troubled <= set(range(learner.trees))
        and isfinite(memory.credit)
        and len(owners) == len(trees)
        and all(
            0 < len(state.trees) <= learner.trees and 0 <= state.accuracy <= 1 for state in catalogue.states
        )
        and max(*catalogue.voting, *trees, *states, -1) < catalogue.numbers
        and memory.now < memory.due
        and (memory.due - Memory.fresh(learner).due) % BLOCK == 0
        and 0 <= memory.usual_skill <= 1
        and (
            search is None
            or (
                {*search.untried, *search.probed} <= states
                and search.match in (None, *search.probed)
                and search.rounds >= 0
                and search.candidates.keys() <= set(range(learner.trees))
                and all(owners.get(number) in search.probed for number in search.candidates.values())
            )
        )
    )
