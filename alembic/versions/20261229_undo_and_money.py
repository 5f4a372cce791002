"""What undoing an act needs to remember, and the money behind lesson hours."""

import sqlalchemy as sa
from alembic import op

revision = "undo_and_money"
down_revision = "deleted_papers"


def upgrade() -> None:
    op.add_column("teach_targets", sa.Column("parent_name", sa.String(), nullable=False, server_default=""))
    op.add_column("teach_targets", sa.Column("shared_with", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("class_sessions", sa.Column("rate", sa.BigInteger(), nullable=True))
    op.add_column(
        "class_sessions", sa.Column("makeup", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("class_sessions", sa.Column("left_plan_id", sa.String(), nullable=True))
    op.add_column("bookings", sa.Column("before_roll_call", sa.String(), nullable=True))
    op.add_column("bookings", sa.Column("before_cancel", sa.String(), nullable=True))
    op.add_column("bookings", sa.Column("waived", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("hours_entries", sa.Column("fen", sa.BigInteger(), nullable=True))
    op.add_column("hours_entries", sa.Column("method", sa.String(), nullable=False, server_default=""))
    op.add_column("hours_entries", sa.Column("lesson_at", sa.DateTime(), nullable=True))
    op.execute(
        "UPDATE hours_entries SET lesson_at = (SELECT s.starts_at FROM bookings b "
        "JOIN class_sessions s ON s.id = b.session_id WHERE b.id = hours_entries.booking_id)"
    )
    op.execute(
        "UPDATE class_sessions SET rate = (SELECT -e.hours FROM hours_entries e "
        "JOIN bookings b ON b.id = e.booking_id WHERE b.session_id = class_sessions.id "
        "AND e.kind = 'charge' AND e.note = '出勤' ORDER BY e.number LIMIT 1) WHERE status = 'done'"
    )
