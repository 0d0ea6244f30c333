"""river's Adaptive Random Forest behind the interface of a backend, so that it gets the very same samples."""

from time import perf_counter
from typing import Any

import numpy as np
from river.forest import ARFClassifier

from arf_fpga.evaluation.scheduling import LEARN, PREDICT
from arf_fpga.report.decoding import feature_values
from arf_hdl.samples import Results, Samples
from arf_hdl.spec import Spec


class RiverForest:
    """With as many trees as `spec`, its seed, and otherwise river's defaults. `seconds` are river's own."""

    def __init__(self, spec: Spec) -> None:
        self._features, self._classes = spec.features, len(spec.label.classes)
        self._names = [feature.name for feature in spec.features]
        nominal = [feature.name for feature in spec.features if feature.kind == "nominal"]
        self._forest: Any = ARFClassifier(
            n_models=spec.learner.trees, seed=spec.learner.seed, nominal_attributes=nominal
        )
        self.seconds = 0.0

    def process(self, samples: Samples) -> Results:
        columns = map(feature_values, self._features, samples.codes.T)
        rows = [
            {name: value for name, value in zip(self._names, row, strict=True) if value == value}
            for row in np.column_stack(list(columns)).tolist()
        ]
        classes = []
        start = perf_counter()
        for row, label, mode in zip(rows, samples.labels.tolist(), samples.modes.tolist(), strict=True):
            if mode & PREDICT:
                classes.append(self._forest.predict_one(row) or 0)  # ours too begins with the first class
            if mode & LEARN:
                self._forest.learn_one(row, label)
        self.seconds += perf_counter() - start
        return Results(np.array(classes, np.uint8), np.zeros((len(classes), self._classes), np.uint32))

    def drift_counts(self) -> tuple[int, int]:
        return self._forest.n_warnings_detected(), self._forest.n_drifts_detected()
