"""How long each bulk write keeps other writers waiting, through a real server on SQLite.

    python -m benchmarks.bulk_writes [BASELINE]

The writes and their sizes are those of tests/support/bulk_writes.py. The figure is the processor time that
the server spends while it holds the write lock, which is tried every 10 ms. BASELINE is the folder of another
checkout, which is measured in the same way.
"""

import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.served import processor_seconds, serving
from tests.support.bulk_writes import BULK_WRITES, perform
from tests.support.desk import ROOT


def is_locked(connection):
    try:
        connection.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError:
        return True
    connection.rollback()
    return False


def measure(checkout, prepare, size):
    with serving(checkout) as (wire, server), ThreadPoolExecutor() as threads:
        tool, arguments = prepare(wire, size)
        file = Path(server.environ()["TEACHDESK_HOME"], "teachdesk.db")
        held, now = 0, processor_seconds(server)
        call = threads.submit(perform, wire, tool, arguments)
        with closing(sqlite3.connect(file, timeout=0)) as connection:
            while not call.done():
                time.sleep(0.01)
                before, now = now, processor_seconds(server)
                held += (now - before) * is_locked(connection)
        call.result()
    return held


def main(baseline=None):
    for prepare, size in BULK_WRITES.items():
        line = f"{prepare.__name__}, {size}: {measure(ROOT, prepare, size):.2f} s"
        if baseline:
            line += f"; the baseline {measure(baseline, prepare, size):.2f} s"
        print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
