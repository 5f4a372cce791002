"""What was printed, and the basket in which a paper's questions are gathered.

Each paper and pack that had been exported gets a printing of what it holds now.
"""

import re
import secrets
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "printings"
down_revision = "named_lists"

_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"
Row = dict[str, Any]


def upgrade() -> None:
    printings = op.create_table(
        "printings",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("code", sa.String(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("paper_id", sa.String(), nullable=True),
        sa.Column("pack_id", sa.String(), nullable=True),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("minutes", sa.Integer(), nullable=True),
        sa.Column("section_titles", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("issued_at", sa.DateTime(), nullable=True),
        sa.Column("inherited", sa.Boolean(), nullable=False),
        sa.Column("printouts", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(["owner_id"], ["accounts.id"], name=op.f("fk_printings_owner_id")),
        sa.ForeignKeyConstraint(["pack_id"], ["prep_packs.id"], name=op.f("fk_printings_pack_id")),
        sa.ForeignKeyConstraint(["paper_id"], ["papers.id"], name=op.f("fk_printings_paper_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_printings")),
        sa.UniqueConstraint("code", name=op.f("uq_printings_code")),
    )
    for column in ("pack_id", "paper_id", "turn"):
        op.create_index(op.f(f"ix_printings_{column}"), "printings", [column])
    items = op.create_table(
        "printing_items",
        sa.Column("printing_id", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("source_number", sa.String(), nullable=False),
        sa.Column("section", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.String(), nullable=False),
        sa.Column("question_version", sa.Integer(), nullable=False),
        sa.Column("option_order", sa.String(), nullable=False),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("lead", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["printing_id"], ["printings.id"], name=op.f("fk_printing_items_printing_id")
        ),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name=op.f("fk_printing_items_question_id")
        ),
        sa.PrimaryKeyConstraint("printing_id", "number", name=op.f("pk_printing_items")),
    )
    op.create_index(op.f("ix_printing_items_question_id"), "printing_items", ["question_id"])
    # SQLite adds a foreign key only together with its column.
    op.execute(
        "ALTER TABLE review_sheets ADD COLUMN printing_id VARCHAR "
        "CONSTRAINT fk_review_sheets_printing_id REFERENCES printings (id)"
    )
    op.create_table(
        "basket_items",
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("question_id", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["accounts.id"], name=op.f("fk_basket_items_owner_id")),
        sa.ForeignKeyConstraint(["question_id"], ["questions.id"], name=op.f("fk_basket_items_question_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_basket_items")),
    )
    op.create_index(op.f("ix_basket_items_owner_id"), "basket_items", ["owner_id"])

    inherited = [*_exported_papers(), *_printed_packs()]
    for turn, ((head, lines), key) in enumerate(zip(inherited, _new_ids(), strict=False), 1):
        head |= {"id": key, "code": key[-6:].upper(), "turn": turn, "version": "", "inherited": True}
        head["issued_at"] = head["created_at"]
        for number, line in enumerate(lines, 1):
            line |= {"printing_id": key, "number": number, "position": number, "option_order": "", "lead": ""}
    if inherited:
        op.bulk_insert(printings, [head for head, _ in inherited])
    if every_line := [line for _, lines in inherited for line in lines]:
        op.bulk_insert(items, every_line)


def _new_ids() -> Iterator[str]:
    codes = set()
    while True:
        letters = "".join(secrets.choice(_LETTERS) for _ in range(12))
        if letters[-6:] not in codes:
            codes.add(letters[-6:])
            yield f"pr_{letters}"


def _read(query: str, **types: Any) -> list[Any]:
    return list(op.get_bind().execute(sa.text(query).columns(**types)))


def _exported_papers() -> Iterator[tuple[Row, list[Row]]]:
    """A refresh removes the pins that an export sets, so the audit trail and the reviews are asked too."""
    exported = {
        found[1]
        for (detail,) in _read("SELECT detail FROM audit_entries WHERE action = 'export_paper'")
        if (found := re.match(r"exported paper (\S+) as (?!xlsx)", detail))
    }
    exported.update(key for (key,) in _read("SELECT paper_id FROM reviews"))
    exported.update(key for (key,) in _read("SELECT paper_id FROM paper_items WHERE pinned_version > 0"))
    titles: dict[str, dict[int, str]] = defaultdict(dict)
    for section in _read("SELECT paper_id, position, title FROM paper_sections ORDER BY position"):
        titles[section.paper_id][section.position] = section.title
    lines: dict[str, list[Row]] = defaultdict(list)
    placed = "SELECT i.*, q.version FROM paper_items i JOIN questions q ON q.id = i.question_id"
    for item in _read(f"{placed} ORDER BY i.position"):
        lines[item.paper_id].append(
            {
                "source_number": item.number,
                "section": list(titles[item.paper_id]).index(item.section_position),
                "question_id": item.question_id,
                "question_version": item.pinned_version or item.version,
                "score": item.score,
            }
        )
    listed = "SELECT id, owner_id, name, minutes, source_name, updated_at FROM papers ORDER BY created_at, id"
    for paper in _read(listed, updated_at=sa.DateTime()):
        if paper.id in exported:
            is_mistake_sheet = paper.name.endswith("的错题本") and paper.source_name is None
            head = {
                "owner_id": paper.owner_id,
                "kind": "mistakes" if is_mistake_sheet else "paper",
                "paper_id": paper.id,
                "pack_id": None,
                "title": paper.name,
                "minutes": paper.minutes,
                "section_titles": list(titles[paper.id].values()),
                "created_at": paper.updated_at,
            }
            yield head, lines[paper.id]


def _printed_packs() -> Iterator[tuple[Row, list[Row]]]:
    versions = dict(map(tuple, _read("SELECT id, version FROM questions")))
    listed = "SELECT id, owner_id, segments, updated_at FROM prep_packs WHERE ready ORDER BY updated_at, id"
    for pack in _read(listed, segments=sa.JSON(), updated_at=sa.DateTime()):
        placed = [(at, key) for at, segment in enumerate(pack.segments) for key in segment["question_ids"]]
        head = {
            "owner_id": pack.owner_id,
            "kind": "pack",
            "paper_id": None,
            "pack_id": pack.id,
            "title": "",
            "minutes": None,
            "section_titles": [segment["name"] for segment in pack.segments],
            "created_at": pack.updated_at,
        }
        lines = [
            {
                "source_number": str(number),
                "section": section,
                "question_id": key,
                "question_version": versions[key],
                "score": None,
            }
            for number, (section, key) in enumerate(placed, 1)
        ]
        yield head, lines
