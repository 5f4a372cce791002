"""The source lines of an imported paper, and the warnings that were checked."""

import re
from collections import defaultdict

import sqlalchemy as sa
from alembic import op

revision = "lines"
down_revision = "subjects"


def upgrade() -> None:
    op.create_table(
        "paper_sources",
        sa.Column("paper_id", sa.String(), nullable=False),
        sa.Column("text_digest", sa.String(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["paper_id"], ["papers.id"], name=op.f("fk_paper_sources_paper_id")),
        sa.PrimaryKeyConstraint("paper_id", name=op.f("pk_paper_sources")),
    )
    op.create_index(op.f("ix_paper_sources_text_digest"), "paper_sources", ["text_digest"])
    op.add_column("paper_warnings", sa.Column("line", sa.Integer(), nullable=True))
    op.add_column("papers", sa.Column("checked", sa.JSON(), nullable=False, server_default="[]"))
    _recall_checks()


def _recall_checks() -> None:
    """A checked warning used to be deleted. Only the audit trail says where one stood."""
    connection = op.get_bind()
    items = sa.text("SELECT question_id FROM paper_items WHERE paper_id = :paper AND position = :position")
    checked = defaultdict(set)
    trail = sa.text("SELECT detail FROM audit_entries WHERE action = 'dismiss_warnings'")
    for detail in connection.scalars(trail).all():
        if place := re.fullmatch(r"/papers/(\w+)(?:#q(\d{1,6}))?", detail):
            paper, position = place.groups()
            about = position and connection.scalar(items, {"paper": paper, "position": int(position)})
            checked[paper].add(about or paper)
    papers = sa.table("papers", sa.column("id"), sa.column("checked", sa.JSON()))
    for paper, ids in checked.items():
        connection.execute(papers.update().where(papers.c.id == paper).values(checked=sorted(ids)))
