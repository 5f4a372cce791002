"""OAuth's clients, connections and secrets; and which files were uploaded."""

import sqlalchemy as sa
from alembic import op

revision = "agents"
down_revision = "printings"


def upgrade() -> None:
    op.add_column("file_owners", sa.Column("uploaded_at", sa.DateTime(), nullable=True))
    op.create_table(
        "oauth_clients",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("registration", sa.JSON(), nullable=False),
        sa.Column("registered_at", sa.DateTime(), nullable=False),
        sa.Column("was_allowed", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "oauth_connections",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("client_id", sa.String(), sa.ForeignKey("oauth_clients.id"), nullable=False, index=True),
        sa.Column("account_id", sa.String(), sa.ForeignKey("accounts.id"), nullable=True, index=True),
        sa.Column("resource", sa.String(), nullable=False),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("renewed_at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "oauth_secrets",
        sa.Column("digest", sa.String(), primary_key=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column(
            "connection_id", sa.String(), sa.ForeignKey("oauth_connections.id"), nullable=False, index=True
        ),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("spent_at", sa.DateTime(), nullable=True),
    )
