"""Plain text and Markdown as lines."""

from services.documents.model import Document, Line
from services.richtext import table_at


def read_text(text: str) -> Document:
    typed = text.splitlines()
    trimmed = [line.strip(" \t") for line in typed]
    lines, at = [], 0
    while at < len(typed):
        rows, length = table_at(trimmed, at)
        if typed[at].strip():
            lines.append(Line("\n".join(typed[at : at + length]), at + 1, rows=rows))
        at += length
    return Document(lines)
