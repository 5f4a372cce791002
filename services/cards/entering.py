"""From what pupils' cards say to their marks. A mark that is there already stays, unless the teacher says."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from services.core.problems import Problem
from services.exams.entry.recording import by_setting, record, some_of
from services.exams.entry.saving import Entered, Saving
from services.exams.entry.sittings import Script, Sitting
from services.exams.entry.typing_in import Typist
from storage import cards, marks
from storage.cards import CardAnswer, CardPage
from storage.marks import Mark
from storage.schedule.tables import TeachTarget


@dataclass
class Changes:
    """What has happened to an exam's cards in this call."""

    students: set[TeachTarget] = field(default_factory=set)
    # The ids of answers that the teacher has just settled.
    settled: set[str] = field(default_factory=set)
    # By student and number, what counted on pages that are no longer theirs.
    withdrawn: dict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    # By student, what a picture has just shown clearly, or is to be scored again.
    shown: dict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))


def enter(sitting: Sitting, changes: Changes) -> list[Problem]:
    db, typist = sitting.ctx.db, Typist(sitting, None)
    pages: dict[str | None, list[CardPage]] = defaultdict(list)
    for page in cards.list_pages(db, sitting.exam.id, None, [student.id for student in changes.students]):
        pages[page.student_id] += [page] * (not page.held)
    heads = (sitting.heads.get(student.id) for student in changes.students)
    stored = marks.list_marks(db, [head.serial for head in heads if head])
    entries, kept, rescored, returned = [], [], [], []
    for student in sorted(changes.students, key=lambda student: student.id):
        own, head = pages[student.id], sitting.heads.get(student.id)
        answers = [answer for page in own for answer in page.answers]
        if (head.absent if head else not own) and not any(answer.value for answer in answers):
            continue
        script = sitting.script(student.id, None, own[0].set.printing.code if own else None)
        is_same = head and head.marked_by and head.printing_id == script.printing.id
        old = {mark.number: mark for mark in stored[head.serial]} if head and is_same else {}
        entry = Entered(student, own[0].class_id if own else None, script)
        overruled = _fill(entry, typist, answers, old, changes)
        kept += [f"{student.name} {number}" for number in overruled]
        followed = (n for n, mark in entry.marks.items() if n in old and _key_changed(old[n], mark))
        rescored += [f"{student.name} {number}" for number in followed]
        returned += [student.name] * bool(head and head.absent)
        entries.append(entry)
    problems = [by_setting(sitting)] * typist.by_setting
    recorded = record(Saving(sitting, entries), problems, name=None, day=None, scope="cards", save=True)
    return [*recorded.warnings, *_cautions(kept, rescored, returned)]


def _fill(
    entry: Entered, typist: Typist, answers: Collection[CardAnswer], old: Mapping[int, Mark], changes: Changes
) -> list[int]:
    """Returns the numbers at which the card says otherwise than the mark that stays."""

    def scored(values: Mapping[int, str | None]) -> dict[int, Mark]:
        trial = Entered(entry.student, None, entry.script)
        typist.fill(trial, {str(n): value or "-" for n, value in values.items() if value is not None})
        return trial.marks

    def where_possible(values: Mapping[int, str | None]) -> dict[int, str | None]:
        return {n: value for n, value in values.items() if _can_score(entry.script, n, typist.fulls)}

    said = {answer.number: answer for answer in answers if answer.id in changes.settled}
    disputed = {a.number: a.seen for a in answers if a.doubt == "differs" and a.settled is None}
    # A mark goes with its card, unless the teacher has typed another since.
    taken_back = scored(where_possible(disputed | changes.withdrawn[entry.student.id]))
    gone = {n for n, mark in taken_back.items() if n in old and _agree(old[n], mark)} | said.keys()
    gone |= {n for n in changes.withdrawn[entry.student.id] if n not in taken_back}
    stays = {number: mark for number, mark in old.items() if number not in gone}
    # A score that the teacher typed and that cannot be a mark is refused, where a card's only waits.
    typed = {number: answer.value for number, answer in said.items() if answer.written}
    new = scored(where_possible({answer.number: answer.value for answer in answers}) | typed)
    entry.marks = {n: mark for n, mark in new.items() if n not in stays or _key_changed(stays[n], mark)}
    entry.cleared, after = gone, stays | entry.marks
    shown = scored(where_possible(changes.shown[entry.student.id]))
    # A partly right answer that scores otherwise may have been entered under a rule of the teacher's own.
    return [
        n
        for n, mark in shown.items()
        if n in after and not (_agree(after[n], mark) and (after[n].block or after[n].score == mark.score))
    ]


def _can_score(script: Script, number: int, fulls: Mapping[str, float]) -> bool:
    asked = script.asked[number]
    return bool((asked.full or fulls.get(asked.question_id)) and (asked.key or not asked.letters))


def _key_changed(old: Mark, new: Mark) -> bool:
    return bool(old.choice) and old.choice == new.choice and old.outcome != new.outcome


def _agree(one: Mark, other: Mark) -> bool:
    return one.choice == other.choice if one.choice else one.score == other.score or bool(one.block)


def _cautions(kept: list[str], rescored: list[str], returned: list[str]) -> list[Problem]:
    found = []
    if named := some_of(kept, 20):
        message = (
            f"The card says otherwise than what was entered or settled before, which stays: {named} "
            "(pupil and question). Change it with record_marks."
        )
        zh = f"这些题已有登记或确认过的结果，与答题卡不同，保留原来的（姓名和题号）：{named}。"
        found.append(Problem("marks_kept", message, zh))
    if named := some_of(rescored, 20):
        message = f"The key has been corrected, so these were scored anew: {named} (pupil and question)."
        found.append(
            Problem("key_corrected", message, f"答案改过，这些题已重新判分（姓名和题号）：{named}。")
        )
    if names := some_of(returned):
        message = f"{names} had been recorded as absent, and now have the marks of their cards."
        found.append(Problem("not_absent", message, f"{names}原先记为缺考，现已按答题卡登分。"))
    return found
