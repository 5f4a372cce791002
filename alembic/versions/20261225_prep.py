"""Lectures, prep packs and reviews"""

import sqlalchemy as sa
from alembic import op

revision = "prep"
down_revision = "given"


def upgrade() -> None:
    op.create_table(
        "lecture_fragments",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("book", sa.String(), nullable=False),
        sa.Column("book_key", sa.String(), nullable=False),
        sa.Column("knowledge_id", sa.String(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("shared", sa.Boolean(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("removed_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["knowledge_id"], ["knowledge_nodes.id"], name=op.f("fk_lecture_fragments_knowledge_id")
        ),
        sa.ForeignKeyConstraint(["owner_id"], ["accounts.id"], name=op.f("fk_lecture_fragments_owner_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lecture_fragments")),
        sa.UniqueConstraint(
            "owner_id",
            "book_key",
            "knowledge_id",
            name=op.f("uq_lecture_fragments_owner_id_book_key_knowledge_id"),
        ),
    )
    with op.batch_alter_table("lecture_fragments", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_lecture_fragments_knowledge_id"), ["knowledge_id"], unique=False)

    op.create_table(
        "prep_packs",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("lesson_id", sa.String(), nullable=True),
        sa.Column("session_id", sa.String(), nullable=True),
        sa.Column("segments", sa.JSON(), nullable=False),
        sa.Column("ready", sa.Boolean(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["lesson_id"], ["plan_lessons.id"], name=op.f("fk_prep_packs_lesson_id")),
        sa.ForeignKeyConstraint(["owner_id"], ["accounts.id"], name=op.f("fk_prep_packs_owner_id")),
        sa.ForeignKeyConstraint(["session_id"], ["class_sessions.id"], name=op.f("fk_prep_packs_session_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_prep_packs")),
        sa.UniqueConstraint("lesson_id", name=op.f("uq_prep_packs_lesson_id")),
        sa.UniqueConstraint("session_id", name=op.f("uq_prep_packs_session_id")),
    )
    op.create_table(
        "reviews",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("session_id", sa.String(), nullable=True),
        sa.Column("paper_id", sa.String(), nullable=True),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("teacher_note", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["accounts.id"], name=op.f("fk_reviews_owner_id")),
        sa.ForeignKeyConstraint(["paper_id"], ["papers.id"], name=op.f("fk_reviews_paper_id")),
        sa.ForeignKeyConstraint(["session_id"], ["class_sessions.id"], name=op.f("fk_reviews_session_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_reviews")),
    )
    with op.batch_alter_table("reviews", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_reviews_paper_id"), ["paper_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_reviews_session_id"), ["session_id"], unique=False)

    op.create_table(
        "review_sheets",
        sa.Column("serial", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("review_id", sa.String(), nullable=False),
        sa.Column("student_id", sa.String(), nullable=False),
        sa.Column("answered_at", sa.DateTime(), nullable=False),
        sa.Column("causes", sa.JSON(), nullable=False),
        sa.Column("parent_message", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["review_id"], ["reviews.id"], name=op.f("fk_review_sheets_review_id")),
        sa.ForeignKeyConstraint(
            ["student_id"], ["teach_targets.id"], name=op.f("fk_review_sheets_student_id")
        ),
        sa.PrimaryKeyConstraint("serial", name=op.f("pk_review_sheets")),
        sa.UniqueConstraint("review_id", "student_id", name=op.f("uq_review_sheets_review_id_student_id")),
    )
    with op.batch_alter_table("review_sheets", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_review_sheets_student_id"), ["student_id"], unique=False)

    op.create_table(
        "review_answers",
        sa.Column("sheet_serial", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.String(), nullable=False),
        sa.Column("outcome", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name=op.f("fk_review_answers_question_id")
        ),
        sa.ForeignKeyConstraint(
            ["sheet_serial"], ["review_sheets.serial"], name=op.f("fk_review_answers_sheet_serial")
        ),
        sa.PrimaryKeyConstraint("sheet_serial", "number", name=op.f("pk_review_answers")),
    )
