"""What a user of either library does with a forest of `tiny_forest.SPEC`."""

import pickle

import numpy as np
import pandas as pd
from river import evaluate, metrics

_RANDOM = np.random.default_rng(0)
X = pd.DataFrame(_RANDOM.normal(size=(90, 2)), columns=["x", "y"])
X["colour"], X["flag"] = _RANDOM.choice(["red", "green", "blue"], 90), _RANDOM.integers(2, size=90)
Y = pd.Series(np.where(X.x > 0, "a", "c"))


def use_every_method(forest):
    """Returns all that came back. The forest is closed, and a copy takes over half way."""
    with forest:
        forest.set_params(passes=3).fit(X[:50], Y[:50]).partial_fit(X[50:70], Y[50:70])
        shares, pickled = forest.predict_proba(X).tolist(), pickle.dumps(forest)
    rows = zip(X[70:].to_dict("records"), Y[70:], strict=True)
    with pickle.loads(pickled) as twin:
        loss = evaluate.progressive_val_score(rows, twin, metrics.CrossEntropy())
        return shares, loss.get(), twin.predict(X).tolist(), twin.backend.read_state().tolist()
