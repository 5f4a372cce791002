"""Long replies in pages. The first stores a snapshot, so the rest do not see the site change."""

import hmac
import re
import secrets
from datetime import timedelta

from services.core.context import Context
from services.faculty.errors import CursorExpired, InvalidCursor
from services.faculty.schemas import Block, Content, Pagination
from storage.base import new_id
from storage.faculty import Snapshot

_CURSOR = re.compile(r"(\w{1,40})\.([0-9]{1,12})\.([0-9]{1,12})\.[0-9a-f]{16}", re.ASCII)


def first_page(ctx: Context, whole: Content, request: str, max_chars: int) -> Content:
    page, end = cut(whole, 0, max_chars)
    if page.pagination.truncated:
        snapshot = Snapshot(
            id=new_id("snap"),
            owner_id=ctx.actor.id,
            request=request,
            secret=secrets.token_hex(16),
            content=whole.model_dump(mode="json"),
            expires_at=ctx.now() + timedelta(hours=ctx.settings.zju_snapshot_ttl_hours),
        )
        with ctx.transaction(write=True, audited=False) as tx:
            tx.db.add(snapshot)
        page.pagination.next_cursor = _cursor(snapshot, end)
    return page


def later_page(ctx: Context, cursor: str, request: str, max_chars: int) -> Content:
    parts = _CURSOR.fullmatch(cursor)
    # The cursor states its own expiry, since an expired snapshot may already be gone.
    if parts and int(parts[3]) <= ctx.now().timestamp():
        raise CursorExpired("This cursor has expired. Start again without one.")
    with ctx.transaction() as tx:
        snapshot = tx.db.get(Snapshot, parts[1]) if parts else None
    if not (parts and snapshot and hmac.compare_digest(cursor, _cursor(snapshot, int(parts[2])))):
        raise InvalidCursor("This is not a cursor that this service gave out. Start again without one.")
    if (snapshot.owner_id, snapshot.request) != (ctx.actor.id, request):
        raise InvalidCursor("This cursor belongs to another tool, teacher, choice of sections or account.")
    page, end = cut(Content.model_validate(snapshot.content), int(parts[2]), max_chars)
    page.pagination.next_cursor = _cursor(snapshot, end) if page.pagination.truncated else None
    origin = {"freshness": "snapshot", "snapshot_origin_freshness": page.provenance.freshness}
    page.provenance = page.provenance.model_copy(update=origin)
    return page


def cut(whole: Content, start: int, max_chars: int) -> tuple[Content, int]:
    """The page that begins `start` characters into the body, and where it ends."""
    blocks = [block for section in whole.sections for block in section.blocks]
    total = sum(block.total_chars for block in blocks)
    end, at = min(start + max_chars, total), 0
    for block in blocks:  # a block that a page can hold is not split
        if start < at < end < at + block.total_chars and block.total_chars <= max_chars:
            end = at
        at += block.total_chars
    sections, at = [], 0
    for section in whole.sections:
        shown = []
        for block in section.blocks:
            if at < end and start < at + block.total_chars:
                shown.append(_part(block, max(start - at, 0), min(end - at, block.total_chars)))
            at += block.total_chars
        sections.append(section.model_copy(update={"blocks": shown}))
    pagination = Pagination(truncated=end < total, returned_chars=end - start, total_chars=total)
    return whole.model_copy(update={"sections": sections, "pagination": pagination}), end


def _part(block: Block, start: int, end: int) -> Block:
    offsets = {"start_offset": start, "end_offset": end, "complete": end - start == block.total_chars}
    return block.model_copy(update={"markdown": block.markdown[start:end], **offsets})


def _cursor(snapshot: Snapshot, position: int) -> str:
    stated = f"{snapshot.id}.{position}.{int(snapshot.expires_at.timestamp())}"
    return f"{stated}.{hmac.new(snapshot.secret.encode(), stated.encode(), 'sha256').hexdigest()[:16]}"
