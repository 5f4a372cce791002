"""Gathers every area's pages and the static files."""

from pathlib import Path

from fastapi import FastAPI
from starlette.staticfiles import StaticFiles

from routers.pages import (
    audit,
    bank,
    cards,
    classics,
    connections,
    exam_entry,
    exams,
    faculty,
    files,
    home,
    lectures,
    literature,
    office,
    office_imports,
    office_lessons,
    office_money,
    office_people,
    paper_building,
    paper_exports,
    paper_imports,
    papers,
    prep,
    records,
    schedule_changes,
    signing_in,
    users,
    variants,
)
from services import richtext

AREAS = (
    audit,
    bank,
    cards,
    classics,
    connections,
    exam_entry,
    exams,
    faculty,
    files,
    home,
    lectures,
    literature,
    office,
    office_imports,
    office_lessons,
    office_money,
    office_people,
    paper_building,
    paper_exports,
    paper_imports,
    papers,
    prep,
    records,
    schedule_changes,
    signing_in,
    users,
    variants,
)


def add_pages(app: FastAPI) -> None:
    # Including the routers would analyse every route a second time.
    app.router.routes += [route for module in AREAS for route in module.router.routes]
    app.mount("/static/katex", StaticFiles(directory=Path(richtext.__file__).parent / "vendor" / "katex"))
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
