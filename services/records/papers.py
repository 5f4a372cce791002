"""A deleted paper leaves the lists but still opens, so that its reviews stay whole and it can be restored."""

from datetime import datetime

from services.bank.questions import viewer_id
from services.bank.saving import BANK_LOCK
from services.core.context import Context
from services.papers.contents.editing import rename_paper
from services.records.record import Record
from storage import cards, files, originals, papers, printings, usage
from storage.bank import Question, questions


class PaperRecord(Record):
    kind, locks = "paper", (BANK_LOCK, "papers")

    def __init__(self, ctx: Context, record_id: str) -> None:
        super().__init__(ctx, record_id)
        self.paper = paper = papers.get_paper(ctx.db, record_id, viewer_id(ctx))
        self.name, self.owner_id, self.size = paper.name, paper.owner_id, len(paper.items)
        self.path = self.path_after = f"/papers/{paper.id}"
        self.deleted = paper.deleted_at is not None

    def rename(self, name: str) -> None:
        rename_paper(self.ctx, self.paper, name)
        self.name = name

    def delete(self) -> None:
        self.paper.deleted_at = self.paper.deleted_at or self.ctx.now()

    def delete_questions(self) -> list[str]:
        """Those of its owner's private questions that nothing else uses. They bear the paper's time."""
        db = self.ctx.db
        own = {q.id: q for q in self._questions() if not (q.shared or q.deleted_at)}
        placed = {
            i.question_id for i, paper in questions.appearances(db, own, None) if paper is not self.paper
        }
        used = placed | usage.taught(db, own) | usage.referred_to(db, own)
        unused = [key for key in own if key not in used]
        for key in unused:
            own[key].deleted_at = self.paper.deleted_at
        return unused

    def restore(self) -> None:
        for question in self._questions():
            if question.deleted_at == self.paper.deleted_at:
                question.deleted_at = None
        self.paper.deleted_at = None

    def _questions(self) -> list[Question]:
        ids = [item.question_id for item in self.paper.items]
        found = questions.by_id(self.ctx.db, ids)
        return [found[key] for key in ids if found[key].owner_id == self.owner_id]


def erase_deleted(ctx: Context, deleted_before: datetime) -> int:
    """Erase the deleted papers that no review names, which frees their files."""
    ctx.lock("papers")
    erased = usage.unreviewed_papers(ctx.db, deleted_before)
    for paper in erased:
        for use in ("paper", "paper_figures"):
            files.remove_uses(ctx.db, use, paper.id)
        for printing in printings.list_of_paper(ctx.db, paper.id):
            files.remove_uses(ctx.db, "printing", printing.id)
            cards.remove_sets(ctx.db, printing.id)
            ctx.db.delete(printing)
        ctx.db.flush()
        ctx.db.delete(paper)
    ctx.db.flush()
    originals.remove_abandoned(ctx.db, deleted_before)
    return len(erased)
