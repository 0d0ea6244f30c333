# amaranth: UnusedElaboratable=no
"""What a board says about itself, and the size of its buffers."""

import pytest

from arf_boards.link.protocol import MAX_BUFFER_BYTES, Identity, Items
from arf_boards.link.ring import Ring
from arf_hdl.errors import ArfError
from arf_hdl.geometry import Geometry
from arf_hdl.spec import IntegerFeature, Label, NumericFeature, Spec, configure
from tiny_forest import FEATURES, SPEC


def test_the_hash_follows_the_meaning_and_not_the_layout():
    def changed(**fields):
        return Spec(**dict(SPEC) | fields)

    others = [
        SPEC,
        configure(SPEC, seed=1),
        configure(SPEC, drift_delta=0.00011),
        changed(features=(NumericFeature(name="x", center=0.5), *FEATURES[1:])),
        changed(features=(FEATURES[1], FEATURES[0], *FEATURES[2:])),
        changed(label=Label(name="label", classes=("b", "a", "c"))),
    ]
    assert len({Identity.of(spec).specification for spec in others}) == len(others)
    for same in (
        configure(SPEC, lanes=2, tag_bits=0),
        changed(ignore=("id",)),
        Spec.from_toml(SPEC.to_toml()),
    ):
        assert Identity.of(same).specification == Identity.of(SPEC).specification


def test_an_identity_of_another_version_is_refused():
    identity = Identity.of(configure(SPEC, trees=256, lanes=256), MAX_BUFFER_BYTES)
    assert Identity.unpack(identity.pack()) == identity
    for other in (identity._replace(version=2).pack(), identity.pack()[:-1], b""):
        with pytest.raises(ArfError, match="another version of the protocol"):
            Identity.unpack(other)


def test_buffers_grow_for_the_widest_sample_and_result():
    widest = tuple(IntegerFeature(name=f"x{n}", bits=32) for n in range(1024))
    many = Label(name="label", classes=tuple(map(str, range(256))))
    assert Items(Geometry(SPEC)).buffer_bytes(256) == 256
    assert Items(Geometry(Spec(features=widest, label=many))).buffer_bytes(256) == MAX_BUFFER_BYTES
    assert Items(Geometry(Spec(features=FEATURES, label=many))).buffer_bytes(256) == 1024  # 449 bytes
    with pytest.raises(ArfError, match="power of two from 256 to 16384, not 1000"):
        Items(Geometry(SPEC)).buffer_bytes(1000)


@pytest.mark.parametrize("size", [0, 24, 256])
def test_a_buffer_that_the_offsets_cannot_serve_is_refused(size):
    with pytest.raises(ValueError, match=f"power of two .*, not {size}"):
        Ring(size, offset_bits=8)
