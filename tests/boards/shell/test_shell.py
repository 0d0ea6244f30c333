import re

import pytest
from amaranth.sim import Simulator

from arf_boards.boards import BOARDS
from arf_boards.shell.target import Target
from arf_boards.shell.top_level import ResetHold, StatusLights
from arf_boards.synthesis.yowasp import run_tool

BUILDABLE = [name for name, board in BOARDS.items() if board.kit]


def simulate(component, bench):
    simulator = Simulator(component)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()


async def trace(context, signal, clocks):
    return [(await context.tick().sample(signal))[-1] for _ in range(clocks)]


def test_the_reset_outlasts_power_up_and_a_bouncing_button():
    hold = ResetHold(bits=4)

    async def bench(context):
        from_power_up = await trace(context, hold.reset, 40)
        assert from_power_up == [1] * 17 + [0] * 23
        pressed = []
        for level, clocks in ((1, 1), (0, 10), (1, 30), (0, 10), (1, 2), (0, 40)):
            context.set(hold.cause, level)
            pressed += await trace(context, hold.reset, clocks)
        assert pressed == [0] * 4 + [1] * (53 + 15) + [0] * 21

    simulate(hold, bench)


def test_the_lights_beat_and_show_one_clock_of_traffic_for_long():
    lights = StatusLights(bits=8)

    async def bench(context):
        assert set(await trace(context, lights.lights, 256)) == {0b0000, 0b0001}
        for flag in ("receiving", "sending"):
            context.set(lights.status, {flag: 1})
            await context.tick()
            context.set(lights.status, {})
            assert sum(await trace(context, lights.lights[2], 100)) == 16
        for flag, shown in (("ready", 0b001), ("error", 0b100)):
            context.set(lights.status, {flag: 1})
            assert (await trace(context, lights.lights[1:], 2))[-1] == shown

    simulate(lights, bench)


@pytest.mark.parametrize("name", BUILDABLE)
def test_each_board_can_make_its_clock_and_serve_its_rate(name):
    target = Target.of(BOARDS[name])
    assert target.pll.clock_mhz == BOARDS[name].clock_mhz
    assert target.pll.clock_mhz * 1e6 / target.kit.baud >= 6


@pytest.mark.parametrize("name", BUILDABLE)
def test_each_board_places_its_oscillator_uart_button_and_leds(name):
    files = Target.of(BOARDS[name]).plan("").files
    (constraints,) = (text for file, text in files.items() if file.endswith((".lpf", ".pcf", ".xdc")))
    ports = set(re.findall(r"(\w+?)_\d(?:__(\w+))?__io", constraints))
    assert {("uart", "rx"), ("uart", "tx")} <= ports
    for choice in ("clk.*", "rst|button.*", "led|rgb_led"):
        assert any(re.fullmatch(choice, resource) for resource, _ in ports), choice


def test_the_ulx3s_holds_its_esp32_and_its_reload_pin_high(tmp_path):
    Target.of(BOARDS["ulx3s-85f"]).plan("").extract(tmp_path)
    script = "read_rtlil arf.il; hierarchy -top arf; proc; flatten; opt; write_verilog -noattr shell.v"
    run_tool("yosys", ["-p", script], tmp_path)
    driven = re.findall(r"\.I\(1'h(.)\),\s+\.O\(\S*?(\w+) ?\)", (tmp_path / "shell.v").read_text())
    assert sorted(driven) == [("1", "esp32_0__gpio0__io"), ("1", "program_0__io")]
