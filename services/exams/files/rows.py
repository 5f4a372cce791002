"""Marks one row of a file, and checks the row and its table against the paper."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

from services.core.names import fold
from services.core.problems import Problem
from services.exams.entry.partial_credit import Rule
from services.exams.entry.recording import by_setting, some_of, stored_fulls
from services.exams.entry.saving import Entered
from services.exams.entry.scoring import NEARLY, Fault, Remark, Scheme, Scored, settle_electives
from services.exams.entry.sittings import Script, Sitting, key_of
from services.exams.entry.values import Value, read_value
from services.exams.files.headings import Column
from services.exams.files.tables import Table, cell
from services.sheets import Row
from storage.schedule.tables import TeachTarget

_VERSION = re.compile(r"([a-z])?[卷版]?")


@dataclass(frozen=True)
class Line:
    """A row whose student is known."""

    table: Table
    row: Row
    student: TeachTarget
    class_id: str | None

    def problem(self, code: str, remark: Remark) -> Problem:
        place, name = self.table.place(self.row, remark.at), self.student.name
        said = f"{place} ({name}): {remark.message}.", f"{place}（{name}）：{remark.zh}。"
        return Problem(code, *said, about=self.student.id)


class Marker:
    def __init__(self, sitting: Sitting, version: str | None, code: str | None, rule: Rule | None) -> None:
        self.sitting, self.version, self.code, self.rule = sitting, version, code, rule
        self.problems: list[Problem] = []
        self._schemes: dict[tuple[int, str], Scheme] = {}
        self._fulls = stored_fulls(sitting)
        self._by_setting = by_setting(sitting)

    def mark(self, line: Line) -> Entered | None:
        """None if the row is empty and the student already has marks. Raises Fault."""
        table, row = line.table, line.row
        script = self.sitting.script(line.student.id, self._version(line), self.code)
        entered = Entered(line.student, line.class_id, script)
        values = [read_value(cell(row, at)) for at in table.columns]
        said = [*values, *(read_value(table.text(row, role)) for role in ("total", "remark"))]
        is_absent = any(value and value.absent for value in said)
        if all(v and (v.is_empty or (is_absent and v.number == 0)) for v in values):
            return self._without_marks(line, entered, is_absent=is_absent)
        scheme = self._scheme(table, script)
        scored = scheme.score(row.cells)
        dropped = settle_electives(scored.marks, script)
        doubts = [*scored.doubts, *_doubts(line, scheme, scored, dropped)]
        self.problems += [line.problem("doubtful_mark", doubt) for doubt in doubts]
        if scored.by_setting and self._by_setting not in self.problems:
            self.problems.insert(0, self._by_setting)
        return replace(entered, marks=scored.marks)

    def _version(self, line: Line) -> str | None:
        typed = line.table.text(line.row, "version")
        if not (found := _VERSION.fullmatch(fold(typed).replace(" ", ""))):
            at = line.table.roles["version"]
            raise Fault(at, f"{typed[:20]!r} is no version, such as A", f"“{typed[:20]}”不是卷别（如 A）")
        return found[1].upper() if found[1] else self.version

    def _without_marks(self, line: Line, entered: Entered, *, is_absent: bool) -> Entered | None:
        total = read_value(line.table.text(line.row, "total"))
        if total and total.number:
            at = line.table.roles["total"]
            raise Fault(at, "there is a total, but no mark for any question", "只有总分，没有小题分")
        head = self.sitting.heads.get(line.student.id)
        if is_absent or head is None or head.absent:
            return replace(entered, absent=True)
        kept = Remark(
            min(line.table.columns),
            "the row is empty, so the earlier marks stay. Write 缺考 to remove them",
            "这一行是空的，原有的分数保留。要去掉它们，请写“缺考”",
        )
        self.problems.append(line.problem("empty_row", kept))
        return None

    def _scheme(self, table: Table, script: Script) -> Scheme:
        key = (id(table), script.printing.id)
        if key not in self._schemes:
            usual = self.sitting.ctx.settings.partial_credit
            columns = _renumbered(table.columns, script)
            keys = _keys(table, columns, script)
            asked = {n: replace(a, key=a.key or keys.get(n, "")) for n, a in script.asked.items()}
            scheme = Scheme(replace(script, asked=asked), columns, self._fulls, self.rule, usual)
            self._schemes[key] = scheme
            self.problems += [p for p in _against_paper(scheme, keys) if p not in self.problems]
        return self._schemes[key]


def _renumbered(columns: dict[int, Column], script: Script) -> dict[int, Column]:
    """A school that printed its own file has that file's numbers, which may begin anew in each section."""
    runs = [(first, list(run)) for first, run in groupby(columns, lambda at: columns[at].first)]
    if [str(first) for first, _ in runs] != [asked.source_number for asked in script.asked.values()]:
        return columns
    return {at: replace(columns[at], first=n, last=n) for n, (_, run) in enumerate(runs, 1) for at in run}


def _keys(table: Table, columns: dict[int, Column], script: Script) -> dict[int, str]:
    """What the file's own row of right answers says, by question."""
    if table.key is None or "version" in table.roles:
        return {}
    typed = {c.first: cell(table.key, at) for at, c in columns.items() if cell(table.key, at)}
    keys = {n: key_of(fold(typed[n]).upper(), a.letters) for n, a in script.asked.items() if n in typed}
    return {number: key for number, key in keys.items() if key}


def _doubts(line: Line, scheme: Scheme, scored: Scored, dropped: list[int]) -> list[Remark]:
    table, found = line.table, []
    earned = round(sum(mark.score for mark in scored.marks.values()), 2)
    total = (read_value(table.text(line.row, "total")) or Value()).number
    agrees = total is not None and abs(total - earned) <= 2 * NEARLY
    has_all = sum(len(item.asked) for item in scheme.items) == len(scheme.script.asked)
    if total is not None and not agrees and (has_all or total < earned):
        message = f"the total is {total:g}, but the questions add up to {earned:g}, which is what counts"
        found.append(
            Remark(table.roles["total"], message, f"总分写的是 {total:g}，各题合计 {earned:g}，已按各题计")
        )
    for number, at in scored.blanks.items():
        if number in scored.marks and not agrees:
            found.append(Remark(at, "the cell is empty, and counts as 0", "这一格是空的，已按 0 分计"))
    if has_all and not earned:
        message = "every mark is 0, and the pupil counts as present. If absent, write 缺考"
        found.append(Remark(min(table.columns), message, "每题都是 0 分，已计入统计。如果是缺考，请写“缺考”"))
    for number in dropped:
        message = f"more electives have marks than are to be answered, so question {number} does not count"
        found.append(Remark(min(table.columns), message, f"选做题多做了，第 {number} 题不计分"))
    return found


def _against_paper(scheme: Scheme, keys: dict[int, str]) -> list[Problem]:
    singles = [(item, item.asked[0]) for item in scheme.items if len(item.asked) == 1]
    other_fulls = [str(asked.number) for item, asked in singles if asked.full not in (None, item.full)]
    other_keys = [str(number) for number, key in keys.items() if key != scheme.script.asked[number].key]
    found = []
    if numbers := some_of(other_fulls):
        message = (
            f"The file's full marks differ from the paper's in questions {numbers}. The file's were used."
        )
        found.append(Problem("other_full_marks", message, f"第 {numbers} 题的满分与试卷不同，已按表里的计。"))
    if numbers := some_of(other_keys):
        message = (
            f"The file's key differs from the paper's in questions {numbers}. Letters were scored by the "
            "paper's. Check the key, and the `version`."
        )
        zh = f"第 {numbers} 题在表里的答案与试卷不同，选项是按试卷的答案判分的。请核对答案和卷别。"
        found.append(Problem("other_key", message, zh))
    return found
