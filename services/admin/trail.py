"""Reading the audit trail."""

from datetime import datetime

from services.admin.trail_wording import actions_saying, sentence, words_in
from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.schemas import Listing, Model, Page, PageSize
from services.richtext import brief, plain_text
from storage import trail


class Act(Model):
    at: datetime
    actor: str | None
    action: str
    detail: str
    sentence: str


@operation(access="admin")
def list_audit_entries(
    ctx: Context, *, keyword: str = "", page: Page = 1, page_size: PageSize = 50
) -> Listing[Act]:
    """Who did what and when, newest first. The keyword finds a user, a student, a class or an act."""
    word = keyword.strip()
    total, rows = trail.list_entries(
        ctx.db,
        word=word,
        name_key=fold(word),
        actions=actions_saying(word),
        offset=(page - 1) * page_size,
        limit=page_size,
    )
    names = _names(ctx, {word for row in rows for word in words_in(row.detail)})
    acts = [Act(**row._mapping, sentence=sentence(row.action, row.detail, names)) for row in rows]
    return Listing[Act](total=total, items=acts)


def _names(ctx: Context, ids: set[str]) -> dict[str, str]:
    """Records are named as they are today."""
    names = {key: plain_text(brief(title, 30)) for key, title in trail.find_titles(ctx.db, ids).items()}
    for session in trail.find_sessions(ctx.db, ids):
        start = session.starts_at.astimezone(ctx.zone)
        names[session.id] = f"{session.target.name} {start.month}月{start.day}日 {start:%H:%M} 的课"
    return names | {request.id: request.student_name for request in trail.find_requests(ctx.db, ids)}
