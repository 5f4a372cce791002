"""A search's kept papers as a reference list."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Written, labelled
from services.files import store
from services.files.schemas import Exported
from services.literature.journals.titles import words
from services.literature.schemas import Paper, SearchResult
from services.literature.searches import load_search
from services.sheets import XLSX, write_workbook
from storage.errors import InvalidInput

REASON_NAMES = {
    "unmatched_venue": "不在期刊目录中",
    "ambiguous_venue": "无法确定是哪本期刊",
    "below_min_stars": "等级低于要求",
    "field_mismatch": "不属于所选领域",
    "retracted": "已撤稿",
}
_TEX = {sign: "\\" + sign for sign in "&%$#_"} | {
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",  # BibTeX counts even an escaped brace
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
}
_TEXT = "text/plain; charset=utf-8"
_PARTICLES = {"van", "von", "de", "der", "den", "del", "da", "di", "la", "le", "du"}


class ExportedList(Exported, Written):
    count: int


@operation(access="teacher", write=True, slow=True, destructive=False)
def export_papers(
    ctx: Context,
    *,
    search_id: Annotated[Id, Field(description="From search_papers or scholar_labs_search.")],
    format: Annotated[
        Literal["bibtex", "ris", "xlsx", "gbt7714"],
        labelled({"bib": "bibtex", "excel": "xlsx", "国标": "gbt7714", "gb/t 7714": "gbt7714"}),
        Field(description="xlsx also lists the exclusions; gbt7714 is the Chinese standard's style."),
    ],
) -> ExportedList:
    """Write a search's qualified papers to a file. Scholar gives no volume, pages or DOI."""
    with ctx.transaction() as tx:
        search = load_search(tx, search_id=search_id)
    write, suffix, media_type = _FORMATS[format]
    data = write(search)
    with ctx.transaction(write=True) as tx:
        exported = store.export(tx, data, name=f"{search.query[:50]}.{suffix}", media_type=media_type)
        tx.audit(f"exported search {search_id}")
    return ExportedList(
        **dict(exported), count=len(search.qualified_papers), view_url=ctx.url(f"/literature/{search_id}")
    )


def _references(write: Callable[[Paper, int], str], search: SearchResult) -> bytes:
    if not search.qualified_papers:
        raise InvalidInput(
            "This search kept no paper. xlsx lists its exclusions.", zh="这次检索没有入选的文献。"
        )
    return "".join(write(paper, number) for number, paper in enumerate(search.qualified_papers, 1)).encode()


def _names(paper: Paper) -> Iterator[tuple[str, str]]:
    """Family and given names. Where the source does not part them, the last word is the family name."""
    for name in paper.author_list:
        family, comma, given = name.partition(", ")
        parts = [part for part in name.split() if part.rstrip(".") not in ("Jr", "Sr", "II", "III")] or [name]
        at = next((at for at, part in enumerate(parts) if at and part.lower() in _PARTICLES), len(parts) - 1)
        given = given if comma else " ".join(parts[:at])
        # Scholar runs initials together: RJ Boland.
        yield (
            family if comma else " ".join(parts[at:]),
            " ".join(given) if re.fullmatch("[A-Z]{2,4}", given) else given,
        )


def _journal(paper: Paper) -> str:
    """The venue as the source wrote it, unless that is cut off."""
    return (
        re.sub(r"\s*\(.*\)$", "", paper.grades[0].official_title)
        if "…" in paper.venue or not paper.venue
        else paper.venue
    )


def _bibtex(paper: Paper, number: int) -> str:
    def tex(text: object) -> str:
        return "".join(_TEX.get(sign, sign) for sign in " ".join(str(text or "").split()))

    names = [tex(", ".join(filter(None, name))).replace(" and ", " {and} ") for name in _names(paper)]
    fields = {
        "author": " and ".join(names + ["others"] * paper.authors_truncated),
        "title": "{" + tex(paper.title) + "}",
        "journal": tex(_journal(paper)),
        "year": tex(paper.year),
        "volume": tex(paper.volume),
        "number": tex(paper.issue),
        "pages": re.sub("-+", "--", tex(paper.pages)),
        "doi": _verbatim(paper.doi),
        "url": _verbatim(paper.scholar_url),
    }
    family = "".join(words(next(_names(paper), ("", ""))[0])).encode("ascii", "ignore").decode()
    body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@article{{{family or 'paper'}{paper.year or ''}-{number},\n{body}}}\n\n"


def _verbatim(address: str | None) -> str:
    return re.sub(r"[{}\\\s]", lambda sign: f"%{ord(sign[0]):02X}", address or "")


def _ris(paper: Paper, _: int) -> str:
    first, _dash, last = (paper.pages or "").partition("-")
    lines = [
        ("TY", "JOUR"),
        *(("AU", ", ".join(filter(None, name))) for name in _names(paper)),
        *{
            "TI": paper.title,
            "JO": _journal(paper),
            "PY": paper.year,
            "VL": paper.volume,
            "IS": paper.issue,
        }.items(),
        *{
            "SP": first,
            "EP": last,
            "SN": paper.grades[0].print_issn,
            "DO": paper.doi,
            "UR": paper.scholar_url,
        }.items(),
        (
            "N1",
            "; ".join(f"{listed.list_name} {listed.grade}" for listed in paper.grades)
            + "; the list of authors is incomplete" * paper.authors_truncated,
        ),
    ]
    return (
        "".join(f"{tag}  - {' '.join(str(value).split())}\r\n" for tag, value in lines if value)
        + "ER  - \r\n\r\n"
    )


def _gbt(paper: Paper, number: int) -> str:
    names = [
        " ".join([family.upper(), *(part[0] for part in re.findall(r"\w+", given))])
        for family, given in _names(paper)
    ]
    authors = ", ".join(names[:3] + ["et al"] * (len(names) > 3 or paper.authors_truncated))
    issue = f"{paper.volume or ''}{f'({paper.issue})' if paper.issue else ''}"
    where = ", ".join(str(part) for part in (_journal(paper), paper.year, issue) if part)
    parts = [
        authors,
        f"{paper.title.rstrip('.')}[J]",
        where + f": {paper.pages}" * bool(paper.pages),
        paper.doi and f"DOI:{paper.doi}",
    ]
    return f"[{number}] {'. '.join(part for part in parts if part)}.\n"


def _workbook(search: SearchResult) -> bytes:
    kept = [
        [
            p.title,
            p.authors,
            p.year,
            _journal(p),
            p.grades[0].grade,
            p.grades[0].field,
            p.cited_by,
            p.rank_score,
            p.doi,
            p.scholar_url,
        ]
        for p in search.qualified_papers
    ]
    excluded = [
        [e.position, e.title, e.venue, REASON_NAMES[e.reason], "；".join(e.candidates)]
        for e in search.exclusions
    ]
    return write_workbook(
        {
            "入选": [
                [
                    "题名",
                    "作者",
                    "年份",
                    "期刊",
                    f"{search.list_name} 等级",
                    "领域",
                    "被引",
                    "得分",
                    "DOI",
                    "链接",
                ],
                *kept,
            ],
            "排除": [["原位次", "题名", "出处", "原因", "可能的期刊"], *excluded],
        }
    )


# Each format's writer, suffix and media type.
_FORMATS: dict[str, tuple[Callable[[SearchResult], bytes], str, str]] = {
    "bibtex": (partial(_references, _bibtex), "bib", _TEXT),
    "ris": (partial(_references, _ris), "ris", _TEXT),
    "gbt7714": (partial(_references, _gbt), "txt", _TEXT),
    "xlsx": (_workbook, "xlsx", XLSX),
}
