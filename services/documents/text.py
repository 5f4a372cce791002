"""Plain text and Markdown as lines."""

from services.documents.model import Document, Line


def read_text(text: str) -> Document:
    return Document([Line(line, number) for number, line in enumerate(text.splitlines(), 1) if line.strip()])
