"""The one way to map work over files: in this process, in several, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
lazy from concurrent.futures import as_completed

lazy from loky import BrokenProcessPool, ProcessPoolExecutor
lazy from threadpoolctl import threadpool_limits

from analysis.files.errors import BatchError, InputError
from analysis.files.progress import track
lazy from analysis.files.cluster import map_on_cluster

# The processes fill the cores already, so BLAS threads would only spin. And a long file is no leak.
IN_WORKERS = frozendict(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", LOKY_MAX_MEMORY_LEAK_SIZE="1e15")


@dataclass(frozen=True)
class Workers:
    """`jobs` processes here (by default one for each core), or the workers of a Dask `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None


@dataclass
class Batch[T, R]:
    """The items that were done, each with its result, and the causes of the others, in the order given."""

    done: list[tuple[T, R]] = field(default_factory=list)
    failed: list[InputError] = field(default_factory=list)

    def raise_failures(self) -> None:
        if self.failed:
            raise BatchError(self.failed)


def map_files[T, R](
    function: Callable[[T], R], items: Iterable[T], *, workers: Workers = Workers(), label: str = ""
) -> Batch[T, R]:
    """Call `function` on every item. One that raises `InputError` is listed, and the rest go on.

    `function` and its results cross between processes, so they must be picklable.
    """
    items = list(items)
    attempt = partial(_attempt, function)
    jobs = min(workers.jobs or os.process_cpu_count() or 1, len(items))
    finished: Iterable[tuple[int, R | InputError]]
    if workers.scheduler:
        finished = map_on_cluster(attempt, items, workers.scheduler)
    elif jobs > 1:
        finished = _map_in_processes(attempt, items, jobs)
    else:
        finished = _map_here(attempt, items)
    outcomes = dict(track(finished, label, len(items)))
    batch: Batch[T, R] = Batch()
    for index, item in enumerate(items):
        if isinstance(outcome := outcomes[index], InputError):
            batch.failed.append(outcome)
        else:
            batch.done.append((item, outcome))
    return batch


def _attempt[T, R](function: Callable[[T], R], item: T) -> R | InputError:
    try:
        return function(item)
    except InputError as error:
        return error.with_traceback(None)  # The traceback would keep the file's arrays alive.


def _map_here[T, R](function: Callable[[T], R], items: Sequence[T]) -> Iterator[tuple[int, R]]:
    with threadpool_limits(1):
        yield from enumerate(map(function, items))


def _map_in_processes[T, R](
    function: Callable[[T], R], items: Sequence[T], jobs: int
) -> Iterator[tuple[int, R]]:
    # Its workers inherit no threads or database connections. The standard library's would run a user's
    # script again.
    pool = ProcessPoolExecutor(jobs, env=dict(IN_WORKERS))
    try:
        futures = {pool.submit(function, item): index for index, item in enumerate(items)}
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BrokenProcessPool as error:
        raise InputError(
            "A worker process died. If memory ran out, use fewer jobs; finished files are cached."
        ) from error
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown()
