"""The real driver against the virtual board, with the model as the judge."""

import numpy as np
import pytest
import serial

from arf_boards.boards import BOARDS
from arf_boards.link.protocol import BITS_PER_BYTE, Kind
from arf_boards.shell.target import Target
from arf_fpga.backends import open_backend
from arf_fpga.backends.serial_port.frames import END, Frame, FrameReader
from arf_fpga.backends.serial_port.line import Line
from arf_fpga.virtual_board import VirtualBoard
from arf_hdl.errors import ArfError, BoardReset
from arf_hdl.samples import Samples
from arf_hdl.spec import IntegerFeature, Label, Spec, configure
from arf_hdl.state.counters import Activity
from arf_sim.bridge import Noise
from arf_sim.model import Event, Model
from host.backends.serial_port.driving import assert_alike, connect
from sim.core.scenario import drifting_stream, small_spec
from tiny_forest import BAUD, SPEC, after, tiny_stream

SAMPLE_BYTES = 5


@pytest.fixture
def forest(board):
    with connect(board) as forest:
        yield forest


def test_a_stream_that_wraps_both_offsets_equals_the_model(board, forest):
    model, samples = Model(SPEC), tiny_stream(13_500)
    for start, stop in ((0, 0), (0, 1), (1, None)):
        assert_alike(forest, model, samples.part(start, stop))
    assert model.event_counts()[Event.SPLIT] and forest.drift_counts() == model.drift_counts() != (0, 0)
    assert forest.activity()[Activity.VISITS] >= len(samples.modes) * SPEC.learner.trees
    assert min(board.traffic.to_board, board.traffic.from_board) > 2**16
    assert not board.status["error"]


def test_a_compact_core_learns_and_resumes_behind_the_icebreakers_link():
    spec, target = configure(SPEC, queue=1, background=False), Target.of(BOARDS["icebreaker"])
    link = {"clock_hz": target.clock_hz, "baud": target.kit.baud, "buffer_bytes": target.kit.buffer_bytes}
    model, samples = Model(spec), tiny_stream(2000)
    with VirtualBoard(spec, **link) as board:
        with connect(board) as forest:
            assert_alike(forest, model, samples.part(0, 1200))
            saved = forest.read_state()
        with connect(board) as forest:
            assert not forest.read_state().any()
            forest.write_state(saved)
            assert_alike(forest, model, samples.part(1200))
            assert not any(forest.activity().values())
    assert model.event_counts()[Event.SPLIT]


def test_classes_alone_leave_the_line_to_the_samples(board):
    rows, board.latency = 5000, 0.0005
    with connect(board, scores=False) as forest:
        before = board.traffic
        results = forest.process(tiny_stream(rows))
        capacity = (board.traffic.seconds - before.seconds) * BAUD / BITS_PER_BYTE
    np.testing.assert_array_equal(results.classes, Model(SPEC).process(tiny_stream(rows)).classes)
    assert results.scores.shape == (len(results.classes), 0)
    assert 0.85 <= rows * SAMPLE_BYTES / capacity < 1


@pytest.mark.parametrize(
    "directions", [["to_board"], ["from_board"], ["to_board", "from_board"]], ids="+".join
)
def test_corrupted_dropped_and_duplicated_bytes_change_nothing(board, directions):
    noises = [Noise(0.002, seed) for seed in range(len(directions))]
    for direction, noise in zip(directions, noises, strict=True):
        setattr(board, direction, noise)
    model, samples = Model(SPEC), tiny_stream(1200)
    model.process(samples.part(0, 600))
    with connect(board) as forest:
        forest.write_state(model.read_state())
        assert_alike(forest, model, samples.part(600))
    assert all(len(noise.faults) == 3 for noise in noises)


def test_frames_that_come_twice_are_learnt_once(board, forest):
    def twice():
        reader = FrameReader()
        return lambda data: b"".join(frame.encode() * 2 for frame in reader.feed(data) if frame)

    board.to_board, board.from_board = twice(), twice()
    assert_alike(forest, Model(SPEC), tiny_stream(300))


def test_the_very_last_reply_may_be_lost(board, forest):
    reader, lost = FrameReader(), []

    def lose_the_first_replies(data):
        frames = reader.feed(data)
        if lost and any(frame.kind == Kind.STATUS for frame in frames):
            board.from_board = bytes
            return b"".join(frame.encode() for frame in frames) + data.rpartition(END)[2]
        lost.extend(frame for frame in frames if frame.kind == Kind.REPLIES)
        return b""

    board.from_board = lose_the_first_replies
    assert_alike(forest, Model(SPEC), tiny_stream(1))
    assert lost


def test_a_port_that_vanishes_or_is_closed_is_opened_again(board, forest):
    model, samples, pulls = Model(SPEC), tiny_stream(900), []

    def pull():
        pulls.append(board.traffic)
        board.replug()

    board.to_board, board.from_board = after(500, pull), after(2000, pull)
    assert_alike(forest, model, samples.part(0, 600))
    assert len(pulls) == 2
    forest.close()
    assert_alike(forest, model, samples.part(600))


@pytest.mark.parametrize("when", ["idle", "learning", "unplugged"])
def test_a_reset_is_noticed_and_the_run_resumes_from_a_checkpoint(board, forest, when):
    model, samples = Model(SPEC), tiny_stream(500)
    assert_alike(forest, model, samples.part(0, 200))
    if when == "learning":
        board.from_board = after(300, board.reset)
    else:
        if when == "unplugged":
            forest.close()
        board.reset()
    with pytest.raises(BoardReset, match="was reset"):
        forest.process(samples.part(200))
    assert not forest.read_state().any()
    forest.write_state(model.read_state())
    assert_alike(forest, model, samples.part(200))


def test_a_reset_cannot_leave_half_a_state(board, forest):
    model = Model(SPEC)
    model.process(tiny_stream(300))
    board.from_board = after(60, board.reset)
    forest.write_state(model.read_state())
    np.testing.assert_array_equal(forest.read_state(), model.read_state())


def interrupt_soon(monkeypatch):
    """Ctrl-C, when the first replies have come and are about to be handled."""
    receive = Line.receive

    def interrupted(line):
        if any(frame and frame.kind == Kind.REPLIES for frame in receive(line)):
            monkeypatch.undo()
            raise KeyboardInterrupt
        return []

    monkeypatch.setattr(Line, "receive", interrupted)
    return pytest.raises(KeyboardInterrupt)


def test_an_interrupted_call_never_passes_for_a_whole_one(forest, monkeypatch):
    model, samples = Model(SPEC), tiny_stream(600)
    assert_alike(forest, model, samples.part(0, 200))
    with interrupt_soon(monkeypatch):
        forest.read_state()
    assert_alike(forest, model, samples.part(200, 300))

    with interrupt_soon(monkeypatch):
        forest.process(samples.part(300))
    with pytest.raises(BoardReset, match="cut short"):
        forest.read_state()
    with interrupt_soon(monkeypatch):
        forest.process(samples.part(300))
    forest.write_state(model.read_state())
    assert_alike(forest, model, samples.part(300))


def test_a_new_client_gets_a_fresh_forest_whatever_the_last_one_left(board, forest, monkeypatch):
    with interrupt_soon(monkeypatch):
        forest.process(tiny_stream(1000, seed=1))
    forest.close()
    with serial.Serial(board.port, BAUD) as port:
        port.write(Frame(Kind.RESEND, 0).encode() + b"\x01\x00\x00half a frame\x7d")
    with connect(board) as successor:
        assert_alike(successor, Model(SPEC), tiny_stream(200))


def test_a_client_notices_that_another_has_used_its_board(board, forest):
    with pytest.raises(ArfError, match="is in use"):
        connect(board)
    forest.close()
    connect(board).close()
    with pytest.raises(BoardReset, match="opened by another program"):
        forest.drift_counts()


def test_another_specification_is_refused_and_the_forest_is_left_alone(board, forest, monkeypatch):
    model = Model(SPEC)
    assert_alike(forest, model, tiny_stream(50))
    forest.close()
    with pytest.raises(ArfError, match=r"another specification .* --spec"):
        open_backend("serial", configure(SPEC, seed=1), port=board.port, timeout=120)
    with monkeypatch.context() as patch, pytest.raises(ArfError, match="another version of arf-fpga"):
        patch.setattr("arf_boards.link.protocol.source_digest", lambda _: "00" * 32)
        connect(board)
    assert_alike(forest, model, tiny_stream(50))


@pytest.mark.slow
def test_many_lanes_at_12_mbaud_found_without_being_told():
    spec = small_spec(trees=4, lanes=4)
    with VirtualBoard(spec, clock_hz=80_000_000, baud=12_000_000) as board:
        with open_backend("serial", spec, port=board.port, timeout=120) as forest:
            assert_alike(forest, Model(spec), drifting_stream(1500))


@pytest.mark.slow
def test_samples_and_results_that_are_wider_than_a_frame():
    features = tuple(IntegerFeature(name=f"x{n}", bits=32) for n in range(80))
    label = Label(name="y", classes=tuple(map(str, range(130))))
    spec = configure(Spec(features=features, label=label), trees=1, depth=1, slots=1, tests=2)
    codes = np.random.default_rng(0).integers(0, 2**32, (20, len(features))).astype(np.uint32)
    samples = Samples(codes, (codes[:, 0] % 130).astype(np.uint8), np.full(len(codes), 3, np.uint8))
    with VirtualBoard(spec, clock_hz=4 * BAUD, buffer_bytes=256) as board, connect(board) as forest:
        assert_alike(forest, Model(spec), samples)
