"""Random specifications, small enough to compile in seconds."""

from hypothesis import strategies as st

from arf_hdl.spec import (
    BinaryFeature,
    IntegerFeature,
    Label,
    NominalFeature,
    NumericFeature,
    Spec,
    configure,
)


def one_of(*values):
    return st.sampled_from(values)


def names(count):
    return tuple(map(str, range(count)))


BINARY = st.just((BinaryFeature, {}))
ANY_KIND = st.one_of(
    st.just((NumericFeature, {})),
    BINARY,
    one_of(1, 2, 3, 7, 16, 17, 40).map(lambda count: (NominalFeature, {"values": names(count)})),
    st.fixed_dictionaries({"bits": one_of(1, 2, 5, 12, 31, 32), "signed": st.booleans()}).map(
        lambda fields: (IntegerFeature, fields)
    ),
)
SETTINGS = {
    "trees": one_of(3, 1, 2, 4, 5, 7, 9, 13),
    "seed": one_of(0, 1, 12345, 2**32 - 1),
    "depth": one_of(3, 1, 2, 4, 5, 7, 9),
    "level_nodes": one_of(4, 2, 8, 32),
    "leaves": one_of(16, 2, 4, 8, 64),
    "slots": one_of(4, 1, 2, 16),
    "tests": one_of(4, 2, 3, 5, 6, 10, 13, 34),
    "poisson_mean": one_of(6.0, 0.7, 1.0, 12.0),
    "grace": one_of(16, 32, 64, 256),
    "split_delta": one_of(0.075, 1e-4, 0.9),
    "hard_votes": one_of(False, False, True),
    "background": one_of(True, True, False),
    "delay": one_of(3, 0, 1, 2, 8, 17, 26, 27, 30, 31),
    "tag_bits": one_of(8, 0, 1, 64),
    "queue": one_of(8, 2, 3, 5, 33),
    "split_width": one_of(2, 4, 8),
    "statistics_banks": one_of(*[0] * 7, 1, 2, 4),
}
ALARMS = one_of((0.01, 1e-4), (0.5, 0.5), (0.9, 1e-9), (1e-3, 1e-5))
REUSE = {"reuse": True, "background": True, "reuse_clocks": 100.0}
COMPACT = {"queue": 1, "lanes": 1, "background": False, "statistics_banks": 0}
FORMS = one_of(*[{}] * 5, REUSE, REUSE, COMPACT)
COMPACT_FORM = one_of(COMPACT)


@st.composite
def specs(draw, forms):
    count = draw(one_of(3, 1, 2, 4, 5, 7, 11, 19))
    kinds = draw(st.lists(draw(one_of(ANY_KIND, ANY_KIND, ANY_KIND, BINARY)), min_size=count, max_size=count))
    features = tuple(kind(name=f"x{n}", **fields) for n, (kind, fields) in enumerate(kinds))
    label = Label(name="y", classes=names(draw(one_of(3, 2, 2, 4, 5, 9))))
    settings = draw(st.fixed_dictionaries(SETTINGS))
    settings["lanes"] = min(draw(one_of(1, 1, 2, 3, 5, 7)), settings["trees"])
    settings["warning_delta"], settings["drift_delta"] = draw(ALARMS)
    return configure(Spec(features=features, label=label), **settings | draw(forms))
