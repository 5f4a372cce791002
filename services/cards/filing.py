"""Whose each page is. A second picture joins the first; one that disagrees waits for the teacher."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from services.cards.entering import Changes
from services.cards.layout import Page
from services.cards.printing.issuing import digits_of
from services.cards.sightings import Reading, Sighting
from services.exams.entry.sittings import Script, Sitting
from services.exams.files.matching import Register
from services.schedule import access
from storage import cards
from storage.base import new_id
from storage.cards import CardAnswer, CardPage, CardSet
from storage.schedule import people
from storage.schedule.tables import TeachTarget

# Two pupils may bubble one number. Fewer equal marks than this do not make two pictures one page.
_ENOUGH_IN_COMMON = 5


class Filing:
    def __init__(self, sitting: Sitting) -> None:
        self.sitting, self.ctx, self.changes = sitting, sitting.ctx, Changes()
        self.register = Register(self.ctx)
        # The names of those for whom a second picture was taken as the same page.
        self.repeated: list[str] = []
        # The numbers that the teacher had settled on a page which another has displaced.
        self.displaced: list[int] = []

    def file(self, sighting: Sighting) -> CardPage | None:
        """The page that it is or has joined. None if it is a colleague's student's."""
        own_set = self.ctx.db.get_one(CardSet, sighting.code.set_id)
        number = _number(sighting.readings)
        student = self._seated(own_set, sighting.code.seat) if own_set.class_id else self._numbered(number)
        head = self.sitting.heads.get(student.id) if student else None
        if (own_set.class_id and not student) or (head and not head.seen):
            return None
        # Marks that were typed since, under another version, give way only if the teacher says.
        if student and self._has_other_marks(student, own_set):
            for earlier in (each for each in self._pages_of(student) if each.set is own_set):
                earlier.held = True
        if page := self.ctx.db.get(CardPage, self._by_digest.get(sighting.digest, "")):
            self._note_repeat(page, page)
            return page
        script = self.sitting.script("", None, own_set.printing.code)
        page = CardPage(
            id=new_id("cp"),
            review_id=self.sitting.exam.id,
            owner_id=self.ctx.actor.id,
            set_id=own_set.id,
            page=sighting.code.page,
            held=True,
            student_no=number,
            digests=[sighting.digest],
            read_at=self.ctx.now(),
            picture=sighting.picture.read_bytes(),
            answers=_answers(own_set, sighting, script),
        )
        self.ctx.db.add(page)
        self._forget_picture(page)
        page = self.place(page, student) if student else page
        self._by_digest[sighting.digest] = page.id
        return page

    def place(self, page: CardPage, student: TeachTarget, *, insist: bool = False) -> CardPage:
        """A held page becomes theirs unless it clashes. With `insist`, the other page is held instead."""
        own = [each for each in self._pages_of(student) if not each.held]
        twin = next((each for each in own if (each.set_id, each.page) == (page.set_id, page.page)), None)
        clashing = [each for each in own if each.set_id != page.set_id or each is twin]
        has_other_marks = self._has_other_marks(student, page.set)
        self.changes.students.add(student)
        if twin and not differing(twin, page) and (insist or page.set.class_id or _alike(twin, page)):
            self._join(twin, page)
            page = twin
        else:
            for other in clashing * insist:
                self.displaced += [answer.number for answer in other.answers if answer.settled is not None]
                self.release(other)
            page.student, page.held = student, bool(clashing or has_other_marks) and not insist
            page.class_id = self._class_of(student, page.set)
            self._note_shown(page, page)
        self._dispute(student)
        return page

    def release(self, page: CardPage) -> None:
        """It becomes nobody's, and takes its marks along."""
        student, counted = page.student, not page.held
        page.student, page.held = None, True
        if student:
            self.changes.students.add(student)
            head = self.sitting.heads.get(student.id)
            if counted and head and head.printing_id == page.set.printing_id:
                values = {a.number: value for a in page.answers if (value := a.value) is not None}
                self.changes.withdrawn[student.id] |= values
            self._dispute(student)
        for answer in page.answers:
            answer.doubt = None if answer.doubt == "differs" else answer.doubt

    @cached_property
    def _by_digest(self) -> dict[str, str]:
        found = cards.list_digests(self.ctx.db, self.sitting.exam.id, access.teacher_scope(self.ctx))
        return {digest: page_id for page_id, digests in found for digest in digests}

    @cached_property
    def _by_number(self) -> dict[str, list[TeachTarget]]:
        found = defaultdict(list)
        for student in self.register.students:
            if digits := digits_of(student.student_no):
                found[digits.lstrip("0")].append(student)
        return found

    def _has_other_marks(self, student: TeachTarget, own_set: CardSet) -> bool:
        head = self.sitting.heads.get(student.id)
        return bool(head and head.marked_by and not head.absent and head.printing_id != own_set.printing_id)

    def _numbered(self, number: str) -> TeachTarget | None:
        found = self._by_number.get(number.lstrip("0"), []) if number else []
        return found[0] if len(found) == 1 else None

    def _seated(self, own_set: CardSet, seat: int) -> TeachTarget | None:
        ids = [each.student_id for each in own_set.seats if each.seat == seat]
        return next(iter(people.list_students(self.ctx.db, ids, access.visible_targets(self.ctx))), None)

    def _class_of(self, student: TeachTarget, own_set: CardSet) -> str | None:
        is_seated = any(seat.student_id == student.id for seat in own_set.seats)
        return own_set.class_id if is_seated else self.register.only_class(student)

    def _pages_of(self, student: TeachTarget) -> list[CardPage]:
        return cards.list_pages(self.ctx.db, self.sitting.exam.id, None, [student.id])

    def _forget_picture(self, page: CardPage) -> None:
        self.ctx.db.flush()
        self.ctx.db.expire(page, ["picture"])

    def _join(self, first: CardPage, second: CardPage) -> None:
        """The second fills the first's gaps. Its picture is kept, as the later, unless it hides more."""
        hidden = [sum(answer.doubt == "unseen" for answer in page.answers) for page in (first, second)]
        if hidden[1] <= hidden[0]:
            first.picture = cards.picture_of(self.ctx.db, second.id)
        for old, new in zip(first.answers, second.answers, strict=True):
            if not old.is_clear and (new.is_clear or hidden[1] <= hidden[0]):
                old.seen, old.doubt = new.seen, new.doubt
        first.digests = first.digests + second.digests
        self._note_repeat(first, second)
        self.ctx.db.delete(second)
        self._forget_picture(first)

    def _note_repeat(self, page: CardPage, pictured: CardPage) -> None:
        if page.student and not page.held:
            self.changes.students.add(page.student)
            self.repeated.append(page.student.name)
            self._note_shown(page, pictured)

    def _note_shown(self, page: CardPage, pictured: CardPage) -> None:
        if page.student and not page.held:
            self.changes.shown[page.student.id] |= {
                a.number: a.seen or "" for a in pictured.answers if a.is_clear
            }

    def _dispute(self, student: TeachTarget) -> None:
        """While another page claims to be theirs, neither is believed where they differ."""
        pages = self._pages_of(student)
        for page in (each for each in pages if not each.held):
            rivals = [
                each for each in pages if each.held and (each.set_id, each.page) == (page.set_id, page.page)
            ]
            numbers = {number for rival in rivals for number in differing(page, rival)}
            for answer in page.answers:
                if answer.is_clear:
                    answer.doubt = "differs" if answer.number in numbers else None


def differing(one: CardPage, other: CardPage) -> list[int]:
    pairs = zip(one.answers, other.answers, strict=True)
    return [a.number for a, b in pairs if a.is_clear and b.is_clear and a.seen != b.seen]


def _alike(one: CardPage, other: CardPage) -> bool:
    pairs = zip(one.answers, other.answers, strict=True)
    return sum(bool(a.seen) and a.is_clear and b.is_clear for a, b in pairs) >= _ENOUGH_IN_COMMON


def _number(readings: Sequence[Reading]) -> str:
    """A short number may leave the columns at either end empty."""
    digits = ("?" if each.doubt else each.value or " " for each in readings if each.kind == "digit")
    return "".join(digits).strip().replace(" ", "?")


def _answers(own_set: CardSet, sighting: Sighting, script: Script) -> list[CardAnswer]:
    """An answer that runs over several pages belongs to the first."""
    at, read = sighting.code.page, {each.number: each for each in sighting.readings if each.kind != "digit"}
    numbers = {area.number for area in Page.model_validate(own_set.layout["pages"][at - 1]).areas}
    answers = []
    for number in sorted(number for number in numbers if own_set.areas(number)[0][0] == at):
        reading = read.get(number) or Reading("score", number, None)
        written, full = reading.kind == "score", script.asked[number].full or 0
        doubt = reading.doubt or ("above" if written and float(reading.value or 0) > full else None)
        answers.append(CardAnswer(number=number, written=written, seen=reading.value, doubt=doubt))
    return answers
