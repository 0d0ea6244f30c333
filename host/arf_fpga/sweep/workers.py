"""Where the runs happen: in local processes, or on a Dask cluster."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arf_fpga.processes import process_pool
from arf_hdl.errors import ArfError

logger = logging.getLogger(__name__)

_CONNECT_SECONDS = 10


class Workers(NamedTuple):
    submit: Callable[..., Future[Any]]
    share: Callable[[Path], Any]  # a file, as an argument for `submit`
    result: Callable[[Future[Any]], Any]
    threads: Callable[[], int]  # tasks that can run at once, which on a cluster may change


@contextmanager
def local_workers(processes: int) -> Iterator[Workers]:
    with process_pool(processes, "arf_fpga.sweep.measuring", "arf_sim.model") as pool:
        try:
            yield Workers(pool.submit, Path, Future.result, lambda: processes)
        except BrokenExecutor:
            raise ArfError("a worker was killed, perhaps for lack of memory; try fewer --jobs") from None


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise ArfError("--scheduler needs Dask: pip install 'arf-fpga[cluster]'") from None

    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)  # or a traceback would come before our message
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ArfError(f"no Dask scheduler answers at {address}: {error}; check --scheduler") from None

    def threads() -> int:
        return sum(client.nthreads().values())

    def share(path: Path) -> Any:
        if not threads():
            logger.warning("Waiting for a worker to join %s.", address)
            client.wait_for_workers(1)
        # On every worker, since the cluster cannot make it again if the only one that has it is lost.
        return client.scatter(np.fromfile(path, np.uint8), broadcast=True, hash=False)

    with client:
        calls: list[Any] = [partial(client.submit, pure=False), share, methodcaller("result"), threads]
        yield Workers(*map(_naming_the_cluster, calls))


def _naming_the_cluster(call: Callable[..., Any]) -> Callable[..., Any]:
    def guarded(*arguments: Any) -> Any:
        try:
            return call(*arguments)
        except ArfError:
            raise
        except Exception as error:  # a cluster raises whatever its machines did
            cause = f"{type(error).__name__}: {error}".splitlines()[0]
            raise ArfError(
                f"the cluster failed ({cause}); check that its scheduler and workers run, with this arf-fpga"
            ) from None

    return guarded
