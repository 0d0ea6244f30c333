"""Verilator and Icarus: those on PATH if they are new enough, else conda-forge's, fetched once."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from multiprocessing.pool import ThreadPool
from pathlib import Path

import rattler

from arf_hdl.cache import cache_root, cached_directory
from arf_hdl.errors import ArfError


@dataclass(frozen=True, kw_only=True)
class Requirement:
    """What a usable installation of a simulator has."""

    program: str  # Also the name of the conda-forge package.
    minimum: str
    companions: tuple[str, ...]
    extra_packages: tuple[str, ...] = ()


# cocotb needs Verilator 5.036. The extra packages hold the headers that its FST writer includes.
VERILATOR = Requirement(
    program="verilator", minimum="5.036", companions=("make", "c++"), extra_packages=("lz4-c", "zlib")
)
ICARUS = Requirement(program="iverilog", minimum="11", companions=("vvp",))


@dataclass(frozen=True, kw_only=True)
class Simulator:
    """An installed simulator. `prefix` is the conda environment that holds it, if any."""

    program: str
    prefix: Path | None

    @property
    def environment(self) -> dict[str, str]:
        environment = dict(os.environ)
        environment.pop("MAKEFLAGS", None)  # Those of a make that started this process.
        if self.prefix:
            environment["PATH"] = os.pathsep.join([str(self.prefix / "bin"), *os.get_exec_path()])
            environment.pop("VERILATOR_ROOT", None)  # That of the installation that was too old.
        return environment

    @cached_property
    def banner(self) -> str:
        printed = subprocess.run([self.program, "-V"], env=self.environment, capture_output=True, text=True)
        return printed.stdout.partition("\n")[0].strip()

    @property
    def identity(self) -> str:
        """Its version and place, which belong in the key of whatever it builds."""
        return f"{self.banner} in {self.prefix or shutil.which(self.program)}"

    def run(self, command: Sequence[str | Path], log: Path, env: Mapping[str, str] | None = None) -> None:
        """Run a program in the directory of `log`, to which all its output is appended."""
        name = Path(command[0]).name
        with log.open("a") as output:
            status = subprocess.run(
                command,
                cwd=log.parent,
                env={**self.environment, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            ).returncode
        if status < 0:
            raise ArfError(f"{name} was killed by signal {-status}; see {log}")
        if status > 0:
            raise ArfError(f"{name} failed with status {status}; see {log}")


def find_simulator(requirement: Requirement) -> Simulator:
    """The simulator on PATH if it meets `requirement`, else the one in the cache, fetched if need be."""
    system = Simulator(program=requirement.program, prefix=None)
    on_path = all(shutil.which(name) for name in (requirement.program, *requirement.companions))
    if on_path and _version(system.banner) >= _version(requirement.minimum):
        # A conda environment's compiler needs to be told of that environment's libraries.
        home = Path(str(shutil.which(requirement.program))).parent.parent
        return replace(system, prefix=home) if (home / "conda-meta").is_dir() else system
    packages = [f"{requirement.program}>={requirement.minimum}", *requirement.extra_packages]
    prefix = cached_directory("tools", packages, lambda prefix: _fetch(packages, prefix))
    return Simulator(program=requirement.program, prefix=prefix)


def _version(text: str) -> float:
    """The first number in `text`, or 0. Verilator pads its minor version, so decimals order correctly."""
    number = re.search(r"\d+(\.\d+)?", text)
    return float(number[0]) if number else 0


def _fetch(packages: list[str], prefix: Path) -> None:
    print(f"Fetching {packages[0]} from conda-forge into {prefix} (once only)", file=sys.stderr)
    downloads = cache_root() / "downloads"

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)

    try:
        # A thread of its own, because a notebook's thread already runs an event loop.
        with ThreadPool(1) as pool:
            pool.apply(asyncio.run, [install()])
    except Exception as error:  # rattler's errors share no narrower base class.
        cause = " ".join(str(error).split())
        raise ArfError(
            f"cannot fetch {packages[0]} from conda-forge: {cause}\n"
            "check the network and try again, or install it yourself and put it on PATH"
        ) from error


def main() -> None:
    try:
        for requirement in (VERILATOR, ICARUS):
            print(find_simulator(requirement).identity)
    except ArfError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
