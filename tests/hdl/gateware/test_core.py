from random import Random

import numpy as np
from amaranth import Module
from amaranth.lib.fifo import SyncFIFO

from arf_hdl import constants as c
from arf_hdl.gateware import ForestCore
from arf_hdl.samples import Mode, Samples
from arf_sim.model import Model
from arf_sim.model.state import Event
from hdl.gateware.harness import POISSON_MEAN, Bench, decode, random_codes, tiny_spec


def read_state(bench, core):
    state = core.layouts.state
    addresses = np.concatenate([state.addresses(name) for name in state.regions]).tolist()
    requests = [dict(zip(state.address_widths, address, strict=True)) for address in addresses]
    replies = bench.exchange(core.state_requests, requests, core.state_replies, len(requests))
    return np.array([reply.data for reply in replies], np.uint32)


def test_two_lanes_inside_an_amaranth_design_equal_the_model_and_a_reset_clears_them(undefined_collisions):
    spec, rng = tiny_spec(trees=3, lanes=2, depth=2, leaves=4, tests=8, queue=8), Random(0)
    model, m = Model(spec), Module()
    m.submodules.core = core = ForestCore(spec)
    m.submodules.fifo = fifo = SyncFIFO(width=core.layouts.result.size, depth=2)
    m.d.comb += [
        fifo.w_en.eq(core.results.valid),
        fifo.w_data.eq(core.results.payload),
        core.results.ready.eq(fifo.w_rdy),
    ]
    bench = Bench(m)

    codes = [random_codes(rng, core.layouts) for _ in range(3 * c.LAST_CHECKPOINT // round(POISSON_MEAN))]
    labels = [2 if row[3] > 15 else row[2] for row in codes]
    both = Mode.PREDICT | Mode.LEARN
    modes = rng.choices([both, both | Mode.RECENCY, Mode.PREDICT, Mode.LEARN], [5, 3, 1, 1], k=len(codes))
    batch = Samples(np.array(codes, np.uint32), np.array(labels, np.uint8), np.array(modes, np.uint8))
    expected = model.process(batch)
    assert model.event_counts()[Event.SPLIT] > 0

    samples = [
        {"codes": row, "label": label, "tag": tag} | {flag.name.lower(): flag in mode for flag in Mode}
        for tag, (row, label, mode) in enumerate(zip(codes, labels, modes, strict=True))
    ]
    beats = bench.exchange(
        core.samples, samples, fifo.r_stream, len(expected.classes), ready=lambda: rng.random() < 0.3
    )
    results = [decode(core.layouts.result, beat) for beat in beats]
    assert [result.scores for result in results] == expected.scores.tolist()
    assert [result.label for result in results] == expected.classes.tolist()
    assert [result.tag for result in results] == (np.flatnonzero(batch.predicts) % 256).tolist()
    assert model.layout.first_difference(read_state(bench, core), model.read_state()) is None

    bench.exchange(core.samples, samples[:6], fifo.r_stream, 0)  # still in the lanes when the reset comes
    bench.set(bench.domain.rst, 1)
    bench.tick()
    bench.set(bench.domain.rst, 0)
    assert not read_state(bench, core).any()
    assert not bench.get(fifo.r_rdy)
