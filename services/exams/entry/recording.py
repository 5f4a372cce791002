"""The steps from scored rows to a result, the same for a file and for typed marks."""

from collections.abc import Iterable, Sequence
from datetime import date

from services.core.problems import Problem
from services.exams.entry.partial_credit import in_words
from services.exams.entry.saving import Saving
from services.exams.entry.schemas import MarkedPupil, Pupil, Recorded
from services.exams.entry.sittings import Sitting
from storage import marks


def stored_fulls(sitting: Sitting) -> dict[str, float]:
    """By question, the full marks that this exam already has: a file's headings may have set them."""
    return marks.list_fulls(sitting.ctx.db, sitting.exam.id)


def by_setting(sitting: Sitting) -> Problem:
    rule = sitting.ctx.settings.partial_credit
    return Problem(
        "partial_credit",
        f"The paper does not say what a partly right 多选 earns, so the school's rule was used: {rule}. For "
        "another, enter the marks again with `partial_credit`.",
        f"试卷没有写多选题少选怎样给分，已按学校的设置：{in_words(rule)}。",
    )


def record(
    saving: Saving,
    problems: Sequence[Problem],
    *,
    name: str | None,
    day: date | None,
    scope: str | None,
    save: bool,
) -> Recorded:
    """`problems` stay on the exam's page until their student, or their `scope`, is entered again."""
    sitting, ctx, exam = saving.sitting, saving.sitting.ctx, saving.sitting.exam
    warnings = [*_replaced(saving), *sitting.warnings, *problems]
    if save and saving.entries:
        saving.save(name, day)
        saving.note(problems, scope)
        ctx.audit(f"marked {len(saving.entries)} students in {exam.id}")
    exam_id = exam.id if exam in ctx.db else None
    return Recorded(
        exam_id=exam_id,
        name=exam.title if save else name or exam.title,
        matched=[
            MarkedPupil(
                student_id=e.student.id, name=e.student.name, score=round(sum(m.score for m in own), 2)
            )
            for e in saving.entries
            if (own := saving.after[e.student.id])
        ],
        absent=[Pupil(student_id=e.student.id, name=e.student.name) for e in saving.entries if e.absent],
        corrected=len(saving.corrected),
        warnings=warnings,
        view_url=ctx.url(f"/exams/{exam_id}" if exam_id else "/exams"),
    )


def some_of(names: Iterable[str], most: int = 10) -> str:
    every = list(dict.fromkeys(names))
    return "、".join(every[:most]) + "…" * (len(every) > most)


def _replaced(saving: Saving) -> list[Problem]:
    """Earlier results that go although these marks do not name their questions."""
    heads, found = saving.sitting.heads, []
    earlier = [(heads[e.student.id], e) for e in saving.entries if saving.before.get(e.student.id)]
    if names := some_of(head.name for head, _ in earlier if not head.marked_by):
        message = f"These marks replace the right and wrong that submit_review recorded for {names}."
        found.append(
            Problem("review_replaced", message, f"{names}原先在这份试卷上的对错记录，改用这次的分数。")
        )
    moved = (
        head for head, entry in earlier if head.marked_by and head.printing_id != entry.script.printing.id
    )
    if names := some_of(head.name for head in moved):
        message = f"{names}: the version or printing is another than before, so no earlier mark stays."
        found.append(Problem("other_version", message, f"{names}的卷别与之前不同，之前的分数都不再保留。"))
    if names := some_of(head.name for head, entry in earlier if entry.absent):
        message = f"{names} had marks and are now absent, so those are removed."
        found.append(Problem("now_absent", message, f"{names}原有分数，现在记为缺考，分数已去掉。"))
    return found
