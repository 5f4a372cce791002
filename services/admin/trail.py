"""Reading the audit trail."""

from datetime import datetime

from sqlalchemy import func, or_, select

from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.schemas import Listing, Model, Page, PageSize
from storage.accounts import Account
from storage.audit import AuditEntry


class Act(Model):
    at: datetime
    actor: str | None
    action: str
    detail: str


@operation(access="admin")
def list_audit_entries(
    ctx: Context, *, keyword: str = "", page: Page = 1, page_size: PageSize = 50
) -> Listing[Act]:
    """Who did what and when, newest first. The keyword finds a user, an operation or a detail."""
    query = select(AuditEntry.at, Account.name.label("actor"), AuditEntry.action, AuditEntry.detail)
    query = query.select_from(AuditEntry).outerjoin(Account)
    if word := keyword.strip():
        found = (column.contains(word, autoescape=True) for column in (AuditEntry.action, AuditEntry.detail))
        query = query.where(or_(Account.name_key == fold(word), *found))
    total = ctx.db.scalar(select(func.count()).select_from(query.subquery())) or 0
    rows = ctx.db.execute(
        query.order_by(AuditEntry.id.desc()).offset((page - 1) * page_size).limit(page_size)
    )
    return Listing[Act](total=total, items=[Act(**row) for row in rows.mappings()])
