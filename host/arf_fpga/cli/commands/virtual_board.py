"""`arf-fpga virtual-board`: a simulated board behind a serial port."""

import signal
from contextlib import suppress
from time import sleep
from typing import Any

import click

from arf_fpga.cli.options import Number, positive, shared_options
from arf_fpga.cli.output import print_json
from arf_fpga.cli.sections import command, option


@command
@option(
    "--baud",
    metavar="RATE",
    type=click.IntRange(1),
    help="The UART's rate; default: that of --board, or 3000000.",
)
@option(
    "--clock",
    metavar="MHZ",
    type=positive(1000),
    help="The clock; default: 8 for each Mbaud. A slower one is quicker to simulate.",
)
@option("--buffer", metavar="BYTES", type=int, help="The board's buffer each way; default: 8192.")
@option(
    "--latency",
    metavar="MS",
    type=Number(0, 1000),
    default=1.0,
    show_default=True,
    help="How long the USB bridge holds bytes back, in simulated time.",
)
@option(
    "--noise",
    metavar="SHARE",
    type=Number(0, 1),
    default=0.0,
    help="Corrupt, drop or duplicate this share of the bytes, from 0 to 1, in both directions.",
)
@shared_options
def virtual_board(
    baud: int | None,
    clock: float | None,
    buffer: int | None,
    latency: float,
    noise: float,
    as_json: bool,
    **options: Any,
) -> None:
    """Simulate a board on a serial port, until Ctrl-C.

    Its forest is that for DATA, or --spec. It prints the port for `run --backend serial --port`.
    The signal USR1 presses its reset button.
    """
    from arf_boards.link import DEFAULT_BAUD, DEFAULT_BUFFER_BYTES
    from arf_fpga.request import Request
    from arf_fpga.virtual_board import VirtualBoard
    from arf_sim.bridge import Noise

    request = Request(**options)
    spec = request.spec()
    faults = Noise(noise, seed=0), Noise(noise, seed=1)
    with VirtualBoard(
        spec,
        clock_hz=None if clock is None else round(clock * 1e6),
        baud=baud or request.board_baud or DEFAULT_BAUD,
        buffer_bytes=DEFAULT_BUFFER_BYTES if buffer is None else buffer,
        latency=latency / 1000,
    ) as board:
        board.to_board, board.from_board = faults
        signal.signal(signal.SIGUSR1, lambda *_: board.reset())
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            if as_json:
                print_json({"port": board.port, "baud": board.baud})
            else:
                click.echo(board.port)
            click.echo(
                "Serving until Ctrl-C. Use it with: arf-fpga run DATA --backend serial --port PORT", err=True
            )
            while True:
                sleep(60)
    seconds, to_board, from_board = board.traffic
    click.echo(f"{to_board:,} bytes in and {from_board:,} out, in {seconds:.3f} simulated seconds", err=True)
