# amaranth: UnusedElaboratable=no
import pytest

from arf_boards.link.ring import Ring


@pytest.mark.parametrize("size", [0, 24, 256])
def test_a_size_that_the_offsets_cannot_serve_is_refused(size):
    with pytest.raises(ValueError, match=f"power of two .*, not {size}"):
        Ring(size, offset_bits=8)
