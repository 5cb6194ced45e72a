"""Runs calls on all cores, and hands back their results in order."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from roadworthy.agents.code import Code
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.isolation import single_threaded, stay_single_threaded

Result = TypeVar("Result")
Call = tuple[Any, ...]

QUEUED_PER_WORKER = 4
RETRIES = 2  # of a call during which a worker died
# A forked worker starts at once, with the imports and compiled code in place. Only Linux forks safely.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
MOST_ON_WINDOWS = 61  # ProcessPoolExecutor refuses more there


def in_order(
    calls: Iterable[Call], start: Callable[[Call], Any], finish: Callable[[Call, Any], Result], ahead: Callable[[], int]
) -> Iterator[Result]:
    """Starts only `ahead()` calls before their results are wanted, so memory does not grow with their number."""
    waiting: deque[tuple[Call, Any]] = deque()
    try:
        for call in calls:
            waiting.append((call, start(call)))
            while len(waiting) >= ahead():
                yield finish(*waiting.popleft())
        while waiting:
            yield finish(*waiting.popleft())
    finally:
        for _, future in waiting:
            future.cancel()


def _prepare_worker(code: Code) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process, which then ends the workers
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    stay_single_threaded()
    code.load()


def _leave_with_parent() -> None:
    """A main process that is killed cannot end its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class Workers:
    def __init__(self, count: int, code: Code = Code()) -> None:
        self._count = min(count, MOST_ON_WINDOWS) if sys.platform == "win32" else count
        self._code = code
        self._pool: ProcessPoolExecutor | None = None

    def map(self, function: Callable[..., Result], calls: Iterable[Call]) -> Iterator[Result]:
        if self._count == 1:
            with single_threaded():
                yield from (function(*call) for call in calls)
            return

        def finish(call: Call, future: Future[Result]) -> Result:
            for _ in range(RETRIES + 1):
                try:
                    return future.result()
                except BrokenProcessPool:
                    future = self.submit(function, *call)
            raise RoadworthyError(
                f"A worker process died {RETRIES + 1} times over the same episodes, so they are not counted. "
                "If memory ran out, use fewer workers."
            )

        yield from in_order(
            calls, lambda call: self.submit(function, *call), finish, lambda: self._count * QUEUED_PER_WORKER
        )

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        context = multiprocessing.get_context(START_METHOD)
        self._pool = self._pool or ProcessPoolExecutor(self._count, context, _prepare_worker, (self._code,))
        try:
            return self._pool.submit(function, *arguments)
        except BrokenProcessPool:
            self.close()
            return self.submit(function, *arguments)

    def close(self) -> None:
        if self._pool:
            processes = list((self._pool._processes or {}).values())
            self._pool.shutdown(wait=False, cancel_futures=True)
            for process in processes:
                process.terminate()
        self._pool = None
