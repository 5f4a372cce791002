"""Several journal lists for an account, each with its own grades"""

import sqlalchemy as sa
from alembic import op

revision = "named_lists"
down_revision = "undo_and_money"


def upgrade() -> None:
    with op.batch_alter_table("journal_lists") as table:
        table.add_column(sa.Column("list_name", sa.String(), nullable=False, server_default="AJG"))
        table.add_column(sa.Column("grades", sa.JSON(none_as_null=True), nullable=True))
        table.drop_constraint("pk_journal_lists", type_="primary")
        table.create_primary_key("pk_journal_lists", ["owner_id", "list_name"])
