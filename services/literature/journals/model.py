import re
from dataclasses import dataclass

from services.core.names import fold

_FIELD_ALIASES = {"ORMAN": "ORMANSCI"}
_ISSN = re.compile(r"(?<!\d)(\d{4})[-‐–— ]?(\d{3}[\dx])(?!\d)")


@dataclass(frozen=True)
class Journal:
    title: str
    grade: str
    field: str = ""
    print_issn: str | None = None
    e_issn: str | None = None
    publisher: str = ""
    is_ft50: bool = False
    is_utd24: bool = False

    @property
    def issns(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.print_issn, self.e_issn))))


def read_issns(text: str) -> list[str]:
    """A spreadsheet drops the leading zeros of an ISSN that has no hyphen."""
    typed = fold(text).strip("\u200e\u200f ")
    padded = typed.zfill(8) if re.fullmatch(r"\d{4,6}[\dx]", typed) else typed
    return [f"{first}-{second}".upper() for first, second in _ISSN.findall(padded)]


def field_key(field: str) -> str:
    key = re.sub(r"\W|_", "", fold(field).upper())
    return _FIELD_ALIASES.get(key, key)
