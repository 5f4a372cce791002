"""One process that runs jobs, one at a time: both ends of its pipe."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.context import SpawnProcess
from types import ModuleType
from typing import Any

import psutil

_START_SECONDS = 120
_hiding_main = threading.Lock()
is_worker = threading.Event()


class Died(Exception):
    def __init__(self, exit_code: int | None) -> None:
        super().__init__(f"exit code {exit_code}")
        # By SIGKILL or SIGTERM: an administrator or the system ended it, not its input.
        self.was_killed = exit_code in (-9, -15)


def kill_with_children(parent: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                process.kill()


class Worker:
    """It is spawned, since forking a threaded server is unsafe."""

    def __init__(self, prepare: Callable[[], None] | None) -> None:
        self.jobs = 0
        self._pipe, theirs = multiprocessing.Pipe()
        self._process = SpawnProcess(target=_serve, args=(theirs, prepare), daemon=True)
        # A spawned process would first run the main script again, and that script may start a server.
        with _hiding_main, theirs:
            main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
            try:
                self._process.start()
            finally:
                sys.modules["__main__"] = main
        self._watched = psutil.Process(self._process.pid)

    def wait_until_ready(self) -> None:
        if not self.jobs:
            self._reply(_START_SECONDS)

    def run(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float
    ) -> tuple[Any, Exception | None]:
        """The function's result, or what it raised. After TimeoutError or Died, end the worker."""
        self.jobs += 1
        with suppress(ConnectionError):  # the missing reply says how it died
            self._pipe.send((function, arguments))
        outcome: tuple[Any, Exception | None] = self._reply(seconds)
        return outcome

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def resident_bytes(self) -> int:
        with suppress(psutil.NoSuchProcess):
            return self._watched.memory_info().rss
        return 0

    def end(self) -> None:
        """Programs that it started, such as LibreOffice, end with it."""
        kill_with_children(self._watched)
        self._process.join()
        self._pipe.close()

    def _reply(self, seconds: float) -> Any:
        try:
            if self._pipe.poll(seconds):
                return self._pipe.recv()
        except (EOFError, OSError):
            self._process.join(1)
            raise Died(self._process.exitcode) from None
        raise TimeoutError


def _serve(pipe: Connection, prepare: Callable[[], None] | None) -> None:
    _settle_in()
    if prepare:
        prepare()
    with suppress(EOFError, ConnectionError):
        pipe.send("ready")
        while True:
            _answer(pipe)


def _answer(pipe: Connection) -> None:
    """A function of its own, so that an idle worker holds nothing of its last job."""
    function, arguments = pipe.recv()
    try:
        pipe.send((function(*arguments), None))
    except Exception as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        pipe.send((None, _fit_to_send(error)))


def _fit_to_send(error: Exception) -> Exception:
    """Some libraries' exceptions do not survive pickling."""
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError("".join(traceback.format_exception_only(error)))
    return error


def _settle_in() -> None:
    """A worker yields to the server, keeps off stdio's channel and dies with its parent."""
    is_worker.set()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and is the server's
    if hasattr(os, "nice"):
        os.nice(5)
    os.dup2(2, 1)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
