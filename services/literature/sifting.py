"""Sorts what a source found into kept papers and explained exclusions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from services.core.context import Context
from services.literature.journals.lists import ActiveList, Shelf, shelf_of
from services.literature.journals.matching import Match
from services.literature.journals.model import Journal, field_key
from services.literature.journals.scales import AJG, grade_on
from services.literature.schemas import Exclusion, Found, Paper, Reason, SearchResult
from storage.errors import InvalidInput

AJG_FIELDS = (
    "ACCOUNT", "BUS HIST & ECON HIST", "ECON", "ENT-SBM", "ETHICS-CSR-MAN", "FINANCE", "HRM&EMP", "IB&AREA",
    "INFO MAN", "INNOV", "MDEV&EDU", "MKT", "OPS&TECH", "OR&MANSCI", "ORG STUD", "PSYCH (GENERAL)",
    "PSYCH (WOP-OB)", "PUB SEC", "REGIONAL STUDIES, PLANNING AND ENVIRONMENT", "SECTOR", "SOC SCI", "STRAT",
)  # fmt: skip
_NAMED_CANDIDATES = 8


@dataclass(frozen=True)
class Sieve:
    shelf: Shelf
    min_stars: str
    fields: list[str] | None
    this_year: int

    @property
    def listed(self) -> ActiveList:
        return self.shelf.chosen

    @classmethod
    def of(
        cls, ctx: Context, journal_list: str, min_stars: str | None, min_grade: str, fields: list[str] | None
    ) -> "Sieve":
        shelf = shelf_of(ctx, journal_list)
        listed = shelf.chosen
        in_list = [journal.field for journal in listed.matcher.journals if journal.field]
        known = {
            field_key(field): field for field in (*(AJG_FIELDS if listed.list_name == AJG else ()), *in_list)
        }
        if unknown := [field for field in fields or () if field_key(field) not in known]:
            raise InvalidInput(f"Unknown fields {unknown[:10]}. The codes are: {'; '.join(known.values())}.")
        if fields and not in_list:
            raise InvalidInput(
                f"The journal list in use, {listed.label}, has no field column. Leave out fields."
            )
        named = [known[field_key(field)] for field in fields] if fields else None
        return cls(shelf, _lowest_kept(listed, min_stars, min_grade), named, ctx.today().year)

    def objection(self, journal: Journal) -> tuple[Reason, str] | None:
        if self.listed.scale.index(journal.grade) < self.listed.scale.index(self.min_stars):
            return "below_min_stars", f"{journal.title} is graded {journal.grade}, below {self.min_stars}."
        if self.fields and field_key(journal.field) not in map(field_key, self.fields):
            return (
                "field_mismatch",
                f"{journal.title} is in {journal.field or 'no field'}, not {', '.join(self.fields)}.",
            )
        return None

    def sift(self, query: str, source: str, found: Sequence[Found]) -> SearchResult:
        kept, excluded = [], []
        for paper in found:
            match = self.listed.matcher.match(paper.venue, paper.host, paper.issns, paper.scholar_url or "")
            if objection := self._objection_to(paper, match):
                excluded.append(self._exclusion(paper, match, *objection))
            elif match.journal:
                kept.append(self._kept(paper, match.journal, match.basis))
        summary = f"{len(kept)} of {len(found)} results qualify, by the {self.listed.label}."
        return SearchResult(
            status="ok" if found else "no_results",
            message=summary if found else "The source found nothing for this query.",
            query=query,
            source=source,
            list_name=self.listed.list_name,
            min_stars=self.min_stars,
            fields_filter=self.fields,
            journal_list=self.listed.label,
            core_list_only=self.listed.is_core,
            total_candidates_found=len(found),
            qualified_count=len(kept),
            exclusion_count=len(excluded),
            qualified_papers=sorted(kept, key=lambda paper: -paper.rank_score),
            exclusions=excluded,
        )

    def _objection_to(self, paper: Found, match: Match) -> tuple[Reason, str] | None:
        if paper.is_retracted:
            return "retracted", "The source marks this paper as retracted."
        if match.journal:
            return self.objection(match.journal)
        aside = (
            " This is only the core list; the full AJG list may include the journal." * self.listed.is_core
        )
        if match.status == "ambiguous":
            titles = "; ".join(journal.title for journal in match.candidates[:_NAMED_CANDIDATES])
            return (
                "ambiguous_venue",
                f"Not certain: {match.basis}. It may be unlisted, or one of: {titles}.{aside}",
            )
        return (
            "unmatched_venue",
            f"Not in the list: {match.basis if paper.venue else 'no venue is given'}.{aside}",
        )

    def _kept(self, paper: Found, journal: Journal, basis: str) -> Paper:
        weighed = [
            (50, (self.listed.scale.index(journal.grade) + 1) / len(self.listed.scale)),
            (25, 1 / math.log2(paper.position + 1)),
            (15, min(math.log10((paper.cited_by or 0) + 1) / 3, 1)),
            (5, min(max(1 - (self.this_year - paper.year) / 20, 0), 1) if paper.year else 0),
            (5, journal.is_ft50 or journal.is_utd24),
        ]
        ajg_info, grades = self.shelf.grades(
            journal, paper.venue, paper.host, paper.issns, paper.scholar_url or ""
        )
        return Paper(
            **dict(paper),
            citation_signal=f"Cited by {paper.cited_by}" if paper.cited_by else None,
            rank_score=round(sum(weight * share for weight, share in weighed), 1),
            ajg_info=ajg_info,
            grades=grades,
            matched_by=basis,
        )

    def _exclusion(self, paper: Found, match: Match, reason: Reason, details: str) -> Exclusion:
        link = paper.scholar_url or ""
        ajg_info, grades = self.shelf.grades(match.journal, paper.venue, paper.host, paper.issns, link)
        candidates = () if match.journal else match.candidates[:_NAMED_CANDIDATES]
        return Exclusion(
            title=paper.title,
            venue=paper.venue,
            reason=reason,
            details=details,
            position=paper.position,
            scholar_url=paper.scholar_url,
            ajg_info=ajg_info,
            grades=grades,
            candidates=[journal.title for journal in candidates],
            doubt_zh=match.doubt_zh if reason == "ambiguous_venue" else None,
        )


def _lowest_kept(listed: ActiveList, min_stars: str | None, min_grade: str) -> str:
    is_ajg, order = listed.list_name == AJG, " < ".join(listed.scale)
    if min_stars and (min_grade or not is_ajg):
        raise InvalidInput(f"min_stars is for the AJG. Pass only min_grade, for {listed.list_name}: {order}.")
    if not min_grade:
        return min_stars or ("2" if is_ajg else listed.scale[0])
    if grade := grade_on(listed.scale, min_grade):
        return grade
    raise InvalidInput(f"{listed.list_name} has no grade {min_grade!r}. Its grades are {order}.")
