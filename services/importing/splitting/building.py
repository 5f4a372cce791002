"""Building a paper's questions from the roles of its lines."""

import re
from collections import defaultdict
from itertools import groupby

from pydantic import ValidationError

from services.bank.intake import QuestionInput, draft_from, problems_of
from services.bank.stems import take_tags
from services.core.arguments import explain
from services.core.problems import Problem
from services.importing.splitting import checks, clutter, figures, passages
from services.importing.splitting.cues import Cues, read_cues
from services.importing.splitting.headings import WRITING, Section, read_choice_terms
from services.importing.splitting.key_grammar import opens_with_number, read_key
from services.importing.splitting.model import SplitPaper, SplitQuestion
from services.importing.splitting.numbers import Number
from services.importing.splitting.options import find_options, own_options
from services.importing.splitting.paper_grammar import Reading, read_paper
from services.importing.splitting.pieces import Block, Passage, Piece, excerpt, joined
from services.importing.splitting.roles import PaperLine
from services.importing.splitting.solutions import solve, unlabelled_start
from services.importing.splitting.stems import write_stem
from services.importing.splitting.wording import problem
from services.importing.splitting.zones import cut_zones, find_title
from services.richtext import BLANK, plain_text
from storage.errors import InvalidInput


def split_lines(lines: list[PaperLine]) -> SplitPaper:
    """Split a paper, and set the `role` and `position` of each of its lines."""
    for line in lines:
        line.role, line.position = "skip", None
    given = [line for line in lines if line.belongs_to and line.fixed not in ("passage", "question", "skip")]
    moved = {line.number for line in given}
    paper = _Paper()
    waiting: list[Cues] = []
    answered = 0
    for zone in cut_zones(read_cues([line for line in lines if line.number not in moved])):
        if zone.kind == "appendix":
            paper.leave_out(zone.cues)
        elif zone.kind == "paper":
            paper.add(zone.cues)
        else:
            waiting += zone.cues
        # A key answers the paper above it, or else the one below.
        if waiting and paper.blocks:
            paper.add_key(
                waiting, 0 if waiting[0].line.in_key_file or answered == len(paper.blocks) else answered
            )
            waiting, answered = [], len(paper.blocks)
    for line in given:
        paper.give(read_cues([line])[0], lines)
    if not paper.blocks:
        return SplitPaper(
            paper.title,
            [],
            [problem("only_a_key")] if waiting else [problem("no_questions"), *paper.problems],
        )
    return paper.finish(lines)


class _Paper:
    def __init__(self) -> None:
        self.title = ""
        self.blocks: list[Block] = []
        self.problems: list[Problem] = []
        self._sections = [Section()]
        self._heading: Cues | None = None
        self._passage: Passage | None = None
        self._open: Block | None = None
        self._has_key = False

    def add(self, cues: list[Cues]) -> None:
        title = find_title(cues)
        if title and not self.title:
            self.title = " ".join(
                plain_text(title.skeleton.text).removeprefix("[试卷名]").lstrip("# ").split()
            )
        captioned = figures.captioned(cues)
        body = [cue for cue in cues if cue not in captioned]
        readings = read_paper(body, title)
        first = len(self.blocks)
        self._open = self._passage = None
        for at, (cue, reading) in enumerate(zip(body, readings, strict=True)):
            if cue.is_badge and not cue.line.fixed and at + 1 < len(body) and not body[at + 1].label:
                below = readings[at + 1].role
                reading = Reading("skip" if below in ("question", "heading", "title") else below)
            self._take(cue, reading)
        self._close_passage(None)
        blocks = self.blocks[first:]
        self.problems += figures.place_captioned(captioned, blocks)
        figures.place_strays(blocks)
        for is_left, run in groupby(body, lambda cue: cue.line.role == "skip"):
            self.leave_out(list(run) if is_left else [])
        for block in blocks:
            self._find_options(block)
        self._share_joint_solutions(blocks)
        for passage, sharing in [
            (key, list(run)) for key, run in groupby(blocks, lambda block: block.passage)
        ]:
            if passage:
                passages.settle_reach(sharing, self.blocks[sharing[0].position - 1 :])

    def add_key(self, cues: list[Cues], first: int) -> None:
        self._has_key = True
        left = read_key(cues, self.blocks[first:])
        self.problems += [
            problem("key_unmatched", line=cue.line.number, label=label, text=excerpt([cue]))
            for label, cue in left.entries
        ]
        self.leave_out(left.text)
        if not left.answered:
            self.problems.append(problem("key_empty", line=cues[0].line.number))

    def leave_out(self, cues: list[Cues]) -> None:
        """Every paper has notices and the like. Anything else that is left out is a warning."""
        is_notes = any(clutter.NOTICE_HEADING.match(cue.words) for cue in cues)
        usual = [
            cue
            for cue in cues
            if cue.line.fixed or cue.is_notice or cue.is_badge or (is_notes and cue.number)
        ]
        lost = [
            cue
            for cue in cues
            if cue not in usual and (not cue.is_furniture or clutter.is_advertisement(cue.words))
        ]
        if lost:
            self.problems.append(problem("unassigned_text", line=lost[0].line.number, text=excerpt(lost)))

    def give(self, cue: Cues, lines: list[PaperLine]) -> None:
        """Put a line into the question that a person gave it to."""
        position = next((line.position for line in lines if line.number == cue.line.belongs_to), None)
        if position is None:
            self.problems.append(problem("unassigned_text", line=cue.line.number, text=excerpt([cue])))
            return
        block, role = self.blocks[position - 1], cue.line.fixed or "stem"
        start = (
            cue.number.end
            if (cue.number and cue.answers)
            or (cue.number and role == "answer" and not cue.number.may_be_decimal)
            else cue.label.end
            if cue.label
            else 0
        )
        if role in ("answer", "analysis"):
            block.solutions = block.solutions or [[]]
            block.solutions[0].append(Piece.of(cue, role, start))
        elif role == "option":
            block.options.append(
                (chr(ord("A") + len(block.options)), Piece.of(cue, role, 2 * bool(cue.letter)).text)
            )
        else:
            block.asked.append(Piece.of(cue, "stem"))
        cue.line.role, cue.line.position = role, position

    def _take(self, cue: Cues, reading: Reading) -> None:
        role = cue.line.role = reading.role
        if role in ("skip", "title"):
            if self._open is None:
                read_choice_terms(self._sections[-1], cue.words)
            return
        if role == "passage":
            if self._open or self._passage is None:
                self._passage, self._open = Passage(), None
            self._passage.pieces.append(Piece.of(cue, role))
            return
        self._close_passage(reading.number)
        if role == "heading":
            self._open_section(cue)
            return
        if role == "question" or self._open is None:
            self._open_question(cue, reading.number)
        elif role in ("answer", "analysis"):
            self._open.solutions = self._open.solutions or [[]]
            self._open.solutions[0].append(Piece.of(cue, role, cue.label.end if cue.label else 0))
        else:
            self._open.asked.append(Piece.of(cue, role))
        cue.line.position = len(self.blocks)

    def _open_section(self, cue: Cues) -> None:
        self._open = self._passage = None
        self._heading = cue
        section, above = cue.heading, self._sections[-1]
        words = cue.skeleton.slice(section.start) if cue.words.startswith("[题型]") else cue.line.source.text
        section.title = plain_text(words).lstrip("# ") or section.name
        if section.title == above.title:
            return  # some exports repeat the heading above every question
        if not above.positions or (section.level == 2 and above.level == 2):
            section.type = section.type or (above.type if not above.positions else None)
            section.ordinal = section.ordinal or (above.ordinal if not above.positions else 0)
        self._sections.append(section)

    def _add_block(self, cue: Cues, label: str, number: Number | None) -> Block:
        section = self._sections[-1]
        self._open = Block(len(self.blocks) + 1, label, section, cue, number, passage=self._passage)
        section.positions.append(self._open.position)
        self.blocks.append(self._open)
        return self._open

    def _open_question(self, cue: Cues, number: Number | None) -> None:
        cue.line.role = "question"
        section, facts = self._sections[-1], cue.line.facts
        is_task = not number and not section.positions and self._heading is not None and facts is None
        is_task = is_task and not cue.is_tagged and not cue.has_options and not cue.is_solved
        own = re.split(r"[\s(（、.．]", section.title)[0] if is_task else str(len(section.positions) + 1)
        block = self._add_block(
            cue, str((facts or {}).get("number") or (number.label if number else own)), number
        )
        if number:
            kept = cue.skeleton.slice(*number.kept)
            rest = cue.skeleton.slice(number.end)
            if typed := re.fullmatch(r"\(\s*([A-H]+|[√×对错])\s*\)", cue.words[slice(*number.kept)]):
                block.typed_answer, kept = typed[1], ""
            block.asked.append(Piece(cue, kept + rest))
            return
        if is_task and self._heading and section.ordinal and not WRITING.search(section.title + cue.words):
            block.asked.append(Piece.of(self._heading, "stem", self._heading.heading.start))
        exported = re.match(r"\[题[干文目]\]\s*", cue.words) if facts is None else None
        block.asked.append(Piece.of(cue, "stem", exported.end() if exported else 0))

    def _close_passage(self, following: Number | None) -> None:
        """Numbered gaps that have no lines of their own are questions too: 七选五, 语法填空, 补全对话."""
        passage = self._passage
        if passage is None or self._open:
            return
        gaps = passages.numbered_gaps(passage)
        if gaps and not (following and following.value <= gaps[-1][0]):
            offered = [
                piece
                for piece in passage.pieces
                if piece.cue.letter and not piece.cue.gaps and not piece.words[1:].lstrip().startswith(":")
            ]
            if found := find_options(offered, is_asked=False):
                passage.options = found.options
                passage.pieces = [piece for piece in passage.pieces if piece not in found.taken]
                for piece in found.taken:
                    piece.cue.line.role, piece.cue.line.position = "option", len(self.blocks) + 1
            for value, piece in gaps:
                self._add_block(
                    piece.cue, str(value), Number("arabic", value, str(value), "", 0)
                ).options = passage.options

    def _find_options(self, block: Block) -> None:
        if not block.solutions and (begin := unlabelled_start(block.asked)):
            block.asked, working = block.asked[:begin], block.asked[begin:]
            block.solutions.append([Piece(piece.cue, piece.text, "analysis") for piece in working])
            block.problems.append(problem("solution_guessed", block.position))
            for piece in working:
                piece.cue.line.role = "analysis"
        found = own_options(block.asked, block.section.type) if block.asked else None
        for piece in block.asked:
            if piece.cue is not block.start and piece.cue.line.position == block.position:
                piece.cue.line.role = "option" if found and piece in found.taken else "stem"
        if found:
            block.options, block.asked = found.options, found.before + found.after
            if after := [
                p.cue for p in found.after if not (p.cue.is_figure or p.cue.rows or p.cue.line.fixed)
            ]:
                block.problems.append(problem("text_after_options", block.position, text=excerpt(after)))
            if found.is_mended:
                block.problems.append(problem("option_letter", block.position))

    def _share_joint_solutions(self, blocks: list[Block]) -> None:
        """A solution that opens with an earlier question's number is the key to all since then."""
        unsolved: list[Block] = []
        for at, block in enumerate(blocks):
            unsolved.append(block)
            if not block.solutions:
                continue
            cues = [piece.cue for piece in block.solutions[0]]
            value = opens_with_number(cues)
            firsts = [k for k, earlier in enumerate(unsolved[:-1]) if value and earlier.value == value]
            if firsts:
                block.solutions = []
                is_key = all(cue.line.fixed for cue in cues[:2])
                self.leave_out(
                    read_key(cues, unsolved[firsts[0 if is_key else -1] :], is_joint=not is_key).text
                )
                # Where solutions are printed, a passage's questions end with their joint one.
                for later in blocks[at + 1 :]:
                    later.passage = None if later.passage is block.passage else later.passage
            unsolved = []

    def finish(self, lines: list[PaperLine]) -> SplitPaper:
        for block in reversed(self.blocks):
            for piece in block.passage.pieces if block.passage else ():
                piece.cue.line.position = block.position
        for is_unused, run in groupby(lines, lambda line: line.role == "passage" and line.position is None):
            unused = list(run) if is_unused else []
            for line in unused:
                line.role = "skip"
            if unused:
                self.problems.append(
                    problem("unassigned_text", line=unused[0].number, text=excerpt(read_cues(unused)))
                )
        paper = SplitPaper(self.title, [self._question(block) for block in self.blocks], self.problems)
        owned: dict[int | None, list[int]] = defaultdict(list)
        for line in lines:
            owned[line.position].append(line.number)
        for block, question in zip(self.blocks, paper.questions, strict=True):
            question.lines = list(dict.fromkeys([block.start.line.number, *owned[block.position]]))
            checked = (
                Problem(p.code, p.message, p.zh, position=block.position) for p in problems_of(question)
            )
            paper.warnings += [*block.problems, *checked]
        paper.warnings += checks.check(self.blocks, paper.questions, self._sections, has_key=self._has_key)
        distinct = {(w.position, w.code) if w.position else w: w for w in paper.warnings}
        paper.warnings = sorted(distinct.values(), key=lambda warning: warning.position or 0)
        return paper

    def _question(self, block: Block) -> SplitQuestion:
        section, solution = block.section, solve(block)
        stem, score = write_stem(block.asked, expects_blanks=section.type == "fill_blank")
        if not take_tags(stem).stem:
            stem += f"（{block.label}）{BLANK}"  # a cloze item, whose gap is in the passage
            if not block.passage and not (block.options and "听" in section.title):
                block.problems.append(problem("empty_stem", block.position))
        block.problems += [
            problem("answer_conflict", block.position, kept=solution.answer, other=other)
            for other in solution.others
        ]
        fields = {
            "stem": stem,
            "options": [{"label": label, "text": text} for label, text in block.options],
            "answer": solution.answer,
            "analysis": solution.analysis,
            "passage": joined(block.passage.pieces) if block.passage else "",
            "score": score,
        }
        usual_type = "multiple_choice" if block.value in section.multiple else section.type
        try:
            given = QuestionInput.model_validate(fields | (block.start.line.facts or {}))
        except ValidationError as error:
            raise InvalidInput(
                f"Question {block.label} (line {block.start.line.number}): {explain(error)}",
                zh=f"第 {block.label} 题过长或选项过多，无法导入。请检查它后面各题的题号。",
            ) from error
        draft = draft_from(given, usual_type=usual_type, usual_score=section.score)
        return SplitQuestion(
            **dict(draft), position=block.position, number=block.label, section=section.title, lines=[]
        )
