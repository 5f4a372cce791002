"""Questions' places in their files, questions that print as pictures, and scanned pages"""

import sqlalchemy as sa
from alembic import op

revision = "originals"
down_revision = "marks"


def upgrade() -> None:
    op.add_column("questions", sa.Column("pictured", sa.JSON(), server_default="{}", nullable=False))
    op.add_column("questions", sa.Column("ocr", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("questions", sa.Column("unchecked", sa.String(), server_default="", nullable=False))
    op.create_table(
        "originals",
        sa.Column("question_id", sa.String(), nullable=False),
        sa.Column("paper_id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("excerpts", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["question_id"], ["questions.id"], name=op.f("fk_originals_question_id")),
        sa.PrimaryKeyConstraint("question_id", "paper_id", name=op.f("pk_originals")),
    )
    op.create_index(op.f("ix_originals_paper_id"), "originals", ["paper_id"])
    op.create_table(
        "read_pages",
        sa.Column("file", sa.String(), nullable=False),
        sa.Column("page", sa.Integer(), nullable=False),
        sa.Column("picture", sa.String(), nullable=False),
        sa.Column("seen", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["picture"], ["blobs.sha256"], name=op.f("fk_read_pages_picture"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("file", "page", name=op.f("pk_read_pages")),
    )
    op.create_index(op.f("ix_read_pages_picture"), "read_pages", ["picture"])
