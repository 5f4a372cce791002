"""The question bank, its search index, and papers."""

import sqlalchemy as sa
from alembic import op

from storage.resources import data_path

revision = "bank"
down_revision = "core"


def upgrade() -> None:
    topics = op.create_table(
        "knowledge_nodes",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("root_id", sa.String(), nullable=False),
        sa.Column("parent_id", sa.String(), nullable=True),
        sa.Column("owner_id", sa.String(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("number", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("external_key", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["owner_id"], ["accounts.id"], name=op.f("fk_knowledge_nodes_owner_id")),
        sa.ForeignKeyConstraint(
            ["parent_id"],
            ["knowledge_nodes.id"],
            name=op.f("fk_knowledge_nodes_parent_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["root_id"],
            ["knowledge_nodes.id"],
            name=op.f("fk_knowledge_nodes_root_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_knowledge_nodes")),
        sa.UniqueConstraint("root_id", "external_key", name=op.f("uq_knowledge_nodes_root_id_external_key")),
    )
    with op.batch_alter_table("knowledge_nodes", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_knowledge_nodes_parent_id"), ["parent_id"], unique=False)

    op.create_table(
        "papers",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("minutes", sa.Integer(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=True),
        sa.Column("source_name", sa.Text(), nullable=True),
        sa.Column("source_file", sa.String(), nullable=True),
        sa.Column("formulas_found", sa.Integer(), nullable=False),
        sa.Column("formulas_converted", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["accounts.id"], name=op.f("fk_papers_owner_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_papers")),
    )
    with op.batch_alter_table("papers", schema=None) as batch_op:
        batch_op.create_index("ix_papers_owner_fingerprint", ["owner_id", "fingerprint"], unique=False)

    op.create_table(
        "questions",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("serial", sa.Integer(), nullable=False),
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("type", sa.String(), nullable=False),
        sa.Column("difficulty", sa.Integer(), nullable=False),
        sa.Column("year", sa.Integer(), nullable=True),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("shared", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("deleted_at", sa.DateTime(), nullable=True),
        sa.Column("passage", sa.Text(), nullable=False),
        sa.Column("stem", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("analysis", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("label_status", sa.String(), nullable=False),
        sa.Column("label_confidence", sa.Double(), nullable=True),
        sa.Column("error_kinds", sa.JSON(), nullable=False),
        sa.Column("solution_outline", sa.Text(), nullable=False),
        sa.Column("verification", sa.String(), nullable=True),
        sa.Column("mother_id", sa.String(), nullable=True),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("search_text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["mother_id"],
            ["questions.id"],
            name=op.f("fk_questions_mother_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["owner_id"], ["accounts.id"], name=op.f("fk_questions_owner_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_questions")),
        sa.UniqueConstraint("serial", name=op.f("uq_questions_serial")),
    )
    with op.batch_alter_table("questions", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_questions_mother_id"), ["mother_id"], unique=False)
        batch_op.create_index("ix_questions_owner_fingerprint", ["owner_id", "fingerprint"], unique=False)

    op.create_table(
        "paper_items",
        sa.Column("paper_id", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("section_position", sa.Integer(), nullable=False),
        sa.Column("number", sa.String(), nullable=False),
        sa.Column("question_id", sa.String(), nullable=False),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("pinned_version", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["paper_id"], ["papers.id"], name=op.f("fk_paper_items_paper_id")),
        sa.ForeignKeyConstraint(["question_id"], ["questions.id"], name=op.f("fk_paper_items_question_id")),
        sa.PrimaryKeyConstraint("paper_id", "position", name=op.f("pk_paper_items")),
    )
    with op.batch_alter_table("paper_items", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_paper_items_question_id"), ["question_id"], unique=False)

    op.create_table(
        "paper_sections",
        sa.Column("paper_id", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["paper_id"], ["papers.id"], name=op.f("fk_paper_sections_paper_id")),
        sa.PrimaryKeyConstraint("paper_id", "position", name=op.f("pk_paper_sections")),
    )
    op.create_table(
        "paper_warnings",
        sa.Column("paper_id", sa.String(), nullable=False),
        sa.Column("ordinal", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=True),
        sa.Column("code", sa.String(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("zh", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["paper_id"], ["papers.id"], name=op.f("fk_paper_warnings_paper_id")),
        sa.PrimaryKeyConstraint("paper_id", "ordinal", name=op.f("pk_paper_warnings")),
    )
    op.create_table(
        "question_knowledge",
        sa.Column("question_id", sa.String(), nullable=False),
        sa.Column("knowledge_id", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["knowledge_id"], ["knowledge_nodes.id"], name=op.f("fk_question_knowledge_knowledge_id")
        ),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name=op.f("fk_question_knowledge_question_id")
        ),
        sa.PrimaryKeyConstraint("question_id", "knowledge_id", name=op.f("pk_question_knowledge")),
    )
    with op.batch_alter_table("question_knowledge", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_question_knowledge_knowledge_id"), ["knowledge_id"], unique=False
        )

    op.create_table(
        "question_tags",
        sa.Column("question_id", sa.String(), nullable=False),
        sa.Column("tag", sa.String(), nullable=False),
        sa.Column("folded", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["question_id"], ["questions.id"], name=op.f("fk_question_tags_question_id")),
        sa.PrimaryKeyConstraint("question_id", "tag", name=op.f("pk_question_tags")),
    )
    with op.batch_alter_table("question_tags", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_question_tags_folded"), ["folded"], unique=False)

    op.create_table(
        "question_versions",
        sa.Column("question_id", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.Column("replaced_at", sa.DateTime(), nullable=False),
        sa.Column("replaced_by", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name=op.f("fk_question_versions_question_id")
        ),
        sa.ForeignKeyConstraint(
            ["replaced_by"], ["accounts.id"], name=op.f("fk_question_versions_replaced_by")
        ),
        sa.PrimaryKeyConstraint("question_id", "version", name=op.f("pk_question_versions")),
    )
    op.create_table(
        "question_keys",
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("external_key", sa.String(), nullable=False),
        sa.Column("question_id", sa.String(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["accounts.id"], name=op.f("fk_question_keys_owner_id")),
        sa.ForeignKeyConstraint(["question_id"], ["questions.id"], name=op.f("fk_question_keys_question_id")),
        sa.PrimaryKeyConstraint("owner_id", "external_key", name=op.f("pk_question_keys")),
    )
    _create_search_index()
    _add_shipped_tree(topics)


def _add_shipped_tree(topics: sa.Table) -> None:
    """Its ids are the same in every database, and each extends its parent's: jm, jm-1, jm-1-2."""
    lines = data_path("junior_maths.tsv").read_text(encoding="utf-8").splitlines()[1:]
    rows = [
        {"id": key, "external_key": key, "root_id": "jm", "parent_id": key.rpartition("-")[0] or None}
        | {"name": name, "number": "", "position": position}
        for position, (key, name) in enumerate(line.split("\t") for line in lines)
    ]
    op.bulk_insert(topics, rows)
    if op.get_bind().dialect.name == "postgresql":
        # Later migrations run in this transaction, and cannot alter a table that has checks pending.
        op.execute("SET CONSTRAINTS ALL IMMEDIATE")
        op.execute("SET CONSTRAINTS ALL DEFERRED")


def _create_search_index() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute("CREATE TABLE question_search (rowid integer PRIMARY KEY, tokens tsvector NOT NULL)")
        op.execute("CREATE INDEX ix_question_search_tokens ON question_search USING gin (tokens)")
    else:
        op.execute("CREATE VIRTUAL TABLE question_search USING fts5(tokens, tokenize='ascii')")
