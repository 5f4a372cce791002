"""Question lists: files that say for themselves what each part of a question is."""

from services.importing.lists.entries import QuestionList
from services.importing.lists.moodle import is_moodle, read_moodle
from services.importing.lists.rows import read_rows

__all__ = ["QuestionList", "read_list"]


def read_list(name: str, data: bytes) -> QuestionList | None:
    """Read a spreadsheet or Moodle XML; None for any other kind of file."""
    return read_moodle(name, data) if is_moodle(data) else read_rows(name, data)
