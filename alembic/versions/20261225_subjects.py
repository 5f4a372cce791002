"""The subject and school stage of a question, and fingerprints and a search index that fold formulas.

Fingerprints and searched text must be what the running release would make, so its own functions make them.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import timedelta
from pathlib import PurePath
from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.orm import Session

from services.bank import matching
from services.bank.origin import Origin, read_origin
from storage import search

revision = "subjects"
down_revision = "variants"

_BATCH = 1000
_ORIGIN = ("subject", "stage", "year", "source")
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(
    map(ord, "\u200b\u200c\u200d\u2060\ufeff")
)


def upgrade() -> None:
    op.add_column(
        "questions", sa.Column("has_difficulty", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("questions", sa.Column("subject", sa.String(), nullable=False, server_default=""))
    op.add_column("questions", sa.Column("stage", sa.String(), nullable=True))
    # A 2 that nobody labelled cannot be told from the default.
    op.execute("UPDATE questions SET has_difficulty = (difficulty <> 2 OR label_status <> 'none')")
    schema = sa.MetaData()
    names = ["question_keys", "question_versions", "paper_items", "paper_sections", "variant_threads"]
    schema.reflect(op.get_bind(), only=names)
    with Session(op.get_bind()) as db:
        tables = schema.tables
        # By question, the new fingerprint of each former one, the latest version last.
        prints: dict[str, dict[str, str]] = defaultdict(dict)
        versions = tables["question_versions"]
        for row in db.execute(sa.select(versions).order_by(versions.c.version)):
            parts = _parts(row.content)
            prints[row.question_id][_former_fingerprint(parts)] = _fingerprint(parts)
        _remake_questions(db, tables["questions"], _paper_origins(db, tables), prints)
        renamed = {former: new for known in prints.values() for former, new in known.items()}
        _remake_keys_and_threads(db, tables, renamed)
        _remake_papers(db, tables, prints)


def _parts(content: Mapping[Any, Any]) -> list[str]:
    return [content.get("passage", ""), content["stem"], *(option["text"] for option in content["options"])]


def _fingerprint(parts: list[str]) -> str:
    return matching.fingerprint(parts[0], parts[1], parts[2:])


def _former_fingerprint(parts: list[str]) -> str:
    unsized = (re.sub(r'(\(asset:[0-9a-f]{64}) +"[\d.x]+"\)', r"\1)", part) for part in parts)
    spaced = (" ".join(part.translate(_HALF_WIDTH).split()) for part in unsized)
    return _digest([re.sub(r"(?<![A-Za-z0-9]) | (?![A-Za-z0-9])", "", part) for part in spaced])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _paper_origins(db: Session, tables: Mapping[str, sa.Table]) -> dict[str, list[Origin]]:
    """By question, what the names of the papers that it was imported with say, the oldest first."""
    papers, items, questions = tables["papers"], tables["paper_items"], tables["questions"]
    origins = defaultdict(list)
    imported = sa.select(papers).where(papers.c.source_name.is_not(None)).order_by(papers.c.created_at)
    for paper in db.execute(imported).all():
        origin = read_origin(paper.name).within(read_origin(PurePath(paper.source_name).stem))
        held = (
            sa.select(questions.c.id, questions.c.created_at).join(items).where(items.c.paper_id == paper.id)
        )
        for question in db.execute(held):
            # A paper that has been edited has no fingerprint, and may hold questions from anywhere.
            if paper.fingerprint or abs(question.created_at - paper.created_at) < timedelta(minutes=1):
                origins[question.id].append(origin)
    return origins


def _batches(db: Session, questions: sa.Table) -> Iterator[list[sa.RowMapping]]:
    in_order = sa.select(questions).order_by(questions.c.serial).limit(_BATCH)
    rows = list(db.execute(in_order).mappings())
    while rows:
        yield rows
        rows = list(db.execute(in_order.where(questions.c.serial > rows[-1]["serial"])).mappings())


def _remake_questions(
    db: Session, questions: sa.Table, origins: Mapping[str, list[Origin]], prints: dict[str, dict[str, str]]
) -> None:
    for rows in _batches(db, questions):
        changes: list[dict[str, Any]] = []
        for row in rows:
            origin, parts = Origin(year=row["year"], source=row["source"]), _parts(row)
            for paper in origins.get(row["id"], []):
                origin = origin.within(paper)
            prints[row["id"]][row["fingerprint"]] = fingerprint = _fingerprint(parts)
            changes.append(
                {name: getattr(origin, name) for name in _ORIGIN}
                | {"key": row["serial"], "fingerprint": fingerprint}
                | {"search_text": matching.search_text(parts, origin.source)}
            )
        db.execute(sa.update(questions).where(questions.c.serial == sa.bindparam("key")), changes)
        search.put(db, {change["key"]: change["search_text"] for change in changes})


def _remake_keys_and_threads(db: Session, tables: Mapping[str, sa.Table], renamed: Mapping[str, str]) -> None:
    keys, threads = tables["question_keys"], tables["variant_threads"]
    same_key = sa.and_(keys.c.owner_id == sa.bindparam("owner"), keys.c.external_key == sa.bindparam("key"))
    if changes := [
        {"owner": key.owner_id, "key": key.external_key, "fingerprint": renamed[key.fingerprint]}
        for key in db.execute(sa.select(keys))
        if key.fingerprint in renamed
    ]:
        db.execute(sa.update(keys).where(same_key), changes)
    for thread in db.execute(sa.select(threads)).mappings().all():
        fingerprint = renamed.get(thread["fingerprint"]) or _fingerprint(_parts(thread))
        db.execute(sa.update(threads).where(threads.c.id == thread["id"]).values(fingerprint=fingerprint))


def _remake_papers(db: Session, tables: Mapping[str, sa.Table], prints: Mapping[str, dict[str, str]]) -> None:
    """An imported paper is known by its questions as they were imported, whatever they say now."""
    papers, items, sections = tables["papers"], tables["paper_items"], tables["paper_sections"]
    in_section = sa.and_(
        sections.c.paper_id == items.c.paper_id, sections.c.position == items.c.section_position
    )
    outline = sa.select(items.c.question_id, sections.c.title, items.c.score).join(sections, in_section)
    for paper in db.execute(sa.select(papers).where(papers.c.fingerprint.is_not(None))).all():
        rows = db.execute(outline.where(items.c.paper_id == paper.id).order_by(items.c.position)).all()
        for version in (0, -1):
            pairs = [(list(prints[key].items())[version], title, score) for key, title, score in rows]
            if _digest([(former, *rest) for (former, _), *rest in pairs]) == paper.fingerprint:
                remade = _digest([(new, *rest) for (_, new), *rest in pairs])
                db.execute(sa.update(papers).where(papers.c.id == paper.id).values(fingerprint=remade))
