"""Whose a row of marks is. It never chooses between namesakes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from services.core.context import Context
from services.core.names import fold, squeeze
from services.schedule import access
from storage.schedule import people
from storage.schedule.tables import TeachTarget

_DIGITS = "零一二三四五六七八九"
_NUMERAL = re.compile(rf"([{_DIGITS}]?)十([{_DIGITS}]?)|([{_DIGITS}])")


@dataclass(frozen=True)
class Who:
    """As a row says it."""

    name: str
    number: str
    group: TeachTarget | None


@dataclass(frozen=True)
class Match:
    student: TeachTarget | None
    # Why nobody was found, or what is odd about the one who was.
    message: str = ""
    zh: str = ""


class Register:
    """The caller's students and classes."""

    def __init__(self, ctx: Context) -> None:
        seen = access.visible_targets(ctx)
        self.classes = {group.id: group for group in people.list_active_classes(ctx.db, seen)}
        self.students = people.list_active_students(ctx.db, seen)
        self._classes_of: dict[str, set[str]] = defaultdict(set)
        for student_id, class_id in people.list_members(ctx.db, self.classes, ctx.today()):
            self._classes_of[student_id].add(class_id)
        self._by_name: dict[str, list[TeachTarget]] = defaultdict(list)
        self._by_number: dict[str, list[TeachTarget]] = defaultdict(list)
        for student in self.students:
            self._by_name[squeeze(student.name)].append(student)
            if student.student_no:
                self._by_number[_number(student.student_no)].append(student)

    def class_named(self, label: str) -> TeachTarget | None:
        """初二(3)班 is 初二3班; so are 三班 and 3, if only one class ends so."""
        if not (wanted := _class_name(label)):
            return None
        names = [(group, _class_name(group.name)) for group in self.classes.values()]
        ending = [group for group, name in names if re.search(rf"(?<!\d){re.escape(wanted)}$", name)]
        found = [group for group, name in names if name == wanted] or ending
        return found[0] if len(found) == 1 else None

    def only_class(self, student: TeachTarget) -> str | None:
        own = self._classes_of[student.id]
        return next(iter(own)) if len(own) == 1 else None

    def members(self, class_ids: set[str]) -> list[TeachTarget]:
        return [student for student in self.students if self._classes_of[student.id] & class_ids]

    def numbers_are_ours(self, rows: Sequence[Who]) -> bool:
        """An exam's own seat numbers look like student numbers, and belong to other names."""
        named = ((who.number, self._named(who)) for who in rows if who.number)
        pairs = [(typed, {_number(s.student_no) for s in found if s.student_no}) for typed, found in named]
        agree = [_number(typed) in own for typed, own in pairs if own]
        return 2 * sum(agree) >= len(agree)

    def match(self, who: Who, *, by_number: bool) -> Match:
        named = self._named(who)
        numbered = self._within(self._by_number.get(_number(who.number), []), who) if by_number else []
        if len(both := [student for student in numbered if student in named]) == 1:
            return Match(both[0])
        if numbered and named and not both:
            return Match(
                None,
                f"the number {who.number} is {numbered[0].name}'s, and the name is another student's",
                f"学号 {who.number} 是{numbered[0].name}的，与姓名对不上",
            )
        if len(numbered) == 1:
            own = numbered[0].name
            odd = (f"taken as {own}, who has this number", f"姓名不符，按学号记为{own}") if who.name else ()
            return Match(numbered[0], *odd)
        if by_number and who.number:
            others, named = named, [student for student in named if not student.student_no]
            if others and not named:
                return Match(
                    None,
                    f"the student of this name has the number {others[0].student_no}, not {who.number}",
                    f"同名学员的学号是 {others[0].student_no}，不是 {who.number}",
                )
        if len(named) == 1:
            return Match(named[0])
        if named or numbered:
            return Match(
                None,
                "several students fit. Give each a student number, here and in the file, or name the class",
                "有不止一位学员对得上。请给他们填上学号并写在表里，或指明班级",
            )
        where = (f"in {who.group.name}", who.group.name) if who.group else ("of yours", "你的学员")
        return Match(None, f"no student {where[0]} has this name or number", f"{where[1]}里没有这个人")

    def _named(self, who: Who) -> list[TeachTarget]:
        return self._within(self._by_name.get(squeeze(who.name), []), who)

    def _within(self, students: list[TeachTarget], who: Who) -> list[TeachTarget]:
        return [s for s in students if who.group is None or who.group.id in self._classes_of[s.id]]


def _number(text: str) -> str:
    """A spreadsheet drops leading zeros, and may add .0."""
    return re.sub(r"^'?0*|\.0+$", "", squeeze(text))


def _class_name(text: str) -> str:
    def in_digits(found: re.Match[str]) -> str:
        tens, ones, alone = (_DIGITS.index(sign) if sign else None for sign in found.groups())
        return f" {alone if alone is not None else 10 * (tens or 1) + (ones or 0)} "

    return " ".join(re.findall(r"[1-9]\d*|[^\W\d班]+", _NUMERAL.sub(in_digits, fold(text))))
