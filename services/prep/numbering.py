"""Which questions the numbers on a student's sheet mean."""

from dataclasses import dataclass, field

from services.core.context import Context
from services.papers.loading import PaperDetail, items_of
from services.papers.printings import recording
from services.prep import pack_printings, packs
from storage import printings
from storage.errors import InvalidInput
from storage.prep import PrepPack, Review, ReviewSheet
from storage.printings import Printing


@dataclass
class Numbering:
    """For one review, of a paper or else of a session's pack."""

    ctx: Context
    review: Review
    paper: PaperDetail | None
    pack: PrepPack | None
    # By printing, where another one was possible.
    warnings: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.ctx.lock(recording.PRINTINGS_LOCK)
        self._usual: dict[str, Printing | None] = {}
        self._known = {printing.id: printing for printing in self._printings()}
        self._used = [self._known[s.printing_id] for s in self.review.sheets if s.printing_id in self._known]

    def of(self, sheet: ReviewSheet, version: str, code: str | None) -> tuple[str | None, list[str]]:
        """The printing's id, and its questions in order. A correction stays with the student's printing."""
        if version and not self.paper:
            raise InvalidInput("Only a paper has versions. Give `paper_id`, or leave `version` out.")
        if code:
            named = recording.named(list(self._known.values()), code, version)
            return named.id, named.question_ids
        own = self._known.get(sheet.printing_id or "")
        if own is None and sheet.answers:
            recorded = [answer.question_id for answer in sheet.answers]
            if not self.paper:
                return None, recorded
            own = recording.inherited(self.ctx, list(self._known.values()), version)
        printing = own if own and own.version == version else self._usually(version)
        if printing is None:
            return None, []
        self._note_others(printing)
        return printing.id, printing.question_ids

    def _printings(self) -> list[Printing]:
        if self.paper:
            return list(printings.list_of_paper(self.ctx.db, self.paper.paper_id))
        return list(printings.list_of_pack(self.ctx.db, self.pack.id)) if self.pack else []

    def _usually(self, version: str) -> Printing | None:
        """A session's students hold one printing. A paper alone may be marked for class after class."""
        if version not in self._usual:
            used = next((printing for printing in self._used if printing.version == version), None)
            issued = None if used and self.review.session else self._last_issued(version)
            self._usual[version] = issued or used or self._current(version)
        return self._usual[version]

    def _last_issued(self, version: str) -> Printing | None:
        if self.paper:
            return recording.last_issued(self.ctx, self.paper, version)
        return next((printing for printing in self._known.values() if printing.issued_at), None)

    def _current(self, version: str) -> Printing | None:
        if self.paper:
            return recording.current(self.ctx, self.paper, version)
        if self.pack is None:
            return None
        return pack_printings.current(self.ctx, packs.load_pack(self.ctx, pack_id=self.pack.id))

    def _note_others(self, printing: Printing) -> None:
        if printing.id in self.warnings:
            return
        others = [
            other.code + f" (version {other.version})" * bool(other.version)
            for other in self._known.values()
            if other.issued_at and other.question_ids != printing.question_ids
            if other.version == printing.version or not (printing.issued_at or printing.inherited)
        ]
        in_own_order = [line.question_id for line in sorted(printing.items, key=lambda line: line.position)]
        if others:
            doubt = f"Other sheets were printed in another order: {', '.join(others[:5])}."
        elif in_own_order != self._order_now():
            doubt = f"The {'paper' if self.paper else 'pack'} has been changed since."
        else:
            return
        self.warnings[printing.id] = (
            f"The numbers were read as those of printing {printing.code}. {doubt} If a student's footer has "
            "another code, submit again with it as `printing`."
        )

    def _order_now(self) -> list[str]:
        if self.paper:
            return [item.question.id for item in items_of(self.paper)]
        return packs.question_ids(self.pack) if self.pack else []
