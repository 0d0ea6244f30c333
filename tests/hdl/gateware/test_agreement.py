from random import Random

from arf_hdl.constants import AGREEMENT_STEP, BLOCK
from arf_hdl.gateware.agreement import Agreement
from arf_hdl.gateware.layouts import ASSESSED
from hdl.gateware.harness import Bench, tiny

TREE, CLASSES = 4, 3
NOTHING = {"hits": 0, "answers": [0] * CLASSES, "labels": [0] * CLASSES}


def visit(bench, phase, probabilities, **op):
    item = {"op": {"tree": TREE} | op, "phase": phase, "vote": {"probabilities": probabilities}}
    bench.pipe([item], [], ASSESSED + 4, late={"vote": ASSESSED})
    return bench.read("agreement", TREE)


def test_scored_visits_count_answers_labels_and_hits_which_halve_as_a_block_begins():
    bench, rng = Bench(Agreement(tiny(reuse=True, classes=CLASSES))), Random(0)
    hits, answers, labels = 0, [0] * CLASSES, [0] * CLASSES
    for now in range(BLOCK - 10, BLOCK + 5):
        probabilities, label = rng.choices([0, 100, 255], k=CLASSES), rng.randrange(CLASSES)
        answer = probabilities.index(max(probabilities))  # the first of equals
        if now % BLOCK == 0:
            assert hits > 1
            hits, answers, labels = hits // 2, [n // 2 for n in answers], [n // 2 for n in labels]
        hits += AGREEMENT_STEP * (answer == label)
        answers[answer] += AGREEMENT_STEP
        labels[label] += AGREEMENT_STEP
        counts = visit(bench, now % BLOCK, probabilities, label=label, scored=1)
        assert counts == {"hits": hits, "answers": answers, "labels": labels}
    assert bench.read("agreement", TREE - 1) == NOTHING


def test_a_prediction_counts_nothing_and_a_reset_clears_the_counts():
    bench = Bench(Agreement(tiny(reuse=True, classes=CLASSES)))
    counts = {"hits": 8, "answers": [4, 8, 0], "labels": [0, 8, 4]}
    bench.load("agreement", TREE, **counts)
    assert visit(bench, 0, [255, 0, 0], visit=1) == counts
    assert visit(bench, 1, [255, 0, 0], reset=1) == NOTHING
