"""A paper's printings, as agents and pages see them."""

from datetime import datetime

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.problems import Problem
from services.core.schemas import Id, Model
from services.papers.loading import PaperDetail, load_paper
from services.papers.printings.sheets import shows
from storage import printings


class ListedPrinting(Model):
    printing: str = Field(description="The code in its footer.")
    version: str
    issued_at: datetime | None = Field(description="When the pupils' edition was last exported, if ever.")
    question_count: int
    current: bool = Field(description="False once the paper has been changed.")


@operation(access="teacher")
def load_printings(ctx: Context, *, paper_id: Id) -> list[ListedPrinting]:
    """For the paper's page."""
    return list_printings(ctx, load_paper(ctx, paper_id=paper_id))


def list_printings(ctx: Context, paper: PaperDetail) -> list[ListedPrinting]:
    """The latest first."""
    return [
        ListedPrinting(
            printing=printing.code,
            version=printing.version,
            issued_at=printing.issued_at and printing.issued_at.astimezone(ctx.zone),
            question_count=len(printing.items),
            current=shows(ctx, printing, paper),
        )
        for printing in printings.list_of_paper(ctx.db, paper.paper_id)
    ]


def changed_notice(listed: list[ListedPrinting], about: str | None = None) -> list[Problem]:
    last = next((printing for printing in listed if printing.issued_at), None)
    if last is None or last.current:
        return []
    message = (
        f"The paper now differs from printing {last.printing}, which stays as it was. Keys and reviews "
        "follow that printing until you export the student edition, which makes a new one."
    )
    zh = f"本卷已与印次 {last.printing} 不同。已印出的卷子和它的答案不变；再下载学生版，就是一个新的印次。"
    return [Problem("changed_since_printing", message, zh, about=about)]
