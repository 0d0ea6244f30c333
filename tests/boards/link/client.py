"""A host that sends a board any frame, one at a time."""

from itertools import count

from arf_boards.link.protocol import Kind
from arf_fpga.backends.serial_port.frames import Frame
from arf_fpga.backends.serial_port.session import Status


def frames_of(line):
    for attempt in count():
        assert attempt < 10_000, "the board does not answer"
        yield from line.receive()


class Client:
    def __init__(self, line):
        self.line, self.frames = line, frames_of(line)

    def next(self, kind):
        return next(frame for frame in self.frames if frame and frame.kind == kind)

    def status(self, *frames):
        self.line.send(*frames, Frame(Kind.IDENTIFY, 0))
        return Status.of(self.next(Kind.STATUS))

    def open(self, session):
        self.line.send(Frame(Kind.OPEN, session))
        while Status.of(self.next(Kind.STATUS)).session != session:
            pass
