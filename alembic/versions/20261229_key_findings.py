"""What checking a paper's keys found."""

import sqlalchemy as sa
from alembic import op

revision = "key_findings"
down_revision = "agents"


def upgrade() -> None:
    op.create_table(
        "key_findings",
        sa.Column("paper_id", sa.String(), nullable=False),
        sa.Column("content_hash", sa.String(), nullable=False),
        sa.Column("verdict", sa.String(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("reason_zh", sa.Text(), nullable=False),
        sa.Column("computed", sa.Text(), nullable=True),
        sa.Column("basis", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["paper_id"], ["papers.id"], name=op.f("fk_key_findings_paper_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("paper_id", "content_hash", name=op.f("pk_key_findings")),
    )
