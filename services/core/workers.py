"""Warm processes for heavy work, so that it neither holds up other calls nor outlives its deadline."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from services.core.limits import MB
from services.core.worker_process import Died, Worker, is_worker
from storage.errors import AppError, TooLarge, Unavailable

T = TypeVar("T")
_FAIR_SHARE = 0.9  # of its time: a job that had less may have been stopped only because it waited


class Crashed(AppError):
    """The job itself brought its process down, and would do so again."""


class Busy(Unavailable):
    """The job's time went on waiting for others."""


@dataclass
class Pool:
    """The processes for one kind of work. Kinds share none, so a slow import holds up no export."""

    prepare: Callable[[], None] | None = None  # runs once in each new process
    size: int = 2
    keeps_spare: bool = False  # start the next process early, where a start takes longer than a job
    idle_seconds: float = 300
    # Libraries keep what they have loaded and decoded, so a process past either of these is replaced.
    most_bytes: int = 300 * MB
    most_jobs: int = 10_000
    _idle: dict[Worker, threading.Timer] = field(default_factory=dict, init=False)
    _working: int = field(default=0, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def __post_init__(self) -> None:
        self._places = threading.Semaphore(self.size)

    def run(self, function: Callable[..., T], *arguments: Any, seconds: float = 60, grace: float = 0) -> T:
        """Run a top-level function in a process that is killed after `seconds`; from a worker, right there.

        Waiting for other jobs counts against `seconds`, but for its first `grace`; starting up does not.
        """
        if is_worker.is_set():
            return function(*arguments)
        deadline = time.monotonic() + grace + seconds
        if not self._places.acquire(timeout=grace + seconds):
            raise _busy()
        left = max(0, min(seconds, deadline - time.monotonic()))
        try:
            with self._worker() as worker:
                result: T
                result, error = worker.run(function, arguments, left)
        except TimeoutError:
            raise (_busy() if left < seconds * _FAIR_SHARE else _too_slow(seconds)) from None
        except Died as death:
            raise _lost(death) from None
        finally:
            self._places.release()
        if error:
            raise error
        return result

    @contextmanager
    def _worker(self) -> Iterator[Worker]:
        worker, fit = self._take(), False
        try:
            worker.wait_until_ready()
            yield worker
            fit = worker.jobs < self.most_jobs and worker.resident_bytes() <= self.most_bytes
        finally:
            with self._lock:
                self._working -= 1
                if fit:
                    self._rest(worker)
            if not fit:
                worker.end()

    def _take(self) -> Worker:
        with self._lock:
            worker = self._take_idle() or Worker(self.prepare)
            if self.keeps_spare and not self._idle and self._working + 1 < self.size:
                self._rest(Worker(self.prepare))
            self._working += 1
        return worker

    def _take_idle(self) -> Worker | None:
        """The one used last, so that a process which only a rush needed comes to its end."""
        while self._idle:
            worker, timer = self._idle.popitem()
            timer.cancel()
            if worker.is_alive():
                return worker
            worker.end()
        return None

    def _rest(self, worker: Worker) -> None:
        timer = self._idle[worker] = threading.Timer(self.idle_seconds, self._retire, [worker])
        timer.daemon = True
        timer.start()

    def _retire(self, worker: Worker) -> None:
        with self._lock:
            still_idle = self._idle.pop(worker, None)
        if still_idle:
            worker.end()


CONVERTING = Pool()  # reads the files that users send
PRINTING = Pool()  # sets papers, and draws their charts and figures


def _busy() -> Busy:
    return Busy(
        "Other work kept the server too busy to finish this in time. Try again shortly.",
        zh="服务器正忙，未能及时处理。请稍后再试。",
    )


def _too_slow(seconds: float) -> TooLarge:
    return TooLarge(
        f"The work took more than {seconds:g} seconds and was stopped. Send it in smaller parts, "
        "or again if the server was busy.",
        zh=f"处理超过 {seconds:g} 秒，已停止。请拆成较小的部分再试。",
    )


def _lost(death: Died) -> AppError:
    if death.was_killed:
        return Unavailable(
            "The process doing this work was killed, perhaps for lack of memory. Try again.",
            zh="处理被中断，可能是服务器内存不足。请再试一次。",
        )
    return Crashed(f"The process doing this work crashed ({death}). Nothing was stored.")
