"""The demo's exam: its largest maths class sat the demo's paper yesterday. The marks are made up."""

import random
from datetime import timedelta

from services.core.context import Context
from services.core.operation import call
from services.exams.entry.typing_in import record_marks
from services.papers.loading import Item, items_of, load_paper, load_papers
from services.schedule.people.listing import list_teach_targets


def seed(ctx: Context) -> None:
    draw = random.Random(0)
    with ctx.transaction(write=True) as tx:
        paper_id = call(tx, load_papers).items[-1].paper_id
        items = items_of(call(tx, load_paper, paper_id=paper_id))
        classes = (
            c for c in call(tx, list_teach_targets, kind="class").items if "数学" in (c.course_name or "")
        )
        class_id = max(classes, key=lambda group: group.student_count or 0).target_id
        students = [
            {
                "student_id": student.target_id,
                "marks": {str(item.position): _answer(item, draw) for item in items},
            }
            for student in call(tx, list_teach_targets, class_id=class_id, page_size=200).items
        ]
        day = tx.today() - timedelta(days=1)
        call(tx, record_marks, paper_id=paper_id, class_id=class_id, students=students, name="月考", date=day)


def _answer(item: Item, draw: random.Random) -> str:
    is_right, full = draw.random() < 0.65, item.score or 1
    if item.question.options:
        return item.question.answer if is_right else draw.choice(item.question.options).label
    return f"{full if is_right else draw.randrange(int(full)):g}"
