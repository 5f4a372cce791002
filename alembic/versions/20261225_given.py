"""What each student or class has been given"""

import sqlalchemy as sa
from alembic import op

revision = "given"
down_revision = "schedule"


def upgrade() -> None:
    op.create_table(
        "given_questions",
        sa.Column("record_id", sa.String(), nullable=False),
        sa.Column("target_id", sa.String(), nullable=False),
        sa.Column("question_id", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name=op.f("fk_given_questions_question_id")
        ),
        sa.ForeignKeyConstraint(
            ["target_id"], ["teach_targets.id"], name=op.f("fk_given_questions_target_id")
        ),
        sa.PrimaryKeyConstraint("record_id", "target_id", "question_id", name=op.f("pk_given_questions")),
    )
    with op.batch_alter_table("given_questions", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_given_questions_target_id"), ["target_id"], unique=False)

    with op.batch_alter_table("questions", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_questions_fingerprint"), ["fingerprint"], unique=False)
