"""The example design of docs/guides/integration.md."""

import runpy

import numpy as np
from amaranth.sim import Simulator

from arf_hdl.samples import Mode, Samples
from arf_sim.model import Model
from checkout import CHECKOUT

EXAMPLE = runpy.run_path(str(CHECKOUT / "examples" / "pump_monitor.py"))
READINGS, HISTORY = 300, EXAMPLE["HISTORY"]


async def send(ctx, port, **payload):
    ctx.set(port.payload, payload)
    ctx.set(port.valid, 1)
    await ctx.tick().until(port.ready)
    ctx.set(port.valid, 0)


def test_the_pump_monitor_learns_from_some_late_labels_as_the_model_does():
    random = np.random.default_rng(0)
    vibration, current = random.integers(-2048, 2048, READINGS), random.integers(0, 1024, READINGS)
    worn = (vibration > -200).astype(np.uint8)
    # A third of the readings get a label, 10 to 30 readings later, and so out of order.
    labelled = np.flatnonzero(random.random(READINGS - 30) < 1 / 3)
    due = sorted(zip(labelled + random.integers(10, 30, len(labelled)), labelled, strict=True))
    monitor, taken, predictions = EXAMPLE["PumpMonitor"](), [], []

    async def adc(ctx):
        for n in range(READINGS):
            await send(ctx, monitor.readings, vibration=int(vibration[n]), current=int(current[n]))
            taken.append((n, Mode.PREDICT))

    async def inspector(ctx):
        for when, n in due:
            while (when, Mode.PREDICT) not in taken:
                await ctx.tick()
            await send(ctx, monitor.inspections, number=int(n) % HISTORY, worn=int(worn[n]))
            taken.append((n, Mode.LEARN))

    async def display(ctx):
        ctx.set(monitor.predictions.ready, 1)
        for n in range(READINGS):
            (opinion,) = await ctx.tick().sample(monitor.predictions.payload).until(monitor.predictions.valid)
            assert opinion.number == n % HISTORY
            predictions.append(opinion.worn)

    simulator = Simulator(monitor)
    simulator.add_clock(1e-6)
    for bench in (adc, inspector, display):
        simulator.add_testbench(bench)
    simulator.run()

    rows, modes = np.array(taken).T
    codes = np.column_stack([vibration % 2**12, current]).astype(np.uint32)
    expected = Model(EXAMPLE["SPEC"]).process(Samples(codes[rows], worn[rows], modes.astype(np.uint8)))
    assert predictions == expected.classes.tolist()
    assert np.mean((predictions == worn)[-100:]) > 0.85
