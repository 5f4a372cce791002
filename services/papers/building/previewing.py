"""A paper's pages as they would print. Looking makes no printing, and pins no question."""

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Model
from services.papers.building.rearranging import require_arrangeable
from services.papers.exports.typesetting import Look, PaperLayout, printout
from services.papers.loading import load_paper
from services.papers.printings.sheets import Sheet
from services.printing import PrintWarning, page_pictures, print_out


class Preview(Model):
    pages: int
    # Of the first pages, as data URLs.
    pictures: list[str]
    warnings: list[PrintWarning]


@operation(access="teacher", slow=True)
def preview_paper(
    ctx: Context, *, paper_id: Id, layout: PaperLayout = "a4", answer_space: bool = True
) -> Preview:
    """The student edition, in the paper's own order."""
    with ctx.transaction() as tx:
        paper = load_paper(tx, paper_id=paper_id)
    require_arrangeable(paper.question_count)
    look = Look("student", layout, answer_space, ctx.settings.school_name)
    made = print_out(ctx, [printout(Sheet(paper.name, paper.minutes, paper.sections), look)], "pdf")
    return Preview(pages=made.pages or 0, pictures=page_pictures(made.data), warnings=made.warnings)
