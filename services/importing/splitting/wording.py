"""What a split may warn about. `warnings.tsv` gives each code its English and its Chinese."""

from pathlib import Path

from services.core.problems import Problem

_ROWS = Path(__file__).with_name("warnings.tsv").read_text("utf-8").splitlines()
_WORDS = {code: words for code, *words in (row.split("\t") for row in _ROWS)}


def problem(code: str, position: int | None = None, *, line: int | None = None, **facts: object) -> Problem:
    message, zh = _WORDS[code]
    return Problem(code, message.format(**facts), zh.format(**facts), line, position)


def key_length(missing: list[str], count: int) -> Problem:
    numbers = ", ".join(missing[:50]) + "…" * bool(missing[50:])
    return problem("key_length", answered=count - len(missing), count=count, missing=numbers)
