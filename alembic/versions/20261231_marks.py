"""Marks with partial credit, measured score rates, review lessons, and five more knowledge trees."""

import sqlalchemy as sa
from alembic import op

from storage.resources import data_path

revision = "marks"
down_revision = "key_findings"

# The trees that users imported keep their places at the top.
_FIRST_POSITION = 10_000


def upgrade() -> None:
    _add_columns()
    op.execute("UPDATE review_answers SET score = 1 WHERE outcome = 'right'")
    op.create_table(
        "exam_notes",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("review_id", sa.String(), sa.ForeignKey("reviews.id"), nullable=False, index=True),
        sa.Column("owner_id", sa.String(), sa.ForeignKey("accounts.id"), nullable=False),
        sa.Column("about", sa.String(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("zh", sa.Text(), nullable=False),
    )
    op.create_table(
        "review_lessons",
        sa.Column("review_id", sa.String(), sa.ForeignKey("reviews.id"), primary_key=True),
        sa.Column("owner_id", sa.String(), sa.ForeignKey("accounts.id"), primary_key=True),
        sa.Column("class_id", sa.String(), primary_key=True),
        sa.Column("picks", sa.JSON(), nullable=False),
    )
    _add_trees()


def _add_columns() -> None:
    columns: dict[str, list[sa.Column[object]]] = {
        "reviews": [
            sa.Column("held_on", sa.Date()),
            sa.Column("subject", sa.String(), nullable=False, server_default=""),
        ],
        "review_sheets": [sa.Column("absent", sa.Boolean(), nullable=False, server_default=sa.false())],
        "review_answers": [
            sa.Column("score", sa.Double(), nullable=False, server_default="0"),
            sa.Column("full", sa.Double(), nullable=False, server_default="1"),
            sa.Column("choice", sa.String(), nullable=False, server_default=""),
            sa.Column("parts", sa.JSON()),
            sa.Column("block", sa.Integer()),
        ],
        "questions": [
            sa.Column("score_rate", sa.Double()),
            sa.Column("times_marked", sa.Integer(), nullable=False, server_default="0"),
        ],
    }
    for table, added in columns.items():
        for column in added:
            op.add_column(table, column)
    # SQLite adds a foreign key only together with its column.
    for name, other in (("marked_by", "accounts"), ("class_id", "teach_targets")):
        op.execute(
            f"ALTER TABLE review_sheets ADD COLUMN {name} VARCHAR "
            f"CONSTRAINT fk_review_sheets_{name} REFERENCES {other} (id)"
        )
    op.create_index("ix_review_sheets_class_id", "review_sheets", ["class_id"])
    op.create_index("ix_review_answers_question_id", "review_answers", ["question_id"])


def _add_trees() -> None:
    """Ids are as in the junior maths tree. A tree whose name a user has taken is left out."""
    names = ("id", "root_id", "parent_id", "name", "number", "position", "external_key")
    topics = sa.table("knowledge_nodes", *map(sa.column, names))
    stored = op.get_bind().scalars(sa.select(topics.c.name).where(topics.c.parent_id.is_(None)))
    taken = set(stored)
    lines = data_path("subject_trees.tsv").read_text(encoding="utf-8").splitlines()[1:]
    titles = dict(line.split("\t") for line in lines)
    rows = [
        dict(zip(names, (key, key[:2], key.rpartition("-")[0] or None, name, "", position, key), strict=True))
        for position, (key, name) in enumerate(titles.items(), _FIRST_POSITION)
        if titles[key[:2]] not in taken
    ]
    op.bulk_insert(topics, rows)
    if op.get_bind().dialect.name == "postgresql":
        # Later migrations run in this transaction, and cannot alter a table that has checks pending.
        op.execute("SET CONSTRAINTS ALL IMMEDIATE")
        op.execute("SET CONSTRAINTS ALL DEFERRED")
