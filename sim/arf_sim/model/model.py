"""The golden model behind the interface that every backend has."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from numpy.typing import NDArray

from arf_hdl.geometry import Geometry
from arf_hdl.samples import Results, Samples
from arf_hdl.spec import Spec
from arf_hdl.state.layout import Fields, RowNumbers, StateLayout
from arf_sim.model.broadcast import broadcast
from arf_sim.model.forest import process
from arf_sim.model.state import Array, Event, copy_state, fresh_state, load_image, settings, to_image, views

_BLOCK_ROWS = 4096  # every member reads a block while it is in the cache
_VISITS_A_THREAD = 50_000  # fewer do not pay for starting one


class Model:
    """A forest in software, equal to the gateware bit for bit.

    Large batches are shared among `NUMBA_NUM_THREADS` threads, all cores by default, with the same results.
    """

    def __init__(self, spec: Spec) -> None:
        self.geometry = Geometry(spec)
        self.layout = StateLayout(self.geometry)
        self.settings = settings(self.geometry)
        self.state = fresh_state(self.geometry, self.layout)
        self._arrays: dict[str, dict[str, Array]] = {}
        nothing = np.empty(0, np.uint8)
        # Loads the compiled code now, so that the first real call does not.
        self.process(Samples(np.empty((0, len(spec.features)), np.uint32), nothing, nothing))

    def process(self, samples: Samples) -> Results:
        g, count = self.geometry, len(samples.modes)
        samples.check(len(g.input_bits))
        codes = np.require(samples.codes, np.uint32, ["C", "W"])
        labels, modes = np.array(samples.labels, np.uint8), np.array(samples.modes, np.uint8)
        features, stamps = np.empty((count, g.features), np.uint32), np.empty(count, np.int64)
        broadcast(self.settings, self.state, codes, labels, modes, features, stamps)

        def votes(members: NDArray[np.int64]) -> NDArray[np.uint32]:
            scores = np.zeros((count, g.classes), np.uint32)
            for start in range(0, count or 1, _BLOCK_ROWS):
                block = [
                    array[start : start + _BLOCK_ROWS] for array in (features, labels, modes, stamps, scores)
                ]
                process(self.settings, self.state, members, *block)
            return scores

        members = np.arange(g.members)
        threads = min(numba.config.NUMBA_NUM_THREADS, g.members, count * g.members // _VISITS_A_THREAD)
        if threads > 1:
            with ThreadPoolExecutor(threads) as pool:
                scores = np.add.reduce(
                    list(pool.map(votes, np.array_split(members, threads))), dtype=np.uint32
                )
        else:
            scores = votes(members)
        scores = scores[samples.predicts]
        return Results(scores.argmax(axis=1).astype(np.uint8), scores)

    def grow(self, spec: Spec) -> None:
        """Become the forest that has had `spec`, which differs only in more spare codes, from the start."""
        larger = Model(spec)
        copy_state(self.state, self.geometry, larger.state, larger.geometry)
        vars(self).update(vars(larger))

    def drift_counts(self) -> tuple[int, int]:
        """Warnings and drifts so far, over all members."""
        return int(self.state.alarms["warnings"].sum()), int(self.state.alarms["drifts"].sum())

    def event_counts(self) -> dict[Event, int]:
        return dict(zip(Event, self.state.events.sum(axis=0).tolist(), strict=True))

    def read_state(self) -> NDArray[np.uint32]:
        return to_image(self.state, self.geometry, self.layout)

    def write_state(self, image: NDArray[np.uint32]) -> None:
        self.layout.check(image)
        load_image(self.state, self.geometry, self.layout, image)

    def read_rows(self, wanted: Mapping[str, RowNumbers]) -> dict[str, Fields]:
        found = {}
        for region, rows in wanted.items():
            arrays, at = self._find(region, rows)
            found[region] = {name: array[at].astype(np.int64, copy=False) for name, array in arrays.items()}
        return found

    def write_rows(self, changes: Mapping[str, tuple[RowNumbers, Fields]]) -> None:
        """A field that is left out becomes zero."""
        for region, (rows, fields) in changes.items():
            arrays, at = self._find(region, rows)
            for name, array in arrays.items():
                array[at] = fields.get(name, 0)

    def _find(self, region: str, rows: RowNumbers) -> tuple[dict[str, Array], tuple[Array, ...]]:
        """Each field's array, with a last axis for its elements, and the index of the rows in them."""
        if region not in self._arrays:
            fields = views(self.state, self.geometry, self.layout[region])
            self._arrays[region] = {f.name: view if f.is_vector else view[..., None] for f, view in fields}
        arrays = self._arrays[region]
        return arrays, np.unravel_index(rows, next(iter(arrays.values())).shape[:-1])
