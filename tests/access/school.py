"""Two teachers' full records on one service, which can be put back as they were after each call."""

import io
import json
import re
import sqlite3
import zipfile
from contextlib import closing, contextmanager

import pytest

from services.classics import library
from services.classics.building.assembly import assemble
from services.core.operation import call as operate
from services.papers.building.basket import change_basket
from storage.schema import all_tables
from tests.classics.small import write_small
from tests.support.desk import in_process
from tests.support.full_school import Stock, fill, outside_sites
from tests.support.oauth import Agent, connect

SECRET = "甲密"
MARKUP = "\"'><script>x</script>"
_PLACEHOLDER = re.compile(r"{(\w+)}")


def kinds_in(call):
    return set(_PLACEHOLDER.findall(json.dumps(call)))


def with_ids(call, ids):
    return json.loads(_PLACEHOLDER.sub(lambda kind: json.dumps(ids[kind[1]])[1:-1], json.dumps(call)))


def readable(data):
    """What a person could find in a file, a Word or Excel file's parts included."""
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            data = b"".join(map(archive.read, archive.namelist()))
    return data.decode(errors="ignore")


def text_of(row):
    """JSON columns hold Chinese as escapes."""
    text = " ".join(readable(cell) if isinstance(cell, bytes) else str(cell) for cell in row)
    return re.sub(r"\\u([0-9a-f]{4})", lambda escape: chr(int(escape[1], 16)), text)


class School:
    """`owner` made the records in `ids`, and `other` those in `other_ids`."""

    def __init__(self, admin, database):
        self.admin, self.database, self.saved = admin, database, sqlite3.connect(":memory:")
        self.ids = fill(admin, MARKUP, SECRET)
        self.owners_rows = self.rows()
        self.owner = admin._as(token=self.ids["teacher_token"], name=self.ids["teacher_name"])
        self.frontdesk = admin._as(token=self.ids["frontdesk_token"])
        self.nobody = admin._as(token=None)
        self.other = admin.user("王老师")
        self.ids["consent"] = Agent(admin).ask()  # which is nobody's until it is answered
        self.other_ids = self.ids | Stock(self.other, self.frontdesk, serial=1).make()
        operate(admin.context(), change_basket, add=[self.ids["question"]])
        self.connected = {
            caller.token: caller.view("desk").with_token(connect(caller, "/mcp/desk"))
            for caller in (admin, self.owner, self.other, self.frontdesk)
        }
        self.all_rows, self.start = self.rows(), admin.clock.now
        database.backup(self.saved)
        self.version = self._version()

    def _version(self):
        return self.database.execute("PRAGMA data_version").fetchone()

    def rows(self):
        tables = all_tables().tables
        return {(name, row) for name in tables for row in self.database.execute(f"SELECT * FROM {name}")}

    def stored(self, sha256):
        return self.database.execute("SELECT data FROM blobs WHERE sha256 = ?", [sha256]).fetchone()[0]

    def was_written(self):
        return self._version() != self.version

    @contextmanager
    def kept(self):
        """Inside, `reset` goes back to the present state."""
        earlier, self.saved = self.saved, sqlite3.connect(":memory:")
        self.database.backup(self.saved)
        try:
            yield
        finally:
            self.saved, self.version = earlier, None

    def reset(self):
        self.admin.clock.set(self.start)
        if self.was_written():
            self.saved.backup(self.database)
            self.version = self._version()


@contextmanager
def full_school(home, *, over_mcp=True):
    recipe, sources = write_small(home)
    assemble(recipe, sources, ["translation"], home / "corpus.db")
    with (
        pytest.MonkeyPatch.context() as patch,
        outside_sites(MARKUP) as settings,
        in_process(settings | {"home": home}, over_mcp=over_mcp) as admin,
        closing(sqlite3.connect(home / "teachdesk.db", timeout=30)) as database,
    ):
        patch.setattr(library, "RECIPE", recipe)
        database.execute("PRAGMA synchronous = OFF")
        yield School(admin, database)
