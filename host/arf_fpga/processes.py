"""A pool of local processes, which end at once with the command that started them."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from multiprocessing import active_children, get_context, parent_process
from threading import Thread


@contextmanager
def process_pool(processes: int, *modules: str) -> Iterator[ProcessPoolExecutor]:
    """Each process starts now, and imports `modules` while the caller prepares its work."""
    others = set(active_children())
    pool = ProcessPoolExecutor(processes, get_context("spawn"), _prepare_worker, modules)
    try:
        # The workers inherit this, so that Ctrl-C cannot raise in one that is still starting.
        unblocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            for _ in range(processes):
                pool.submit(int)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, unblocked)
        yield pool
    finally:
        for worker in set(active_children()) - others:
            worker.terminate()
        pool.shutdown(cancel_futures=True)


def _prepare_worker(*modules: str) -> None:
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as in a script's background, with the parent
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    Thread(target=_end_with_parent, daemon=True).start()
    os.environ["NUMBA_NUM_THREADS"] = "1"  # read when numba is imported, which in a fresh process is later
    for module in modules:
        import_module(module)


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
