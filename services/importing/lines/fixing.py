"""What a person says about a paper's lines: roles, cuts and moves, and taking them back."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from services.core.schemas import Model, labelled
from services.importing.lines.dividing import cut_line, take_pictures
from services.importing.lines.source import Cut, Source
from services.importing.splitting.roles import PaperLine, Role
from services.richtext import plain_text
from storage.errors import InvalidInput

ROLE_NAMES: dict[Role, str] = {
    "question": "题目",
    "stem": "题干",
    "option": "选项",
    "answer": "答案",
    "analysis": "解析",
    "passage": "材料",
    "heading": "大题",
    "title": "卷名",
    "skip": "未收入",
}
GivenRole = Annotated[Role, labelled({name: role for role, name in ROLE_NAMES.items()})]


class LineFix(Model):
    line: int = Field(description="From get_paper_lines.")
    role: GivenRole | None = Field(
        None,
        description="`question` starts a question, `stem` continues one, and `skip` leaves the line out.",
    )
    to_line: int | None = Field(None, description="Do the same to every line down to this one.")
    cut_before: str | None = Field(
        None, min_length=1, description="Cut the line in two before this text; `role` is the first piece's."
    )
    cut_role: GivenRole | None = Field(None, description="The role of the second piece.")
    belongs_to: int | None = Field(
        None,
        description="Move the line to the question that has this line. For a passage: a line of the last "
        "question that shares it.",
    )
    picture: int | None = Field(
        None, ge=1, description="Apply `belongs_to` and `role` only to this picture of the line, from 1."
    )
    reset: bool = Field(False, description="Take back the line's role and move, and the cut that made it.")
    overwrite: bool = Field(False, description="Let the file's text replace the edits made to its question.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.role or self.cut_before or self.belongs_to or self.reset or self.overwrite):
            raise ValueError("give the line a role, cut_before, belongs_to, reset or overwrite")
        if self.cut_role and not self.cut_before:
            raise ValueError("cut_role needs cut_before")
        if sum(given is not None for given in (self.to_line, self.cut_before, self.picture)) > 1:
            raise ValueError("give to_line, cut_before and picture in entries of their own")
        return self


def apply_fixes(source: Source, fixes: list[LineFix]) -> set[int]:
    """Change the lines, in the order given. Returns the lines whose questions may lose their edits."""
    overwritten: set[int] = set()
    places = _Places(source)
    for fix in fixes:
        chosen = places.between(fix.line, fix.line if fix.to_line is None else fix.to_line)
        if fix.belongs_to is not None:
            places.index_of(fix.belongs_to)
        for line in chosen if fix.reset else ():
            _reset(source, line)
        if fix.cut_before:
            _fix(source, _cut(source, fix.line, fix.cut_before), fix.cut_role, None)
        if fix.picture:
            chosen = [_picture(source, chosen[0], fix.picture)]
        for line in chosen:
            _fix(source, line, fix.role, fix.belongs_to)
            if fix.overwrite:
                overwritten.add(line.number)
        if fix.reset or fix.cut_before or fix.picture:
            places = _Places(source)
    forget_absent_lines(source)
    return overwritten


def forget_absent_lines(source: Source) -> None:
    """Nothing may name a line that has gone, for its number can be given to another."""
    present = {line.number for line in source.lines}
    for line in source.lines:
        line.belongs_to = line.belongs_to if line.belongs_to in present else None
    for entry in (*source.entries, *source.retired):
        entry.line = entry.line if entry.line in present else None
    source.cuts = [cut for cut in source.cuts if cut.line in present]
    source.fixed_lines = {number: role for number, role in source.fixed_lines.items() if number in present}


class _Places:
    def __init__(self, source: Source) -> None:
        self._lines = source.lines
        self._indexes = {line.number: index for index, line in enumerate(source.lines)}

    def index_of(self, number: int) -> int:
        if number not in self._indexes:
            raise InvalidInput(
                f"The paper has no line {number}; nothing was changed. get_paper_lines lists them.",
                zh=f"原文没有第 {number} 行，请刷新页面。",
            )
        return self._indexes[number]

    def between(self, first: int, last: int) -> list[PaperLine]:
        if chosen := self._lines[self.index_of(first) : self.index_of(last) + 1]:
            return chosen
        raise InvalidInput(f"to_line {last} stands above line {first}; nothing was changed.")


def _fix(source: Source, line: PaperLine, role: Role | None, belongs_to: int | None) -> None:
    if role or belongs_to:
        source.fixed_lines.setdefault(line.number, line.fixed)
        line.fixed = role or line.fixed
        # A line that starts a question, or is in none, can no longer belong to another.
        stands_alone = role in ("question", "heading", "title", "skip")
        line.belongs_to = None if stands_alone else belongs_to or line.belongs_to


def _reset(source: Source, line: PaperLine) -> None:
    if line.number in source.fixed_lines:
        line.fixed, line.belongs_to = source.fixed_lines.pop(line.number), None
    cut = next((cut for cut in source.cuts if line.number in cut.pieces), None)
    if cut is None or (cut.of_pictures and source.fixed_lines.keys() & cut.pieces):
        return
    # Later cuts in the same text were made in what this one left, so they go with it.
    undone = _cuts_within(source.cuts[source.cuts.index(cut) :], cut.line)
    pieces = {piece for each in undone for piece in each.pieces} - {cut.line}
    source.cuts = [each for each in source.cuts if each not in undone]
    source.lines = [each for each in source.lines if each.number not in pieces]
    next(each for each in source.lines if each.number == cut.line).source = cut.whole


def _cuts_within(cuts: list[Cut], number: int) -> list[Cut]:
    family, within = {number}, []
    for cut in cuts:
        if cut.line in family:
            family.update(cut.pieces)
            within.append(cut)
    return within


def _cut(source: Source, number: int, before: str) -> PaperLine:
    """The piece that begins with `before`. A line's number also stands for the pieces cut from it."""
    pieces = {piece for cut in _cuts_within(source.cuts, number) for piece in cut.pieces}
    family = [line for line in source.lines if line.number == number or line.number in pieces]
    holders = {line.number: at for line in family if (at := _find(before, line.source.text)) >= 0}
    for line in family:
        if line.number in pieces and holders.get(line.number) == 0:
            return line
    holder = next((line for line in family if line.number in holders), family[0])
    whole = holder.source
    piece = cut_line(source.lines, holder, before)
    source.cuts.append(Cut(holder.number, whole, [piece.number]))
    return piece


def _find(quoted: str, text: str) -> int:
    """Text may be quoted with its markup or without."""
    words = "".join(plain_text(quoted).split())
    at = "".join(plain_text(text).split()).find(words) if words else -1
    return text.find(quoted.strip()) if at < 0 else at


def _picture(source: Source, line: PaperLine, ordinal: int) -> PaperLine:
    cut = next((cut for cut in source.cuts if cut.line == line.number and cut.of_pictures), None)
    if cut is None:
        whole = line.source
        pictures = take_pictures(source.lines, line)
        cut = Cut(line.number, whole, [picture.number for picture in pictures], of_pictures=True)
        source.cuts += [cut] * (line.source != whole)
    if ordinal > len(cut.pieces):
        count = len(cut.pieces)
        raise InvalidInput(
            f"Line {line.number} has {count} pictures, so none is number {ordinal}; nothing was changed.",
            zh=f"第 {line.number} 行只有 {count} 张图。",
        )
    return next(each for each in source.lines if each.number == cut.pieces[ordinal - 1])
