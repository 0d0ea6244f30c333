import pytest

from arf_hdl.constants import CLOCK_BITS
from arf_hdl.gateware.broadcast import Broadcast
from hdl.gateware.harness import Bench, tiny


def send(bench, samples, *, is_open=1, ticket_ready=1):
    """Offers a sample in each clock, and returns the jobs."""
    bench.drive(open=is_open)
    bench.set(bench.dut.tickets.ready, ticket_ready)
    jobs = []
    for sample in samples:
        bench.offer(bench.dut.samples, [sample])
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
