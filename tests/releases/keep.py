"""Keeps a backup of this release for later ones to open: `python -m tests.releases.keep`.

Run it when a release changes the schema. A kept backup is never changed or removed.
"""

import gzip
import json
import tempfile
from pathlib import Path

from services.admin.backup import back_up
from services.core.operation import call
from storage.fetching import SiteLease
from storage.literature import ScholarRun
from storage.migrations import head_revision
from tests.support.desk import in_process
from tests.support.full_school import fill, outside_sites

FOLDER = Path(__file__).parent


def main():
    with (
        tempfile.TemporaryDirectory() as home,
        outside_sites() as settings,
        in_process({"home": home, **settings}) as desk,
    ):
        ids = {kind: value for kind, value in fill(desk).items() if not kind.endswith("_token")}
        with desk.context().transaction(write=True, audited=False) as tx:  # rows of work under way
            tx.db.add(SiteLease(id="l_1", site="OpenAlex", expires=0))
            tx.db.add(ScholarRun(profile="p", run_id="r", query="q", progress="", touched_at=tx.now()))
        data = call(desk.context(), back_up, file=Path(home, "kept")).file.read_bytes()
    name = f"schema-{head_revision()}"
    with (FOLDER / f"{name}.backup.gz").open("xb") as file:
        file.write(gzip.compress(data))
    (FOLDER / f"{name}.json").write_text(
        json.dumps(ids, ensure_ascii=False, indent=1) + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    main()
