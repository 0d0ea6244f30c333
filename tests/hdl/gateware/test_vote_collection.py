from random import Random

import pytest

from arf_hdl.constants import FULL_VOTE
from arf_hdl.gateware.vote_collection import VoteCollection
from hdl.gateware.harness import Bench, tiny


def collect(bench, samples, rng, ready):
    """Plays lanes that each answer a ticket in their own time. Returns the results and the tickets taken."""
    dut, tickets, results = bench.dut, [ticket for ticket, _ in samples], []
    answered = [0] * len(dut.geometry.lane_members)
    for clock in range(6 * len(samples) + 100):
        taken, valid = len(samples) - len(tickets), 0
        for lane, number in enumerate(answered):
            if number < taken and rng.random() < 0.6:
                bench.set(dut.scores[lane], samples[number][1][lane])
                answered[lane] += 1
                valid |= 1 << lane
        bench.drive(scores_valid=valid)
        bench.offer(dut.tickets, tickets)
        bench.accept(dut.results, results, ready(clock))
        bench.tick()
    return results, len(samples) - len(tickets)


@pytest.mark.parametrize(
    ("lanes", "classes", "queue"), [(1, 2, 2), (2, 4, 8), (3, 3, 5), (5, 7, 4), (7, 2, 16)]
)
def test_results_are_the_sums_in_order_through_back_pressure(lanes, classes, queue):
    bench = Bench(VoteCollection(tiny(trees=2 * lanes, lanes=lanes, classes=classes, queue=queue)))
    rng, samples, expected = Random(0), [], []
    for tag in range(50):
        # Few values, so that ties and the greatest sum both come up.
        votes = [rng.choices([0, 2 * FULL_VOTE], [1, 2], k=classes) for _ in range(lanes)]
        scores, kept = list(map(sum, zip(*votes, strict=True))), {"tag": tag, "last": rng.getrandbits(1)}
        samples.append((kept | {"predict": tag % 5 != 0}, votes))
        if tag % 5:
            expected.append(kept | {"scores": scores, "label": scores.index(max(scores))})
    assert any(result["scores"].count(max(result["scores"])) > 1 for result in expected)
    results, _ = collect(bench, samples, rng, lambda clock: clock > 100 and rng.random() < 0.7)
    assert results == expected


@pytest.mark.parametrize("predict", [0, 1])
def test_only_predictions_wait_for_a_stalled_reader(predict):
    samples = [({"predict": predict}, [[1, 2, 3]])] * 30
    bench = Bench(VoteCollection(tiny(queue=4)))
    _, taken = collect(bench, samples, Random(0), lambda clock: False)
    assert (taken < len(samples)) == predict
    assert (bench.get(bench.dut.full), bench.get(bench.dut.blocked)) == (predict, predict)


def test_no_more_tickets_are_taken_than_the_lanes_can_queue():
    bench, tickets = Bench(VoteCollection(tiny(queue=5))), [{"predict": 1}] * 20
    for _ in range(20):
        bench.offer(bench.dut.tickets, tickets)
        bench.tick()
    assert len(tickets) == 20 - 5
    assert (bench.get(bench.dut.full), bench.get(bench.dut.blocked)) == (1, 0)


def test_a_sample_is_collected_every_two_clocks():
    bench, clocks = Bench(VoteCollection(tiny(lanes=2))), []
    dut, tickets = bench.dut, [{"predict": 1}] * 24
    bench.set(dut.results.ready, 1)
    for _ in range(70):
        bench.drive(scores_valid=0b11 if bench.offer(dut.tickets, tickets) else 0)
        bench.tick()
        if bench.get(dut.results.valid):
            clocks.append(bench.clock)
    assert clocks == list(range(clocks[0], clocks[0] + 2 * 24, 2))


def test_results_that_come_at_full_rate_outlast_a_stalled_reader():
    bench, results = Bench(VoteCollection(tiny())), []
    dut, tickets = bench.dut, [{"predict": 1, "tag": tag} for tag in range(40)]
    for clock in range(200):
        bench.drive(scores_valid=1 if bench.offer(dut.tickets, tickets) else 0)
        bench.accept(dut.results, results, clock > 80)
        bench.tick()
    assert [result["tag"] for result in results] == list(range(40))
