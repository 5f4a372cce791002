"""The blueprint as a teacher lays it out: topics down, difficulties across."""

from services.bank.schemas import DIFFICULTY_NAMES, TYPE_NAMES
from services.core.context import Context
from services.core.operation import operation
from services.papers.loading import items_of, load_paper
from services.papers.schemas import BlueprintRow
from services.papers.viewing import blueprint

Rows = list[list[object]]


@operation(access="teacher")
def load_blueprint(ctx: Context, *, paper_id: str) -> dict[str, Rows]:
    """Two tables by name, each with its header first."""
    paper = load_paper(ctx, paper_id=paper_id)
    cells = blueprint(ctx, paper)
    topics = {cell.knowledge_id: cell.knowledge for cell in cells}
    summary: Rows = [
        ["知识点", *(f"{name}（分）" for name in DIFFICULTY_NAMES.values()), "合计（分）", "题号"]
    ]
    summary += [_line(name, [c for c in cells if c.knowledge_id == topic]) for topic, name in topics.items()]
    summary.append([*_line("合计", cells)[:-1], f"共 {paper.question_count} 题"])
    topic_of = {number: cell.knowledge for cell in cells for number in cell.numbers}
    listed: Rows = [["题号", "题型", "知识点", "难度", "分值"]]
    for item in items_of(paper):
        question = item.question
        labels = [TYPE_NAMES[question.type], topic_of[item.position], DIFFICULTY_NAMES[question.difficulty]]
        listed.append([item.position, *labels, item.score])
    return {"双向细目表": summary, "逐题": listed}


def _line(name: str, cells: list[BlueprintRow]) -> list[object]:
    by_level = [_points([cell for cell in cells if cell.difficulty == level]) for level in DIFFICULTY_NAMES]
    numbers = sorted(number for cell in cells for number in cell.numbers)
    return [name, *by_level, _points(cells), "、".join(map(str, numbers))]


def _points(cells: list[BlueprintRow]) -> float | str | None:
    scores = [cell.score for cell in cells if cell.score is not None]
    if len(scores) < len(cells):
        return "未定"
    return round(sum(scores), 2) if cells else None
