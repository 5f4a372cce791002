"""Kills the server 50 times during mixed writes: `python -m benchmarks.crashes [EMPTY_DATABASE_URL]`."""

import sys
import tempfile

from tests.support.crashing import kill_repeatedly

KILLS = 50

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        options = {"home": home} | ({"database_url": sys.argv[1]} if sys.argv[1:] else {})
        print(
            f"{KILLS} kills; all {kill_repeatedly(options, KILLS)} acknowledged writes kept; the rules hold"
        )
