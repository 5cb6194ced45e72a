"""The same chunks on a Dask cluster. Its workers are sent all they need, and share no disk with this machine."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.isolation import single_threaded
from roadworthy.core.versions import fingerprint
from roadworthy.evaluation.running.chunks import ChunkResult, run_chunk
from roadworthy.evaluation.running.workers import QUEUED_PER_WORKER, Call, in_order

PATIENCE = 30  # s to wait for the scheduler, or for it to have a worker
_POLL = 2  # s

_ONE_AT_A_TIME = threading.Lock()  # an agent's memory and highway-env's classes belong to the whole process


def refuse_other_versions(expected: dict[str, str]) -> None:
    """Runs on a worker."""
    for name, ours in fingerprint().items():
        if ours != expected[name]:
            raise RoadworthyError(
                f"A worker has {name} {ours}, but this machine has {expected[name]}. Install the same on both."
            )


def _run_checked(expected: dict[str, str], packed_job: bytes, seeds: range) -> ChunkResult:
    refuse_other_versions(expected)  # it may have joined after the run began
    with _ONE_AT_A_TIME, single_threaded():
        return run_chunk(packed_job, seeds)


class Cluster:
    def __init__(self, address: str, code_files: Sequence[Path]) -> None:
        self._where = f"-D scheduler={address}"
        with located(self._where):
            self._client = _connect(address)
            try:
                self._wait_for_a_worker()
                self._check_workers()
                for file in code_files:
                    self._client.upload_file(str(file))
            except BaseException:
                self.close()
                raise

    def run_chunks(self, packed_job: bytes, chunks: Iterable[range]) -> Iterator[ChunkResult]:
        """Dask gives the chunks of a worker that dies to another."""
        job = self._client.submit(bytes, packed_job)  # sent once, and fetched again if its worker dies

        def start(call: Call) -> Any:
            return self._client.submit(_run_checked, fingerprint(), job, *call, pure=False)

        return in_order(((seeds,) for seeds in chunks), start, self._finish, lambda: QUEUED_PER_WORKER * self._size)

    def close(self) -> None:
        self._client.close()

    def _finish(self, _: Call, future: Any) -> ChunkResult:
        from distributed import KilledWorker

        with located(self._where):
            while True:
                try:
                    result: ChunkResult = future.result(timeout=_POLL)
                    return result
                except TimeoutError:
                    self._wait_for_a_worker()
                except KilledWorker:
                    raise RoadworthyError("Several workers died over the same episodes. Look at their logs.") from None

    def _wait_for_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise RoadworthyError(
                f"The cluster has had no worker for {PATIENCE} s. Start one with `dask worker`."
            ) from None
        self._size = max(len(self._client.nthreads()), 1)

    def _check_workers(self) -> None:
        try:
            self._client.run(refuse_other_versions, fingerprint())
        except RoadworthyError:
            raise
        except Exception as error:
            raise RoadworthyError(
                f"A worker cannot run Roadworthy ({type(error).__name__}: {error}). Install it there."
            ) from None


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise RoadworthyError('This needs Dask. In the checkout, run: pip install ".[cluster]"') from None
    try:
        return Client(address, timeout=PATIENCE / 3, set_as_default=False)
    except (OSError, ValueError):
        raise RoadworthyError(
            "No Dask scheduler answers there. Start one with `dask scheduler`, or correct the address."
        ) from None
