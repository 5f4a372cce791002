"""The source lines on a paper's page: which stand beside which question, and what their buttons ask for."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Annotated, Any

from fastapi import Form
from pydantic import BaseModel, Field

from services.importing.mending import PaperLines, SourceLine
from storage.errors import InvalidInput

_SOLUTION = ("answer", "analysis")


@dataclass
class Group:
    lines: list[SourceLine] = field(default_factory=list)
    # The lines that do not follow the one listed above them in the file.
    after_gap: set[int] = field(default_factory=set)
    start: int | None = None
    # Values for `MendForm.act`: this is no question, and this is part of the question above.
    drop: str = ""
    join: str = ""


@dataclass
class Beside:
    revision: int
    # By the question's position; a paper without questions has all its lines at 0.
    groups: dict[int, Group]
    # The position that each line is shown at.
    places: dict[int, int]
    left_out: list[SourceLine]


def beside_questions(loaded: PaperLines) -> Beside:
    lines, groups = loaded.items, defaultdict[int, Group](Group)
    places = dict(zip((line.line for line in lines), _places(lines), strict=True))
    for index, line in enumerate(lines):
        group = groups[places[line.line]]
        if group.lines and group.lines[-1] is not lines[index - 1]:
            group.after_gap.add(line.line)
        group.lines.append(line)
        if line.role == "question" and line.position and group.start is None:
            group.start = line.line
            group.drop, group.join = _acts(lines, index)
    return Beside(loaded.revision, dict(groups), places, [line for line in lines if line.role == "skip"])


def _places(lines: list[SourceLine]) -> list[int]:
    """A line in no question goes with the one above it, or from a heading on with the one below."""
    places: list[int] = []
    above, waiting = 0, 0
    for line in lines:
        if line.position:
            places += [line.position] * (waiting + 1)
            above, waiting = line.position, 0
        elif waiting or not above or line.role != "skip":
            waiting += 1
        else:
            places.append(above)
    return places + [above] * waiting


def _acts(lines: list[SourceLine], start: int) -> tuple[str, str]:
    position = lines[start].position
    below = (lines[index] for index in range(start, len(lines)))
    run = takewhile(lambda line: line.position == position or line.role == "skip", below)
    own = [line for line in run if line.position == position]
    above = next((lines[i] for i in range(start - 1, -1, -1) if lines[i].position), None)
    if above is None:
        return _act("skip", own), ""
    # A false start inside a solution is more of that solution, unless it has an answer itself.
    role = above.role if above.role in _SOLUTION and all(line.role != "answer" for line in own) else "stem"
    joined = [line for line in own if line.role in ("question", "stem") or role != "stem"]
    return _act("skip", own), _act(role, joined)


def _act(role: str, lines: list[SourceLine]) -> str:
    return " ".join([role, *(str(line.line) for line in lines)])


class Mend(BaseModel):
    revision: int
    # A role, or one of cut, move, reset and overwrite; then its lines, unless they are the ticked ones.
    act: str
    line: list[int] = Field(default_factory=list)
    cut_before: str = ""
    cut_role: str = ""
    belongs_to: str = ""
    picture: str = ""
    # A line to come back to, when the chosen one may be gone afterwards.
    near: str = Field("", pattern=r"^\d*$")

    def fixes(self) -> list[dict[str, Any]]:
        """The `lines` of resplit_paper."""
        act, *named = self.act.split() or [""]
        lines = named or self.line
        if not lines or (act == "cut" and len(lines) > 1):
            raise InvalidInput("Choose a line first.", zh="请先勾选一行原文。")
        if act == "cut" and not self.cut_before.strip():
            raise InvalidInput("Say where to cut.", zh="请指出从哪里断开。")
        if act == "move" and not self.belongs_to:
            raise InvalidInput("Say where to move it.", zh="请选择移到哪道题。")
        asked: dict[str, dict[str, Any]] = {
            "cut": {"cut_before": self.cut_before.replace("\r\n", "\n"), "cut_role": self.cut_role or None},
            "move": {"belongs_to": self.belongs_to, "picture": self.picture or None},
            "reset": {"reset": True},
            "overwrite": {"overwrite": True},
        }
        return [{"line": line, **asked.get(act, {"role": act})} for line in lines]


MendForm = Annotated[Mend, Form()]
