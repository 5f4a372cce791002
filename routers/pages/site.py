"""Gathers every area's pages and the static files."""

from pathlib import Path

from fastapi import FastAPI
from starlette.staticfiles import StaticFiles

from services import richtext
from services.core.discovery import modules_with


def add_pages(app: FastAPI) -> None:
    for module in modules_with("router", "routers.pages"):
        app.include_router(module.router)
    app.mount("/static/katex", StaticFiles(directory=Path(richtext.__file__).parent / "vendor" / "katex"))
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
