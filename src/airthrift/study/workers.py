"""Running tasks on Dask."""

import logging
import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from itertools import islice

from distributed import Client, KilledWorker, LocalCluster, as_completed

from airthrift.errors import CheckError, InputError
from airthrift.study.definition import Run
from airthrift.study.journal import Result
from airthrift.study.tasks import perform

_CONNECT_S = 10
_QUEUED_A_THREAD = 4


@contextmanager
def connect(address: str | None, workers: int | None, runs: int) -> Iterator[Client]:
    """A client of the cluster at ``address``, or of new local processes, one a core."""
    with ExitStack() as stack:
        if address is None:
            cluster = LocalCluster(
                n_workers=min(workers or os.cpu_count() or 1, runs),
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
                silence_logs=logging.CRITICAL,
                memory_limit=0,
                local_directory=stack.enter_context(tempfile.TemporaryDirectory()),
            )
            address = stack.enter_context(cluster).scheduler_address
        try:
            client = Client(address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
        yield stack.enter_context(client)


def completed(client: Client, runs: Sequence[Run]) -> Iterator[tuple[Run, Result]]:
    """Each run with its result, as they finish."""
    suspects = []
    for run, result in _results(client, runs):
        if result is None:
            suspects.append(run)
        else:
            yield run, result
    # When a run keeps killing its worker, Dask also blames those that were queued behind it.
    for suspect in suspects:
        for run, result in _results(client, [suspect]):
            yield run, result or ([], "the run killed each worker that it was given to")


def _results(client: Client, runs: Sequence[Run]) -> Iterator[tuple[Run, Result | None]]:
    waiting, running, finished = iter(runs), {}, as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for run in islice(waiting, max(count, 0)):
            future = client.submit(perform, run.task, run.arguments, pure=False)
            running[future] = run
            finished.add(future)

    def threads() -> int:
        return max(1, sum(client.nthreads().values()))

    try:
        submit(_QUEUED_A_THREAD * threads())
        for future in finished:
            run = running.pop(future)
            try:
                yield run, future.result()
            except KilledWorker:
                yield run, None
            submit(_QUEUED_A_THREAD * threads() - len(running))
    except (CancelledError, OSError) as error:
        raise CheckError(
            f"the Dask scheduler was lost ({error}); the same command goes on from here"
        ) from None
