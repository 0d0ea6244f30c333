import pytest

from arf_fpga.backends import open_backend
from arf_hdl.errors import ArfError
from tiny_forest import SPEC


def test_options_belong_to_their_backend():
    with pytest.raises(ArfError) as refusal:
        open_backend("model", SPEC, port="x")
    assert str(refusal.value) == "the model backend takes no port; leave it out, or choose the serial backend"
    with pytest.raises(ArfError, match=r"takes no speed; leave it out$"):
        open_backend("serial", SPEC, port="x", speed=1)
    assert open_backend("model", SPEC, port=None, scores=False).drift_counts() == (0, 0)
