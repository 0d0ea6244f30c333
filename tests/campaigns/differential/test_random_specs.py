"""The Verilog against the model, on random specifications under random stalls."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, assume, given, seed, settings
from hypothesis import strategies as st

from arf_fpga.backends import open_backend
from arf_hdl.geometry import Geometry
from arf_hdl.spec import Label, NumericFeature, Spec, configure
from arf_hdl.state.layout import StateLayout
from campaigns.differential.specs import COMPACT_FORM, FORMS, names, specs
from campaigns.differential.stalling import add_stalls
from campaigns.differential.streams import random_stream
from sim.core.scenario import part

ROWS = 7000
LONG_SEEDS, LONG_EXAMPLES = range(1, 11), 22


def compare(spec, stream_seed):
    """The forest moves to a second core half way, whose memories start with other contents."""
    samples, layout = random_stream(spec, ROWS, stream_seed), StateLayout(Geometry(spec))
    model, core = open_backend("model", spec), open_backend("rtl", spec)
    cuts = sorted(np.random.default_rng(stream_seed).integers(0, ROWS, 3))
    for start, stop in pairwise([0, *cuts, ROWS]):
        found, expected = (backend.process(part(samples, start, stop)) for backend in (core, model))
        np.testing.assert_array_equal(found.scores, expected.scores)
        np.testing.assert_array_equal(found.classes, expected.classes)
        image, wanted = core.read_state(), model.read_state()
        assert layout.first_difference(image[: layout.size], wanted[: layout.size]) is None
        np.testing.assert_array_equal(image, wanted)  # with any pool of trees
        if stop == cuts[1]:
            core = open_backend("rtl", spec)
            core.write_state(image)
    assert core.drift_counts() == model.drift_counts()


def differences(spec, other):
    return len({*spec.learner, *spec.hardware} - {*other.learner, *other.hardware})


def run(monkeypatch, first_seed, examples, forms=FORMS):
    add_stalls(monkeypatch)
    met = []

    # Shrinking would compile a design for each step.
    @seed(first_seed)
    @settings(
        max_examples=examples,
        phases=[Phase.generate],
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(specs(forms), st.integers(0, 2**16))
    def check(spec, stream_seed):
        assume(all(differences(spec, other) >= 3 for other in met))  # Hypothesis repeats itself
        compare(spec, stream_seed)
        met.append(spec)  # only now, so that Hypothesis can repeat a failure

    check()
    assert len(met) == examples


def test_a_few(monkeypatch):
    run(monkeypatch, 0, 3)


@pytest.mark.campaign
@pytest.mark.parametrize("first_seed", LONG_SEEDS)
def test_many(monkeypatch, first_seed):
    run(monkeypatch, first_seed, LONG_EXAMPLES)


@pytest.mark.campaign
def test_many_compact_cores(monkeypatch):
    """Their timing is their own, and few of the others are compact."""
    run(monkeypatch, 0, LONG_EXAMPLES, COMPACT_FORM)


@pytest.mark.campaign
@pytest.mark.parametrize(("features", "classes", "trees"), [(500, 2, 3), (4, 256, 3), (4, 2, 300)])
def test_large_shapes(monkeypatch, features, classes, trees):
    add_stalls(monkeypatch)
    columns = tuple(NumericFeature(name=f"x{n}") for n in range(features))
    spec = Spec(features=columns, label=Label(name="y", classes=names(classes)))
    compare(configure(spec, trees=trees, depth=5, leaves=16, slots=4), 0)
