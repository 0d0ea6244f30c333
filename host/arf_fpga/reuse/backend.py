"""Any backend, with a pool beside it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from arf_fpga.reuse.exchange import Exchange, Memory
from arf_fpga.reuse.port import Port
from arf_fpga.reuse.storage import pack_pool, unpack_pool
from arf_fpga.reuse.trees import Tree
from arf_hdl.errors import ArfError, BoardReset
from arf_hdl.geometry import Geometry
from arf_hdl.samples import Mode, Results, Samples
from arf_hdl.spec import Spec
from arf_hdl.state.layout import StateLayout

_LEARN = int(Mode.LEARN)


class Reusing:
    """Stops the `core` at points that the number of learnt samples fixes, and exchanges trees with it.

    So results depend neither on the backend, nor on how the samples are cut into calls. The state is the
    core's image, followed by the pool.
    """

    def __init__(self, core: Any, spec: Spec) -> None:
        self.core = core
        self.step_rows = getattr(core, "step_rows", None)
        self._geometry = Geometry(spec)
        self._restore(Memory.fresh(spec.learner), {})

    def process(self, samples: Samples) -> Results:
        samples.check(len(self._geometry.input_bits))
        memory, parts = self._exchange.memory, []
        learnt = np.flatnonzero((samples.modes & _LEARN != 0) & (samples.labels < self._geometry.classes))
        start, first = 0, memory.now
        with self._in_step():
            if not len(learnt):  # which changes nothing, so it may be interrupted, or shared by threads
                return self.core.process(samples)
            self._cut_short = True
            while memory.due <= first + len(learnt):
                stop = learnt[memory.due - first - 1] + 1
                parts.append(self.core.process(samples.part(start, stop)))
                start, memory.now = stop, memory.due
                self._exchange.run()
            if start < len(samples.modes):
                parts.append(self.core.process(samples.part(start)))
            memory.now, self._cut_short = first + len(learnt), False
        return parts[0] if len(parts) == 1 else Results(*map(np.concatenate, zip(*parts, strict=True)))

    def count_learnt(self) -> None:
        """The core has learnt one sample without `process`, by a quicker way."""
        memory = self._exchange.memory
        memory.now += 1
        if memory.now >= memory.due or self._cut_short:
            with self._in_step():
                self._cut_short = True
                self._exchange.run()
                self._cut_short = False

    def drift_counts(self) -> tuple[int, int]:
        with self._sharing_its_fate():
            return self.core.drift_counts()

    def pool_figures(self) -> dict[str, Any]:
        memory = self._exchange.memory
        return {
            "reuse_rate": memory.reused / max(memory.reused + memory.promoted, 1),
            "reused_trees": memory.reused,
            "pool_trees": len(self._exchange.pool.trees),
            "pool_states": len(memory.catalogue.states),
        }

    def read_state(self) -> NDArray[np.uint32]:
        with self._in_step():
            image = self.core.read_state()
        return np.concatenate([image, pack_pool(self._exchange.memory, self._exchange.pool.trees)])

    def write_state(self, words: NDArray[np.uint32]) -> None:
        layout = self._exchange.port.layout
        pool = unpack_pool(words[layout.size :].copy(), self._geometry.spec.learner, layout)
        with self._sharing_its_fate():
            self.core.write_state(words[: layout.size])
        self._restore(*pool)

    def grow(self, spec: Spec) -> None:
        """With the core, to more classes or wider codes."""
        with self._in_step():
            self.core.grow(spec)
        self._geometry, before = Geometry(spec), self._exchange
        layouts = before.port.layout, StateLayout(self._geometry)
        self._restore(
            before.memory, {number: tree.moved(*layouts) for number, tree in before.pool.trees.items()}
        )

    def close(self) -> None:
        if isinstance(self.core, AbstractContextManager):
            self.core.__exit__(None, None, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _restore(self, memory: Memory, trees: dict[int, Tree]) -> None:
        self._exchange = Exchange(self._geometry.spec.learner, Port(self.core, self._geometry), memory, trees)
        self._cut_short = False

    def _in_step(self) -> AbstractContextManager[None]:
        if self._cut_short:
            raise ArfError(
                "a call was cut short, so the forest and its pool are out of step; load a checkpoint"
            )
        return self._sharing_its_fate()

    @contextmanager
    def _sharing_its_fate(self) -> Iterator[None]:
        """A board that was reset holds a fresh forest, and that has an empty pool."""
        try:
            yield
        except BoardReset:
            self._restore(Memory.fresh(self._geometry.spec.learner), {})
            raise
