"""When a paper was deleted"""

import sqlalchemy as sa
from alembic import op

revision = "deleted_papers"
down_revision = "lines"


def upgrade() -> None:
    op.add_column("papers", sa.Column("deleted_at", sa.DateTime(), nullable=True))
