"""Saved faculty pages and paging snapshots"""

import sqlalchemy as sa
from alembic import op

revision = "faculty"
down_revision = "literature"


def upgrade() -> None:
    op.create_table(
        "faculty_reads",
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("teacher_ref", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.Column("content_hash", sa.String(), nullable=False),
        sa.Column("search_text", sa.Text(), nullable=False),
        sa.Column("fetched_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "teacher_ref", "key", name=op.f("pk_faculty_reads")),
    )
    with op.batch_alter_table("faculty_reads", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_faculty_reads_fetched_at"), ["fetched_at"], unique=False)

    op.create_table(
        "faculty_snapshots",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("request", sa.String(), nullable=False),
        sa.Column("secret", sa.String(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["accounts.id"], name=op.f("fk_faculty_snapshots_owner_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_faculty_snapshots")),
    )
    with op.batch_alter_table("faculty_snapshots", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_faculty_snapshots_expires_at"), ["expires_at"], unique=False)
