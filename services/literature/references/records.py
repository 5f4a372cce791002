"""References as a reference manager exports them: BibTeX and RIS."""

import re

import rispy  # type: ignore[import-untyped]
from bibtexparser.entrypoint import parse_string
from bibtexparser.model import Entry
from pylatexenc.latex2text import LatexNodes2Text  # type: ignore[import-untyped]

from services.literature.references.model import Reference, find_doi, find_year

_RIS_ARTICLES = ("JOUR", "JFULL", "EJOUR", "MGZN", "INPR")
_RIS_VENUES = ("journal_name", "secondary_title", "alternate_title3", "alternate_title2", "alternate_title1")


def read_bibtex(text: str) -> list[Reference]:
    """An entry that cannot be parsed keeps its place, unread."""
    library = parse_string(text)
    references = []
    for block in sorted([*library.entries, *library.failed_blocks], key=lambda block: block.start_line or 0):
        entry = getattr(block, "ignore_error_block", None) or block  # a repeated key spoils nothing here
        raw = " ".join((block.raw or "").split())
        if not isinstance(entry, Entry):
            references.append(Reference(raw, doi=find_doi(raw)))
            continue
        fields = {field.key.lower(): str(field.value).strip('"') for field in entry.fields}
        references.append(
            Reference(
                raw,
                title=_plain(fields.get("title", "")),
                authors=_plain(fields.get("author", "")),
                year=find_year(fields.get("year") or fields.get("date", "")),
                venue=_plain(fields.get("journal") or fields.get("journaltitle", "")),
                issn=fields.get("issn", ""),
                doi=find_doi(f"{fields.get('doi', '')} {fields.get('url', '')}"),
                is_article=entry.entry_type.lower() == "article",
            )
        )
    return references


def _plain(latex: str) -> str:
    """Exports often leave & and % unescaped."""
    return " ".join(LatexNodes2Text().latex_to_text(re.sub(r"(?<!\\)([&%])", r"\\\1", latex)).split())


def read_ris(text: str) -> list[Reference]:
    """Pasting loses the exact spacing of tags, and often the last `ER`."""
    regular = re.sub(r"(?m)^[ \t]*([A-Z][A-Z0-9])[ \t]+-[ \t]*", r"\1  - ", text)
    return [_from_ris(record) for record in re.split(r"(?m)^(?=TY  - )", regular)[1:]]


def _from_ris(record: str) -> Reference:
    entry = rispy.loads(record + "\nER  - \n")[0]
    return Reference(
        " ".join(record.split()),
        title=entry.get("title") or entry.get("primary_title", ""),
        authors="; ".join(entry.get("authors") or entry.get("first_authors", ())),
        year=find_year(entry.get("year") or entry.get("publication_year") or entry.get("date", "")),
        venue=next(filter(None, map(entry.get, _RIS_VENUES)), ""),
        issn=entry.get("issn", ""),
        doi=find_doi(" ".join([entry.get("doi", ""), *entry.get("urls", ())])),
        is_article=entry["type_of_reference"] in _RIS_ARTICLES,
    )
