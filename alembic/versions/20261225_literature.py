"""Journal lists, literature searches and the pace of outside requests"""

import sqlalchemy as sa
from alembic import op

revision = "literature"
down_revision = "prep"


def upgrade() -> None:
    op.create_table(
        "scholar_runs",
        sa.Column("profile", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("query", sa.String(), nullable=False),
        sa.Column("progress", sa.String(), nullable=False),
        sa.Column("touched_at", sa.DateTime(), nullable=False),
        sa.Column("outcome", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("profile", name=op.f("pk_scholar_runs")),
    )
    op.create_table(
        "site_leases",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("site", sa.String(), nullable=False),
        sa.Column("expires", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_site_leases")),
    )
    op.create_table(
        "site_paces",
        sa.Column("site", sa.String(), nullable=False),
        sa.Column("next_start", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("site", name=op.f("pk_site_paces")),
    )
    op.create_table(
        "journal_lists",
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("imported_at", sa.DateTime(), nullable=False),
        sa.Column("journals", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["accounts.id"], name=op.f("fk_journal_lists_owner_id")),
        sa.PrimaryKeyConstraint("owner_id", name=op.f("pk_journal_lists")),
    )
    op.create_table(
        "literature_searches",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("query", sa.String(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("qualified_count", sa.Integer(), nullable=False),
        sa.Column("searched_at", sa.DateTime(), nullable=False),
        sa.Column("result", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["accounts.id"], name=op.f("fk_literature_searches_owner_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_literature_searches")),
    )
    with op.batch_alter_table("literature_searches", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_literature_searches_owner_id"), ["owner_id"], unique=False)
