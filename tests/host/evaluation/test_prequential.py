"""A backend is checked against a reference, in its results and its state."""

import pytest

from arf_fpga import ArfError, infer_spec
from arf_fpga.coding.encoding import Encoder
from arf_fpga.data.streams.source import SyntheticStream
from arf_fpga.evaluation.prequential import Evaluation
from arf_sim.model import Model


class WrongScore(Model):
    def process(self, samples):
        results = super().process(samples)
        results.scores[7:8, 0] += 1
        return results


class WrongState(Model):
    def read_state(self):
        words = super().read_state().copy()
        words[0] ^= 1
        return words


@pytest.fixture(scope="module")
def spec():
    return infer_spec("agrawal-abrupt-2", trees=2)


def check(spec, backend):
    evaluation = Evaluation(spec, backend(spec), reference=Model(spec))
    list(evaluation.run(Encoder(spec).read(SyntheticStream("agrawal-abrupt-2", 0), 5000)))
    return evaluation.summary()


def test_equal_backends_pass_the_check(spec):
    assert check(spec, Model)["samples"] == 5000


@pytest.mark.parametrize(
    ("backend", "message"),
    [(WrongScore, "row 7 differs"), (WrongState, "region clock, member 0, row 0, word 0 is")],
)
def test_any_difference_fails_the_check(spec, backend, message):
    with pytest.raises(ArfError, match=message):
        check(spec, backend)
