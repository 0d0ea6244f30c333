# amaranth: UnusedElaboratable=no

import pytest

from arf_hdl.errors import ArfError
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.vote_collection import VoteCollection
from arf_hdl.geometry import Geometry
from arf_hdl.spec import BinaryFeature, Label, Spec, configure
from arf_hdl.state.layout import StateLayout

MANY_CLASSES = Spec(
    features=(BinaryFeature(name="x"),), label=Label(name="y", classes=tuple(map(str, range(256))))
)


def test_a_forest_whose_state_is_too_large_is_refused_before_it_is_allocated():
    spec = configure(MANY_CLASSES, "large", trees=1024, leaves=16384, level_nodes=4096)
    with pytest.raises(ArfError, match=r"lower learner\.trees"):
        StateLayout(Geometry(spec))


def test_a_sample_that_is_too_wide_is_refused():
    features = "".join(f'[[features]]\nname = "x{n}"\nkind = "integer"\nbits = 32\n' for n in range(1025))
    with pytest.raises(ArfError, match="features: their codes take 32,800 bits"):
        Spec.from_toml(f'format = 1\n[label]\nname = "y"\nclasses = ["a", "b"]\n{features}')


def test_the_scores_of_many_lanes_may_exceed_the_widest_signal():
    votes = VoteCollection(Layouts(configure(MANY_CLASSES, "fast")))
    assert sum(len(scores.as_value()) for scores in votes.scores) > 2**16
