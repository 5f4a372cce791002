"""The warnings that stand beside an imported paper: true of the questions as stored, and not yet checked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from services.bank import checks
from services.bank.intake import problems_of
from services.bank.saving import Match, duplicate_problems
from services.bank.schemas import FIELD_NAMES, Content
from services.core.problems import Problem
from services.importing.lines.source import content_of
from services.importing.splitting import wording
from services.importing.storing.merging import answers_differ
from services.importing.storing.slots import Slot
from services.papers.loading import mark_of
from services.richtext import brief
from storage.bank import Question
from storage.papers import Paper, PaperWarning

# These tell of something that happened, which splitting again cannot find out: they stay until checked.
_EVENTS = {
    "question_reread": (
        "This question was split otherwise when it was first imported, and now follows the new reading.",
        "这道题与上次导入时的识别结果不同，已按新的结果更新，请核对。",
    ),
    "question_found": (
        "This was not taken for a question when the paper was first imported. Check that it is one.",
        "上次导入时没有这道题，是重新识别后新增的，请核对。",
    ),
    "answer_to_edited": (
        "The answer was filled in from the file, but an edit has changed this question's numbers or options.",
        "答案取自文件，但这道题的数字或选项已被改过，请核对答案是否仍然适用。",
    ),
    "question_copied": (
        "This is a new question with the labels of {0}, which stays as it was because it is used elsewhere.",
        "原题在别处也用到，保持不变；本卷改用一道新题，标注已照搬。",
    ),
    "other_papers_kept": (
        "Other papers use this question, and keep its earlier text until update_paper with refresh=true.",
        "其他试卷也用到这道题，它们仍保持原样；可在那些试卷上点“改用最新题目”。",
    ),
    "edited_question_kept": (
        "The paper no longer has {0} (“{1}”). It stays in the bank because it was edited; its edits were not "
        "carried over.",
        "“{1}”已不在本卷中。它被修改过，所以仍留在题库里，所作的修改没有并入其他题。",
    ),
    "ocr_duplicate": (
        "As OCR read it, this equals a question that the bank has, so that one is used. Their formulas may "
        "differ: compare it with the original.",
        "识别出的文字与题库中已有的一道题相同，所以用了那一道。公式可能不同，请对照原卷。",
    ),
    "printed_before": (
        "The paper was exported before this change, so copies already printed differ from it. "
        "Their keys and reviews still match them.",
        "本卷此前导出过，已印出的卷子与现在的题目不同；它们的答案和批改仍按原来的印次。",
    ),
}


def event(code: str, question: Question | None = None) -> Problem:
    about = (question.id, brief(question.stem, 30)) if question else ()
    message, zh = _EVENTS[code]
    return Problem(code, message.format(*about), zh.format(*about))


def clash(fields: Sequence[str], line: int) -> Problem:
    return Problem(
        "edit_kept",
        f"The file now gives another {' and '.join(fields)} than the bank has, and the bank's stays. "
        f'To take the file\'s, call resplit_paper with {{"line": {line}, "overwrite": true}}.',
        f"按原文，这道题的{'、'.join(FIELD_NAMES[name] for name in fields)}应当改变；"
        "因为它被修改过或在别处用到，所以保持不变。",
        line=line,
    )


def standing_events(paper: Paper) -> list[tuple[str | None, Problem]]:
    """Each with the id of the question that it stands at."""
    return [
        (paper.items[w.position - 1].question_id if w.position else None, Problem(w.code, w.message, w.zh))
        for w in paper.warnings
        if w.code in _EVENTS
    ]


def post(
    paper: Paper, slots: Sequence[Slot], found: list[Problem], events: list[tuple[str | None, Problem]]
) -> None:
    """Replace the paper's warnings. `found` are the split's, by the split's positions."""
    placed = sorted((slot for slot in slots if slot.position), key=lambda slot: slot.position or 0)
    of_file = [_row(problem) for problem in _as_stored(slots, found)]
    _recall_checks(paper, slots, of_file)
    positions = {item.question_id: item.position for item in paper.items}
    others = [replace(problem, position=slot.position) for slot in placed for problem in slot.problems]
    others += [
        replace(p, position=positions.get(key or "")) for key, p in events if not key or key in positions
    ]
    others += [replace(p, position=placed[(p.position or 1) - 1].position) for p in _duplicates(placed)]
    deleted = {slot.position for slot in placed if slot.question.deleted_at}
    marked = {mark_of(paper, row) + str(row.position): row for row in [*of_file, *map(_row, others)]}
    checked = set(paper.checked)
    rows = [
        row for row in marked.values() if mark_of(paper, row) not in checked and row.position not in deleted
    ]
    paper.warnings = sorted(rows, key=lambda row: row.position or 0)
    for ordinal, row in enumerate(paper.warnings):
        row.ordinal = ordinal


def _row(problem: Problem) -> PaperWarning:
    return PaperWarning(
        position=problem.position,
        line=problem.line,
        code=problem.code,
        message=problem.message,
        zh=problem.zh,
    )


def _as_stored(slots: Sequence[Slot], found: list[Problem]) -> Iterator[Problem]:
    """A question that differs from what was read, by an edit or by what the bank had, is checked as it is."""
    differing = {s: Content.of(s.question) for s in slots if Content.of(s.question) != content_of(s.read)}
    for problem in found:
        slot = slots[problem.position - 1] if problem.position else None
        if problem.code == "key_length":
            yield from _unanswered([s for s in slots if s.position and not s.question.deleted_at])
        elif slot is None:
            yield problem
        elif slot.position and not (slot in differing and _superseded(problem, slot)):
            yield replace(problem, position=slot.position)
    for slot, content in differing.items():
        yield from (replace(p, position=slot.position) for p in problems_of(content) if slot.position)


def _superseded(problem: Problem, slot: Slot) -> bool:
    if problem.code == "answer_missing":
        return not _lacks_answer(slot.question)
    return checks.can_be_checked_again(problem.code, Content.of(slot.question))


def _lacks_answer(question: Question) -> bool:
    return not question.answer and bool(question.options or not question.analysis)


def _unanswered(slots: Sequence[Slot]) -> Iterator[Problem]:
    if missing := [slot.read.number for slot in slots if _lacks_answer(slot.question)]:
        yield wording.key_length(missing, len(slots))


def _duplicates(placed: Sequence[Slot]) -> Iterator[Problem]:
    matches = [Match(slot.read, slot.question, is_new=False) for slot in placed]
    for slot, match in zip(placed, matches, strict=True):
        if slot.entry.disputed and answers_differ(slot.question.answer, slot.read.answer):
            match.kept_answer = slot.question.answer
    return duplicate_problems(matches)


def _recall_checks(paper: Paper, slots: Sequence[Slot], rows: list[PaperWarning]) -> None:
    """Where an early release noted only that a place was checked, that holds for what is as it was then."""
    unchanged = {slot.position: slot.question.id for slot in slots if slot.item and not slot.rewritten}
    whole = paper.id if len(unchanged) == len(slots) else None
    checked = set(paper.checked)
    noted = {paper.id, *(slot.question.id for slot in slots)} & checked
    at = ((row, unchanged.get(row.position) if row.position else whole) for row in rows)
    paper.checked = sorted(checked - noted | {mark_of(paper, row) for row, key in at if key in noted})
