"""The calendar: courses, teach targets, sessions, bookings, change requests, plans and lesson hours."""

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
        sa.Column("student_no", sa.String(), nullable=False),
        sa.Column("roster_mark", sa.String(), nullable=True),
        sa.Column("phone", sa.String(), nullable=False),
        sa.Column("notes", sa.String(), nullable=False),
        sa.Column("archived", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name=op.f("fk_teach_targets_course_id")),
        sa.ForeignKeyConstraint(["teacher_id"], ["accounts.id"], name=op.f("fk_teach_targets_teacher_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_teach_targets")),
    )
    op.create_index(op.f("ix_teach_targets_name_key"), "teach_targets", ["name_key"])
    op.create_index(op.f("ix_teach_targets_teacher_id"), "teach_targets", ["teacher_id"])
    op.create_table(
        "calendar_links",
        sa.Column("token", sa.String(), nullable=False),
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("target_id", sa.String(), nullable=True),
        sa.Column("teacher_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["owner_id"], ["accounts.id"], name=op.f("fk_calendar_links_owner_id")),
        sa.ForeignKeyConstraint(
            ["target_id"], ["teach_targets.id"], name=op.f("fk_calendar_links_target_id")
        ),
        sa.ForeignKeyConstraint(["teacher_id"], ["accounts.id"], name=op.f("fk_calendar_links_teacher_id")),
        sa.PrimaryKeyConstraint("token", name=op.f("pk_calendar_links")),
    )
    op.create_index(op.f("ix_calendar_links_target_id"), "calendar_links", ["target_id"])
    op.create_table(
        "course_plans",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("target_id", sa.String(), nullable=False),
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("term", sa.String(), nullable=False),
        sa.Column("notes", sa.String(), nullable=False),
        sa.Column("segments", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["accounts.id"], name=op.f("fk_course_plans_owner_id")),
        sa.ForeignKeyConstraint(["target_id"], ["teach_targets.id"], name=op.f("fk_course_plans_target_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_course_plans")),
    )
    op.create_index(op.f("ix_course_plans_target_id"), "course_plans", ["target_id"])
    op.create_table(
        "enrolments",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("student_id", sa.String(), nullable=False),
        sa.Column("course_id", sa.String(), nullable=False),
        sa.Column("class_id", sa.String(), nullable=True),
        sa.Column("tutor_id", sa.String(), nullable=True),
        sa.Column("joined_on", sa.Date(), nullable=False),
        sa.Column("left_on", sa.Date(), nullable=True),
        sa.ForeignKeyConstraint(["class_id"], ["teach_targets.id"], name=op.f("fk_enrolments_class_id")),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name=op.f("fk_enrolments_course_id")),
        sa.ForeignKeyConstraint(["student_id"], ["teach_targets.id"], name=op.f("fk_enrolments_student_id")),
        sa.ForeignKeyConstraint(["tutor_id"], ["accounts.id"], name=op.f("fk_enrolments_tutor_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_enrolments")),
    )
    op.create_index(op.f("ix_enrolments_class_id"), "enrolments", ["class_id"])
    op.create_index(op.f("ix_enrolments_student_id"), "enrolments", ["student_id"])
    op.create_index(op.f("ix_enrolments_tutor_id"), "enrolments", ["tutor_id"])
    op.create_table(
        "plan_lessons",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("plan_id", sa.String(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("knowledge_ids", sa.JSON(), nullable=False),
        sa.Column("goal", sa.String(), nullable=False),
        sa.Column("parent_note", sa.String(), nullable=False),
        sa.Column("segments", sa.JSON(), nullable=False),
        sa.Column("prep_state", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["plan_id"], ["course_plans.id"], name=op.f("fk_plan_lessons_plan_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_plan_lessons")),
    )
    op.create_index(op.f("ix_plan_lessons_plan_id"), "plan_lessons", ["plan_id"])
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
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("plan_id", sa.String(), nullable=True),
        sa.Column("lesson_id", sa.String(), nullable=True),
        sa.Column("locked", sa.Boolean(), nullable=False),
        sa.CheckConstraint("seats_taken >= 0 AND seats_taken <= capacity", name="within_capacity"),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name=op.f("fk_class_sessions_course_id")),
        sa.ForeignKeyConstraint(["lesson_id"], ["plan_lessons.id"], name=op.f("fk_class_sessions_lesson_id")),
        sa.ForeignKeyConstraint(["plan_id"], ["course_plans.id"], name=op.f("fk_class_sessions_plan_id")),
        sa.ForeignKeyConstraint(
            ["target_id"], ["teach_targets.id"], name=op.f("fk_class_sessions_target_id")
        ),
        sa.ForeignKeyConstraint(["teacher_id"], ["accounts.id"], name=op.f("fk_class_sessions_teacher_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_class_sessions")),
        sa.UniqueConstraint("lesson_id", name=op.f("uq_class_sessions_lesson_id")),
    )
    op.create_index("ix_class_sessions_course_start", "class_sessions", ["course_id", "starts_at"])
    op.create_index(op.f("ix_class_sessions_plan_id"), "class_sessions", ["plan_id"])
    op.create_index(op.f("ix_class_sessions_starts_at"), "class_sessions", ["starts_at"])
    op.create_index("ix_class_sessions_target_start", "class_sessions", ["target_id", "starts_at"])
    op.create_index("ix_class_sessions_teacher_start", "class_sessions", ["teacher_id", "starts_at"])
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
    op.create_index(op.f("ix_bookings_session_id"), "bookings", ["session_id"])
    op.create_index(op.f("ix_bookings_student_id"), "bookings", ["student_id"])
    op.create_index(
        "uq_bookings_one_seat",
        "bookings",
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
    op.create_index(op.f("ix_change_requests_approve_at"), "change_requests", ["approve_at"])
    op.create_index(op.f("ix_change_requests_created_at"), "change_requests", ["created_at"])
    op.create_index(op.f("ix_change_requests_expires_at"), "change_requests", ["expires_at"])
    op.create_index(op.f("ix_change_requests_from_booking_id"), "change_requests", ["from_booking_id"])
    op.create_index(op.f("ix_change_requests_from_session_id"), "change_requests", ["from_session_id"])
    op.create_index("ix_change_requests_name_time", "change_requests", ["name_key", "created_at"])
    op.create_index("ix_change_requests_status_time", "change_requests", ["status", "created_at"])
    op.create_index(op.f("ix_change_requests_student_id"), "change_requests", ["student_id"])
    op.create_index(op.f("ix_change_requests_to_booking_id"), "change_requests", ["to_booking_id"])
    op.create_index(op.f("ix_change_requests_to_session_id"), "change_requests", ["to_session_id"])
    op.create_table(
        "hours_entries",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("student_id", sa.String(), nullable=False),
        sa.Column("course_id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("hours", sa.BigInteger(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("booking_id", sa.String(), nullable=True),
        sa.Column("reverses_id", sa.String(), nullable=True),
        sa.Column("actor_id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["actor_id"], ["accounts.id"], name=op.f("fk_hours_entries_actor_id")),
        sa.ForeignKeyConstraint(["booking_id"], ["bookings.id"], name=op.f("fk_hours_entries_booking_id")),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name=op.f("fk_hours_entries_course_id")),
        sa.ForeignKeyConstraint(
            ["student_id"], ["teach_targets.id"], name=op.f("fk_hours_entries_student_id")
        ),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_hours_entries")),
        sa.UniqueConstraint("id", name=op.f("uq_hours_entries_id")),
        sa.UniqueConstraint("reverses_id", name=op.f("uq_hours_entries_reverses_id")),
    )
    op.create_index(op.f("ix_hours_entries_booking_id"), "hours_entries", ["booking_id"])
    op.create_index("ix_hours_entries_student_course", "hours_entries", ["student_id", "course_id"])
