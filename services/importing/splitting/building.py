"""Building a paper's questions from the roles of its lines."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import groupby

from pydantic import ValidationError

from services.bank.intake import QuestionInput, draft_from, problems_of
from services.bank.stems import take_tags
from services.core.arguments import explain
from services.core.problems import Problem
from services.importing.splitting import checks, clutter, figures, options, passages, solutions, stems, zones
from services.importing.splitting.cues import Cues, read_cues
from services.importing.splitting.headings import WRITING, Section, read_choice_terms
from services.importing.splitting.key_grammar import opens_with_number, read_key
from services.importing.splitting.model import SplitPaper, SplitQuestion
from services.importing.splitting.numbers import Number
from services.importing.splitting.paper_grammar import read_paper
from services.importing.splitting.pieces import Block, Passage, Piece, doubt, joined
from services.importing.splitting.roles import PaperLine, Role
from services.importing.splitting.wording import problem
from services.richtext import BLANK, plain_text
from storage.errors import InvalidInput


def split_lines(lines: list[PaperLine]) -> SplitPaper:
    """Split a paper, and set the `role` and `position` of each of its lines."""
    for line in lines:
        line.role, line.position = "skip", None
    moved = {x.number: x for x in lines if x.belongs_to and x.fixed not in ("passage", "question", "skip")}
    paper, waiting, answered = _Paper(lines), list[Cues](), 0
    for kind, cues in zones.cut_zones(read_cues([line for line in lines if line.number not in moved])):
        {"paper": paper.add, "key": waiting.extend, "appendix": paper.leave_out}[kind](cues)
        # A key answers the paper above it, or else the one below.
        if waiting and paper.blocks:
            is_for_all = waiting[0].line.in_key_file or answered == len(paper.blocks)
            paper.add_key(waiting, paper.blocks[0 if is_for_all else answered :])
            waiting, answered = [], len(paper.blocks)
    for line in moved.values():
        paper.give(Cues(line))
    if not paper.blocks:
        problems = [problem("only_a_key")] if waiting else [problem("no_questions"), *paper.problems]
        return SplitPaper(paper.title, [], problems)
    return paper.finish(has_key=answered > 0)


class _Paper:
    def __init__(self, lines: list[PaperLine]) -> None:
        self.title, self.blocks, self.problems = "", list[Block](), list[Problem]()
        self._lines, self._sections = {line.number: line for line in lines}, [Section()]
        self._heading: Cues | None = None
        self._passage: Passage | None = None
        self._open: Block | None = None

    def add(self, cues: list[Cues]) -> None:
        title, captioned, first = zones.find_title(cues), figures.captioned(cues), len(self.blocks)
        if title and not self.title:
            self.title = " ".join(plain_text(title.skeleton.text).removeprefix("[试卷名]").split())
        body = [cue for cue in cues if cue not in captioned]
        readings = read_paper(body, title)
        self._open = self._passage = None
        for at, (cue, reading) in enumerate(zip(body, readings, strict=True)):
            if cue.is_badge and not cue.fixed and at + 1 < len(body) and not body[at + 1].label:
                is_inside = readings[at + 1] in ("passage", "stem", "option", "answer", "analysis")
                reading = readings[at + 1] if is_inside else "skip"
            self._take(cue, *(("question", reading) if isinstance(reading, Number) else (reading, None)))
        self._close_passage(None)
        blocks = self.blocks[first:]
        self.problems += figures.place_captioned(captioned, blocks)
        figures.place_strays(blocks)
        for block in blocks:
            solutions.take_unlabelled(block)
            options.take_options(block)
        self._share_joint_solutions(blocks)
        for passage, sharing in [(key, list(run)) for key, run in groupby(blocks, lambda b: b.passage)]:
            if passage:
                last = max((self._owner(piece.cue) or 0 for piece in passage.pieces), default=0)
                passages.settle_reach(passage, sharing, self.blocks[sharing[0].position - 1 : last])
        for block in reversed(blocks):
            for piece in block.shared:
                piece.cue.line.position = block.position
        for is_used, run in groupby(body, lambda c: c.line.position or c.line.role in ("title", "heading")):
            self.leave_out([] if is_used else list(run))

    def add_key(self, cues: list[Cues], blocks: list[Block], *, is_joint: bool = False) -> None:
        left = read_key(cues, blocks, is_joint=is_joint)
        self.problems += [doubt("key_unmatched", [cue], label=label) for label, cue in left if label]
        self.leave_out([cue for label, cue in left if not label])
        if not any(cue.line.position for cue in cues):
            self.problems.append(doubt("key_empty", cues))

    def leave_out(self, cues: list[Cues]) -> None:
        """Every paper has notices and the like. Anything else that is left out is a warning."""
        has_notes, lost = any(clutter.NOTICE_HEADING.match(cue.words) for cue in cues), []
        for cue in cues:
            is_usual = cue.is_notice or cue.is_badge or (has_notes and cue.number) or cue.is_furniture
            if cue.fixed != "skip" and (cue.is_advertisement or cue.line.role == "passage" or not is_usual):
                lost.append(cue)
            cue.line.role = "skip"
        if lost:
            self.problems.append(doubt("unassigned_text", lost))

    def give(self, cue: Cues) -> None:
        """Put a line into the question that a person gave it to."""
        position, role = self._owner(cue), cue.fixed or "stem"
        is_entry = cue.answers or (cue.is_numbered and role == "answer")
        start = cue.numbers[0].end if is_entry else cue.label_end
        if position is None:
            self.leave_out([cue])
        elif role == "option":
            own = self.blocks[position - 1].options
            own.append((chr(ord("A") + len(own)), Piece.of(cue, role, 2 * bool(cue.letter)).text))
            cue.line.role, cue.line.position = role, position
        else:
            self.blocks[position - 1].add(Piece.of(cue, role, start * (role != "stem")))

    def _owner(self, cue: Cues) -> int | None:
        return self._lines.get(cue.line.belongs_to or 0, cue.line).position

    def _take(self, cue: Cues, role: Role, number: Number | None) -> None:
        cue.line.role = role
        if role in ("skip", "title"):
            if self._open is None:
                read_choice_terms(self._sections[-1], cue.words)
            return
        if role == "passage":
            if self._open or self._passage is None:
                self._passage, self._open = Passage(), None
            self._passage.pieces.append(Piece.of(cue, role, cue.export_tag))
            return
        self._close_passage(number)
        if role == "heading":
            self._open_section(cue)
        elif role == "question" or not self.blocks:
            self._open_question(cue, number)
        else:
            self.blocks[-1].add(Piece.of(cue, role, cue.label_end if role in ("answer", "analysis") else 0))

    def _open_section(self, cue: Cues) -> None:
        self._open, self._passage, self._heading = None, None, cue
        section, above = cue.heading, self._sections[-1]
        words = cue.skeleton.slice(section.start) if cue.words.startswith("[题型]") else cue.line.source.text
        section.title = plain_text(words).strip() or section.name
        if not above.positions:
            section.type, section.ordinal = section.type or above.type, section.ordinal or above.ordinal
            section.outer = [heading for heading in (*above.outer, above) if heading.stands_over(section)]
        if section.title != above.title:  # some exports repeat the heading above every question
            self._sections.append(section)

    def _add_block(self, cue: Cues, label: str, number: Number | None) -> Block:
        section, at = self._sections[-1], len(self.blocks) + 1
        section.positions.append(at)
        self._open = Block(at, label or str(len(section.positions)), section, cue, number, self._passage)
        self.blocks.append(self._open)
        return self._open

    def _open_question(self, cue: Cues, number: Number | None) -> None:
        if number and number.style == "chinese" and self._sections[-1].ordinal:
            self._sections.append(Section())  # it is a section to itself
        section, facts = self._sections[-1], cue.line.facts
        # A heading that has one task under it gives that task its number and its instruction.
        is_own = number or facts is not None or cue.is_tagged or cue.has_options or cue.is_solved
        heading = None if is_own or section.positions else self._heading
        label = number.label if number else (section.mark or section.name) if heading else ""
        block = self._add_block(cue, str((facts or {}).get("number", label) or ""), number)
        if heading and section.ordinal and not WRITING.search(section.title + cue.words):
            block.asked.append(Piece.of(heading, "stem", heading.heading.start))
        if number is None:
            block.add(Piece.of(cue, "stem", cue.export_tag))
        elif typed := re.fullmatch(r"\(\s*([A-H]+|[√×对错])\s*\)", cue.words[slice(*number.kept)]):
            block.add(Piece.of(cue, "stem", number.end))
            block.add(Piece(cue, typed[1], "answer"))
        else:
            block.add(Piece(cue, cue.skeleton.slice(*number.kept) + cue.skeleton.slice(number.end)))
        cue.line.role = "question"

    def _close_passage(self, following: Number | None) -> None:
        """Numbered gaps that have no lines of their own are questions too: 七选五, 语法填空, 补全对话."""
        gaps = passages.numbered_gaps(self._passage) if self._passage and not self._open else []
        if self._passage and gaps and not (following and following.value <= gaps[-1][0]):
            shared = options.take_shared(self._passage, len(self.blocks) + 1)
            for value, piece in gaps:
                self._add_block(piece.cue, str(value), Number("arabic", value, "", "", 0)).options = [*shared]

    def _share_joint_solutions(self, blocks: list[Block]) -> None:
        """A solution that opens with an earlier question's number is the key to all since then."""
        first = 0
        for at, block in [(at, block) for at, block in enumerate(blocks) if block.solutions]:
            cues = [piece.cue for piece in block.solutions[0]]
            value = opens_with_number(cues) if first < at and (cues[0].is_labelled or cues[0].fixed) else 0
            if named := [k for k in range(first, at) if value and blocks[k].value == value]:
                block.solutions, is_key = [], all(cue.fixed for cue in cues[:2])
                self.add_key(cues, blocks[named[0 if is_key else -1] : at + 1], is_joint=not is_key)
                # Where solutions are printed, a passage's questions end with their joint one.
                for later in blocks[at + 1 :]:
                    later.passage = None if later.passage is block.passage else later.passage
            first = at + 1

    def finish(self, *, has_key: bool) -> SplitPaper:
        questions = [_question(block) for block in self.blocks]
        checks.check_questions(self.blocks, questions, has_key)
        warnings = [*self.problems, *checks.check_paper(questions, self._sections, has_key)]
        owned: dict[int | None, list[int]] = defaultdict(list)
        for line in self._lines.values():
            owned[line.position].append(line.number)
        for block, question in zip(self.blocks, questions, strict=True):
            question.lines = list(dict.fromkeys([block.start.line.number, *owned[block.position]]))
            own = [*block.problems, *(replace(p, position=block.position) for p in problems_of(question))]
            warnings += {warning.code: warning for warning in own}.values()
        return SplitPaper(self.title, questions, warnings)


def _question(block: Block) -> SplitQuestion:
    section, (answer, analysis) = block.section, solutions.solve(block)
    stem, score = stems.write_stem(block.asked, expects_blanks=section.type == "fill_blank")
    if not take_tags(stem).stem:
        stem += f"（{block.label}）{BLANK}"  # a cloze item, whose gap is in the passage
        if not block.passage and not (block.options and "听" in section.title):
            block.warn("empty_stem")
    choices = [{"label": label, "text": text} for label, text in block.options]
    fields = {"stem": stem, "options": choices, "answer": answer, "analysis": analysis, "score": score}
    fields["passage"] = joined(block.shared)
    try:
        given = QuestionInput.model_validate(fields | (block.start.line.facts or {}))
    except ValidationError as error:
        message = f"Question {block.label} (line {block.start.line.number}): {explain(error)}"
        raise InvalidInput(message, zh=f"第 {block.label} 题过长或选项过多，请检查题号。") from error
    usual_type = "multiple_choice" if block.value in section.multiple else section.type
    draft = dict(draft_from(given, usual_type=usual_type, usual_score=section.score))
    outer = tuple(heading.title for heading in section.outer)
    return SplitQuestion(
        **draft, position=block.position, number=block.label, section=section.title, outer=outer
    )
