"""Answer cards: printed sets, the pages that were read, and their answers."""

import sqlalchemy as sa
from alembic import op

revision = "cards"
down_revision = "originals"


def upgrade() -> None:
    op.create_table(
        "card_sets",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("printing_id", sa.String(), sa.ForeignKey("printings.id"), nullable=False, index=True),
        sa.Column("class_id", sa.String(), sa.ForeignKey("teach_targets.id")),
        sa.Column("layout", sa.JSON(), nullable=False),
        sa.Column("blank", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "card_seats",
        sa.Column("set_id", sa.String(), sa.ForeignKey("card_sets.id"), primary_key=True),
        sa.Column("seat", sa.Integer(), primary_key=True),
        sa.Column("student_id", sa.String(), sa.ForeignKey("teach_targets.id"), nullable=False),
    )
    op.create_table(
        "card_pages",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("review_id", sa.String(), sa.ForeignKey("reviews.id"), nullable=False, index=True),
        sa.Column("owner_id", sa.String(), sa.ForeignKey("accounts.id"), nullable=False),
        sa.Column("set_id", sa.String(), sa.ForeignKey("card_sets.id"), nullable=False),
        sa.Column("page", sa.Integer(), nullable=False),
        sa.Column("student_id", sa.String(), sa.ForeignKey("teach_targets.id"), index=True),
        sa.Column("class_id", sa.String(), sa.ForeignKey("teach_targets.id")),
        sa.Column("held", sa.Boolean(), nullable=False),
        sa.Column("student_no", sa.String(), nullable=False),
        sa.Column("digests", sa.JSON(), nullable=False),
        sa.Column("read_at", sa.DateTime(), nullable=False),
        sa.Column("picture", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "card_answers",
        sa.Column("page_id", sa.String(), sa.ForeignKey("card_pages.id"), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("written", sa.Boolean(), nullable=False),
        sa.Column("seen", sa.String()),
        sa.Column("doubt", sa.String()),
        sa.Column("settled", sa.String()),
        sa.Column("proposed", sa.Double()),
        sa.Column("reason", sa.Text(), nullable=False),
    )
