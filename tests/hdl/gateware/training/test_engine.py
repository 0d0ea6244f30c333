from random import Random

import pytest

from arf_hdl import constants as c
from arf_hdl.gateware.layouts import ASSESSED
from arf_hdl.gateware.training import TrainingEngine
from hdl.gateware.harness import BINARY, POISSON_MEAN, Bench, paced, random_codes


@pytest.mark.parametrize("revisit", [2, 5])
def test_a_root_asks_to_split_on_the_feature_that_decides_the_label(revisit):
    layouts, rng = paced(revisit, features=BINARY), Random(0)
    bench = Bench(TrainingEngine(layouts))
    for clock in range(revisit * 2 * c.LAST_CHECKPOINT // round(POISSON_MEAN)):
        now, step = divmod(clock, revisit)
        bench.drive(op=0, missed=clock >= ASSESSED and step == ASSESSED % revisit)
        if step == 0:
            codes = random_codes(rng, layouts)
            op = {"tree": 3, "visit": 1, "first": 1, "learn": 1, "label": 1 + codes[2]}
            bench.drive(op=op, features={"codes": codes, "now": now})
        bench.tick()
        if bench.get(bench.dut.decision.valid):
            break
    decision = bench.get(bench.dut.decision)
    split = decision.split
    assert (decision.valid, decision.tree, split.feature) == (1, 3, 2)
    assert split.only("level", "index", "pair", "left_leaf", "right_leaf") == (0, 0, 0, 0, 1)
    assert split.only("left_label", "right_label") == (1 + split.threshold, 2 - split.threshold)
