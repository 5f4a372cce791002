import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from services.core.workers import CONVERTING, Busy, Crashed, Pool
from services.printing import Printout, Text, print_out
from storage.errors import InvalidInput, TooLarge, Unavailable
from tests.support.desk import wait_until


@pytest.fixture(scope="module")
def pool():
    return Pool(size=1)


@contextmanager
def occupied(pool, folder):
    """Every process of the pool is at work until the block ends."""
    folder.mkdir()
    script = f"import os, time\nopen(f'{folder}/{{os.getpid()}}', 'w').close()\n"
    script += f"while os.listdir('{folder}'): time.sleep(0.01)"
    with ThreadPoolExecutor() as threads:
        jobs = [threads.submit(pool.run, exec, script) for _ in range(pool.size)]
        wait_until(lambda: len(list(folder.iterdir())) == pool.size)
        try:
            yield jobs
        finally:
            for mark in folder.iterdir():
                mark.unlink()


def test_an_error_comes_back_whole_and_costs_no_process(pool):
    before = pool.run(os.getpid)
    with pytest.raises(InvalidInput, match="bad") as raised:
        pool.run(exec, "from storage.errors import InvalidInput\nraise InvalidInput('bad', zh='坏')")
    assert (raised.value.zh, pool.run(os.getpid)) == ("坏", before)


def test_waiting_counts_against_the_deadline(pool, tmp_path):
    with occupied(pool, tmp_path / "at work"), pytest.raises(Busy) as raised:
        pool.run(abs, -3, seconds=0.1)
    assert raised.value.retryable


def test_a_job_whose_time_went_on_waiting_is_not_called_too_large(pool, tmp_path):
    with ThreadPoolExecutor() as threads:
        with occupied(pool, tmp_path / "at work"):
            late = threads.submit(pool.run, time.sleep, 600, seconds=0.6)
            threading.Event().wait(0.3)
        assert isinstance(late.exception(), Busy)


def test_work_is_killed_at_its_deadline_with_the_programs_that_it_started(pool):
    worker = psutil.Process(pool.run(os.getpid))
    with ThreadPoolExecutor() as threads:
        job = threads.submit(pool.run, subprocess.run, ["sleep", "600"], seconds=1)
        wait_until(lambda: worker.children() or job.done())
        [program] = worker.children()
        assert isinstance(job.exception(), TooLarge)
    wait_until(lambda: not program.is_running() or program.status() == psutil.STATUS_ZOMBIE)
    assert pool.run(abs, -3) == 3


def test_a_killed_worker_is_retryable_and_a_crash_is_not(pool):
    with pytest.raises(Unavailable, match="killed"):
        pool.run(signal.raise_signal, signal.SIGKILL)
    with pytest.raises(Crashed):
        pool.run(sys.exit, 3)


def test_a_worker_killed_while_idle_costs_no_job(pool):
    idle = psutil.Process(pool.run(os.getpid))
    idle.kill()
    wait_until(lambda: idle.status() == psutil.STATUS_ZOMBIE and idle.num_threads() == 1)
    assert pool.run(os.getpid) != idle.pid


@pytest.mark.parametrize("limit", [{"most_jobs": 1}, {"most_bytes": 1}, {"idle_seconds": 0.05}])
def test_a_worker_that_is_old_large_or_idle_ends(limit):
    pool = Pool(**limit)
    first = pool.run(os.getpid)
    wait_until(lambda: not psutil.pid_exists(first))
    assert pool.run(os.getpid) != first


def test_slow_imports_do_not_hold_up_printing(desk, tmp_path):
    with occupied(CONVERTING, tmp_path / "at work") as imports:
        printed = print_out(desk.context(), [Printout("测验", [Text("你好")])], "docx")
        assert printed.data.startswith(b"PK")
        assert not any(job.done() for job in imports)
