"""An uploaded roster often holds ID numbers and addresses. Once it is imported, only what was read stays."""

from dataclasses import replace

from pydantic import TypeAdapter

from services.core.context import Context
from services.core.problems import Problem
from services.files import store
from services.schedule.people.roster_file import Roster, read_roster
from storage import audit, files
from storage.audit import RememberedCall

KEY_PREFIX = "roster:"
_ACTION = "import_roster"
_AS_JSON = TypeAdapter(Roster)


def open_roster(ctx: Context, file: str) -> Roster:
    """The handle of a removed upload still works, so that an import can be repeated."""
    if sha256 := store.sha256_of(file):
        with ctx.transaction() as tx:
            kept = audit.find_remembered(tx.db, tx.actor.id, _ACTION, KEY_PREFIX + sha256)
            if kept and not store.readable(tx, [sha256]):
                return _AS_JSON.validate_python(kept.result)
    source = store.read_input(ctx, file)
    return read_roster(source.name, source.data)


def discard_unread(ctx: Context, file: str, roster: Roster) -> list[Problem]:
    """Remove the caller's upload if it holds more than was read. Returns the warning that says so."""
    sha256 = store.sha256_of(file)
    if not (sha256 and roster.holds_more and files.remove_if_unused(ctx.db, sha256, ctx.actor.id)):
        return []
    read = _AS_JSON.dump_python(replace(roster, holds_more=False), mode="json")
    identity = {"actor_id": ctx.actor.id, "action": _ACTION, "key": KEY_PREFIX + sha256}
    ctx.db.merge(RememberedCall(**identity, arguments_digest=sha256, result=read, at=ctx.now()))
    return [
        Problem(
            "upload_removed",
            "The upload was removed, since it held more than was stored. "
            "import_roster still takes its handle.",
            "文件里还有没保存的内容，上传的文件已删除。",
        )
    ]
