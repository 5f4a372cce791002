"""The `teachdesk` command in a process of its own, forked from one that has loaded the libraries already."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["cli", "app", "psycopg"])


class WarmCommand:
    """The part of `subprocess.Popen` that the tests use. `streams` are three paths, or None to inherit."""

    def __init__(self, arguments, environment, streams=(None, None, None)):
        self._process = _FORKS.Process(target=_run, args=(arguments, environment, streams))
        self._process.start()
        self.pid, self.kill, self.terminate = self._process.pid, self._process.kill, self._process.terminate

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.poll() is not None, "the command did not end"
        return self.poll()


def run_warm(arguments, environment, input):
    with tempfile.TemporaryDirectory() as folder:
        given, *written = streams = [Path(folder, name) for name in ("in", "out", "err")]
        given.write_text(input, "utf-8")
        status = WarmCommand(arguments, environment, streams).wait()
        return subprocess.CompletedProcess(arguments, status, *(file.read_text("utf-8") for file in written))


def _run(arguments, environment, streams):
    import cli

    os.environ.clear()
    os.environ.update(environment)
    for number, path in enumerate(streams):
        if path:
            os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    sys.argv = ["teachdesk", *arguments]
    cli.main()
