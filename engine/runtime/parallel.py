"""Work on every core. ONNX Runtime, FFmpeg and NumPy release the interpreter's lock, so threads suffice."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from threadpoolctl import threadpool_limits

from engine.domain.progress import Progress, silent

Item = TypeVar("Item")
Result = TypeVar("Result")
_cores_are_taken = ContextVar("cores_are_taken", default=False)
"""A pool sets this for the work that it runs, so that nested work starts no pool of its own."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def keep_blas_to_one_thread() -> None:
    """Holds BLAS to one thread for the rest of the process.

    BLAS's own threads would compete with ours, and change a result's last bits.
    """
    threadpool_limits(1, "blas")


def each(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    progress: Progress = silent,
    stage: str = "",
    threads: int | None = None,
) -> Iterator[Result]:
    """Yields `work(item)` in order, running only a little ahead so that memory stays flat.

    `progress` is called on the caller's thread. If it or `work` raises, work not yet started is dropped.
    Called from within such work, it starts no more threads. `threads` is for work that only waits.
    """
    keep_blas_to_one_thread()
    progress(stage, 0, len(items))
    workers = min(threads or cores(), len(items))
    if workers < 2 or _cores_are_taken.get():
        for done, item in enumerate(items, 1):
            yield work(item)
            progress(stage, done, len(items))
        return
    ahead = 4 * workers
    pool = ThreadPoolExecutor(workers, initializer=_cores_are_taken.set, initargs=(True,))
    try:
        running: deque[Future[Result]] = deque(pool.submit(work, item) for item in items[:ahead])
        for index in range(len(items)):
            result = running.popleft().result()
            if index + ahead < len(items):
                running.append(pool.submit(work, items[index + ahead]))
            yield result
            progress(stage, index + 1, len(items))
    finally:
        pool.shutdown(cancel_futures=True)
