"""The `arf-fpga` command: its subcommands, and how any of them reports progress and errors."""

import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from arf_fpga.cli.commands.benchmark import benchmark
from arf_fpga.cli.commands.boards import boards
from arf_fpga.cli.commands.build import build
from arf_fpga.cli.commands.estimate import estimate
from arf_fpga.cli.commands.flash import flash
from arf_fpga.cli.commands.generate.command import generate
from arf_fpga.cli.commands.init import init
from arf_fpga.cli.commands.run.command import run
from arf_fpga.cli.commands.settings.command import settings
from arf_fpga.cli.commands.simulate import simulate
from arf_fpga.cli.commands.streams import streams
from arf_fpga.cli.commands.sweep.command import sweep
from arf_fpga.cli.commands.virtual_board import virtual_board
from arf_hdl.errors import ArfError

_COMMANDS = [
    init,
    run,
    sweep,
    generate,
    simulate,
    estimate,
    build,
    flash,
    virtual_board,
    benchmark,
    boards,
    streams,
    settings,
]


@contextmanager
def _showing_progress(package: str) -> Iterator[None]:
    """The simulators and the FPGA tools say on standard error what takes long."""
    logger, handler = logging.getLogger(package), logging.StreamHandler()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


class _ShortErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            raise click.UsageError(error.format_message()) from None  # without the lines of usage
        except ArfError as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("out of memory; choose fewer trees, leaves or slots") from None
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from None


@click.group(
    cls=_ShortErrors,
    commands=_COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="arf-fpga")
def main() -> None:
    """Adaptive Random Forests that predict and learn on an FPGA.

    DATA is a CSV, TSV, ARFF or Parquet file, - for standard input, or a built-in stream.
    """
    context = click.get_current_context()
    # As Ctrl-C does, so that no temporary copy of the data is left behind.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    context.call_on_close(lambda: signal.signal(signal.SIGTERM, previous))
    for package in ("arf_sim", "arf_boards"):
        context.with_resource(_showing_progress(package))
