import re
import weakref
from pathlib import Path

import numpy as np
import pytest

from arf_hdl.errors import ArfError
from arf_sim.verilated import VerilatedDesign

STREAMS = Path(__file__).with_name("streams.v").read_text()
BEAT_BYTES = 2501
ADDRESSES = np.arange(256, dtype=np.uint8).reshape(-1, 1)
INVERTER = """
module arf_core(input aclk, aresetn, input [39:0] s_io_tdata, input s_io_tvalid, output s_io_tready,
                output [39:0] m_io_tdata, output m_io_tvalid, input m_io_tready);
  assign {m_io_tdata, m_io_tvalid, s_io_tready} = {~s_io_tdata, s_io_tvalid, m_io_tready};
endmodule
"""


def streams():
    return VerilatedDesign(STREAMS, lambda: STREAMS, top="streams")


def random_beats(count):
    return np.random.default_rng(0).integers(256, size=(count, BEAT_BYTES), dtype=np.uint8)


def test_wide_beats_come_back_with_tlast_on_the_last_and_spare_inputs_at_zero():
    beats = random_beats(8)[::2]
    replies = streams().exchange("axis", beats, 4, BEAT_BYTES + 1)
    assert np.array_equal(replies[:, :-1], beats)
    assert replies[:, -1].tolist() == [0, 0, 0, 1]


def test_cycles_add_up_and_leave_out_the_wait_after_reset():
    design = streams()
    design.exchange("axis", random_beats(10), 10, BEAT_BYTES + 1)
    assert design.cycles == 11
    design.exchange("state", ADDRESSES[:5], 5, 3)
    assert design.cycles == 11 + 10


def test_a_reply_waits_for_the_next_exchange_on_its_channel():
    design = streams()
    beats = random_beats(1)
    design.exchange("axis", beats, 0, BEAT_BYTES + 1)
    design.exchange("state", ADDRESSES, 256, 3)
    assert np.array_equal(design.exchange("axis", beats[:0], 1, BEAT_BYTES + 1)[:, :-1], beats)


def test_memories_start_random_and_the_same_each_time():
    first, second = (streams().exchange("state", ADDRESSES, 256, 3) for _ in range(2))
    assert len(np.unique(first, axis=0)) > 250
    assert np.array_equal(first, second)


def test_instances_and_designs_in_one_process_are_independent():
    written, untouched, dropped = streams(), streams(), streams()
    inverter = VerilatedDesign(INVERTER, lambda: INVERTER, channels=["io"])
    reference = weakref.ref(dropped)
    del dropped
    assert reference() is None
    beats = random_beats(1)
    written.exchange("axis", beats, 1, BEAT_BYTES + 1)
    assert np.array_equal(inverter.exchange("io", beats[:, :5], 1, 5), ~beats[:, :5])
    assert np.array_equal(written.exchange("state", ADDRESSES[:1], 1, 3), beats[:, :3])
    assert not np.array_equal(untouched.exchange("state", ADDRESSES[:1], 1, 3), beats[:, :3])


def test_a_cached_design_is_not_generated_again():
    streams()
    design = VerilatedDesign(STREAMS, lambda: pytest.fail("generated again"), top="streams")
    assert design.exchange("state", ADDRESSES, 256, 3).shape == (256, 3)


@pytest.mark.parametrize(
    ("channel", "beats", "replies", "reply_bytes", "message"),
    [
        ("state", ADDRESSES[:2], 3, 3, "no progress .* 2 of 2 beats and giving 2 of 3"),
        ("state", ADDRESSES, 1, 3, "more than the 1 beats"),
        ("state", ADDRESSES, 256, 4, "has 3 bytes, not 4"),
        ("state", ADDRESSES.astype(np.int64), 256, 3, "not int64"),
        ("axis", ADDRESSES, 256, BEAT_BYTES + 1, r"shape \(n, 2501\)"),
        ("video", ADDRESSES, 256, 3, "no channel 'video'"),
    ],
)
def test_an_exchange_that_cannot_finish_says_why(channel, beats, replies, reply_bytes, message):
    with pytest.raises(ArfError, match=message):
        streams().exchange(channel, beats, replies, reply_bytes)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("aresetn", "rst", "no port aresetn"),
        ("m_io_tready", "go", "no port m_io_tready"),
        ("39", "38", "39 bits"),
    ],
)
def test_a_top_level_with_the_wrong_ports_is_refused(old, new, message):
    verilog = INVERTER.replace(old, new)
    with pytest.raises(ArfError, match=message):
        VerilatedDesign(verilog, lambda: verilog, channels=["io"])


def test_a_failed_build_names_the_tool_and_its_log():
    with pytest.raises(ArfError, match="verilator failed") as failure:
        VerilatedDesign("broken", lambda: "module arf_core(; endmodule")
    assert "syntax error" in Path(re.search(r"see (.*)", str(failure.value))[1]).read_text()
