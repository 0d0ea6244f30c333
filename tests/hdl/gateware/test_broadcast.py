import pytest

from arf_hdl.constants import CLOCK_BITS, MANY_VALUES, MAX_MAJORITY
from arf_hdl.gateware.broadcast import Broadcast
from arf_hdl.spec import NominalFeature
from hdl.gateware.harness import REVISITS, Bench, paced, tiny


def send(bench, samples, *, is_open=1, ticket_ready=1):
    """Offers the samples as fast as they are taken, and returns the jobs."""
    bench.drive(open=is_open)
    bench.set(bench.dut.tickets.ready, ticket_ready)
    waiting, jobs = list(samples), []
    for _ in range(bench.dut.timing.revisit * len(samples) + Broadcast.LATENCY):
        bench.offer(bench.dut.samples, waiting)
        bench.tick()
        if bench.get(bench.dut.job_valid):
            jobs.append(bench.get(bench.dut.job))
    return jobs


def test_only_samples_that_are_learnt_advance_the_clock_which_wraps():
    bench, last = Bench(Broadcast(tiny(classes=3))), 2**CLOCK_BITS - 1
    bench.load("clock", 0, now=last)
    samples = [{"predict": 1}, {"learn": 1, "label": 2}, {"learn": 1, "label": 3}, {"learn": 1}, {"learn": 1}]
    stamps = [(job.learn, job.features.now) for job in send(bench, samples)]
    assert stamps == [(0, last), (1, last), (0, 0), (1, 0), (1, 1)]


def test_signed_codes_keep_their_order_as_unsigned_ones():
    jobs = send(Bench(Broadcast(tiny())), [{"codes": [9, 5, 1, 20, value]} for value in range(-4, 4)])
    assert [job.features.codes for job in jobs] == [[9, 5, 1, 20, rank] for rank in range(8)]


@pytest.mark.parametrize(("is_open", "ticket_ready"), [(0, 1), (1, 0)])
def test_a_sample_waits_for_an_open_core_and_for_its_ticket(is_open, ticket_ready):
    bench = Bench(Broadcast(tiny()))
    assert send(bench, [{"learn": 1}] * 3, is_open=is_open, ticket_ready=ticket_ready) == []
    assert (bench.get(bench.dut.samples.ready), bench.get(bench.dut.tickets.valid)) == (0, is_open)
    assert bench.read("clock", 0).now == 0


def nominals(*sizes, revisit=5):
    features = (
        NominalFeature(name=f"nominal{n}", values=tuple(map(str, range(size))))
        for n, size in enumerate(sizes)
    )
    return Bench(Broadcast(paced(revisit, features=tuple(features))))


def test_without_large_nominals_a_sample_is_taken_every_clock():
    bench, waiting = nominals(MANY_VALUES), [{"learn": 1}] * 5
    send(bench, [])
    for _ in range(5):
        bench.offer(bench.dut.samples, waiting)
        bench.tick()
    assert not waiting


def test_each_large_nominal_adds_its_values_majority_label_from_before_the_sample():
    rows = [([3, 1, 40], 2), ([3, 1, 7], 0), ([4, 1, 40], 1), ([3, 1, 7], 1), ([3, 1, 40], 0)]
    samples = [{"codes": codes, "label": label, "learn": 1} for codes, label in rows]
    jobs = send(nominals(MANY_VALUES + 1, MANY_VALUES, 40), samples)
    assert [(job.features.codes[:3], job.label) for job in jobs] == rows
    # One more than the label; 0 while no label leads.
    assert [job.features.codes[3:] for job in jobs] == [[0, 0], [3, 0], [0, 3], [0, 1], [2, 0]]
    assert [job.features.now for job in jobs] == list(range(len(rows)))


@pytest.mark.parametrize("revisit", REVISITS)
def test_a_majority_saturates_so_that_a_new_label_soon_takes_over(revisit):
    labels = [0] * (MAX_MAJORITY + 3) + [2] * (MAX_MAJORITY + 2)
    bench = nominals(MANY_VALUES + 1, revisit=revisit)
    jobs = send(bench, [{"codes": [5], "label": label, "learn": 1} for label in labels])
    assert [job.features.codes[1] for job in jobs] == [0] + [1] * (2 * MAX_MAJORITY + 2) + [0, 3]


@pytest.mark.parametrize("sample", [{"predict": 1}, {"learn": 1, "label": 3}])
def test_samples_that_are_not_learnt_see_a_majority_but_leave_it_alone(sample):
    bench, majority = nominals(MANY_VALUES + 1), {"leader": 1, "lead": 1}
    bench.load("majorities0", 5, **majority)
    assert [job.features.codes for job in send(bench, [sample | {"codes": [5]}] * 2)] == [[5, 2]] * 2
    assert bench.read("majorities0", 5) == majority
