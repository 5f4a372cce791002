"""The calendar: courses, teach targets, sessions, bookings and change requests."""

import sqlalchemy as sa
from alembic import op

revision = "schedule"
down_revision = "bank"


def upgrade() -> None:
    op.create_table(
        "courses",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("name_key", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_courses")),
        sa.UniqueConstraint("name_key", name=op.f("uq_courses_name_key")),
    )
    op.create_table(
        "teach_targets",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("name_key", sa.String(), nullable=False),
        sa.Column("teacher_id", sa.String(), nullable=True),
        sa.Column("course_id", sa.String(), nullable=True),
        sa.Column("capacity", sa.Integer(), nullable=True),
        sa.Column("location", sa.String(), nullable=False),
        sa.Column("hours_per_session", sa.BigInteger(), nullable=False),
        sa.Column("grade", sa.String(), nullable=False),
        sa.Column("phone", sa.String(), nullable=False),
        sa.Column("notes", sa.String(), nullable=False),
        sa.Column("archived", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name=op.f("fk_teach_targets_course_id")),
        sa.ForeignKeyConstraint(["teacher_id"], ["accounts.id"], name=op.f("fk_teach_targets_teacher_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_teach_targets")),
    )
    with op.batch_alter_table("teach_targets", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_teach_targets_name_key"), ["name_key"], unique=False)
        batch_op.create_index(batch_op.f("ix_teach_targets_teacher_id"), ["teacher_id"], unique=False)

    op.create_table(
        "class_sessions",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("target_id", sa.String(), nullable=False),
        sa.Column("course_id", sa.String(), nullable=False),
        sa.Column("teacher_id", sa.String(), nullable=False),
        sa.Column("starts_at", sa.DateTime(), nullable=False),
        sa.Column("ends_at", sa.DateTime(), nullable=False),
        sa.Column("location", sa.String(), nullable=False),
        sa.Column("content", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("capacity", sa.Integer(), nullable=False),
        sa.Column("seats_taken", sa.Integer(), nullable=False),
        sa.Column("unnamed_seats", sa.Integer(), nullable=False),
        sa.CheckConstraint("seats_taken >= 0 AND seats_taken <= capacity", name="within_capacity"),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name=op.f("fk_class_sessions_course_id")),
        sa.ForeignKeyConstraint(
            ["target_id"], ["teach_targets.id"], name=op.f("fk_class_sessions_target_id")
        ),
        sa.ForeignKeyConstraint(["teacher_id"], ["accounts.id"], name=op.f("fk_class_sessions_teacher_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_class_sessions")),
    )
    with op.batch_alter_table("class_sessions", schema=None) as batch_op:
        batch_op.create_index("ix_class_sessions_course_start", ["course_id", "starts_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_class_sessions_starts_at"), ["starts_at"], unique=False)
        batch_op.create_index("ix_class_sessions_target_start", ["target_id", "starts_at"], unique=False)
        batch_op.create_index("ix_class_sessions_teacher_start", ["teacher_id", "starts_at"], unique=False)

    op.create_table(
        "enrolments",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("student_id", sa.String(), nullable=False),
        sa.Column("course_id", sa.String(), nullable=False),
        sa.Column("class_id", sa.String(), nullable=True),
        sa.Column("joined_on", sa.Date(), nullable=False),
        sa.Column("left_on", sa.Date(), nullable=True),
        sa.ForeignKeyConstraint(["class_id"], ["teach_targets.id"], name=op.f("fk_enrolments_class_id")),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name=op.f("fk_enrolments_course_id")),
        sa.ForeignKeyConstraint(["student_id"], ["teach_targets.id"], name=op.f("fk_enrolments_student_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_enrolments")),
    )
    with op.batch_alter_table("enrolments", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_enrolments_class_id"), ["class_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_enrolments_student_id"), ["student_id"], unique=False)

    op.create_table(
        "bookings",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("session_id", sa.String(), nullable=False),
        sa.Column("student_id", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("replaces_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["replaces_id"], ["bookings.id"], name=op.f("fk_bookings_replaces_id")),
        sa.ForeignKeyConstraint(["session_id"], ["class_sessions.id"], name=op.f("fk_bookings_session_id")),
        sa.ForeignKeyConstraint(["student_id"], ["teach_targets.id"], name=op.f("fk_bookings_student_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_bookings")),
        sa.UniqueConstraint("replaces_id", name=op.f("uq_bookings_replaces_id")),
    )
    with op.batch_alter_table("bookings", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_bookings_session_id"), ["session_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_bookings_student_id"), ["student_id"], unique=False)
        batch_op.create_index(
            "uq_bookings_one_seat",
            ["session_id", "student_id"],
            unique=True,
            sqlite_where=sa.text("status IN ('booked', 'held', 'present', 'absent')"),
            postgresql_where=sa.text("status IN ('booked', 'held', 'present', 'absent')"),
        )

    op.create_table(
        "change_requests",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("token", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("student_name", sa.String(), nullable=False),
        sa.Column("name_key", sa.String(), nullable=False),
        sa.Column("phone_last4", sa.String(), nullable=True),
        sa.Column("target_date", sa.Date(), nullable=True),
        sa.Column("requester_id", sa.String(), nullable=True),
        sa.Column("by_frontdesk", sa.Boolean(), nullable=False),
        sa.Column("student_id", sa.String(), nullable=True),
        sa.Column("from_session_id", sa.String(), nullable=True),
        sa.Column("to_session_id", sa.String(), nullable=True),
        sa.Column("from_booking_id", sa.String(), nullable=True),
        sa.Column("to_booking_id", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("approve_at", sa.DateTime(), nullable=True),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.Column("decided_at", sa.DateTime(), nullable=True),
        sa.Column("reviewer_id", sa.String(), nullable=True),
        sa.Column("imported", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["from_booking_id"], ["bookings.id"], name=op.f("fk_change_requests_from_booking_id")
        ),
        sa.ForeignKeyConstraint(
            ["from_session_id"], ["class_sessions.id"], name=op.f("fk_change_requests_from_session_id")
        ),
        sa.ForeignKeyConstraint(
            ["requester_id"], ["accounts.id"], name=op.f("fk_change_requests_requester_id")
        ),
        sa.ForeignKeyConstraint(
            ["reviewer_id"], ["accounts.id"], name=op.f("fk_change_requests_reviewer_id")
        ),
        sa.ForeignKeyConstraint(
            ["student_id"], ["teach_targets.id"], name=op.f("fk_change_requests_student_id")
        ),
        sa.ForeignKeyConstraint(
            ["to_booking_id"], ["bookings.id"], name=op.f("fk_change_requests_to_booking_id")
        ),
        sa.ForeignKeyConstraint(
            ["to_session_id"], ["class_sessions.id"], name=op.f("fk_change_requests_to_session_id")
        ),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_change_requests")),
        sa.UniqueConstraint("id", name=op.f("uq_change_requests_id")),
        sa.UniqueConstraint("token", name=op.f("uq_change_requests_token")),
    )
    with op.batch_alter_table("change_requests", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_change_requests_approve_at"), ["approve_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_change_requests_created_at"), ["created_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_change_requests_expires_at"), ["expires_at"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_change_requests_from_booking_id"), ["from_booking_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_change_requests_from_session_id"), ["from_session_id"], unique=False
        )
        batch_op.create_index("ix_change_requests_name_time", ["name_key", "created_at"], unique=False)
        batch_op.create_index("ix_change_requests_status_time", ["status", "created_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_change_requests_student_id"), ["student_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_change_requests_to_booking_id"), ["to_booking_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_change_requests_to_session_id"), ["to_session_id"], unique=False)
