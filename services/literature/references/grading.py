"""Grading a whole reference list."""

import re
from collections import Counter
from typing import Annotated, Literal

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.problems import Problem, Warnings
from services.core.schemas import Model
from services.files import store
from services.literature.journals.grading import GradedVenue, grade_venue
from services.literature.journals.lists import Shelf, shelf_of
from services.literature.journals.model import read_issns
from services.literature.references.model import Reference
from services.literature.references.prose import read_prose
from services.literature.references.verifying import DoiCheck, Verified, compare
from services.literature.schemas import ListChoice
from services.sheets import decode_text
from storage.errors import InvalidInput, TooLarge

MOST_REFERENCES, _MOST_CHARACTERS = 500, 1_000_000
_MOST_LINES = 20_000
_RECORD = re.compile(r"(?im)@(?!string|comment)\w+ ?[{(]|^[ \t]*TY[ \t]+-")
_SHOWN_TEXT = 600


class GradedReference(Model):
    number: int
    text: str
    kind: Literal["article", "other", "unread"] = Field(description="other: a book, thesis or the like.")
    title: str
    year: int | None
    doi: str | None
    journal: GradedVenue | None
    doi_check: DoiCheck | None


class GradedReferences(Model):
    items: list[GradedReference]
    list_name: str
    journal_list: str
    core_list_only: bool
    by_grade: dict[str, int] = Field(description="Retracted and mismatched references are counted too.")
    warnings: Warnings


@operation(access="teacher", slow=True, open_world=True)
def grade_references(
    ctx: Context,
    *,
    text: Annotated[str, Field(description="The list as pasted: APA, GB/T 7714, BibTeX or RIS.")] = "",
    file: Annotated[str, Field(description="Or a .bib, .ris or .txt file: `upload:<id>`, or a path.")] = "",
    journal_list: ListChoice = "",
    check_dois: Annotated[bool, Field(description="Send the DOIs, and nothing else, to Crossref.")] = True,
) -> GradedReferences:
    """Grade each journal of a reference list or a CV, and check each DOI through Crossref.

    Tell the user of every `retracted`, `mismatch` and `not_found`. A reference without a DOI is graded by
    the journal that it names; that does not show that the paper exists.
    """
    if bool(text.strip()) == bool(file):
        raise InvalidInput("Give either text or file.", zh="请粘贴参考文献。")
    if file:
        source = store.read_input(ctx, file)
        text = decode_text(source.name, source.data)
    references, shelf = _read(text), shelf_of(ctx, journal_list)
    verified, warnings = _verify(ctx, references, shelf) if check_dois else ({}, [])
    items = [_graded(number, one, verified.get(one), shelf) for number, one in enumerate(references, 1)]
    if unread := "、".join(str(item.number) for item in items if item.kind == "unread"):
        message = f"No journal could be read from references {unread}. Pass their journals to match_journals."
        warnings.append(Problem("unread", message, f"第 {unread} 条没能读出刊名，未评级。"))
    counts = Counter(item.journal.grade for item in items if item.journal)
    return GradedReferences(
        items=items,
        list_name=shelf.chosen.list_name,
        journal_list=shelf.chosen.label,
        core_list_only=shelf.chosen.is_core,
        by_grade={grade: counts[grade] for grade in reversed(shelf.chosen.scale)},
        warnings=warnings,
    )


def _read(text: str) -> list[Reference]:
    from services.literature.references.records import read_bibtex, read_ris  # loads the parsers

    too_long = TooLarge(
        f"Send at most {MOST_REFERENCES} references at a time, in {_MOST_LINES:,} lines and "
        f"{_MOST_CHARACTERS:,} characters.",
        zh=f"一次最多核对 {MOST_REFERENCES} 条，请分几次粘贴。",
    )
    if len(text) > _MOST_CHARACTERS or text.count("\n") > _MOST_LINES:
        raise too_long
    if len(_RECORD.findall(text)) > MOST_REFERENCES:
        raise too_long
    text = text.replace("\r\n", "\n").lstrip("\ufeff")
    if re.search(r"(?m)^[ \t]*@\w+ ?[{(]", text):
        references = read_bibtex(text)
    else:
        references = read_ris(text) if re.search(r"(?m)^[ \t]*TY[ \t]+-", text) else read_prose(text)
    if len(references) > MOST_REFERENCES:
        raise too_long
    if not references:
        raise InvalidInput("The text holds no reference.", zh="没有读到参考文献。")
    return references


def _verify(
    ctx: Context, references: list[Reference], shelf: Shelf
) -> tuple[dict[Reference, Verified], list[Problem]]:
    from services.literature.catalogues import look_up_dois  # loads httpx

    cited = {reference: reference.doi.lower() for reference in references if reference.doi}
    found = look_up_dois(ctx, list(dict.fromkeys(cited.values())))
    verified = {}
    for reference, doi in cited.items():
        if doi in found.works:
            verified[reference] = compare(reference, found.works[doi], shelf.chosen.matcher)
        elif doi not in found.agencies:
            verified[reference] = Verified(DoiCheck(status="unchecked", message=found.failure))
        elif agency := found.agencies[doi]:
            message = f"The DOI exists at {agency}, and Crossref has no record to compare."
            verified[reference] = Verified(DoiCheck(status="other_agency", message=message))
        else:
            verified[reference] = Verified(DoiCheck(status="not_found", message="No agency has this DOI."))
    if not found.failure:
        return verified, []
    zh = "Crossref 没有答复完，标着“未能核对”的 DOI 请稍后再试。"
    return verified, [Problem("unchecked", f"Some DOIs are unchecked. {found.failure}", zh)]


def _graded(number: int, reference: Reference, verified: Verified | None, shelf: Shelf) -> GradedReference:
    """Where the paper is registered in another journal than the one cited, the register is believed."""
    venue, issns = reference.venue, read_issns(reference.issn)
    paper = verified and verified.paper
    if verified and paper and paper.venue:
        is_elsewhere = any(difference.field == "journal" for difference in verified.check.differences)
        venue, issns = paper.venue if is_elsewhere or not venue else venue, paper.issns or issns
    is_graded = reference.is_article and bool(venue or issns)
    return GradedReference(
        number=number,
        text=reference.text[:_SHOWN_TEXT] + "…" * (len(reference.text) > _SHOWN_TEXT),
        kind="article" if is_graded else "unread" if reference.is_article else "other",
        title=reference.title,
        year=reference.year,
        doi=reference.doi,
        journal=grade_venue(shelf, venue, "", issns) if is_graded else None,
        doi_check=verified.check if verified else None,
    )
