"""Runs calls on all cores, and hands back their results in order."""

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from roadworthy.agents.code import Code
from roadworthy.errors import RoadworthyError

Result = TypeVar("Result")

_QUEUED_PER_WORKER = 4


def _prepare_worker(code: Code) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process, which then ends the workers
    code.load()
    threadpool_limits(1)


class Workers:
    def __init__(self, count: int, code: Code = Code()) -> None:
        self._count, self._code = count, code
        self._pool: ProcessPoolExecutor | None = None

    def map(self, function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]) -> Iterator[Result]:
        """Only a few calls wait at any time, so memory does not grow with their number."""
        if self._count == 1:
            with threadpool_limits(1):
                yield from (function(*call) for call in calls)
            return
        waiting: deque[Future[Result]] = deque()
        try:
            for call in calls:
                waiting.append(self.submit(function, *call))
                if len(waiting) >= self._count * _QUEUED_PER_WORKER:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except BrokenProcessPool:
            self.close()
            raise RoadworthyError(
                "A worker process died, perhaps for lack of memory, so the episodes are not all counted. "
                "Run again, with fewer workers if it recurs."
            ) from None
        finally:
            for future in waiting:
                future.cancel()

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        # A forked worker starts at once, with the imports and compiled code in place. Only Linux forks safely.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._pool = self._pool or ProcessPoolExecutor(self._count, context, _prepare_worker, (self._code,))
        return self._pool.submit(function, *arguments)

    def close(self) -> None:
        if self._pool:
            processes = list((self._pool._processes or {}).values())
            self._pool.shutdown(wait=False, cancel_futures=True)
            for process in processes:
                process.terminate()
        self._pool = None
