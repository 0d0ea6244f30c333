"""The golden model behind the interface that every backend has."""

import numpy as np
from numpy.typing import NDArray

from arf_hdl.geometry import Geometry
from arf_hdl.samples import Results, Samples
from arf_hdl.spec import Spec
from arf_hdl.state_layout import StateLayout

from .forest import process
from .state import Event, fresh_state, load_image, settings, to_image


class Model:
    """A forest in software, equal to the gateware bit for bit."""

    def __init__(self, spec: Spec) -> None:
        self.geometry = Geometry(spec)
        self.layout = StateLayout(self.geometry)
        self.settings = settings(self.geometry)
        self.state = fresh_state(self.geometry, self.layout)
        self._masks = np.array([2**feature.bits - 1 for feature in spec.features], np.uint32)
        # Flipping the sign bit makes two's complement compare like an unsigned number.
        self._signs = np.array([feature.signed << feature.bits - 1 for feature in spec.features], np.uint32)
        nothing = np.empty(0, np.uint8)
        self.process(
            Samples(np.empty((0, len(spec.features)), np.uint32), nothing, nothing)
        )  # loads the code

    def process(self, samples: Samples) -> Results:
        samples.check(self.geometry.features)
        codes = np.ascontiguousarray(samples.codes & self._masks ^ self._signs, np.uint32)
        labels, modes = np.array(samples.labels, np.uint8), np.array(samples.modes, np.uint8)
        scores = np.zeros((len(codes), self.geometry.classes), np.uint32)
        process(self.settings, self.state, codes, labels, modes, scores)
        scores = scores[samples.predicts]
        return Results(scores.argmax(axis=1).astype(np.uint8), scores)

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
