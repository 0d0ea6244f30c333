"""The books of an exchange, without a board."""

from random import Random

import pytest

from arf_boards.link.protocol import CRC_BYTES, Kind
from arf_fpga.backends.serial_port.commands import Command
from arf_fpga.backends.serial_port.frames import Frame
from arf_fpga.backends.serial_port.transfer import Offsets, Transfer


@pytest.mark.parametrize("seed", range(20))
def test_a_transfer_overruns_no_buffer_and_makes_up_for_lost_frames(seed):
    """Against a board that is as slow as it may be, and across the wrap of both offsets."""
    random, size, start = Random(seed), 512, Offsets(2**16 - 700, 3 * 2**16 - 900)
    answers = [random.randbytes(random.randrange(250)) for _ in range(30)]
    commands = [Command(random.randbytes(random.randrange(2, 250)), len(answer)) for answer in answers]
    transfer = Transfer(commands, start, size)
    requests, replies, executed, consumed = b"", b"", 0, 0
    for _ in range(1000):
        for frame in transfer.frames_to_send():
            if random.random() < 0.7 and frame.argument == start.request + len(requests):
                requests += frame.payload
                assert len(requests) - consumed + CRC_BYTES <= size
        while executed < len(commands) and consumed + len(commands[executed].request) <= len(requests):
            consumed += len(commands[executed].request)
            replies += answers[executed] + b"\0"
            executed += 1
        wanted = transfer.reply_offset - start.reply
        assert len(replies) - wanted <= size
        transfer.take_status(transfer.reply_offset % 2**16, (start.request + len(requests)) % 2**16)
        at = max(wanted + random.randrange(-50, 20), 0)
        frame = Frame(Kind.REPLIES, (start.reply + at) % 2**16, replies[at : at + 256])
        assert transfer.take_replies(frame) == (at <= wanted)
    assert requests == b"".join(command.request for command in commands)
    assert transfer.done and transfer.replies() == b"".join(answers)
