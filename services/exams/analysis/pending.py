"""What an exam's answer cards still owe to its marks. A question with a mark from anywhere is settled."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from services.core.context import Context
from services.core.names import number_key
from services.core.problems import Problem
from services.exams.entry.recording import some_of
from services.exams.entry.sittings import Script, script_of
from services.schedule import access
from storage import cards, marks
from storage.cards import CardAnswer, CardPage
from storage.marks import Mark
from storage.schedule import people
from storage.schedule.tables import TeachTarget


@dataclass
class Card:
    """One pupil's pages, with the marks that they have."""

    student: TeachTarget
    pages: Sequence[CardPage]
    script: Script
    marks: Mapping[int, Mark]
    absent: bool
    # Without a mark, and in need of one.
    open: list[CardAnswer] = field(default_factory=list)
    missing_pages: list[int] = field(default_factory=list)

    @property
    def answers(self) -> list[CardAnswer]:
        return [answer for page in self.pages for answer in page.answers]

    @property
    def doubts(self) -> list[CardAnswer]:
        return [answer for answer in self.open if answer.doubt and answer.settled is None]

    @property
    def unmarked(self) -> list[CardAnswer]:
        return [answer for answer in self.open if answer.value is None and answer not in self.doubts]

    @property
    def unscored(self) -> list[CardAnswer]:
        """Read, but the paper has no key or no score for them."""
        return [answer for answer in self.open if answer.value is not None]


@dataclass
class Pending:
    cards: list[Card]
    held: list[CardPage]
    # Members of these cards' classes who have neither a card nor marks, each with the class.
    missing: list[tuple[TeachTarget, str]]

    def unfinished(self, class_id: str | None) -> Iterator[Problem]:
        """The warning that marks are owed, if they are."""
        own = [card for card in self.cards if class_id in (None, card.pages[0].class_id)]
        counts = {
            ("doubtful answers", "处涂卡待确认"): sum(len(card.doubts) for card in own),
            ("written answers without a score", "份作答待批阅"): sum(len(card.unmarked) for card in own),
            ("answers whose question has no key or score", "个答案因缺答案或分值而未判分"): sum(
                len(card.unscored) for card in own
            ),
            ("pages not read", "页还没拍"): sum(len(card.missing_pages) for card in own),
            ("pages whose pupil is uncertain", "页待认领"): len(self.held),
        }
        if owed := {words: count for words, count in counts.items() if count}:
            listed = ", ".join(f"{words[0]}: {count}" for words, count in owed.items())
            zh = "，".join(f"{count} {words[1]}" for words, count in owed.items())
            message = (
                f"Marks are pending, so totals and figures are not final ({listed}). See get_answer_cards."
            )
            yield Problem("cards_pending", message, f"成绩还不完整：答题卡有 {zh}。")

    def warnings(self, class_id: str | None = None) -> Iterator[Problem]:
        yield from self.unfinished(class_id)
        if names := some_of(student.name for student, group in self.missing if class_id in (None, group)):
            message = f"No answer card was read for {names}. Read theirs, or record them as absent."
            yield Problem("cards_missing", message, f"还没有{names}的答题卡。请补拍，或登记缺考。")


def pending_of(ctx: Context, exam_id: str) -> Pending:
    """Of the pages that the caller may see."""
    scope = access.teacher_scope(ctx)
    if not (pages := cards.list_pages(ctx.db, exam_id, scope)):
        return Pending([], [], [])
    by_student: dict[TeachTarget, list[CardPage]] = defaultdict(list)
    for page in sorted(pages, key=lambda page: page.page):
        if page.student and not page.held:
            by_student[page.student].append(page)
    heads = {head.student_id: head for head in marks.list_heads(ctx.db, exam_id, scope) if head.marked_by}
    stored = marks.list_marks(ctx.db, [head.serial for head in heads.values()])
    scripts = {printing.id: script_of(ctx, printing) for printing in {page.set.printing for page in pages}}
    found = []
    for student, own in sorted(by_student.items(), key=lambda each: _order(each[0])):
        head, printing_id = heads.get(student.id), own[0].set.printing_id
        # Marks that were entered since under another version have taken the card's place.
        if head is None or head.printing_id == printing_id:
            by_number = {mark.number: mark for mark in stored[head.serial]} if head else {}
            found.append(
                _owing(Card(student, own, scripts[printing_id], by_number, bool(head and head.absent)))
            )
    enrolled = dict(people.list_members(ctx.db, {p.class_id for p in pages if p.class_id}, ctx.today()))
    lacking = enrolled.keys() - heads.keys() - {student.id for student in by_student}
    missing = sorted(people.list_students(ctx.db, lacking, access.visible_targets(ctx)), key=_order)
    return Pending(found, [page for page in pages if page.held], [(s, enrolled[s.id]) for s in missing])


def _order(student: TeachTarget) -> tuple[str, str]:
    return number_key(student.student_no), student.name_key


def _owing(card: Card) -> Card:
    owed = set() if card.absent else card.script.asked.keys() - card.marks.keys()
    valued = {answer.number for answer in card.answers if answer.value is not None}
    for choice in card.script.electives:
        numbers = {at + 1 for at in choice.rows}
        given = [card.marks[number].score for number in numbers & card.marks.keys()]
        # A nought may only mean that the pupil chose another.
        if sum(map(bool, given)) >= choice.wanted or (given and numbers & owed <= valued):
            owed -= numbers
    card.open = [answer for answer in card.answers if answer.number in owed]
    needed = {at for number in owed for at, _ in card.pages[0].set.areas(number)}
    card.missing_pages = sorted(needed - {page.page for page in card.pages})
    return card
