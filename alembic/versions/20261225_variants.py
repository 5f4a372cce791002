"""Threads of variant questions."""

import sqlalchemy as sa
from alembic import op

revision = "variants"
down_revision = "faculty"


def upgrade() -> None:
    op.create_table(
        "variant_threads",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("owner_id", sa.String(), sa.ForeignKey("accounts.id"), nullable=False, index=True),
        sa.Column("mother_id", sa.String(), sa.ForeignKey("questions.id")),
        sa.Column("fingerprint", sa.String(), nullable=False, index=True),
        sa.Column("stem", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("type", sa.String(), nullable=False),
        sa.Column("difficulty", sa.Integer(), nullable=False),
        sa.Column("knowledge_id", sa.String(), sa.ForeignKey("knowledge_nodes.id", ondelete="SET NULL")),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("can_swap_numbers", sa.Boolean(), nullable=False),
        sa.Column("image", sa.String()),
        sa.Column("rendered_stem", sa.Boolean(), nullable=False),
        sa.Column("template", sa.JSON()),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "variant_items",
        sa.Column("thread_id", sa.String(), sa.ForeignKey("variant_threads.id"), primary_key=True),
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("method", sa.String(), nullable=False),
        sa.Column("type", sa.String(), nullable=False),
        sa.Column("difficulty", sa.Integer(), nullable=False),
        sa.Column("stem", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("analysis", sa.Text(), nullable=False),
        sa.Column("check", sa.JSON()),
        sa.Column("from_template", sa.Boolean(), nullable=False),
        sa.Column("figure", sa.JSON()),
        sa.Column("image", sa.String()),
        sa.Column("verified_hash", sa.String(), nullable=False),
        sa.Column("verdict", sa.String(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("reason_zh", sa.Text(), nullable=False),
        sa.Column("computed", sa.Text()),
        sa.Column("basis", sa.String()),
        sa.Column("rejected", sa.Boolean(), nullable=False),
        sa.Column("question_id", sa.String(), sa.ForeignKey("questions.id")),
    )
