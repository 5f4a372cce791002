from services.admin.checks import Part
from services.core.context import Context
from storage.migrations import stored_revision


def check(ctx: Context) -> Part:
    with ctx.transaction() as tx:
        revision = stored_revision(tx.db.connection())
    kind = "SQLite" if ctx.service.database.is_sqlite else "PostgreSQL"
    return Part(status="ok", detail=f"{kind}, schema {revision}")
