"""Putting a paper together from its blocks: sections, passages, figures and the answer key."""

import re
from dataclasses import dataclass
from itertools import pairwise

from services.importing.splitting import answer_key, questions, solutions
from services.importing.splitting.clutter import answer_sheet_start, tapescript, without_clutter
from services.importing.splitting.figures import Figure, take_figures
from services.importing.splitting.gaps import with_gap_questions
from services.importing.splitting.headings import find_title, is_boilerplate
from services.importing.splitting.key_place import is_key_title, key_end, key_start
from services.importing.splitting.lines import Line, is_figure, join, plain, read_lines
from services.importing.splitting.model import SplitPaper, SplitQuestion, SplitSection
from services.importing.splitting.outline import Block, cut, unnumbered_task
from services.importing.splitting.passages import Passage, announces_questions, passage_start, read_passage
from services.importing.splitting.slips import with_numbers_restored
from services.importing.splitting.starts import Start
from services.importing.splitting.warnings import excerpt, warning


@dataclass
class _Placed:
    question: SplitQuestion
    start: Start
    section: SplitSection


def split_paper(text: str, answer_text: str | None = None) -> SplitPaper:
    """Split rich text into questions. `answer_text` is a key that came as a file of its own."""
    assembly = _Assembly()
    lines = assembly.read(text)
    has_key = answer_text is not None
    # A file may hold several papers, each followed by its key.
    while lines:
        key_at, first = key_start(lines), assembly.count
        assembly.add_body(lines[:key_at])
        end = key_end(lines, key_at)
        if key_at < end:
            assembly.add_key(lines[key_at:end], first=first, own_file=False)
            has_key = True
        lines = lines[end:]
    if answer_text is not None:
        assembly.add_key(assembly.read(answer_text), first=0, own_file=True)
    return assembly.finish(has_key=has_key)


def _is_preamble(text: str) -> bool:
    return len(text) < 120 and is_boilerplate(text) and not announces_questions(text)


class _Assembly:
    def __init__(self) -> None:
        self._paper = SplitPaper()
        self._placed: list[_Placed] = []
        self._section = SplitSection("")
        self._passage: Passage | None = None
        self._passage_used = False

    def read(self, text: str) -> list[Line]:
        lines, advertisements = without_clutter(read_lines(text))
        self.leave_out(advertisements)
        spoken = tapescript(lines)
        self.leave_out(lines[spoken.start : spoken.stop])
        return lines[: spoken.start] + lines[spoken.stop :]

    @property
    def count(self) -> int:
        return len(self._placed)

    def add_body(self, lines: list[Line]) -> None:
        sheet_at = answer_sheet_start(lines)
        self.leave_out(lines[sheet_at:])
        body, figures = take_figures(lines[:sheet_at])
        self._add_blocks(cut(with_gap_questions(with_numbers_restored(body))))
        self._add_figures(figures)

    def leave_out(self, lines: list[Line]) -> None:
        if lines:
            self._paper.warnings.append(warning("unassigned_text", text=excerpt(lines)))

    def _add_blocks(self, blocks: list[Block]) -> None:
        if title := find_title(blocks[0].lines):
            self._paper.title = self._paper.title or " ".join(plain(title.text).split())
            blocks[0].lines.remove(title)
        for block, following in pairwise([*blocks, Block()]):
            loose = block.lines
            if block.section:
                self._open_section(block.section)
                if task := unnumbered_task(block, following):
                    self._add_question(*task)
                    continue
            if block.start:
                end = self._question_end(block, following)
                self._add_question(block.start, block.lines[:end])
                loose = block.lines[end:]
            self._add_loose(loose, before_question=following.start is not None)

    def _open_section(self, section: SplitSection) -> None:
        self._passage = None
        sections = self._paper.sections
        if sections and sections[-1].title == section.title:
            return  # some exports repeat the heading above every question
        if sections and not sections[-1].positions:
            section.type = section.type or sections[-1].type
        sections.append(section)
        self._section = section

    def _question_end(self, block: Block, following: Block) -> int:
        """A question's lines run on into the next one's passage, if it has one."""
        lines = block.lines
        if following.start is None:
            return len(lines)
        end = passage_start(lines, 1, following.start.value)
        if solutions.solution_start(lines) == len(lines) and (
            found := questions.own_options(lines[:end], self._section)
        ):
            after = found.after
            while after and is_figure(after[0].text):
                after = after[1:]
            if after and (end < len(lines) or sum(len(plain(line.text)) for line in after) > 150):
                return end - len(after)
        return end

    def _add_loose(self, lines: list[Line], *, before_question: bool) -> None:
        while lines and _is_preamble(lines[0].text):
            lines = lines[1:]
        if before_question and (passage := read_passage(lines, self._section.title)):
            self._passage, self._passage_used = passage, False
        else:
            self.leave_out([line for line in lines if not is_boilerplate(line.text)])

    def _add_question(self, start: Start, lines: list[Line]) -> None:
        warnings = self._paper.warnings
        question = SplitQuestion(len(self._placed) + 1, start.label, section=self._section.title)
        question.lines = [line.number for line in lines]
        self._section.positions.append(question.position)
        self._placed.append(_Placed(question, start, self._section))
        end = solutions.solution_start(lines)
        if end == len(lines) and (guess := solutions.unlabelled_solution_start(lines)):
            end = guess
            warnings.append(warning("solution_guessed", question.position))
        warnings += questions.fill(question, lines[:end], self._section)
        self._share_passage(question, start)
        if solution := lines[end:]:
            self._add_inline_solution(question, solution)

    def _share_passage(self, question: SplitQuestion, start: Start) -> None:
        passage, is_first = self._passage, not self._passage_used
        if passage is None or not (is_first or passage.covers(start.value, question.stem)):
            self._passage = None
            return
        question.passage, self._passage_used = passage.text, True
        if is_first:
            question.lines += [line.number for line in passage.lines]
            if not passage.stated:
                self._paper.warnings.append(warning("passage_guessed", question.position))

    def _add_inline_solution(self, question: SplitQuestion, solution: list[Line]) -> None:
        waiting: list[SplitQuestion] = []
        for placed in reversed(self._placed):
            if placed.question.answer or placed.question.analysis:
                break
            waiting.insert(0, placed.question)
        entries = answer_key.read_grouped(solution, [item.number for item in waiting])
        for receiver, entry in zip(reversed(waiting), reversed(entries), strict=False):
            self._paper.warnings += questions.add_solution(receiver, entry.lines, from_key=True)
        if not entries:
            self._paper.warnings += questions.add_solution(question, solution, from_key=False)
        # Where solutions are printed, a passage's questions end with their joint one.
        if entries and self._passage and self._passage.last is None:
            self._passage = None

    def _add_figures(self, figures: list[Figure]) -> None:
        for figure in figures:
            owners = [question for question in self._questions() if question.number == figure.label]
            if not owners:
                self._paper.warnings.append(warning("figure_unplaced", label=figure.label))
                continue
            owner = min(owners, key=lambda question: abs(question.lines[0] - figure.line.number))
            owner.stem = join([*owner.stem.split("\n"), figure.line.text])
            owner.lines.append(figure.line.number)

    def add_key(self, lines: list[Line], *, first: int, own_file: bool) -> None:
        """`first` is the index of the first question that the key may answer."""
        tasks = {placed.start.label for placed in self._placed if placed.start.style == "heading"}
        key = answer_key.read_key(lines, styles={placed.start.style for placed in self._placed}, tasks=tasks)
        everyone, at = self._questions(), first
        for before, entry in pairwise([answer_key.Entry("", []), *key.entries]):
            at = self._section_start(entry.heading, at)
            if not entry.label:
                at = self._add_letters(entry.lines[0], at)
                continue
            # Numbers may restart, so the search goes on from the last match before it starts over.
            question = next((q for q in everyone[at:] + everyone[first:at] if q.number == entry.label), None)
            if question is None:
                self._paper.warnings.append(
                    warning("key_unmatched", label=entry.label, text=excerpt(entry.lines))
                )
                continue
            if question.position < at and question.answer and entry.counts_on_from(before):
                # The numbers went on counting but the questions did not: a list inside the last solution.
                question = everyone[at - 1]
                opening, *rest = (line.text for line in entry.lines)
                question.analysis = join([*question.analysis.split("\n"), f"{entry.label}. {opening}", *rest])
                continue
            at = question.position
            self._paper.warnings += questions.add_solution(question, entry.lines, from_key=True)
            question.lines += [] if own_file else [line.number for line in entry.lines]
        self.leave_out(key.stray)

    def _section_start(self, heading: str, at: int) -> int:
        """A key's 二、 goes on at the paper's 二、, which matters where each section counts from 1."""
        ordinal = re.match("[一二三四五六七八九十]+(?=[、.．])", heading)
        if ordinal is None:
            return at
        sections = (s for s in self._paper.sections if re.match(f"{ordinal[0]}[、.．]", s.title))
        return next((s.positions[0] - 1 for s in sections if s.positions and s.positions[0] > at), at)

    def _add_letters(self, line: Line, at: int) -> int:
        """Letters without numbers answer the next section of choices, if there is one for each question."""
        waiting = [placed for placed in self._placed[at:] if placed.question.options]
        choices = [placed.question for placed in waiting if placed.section is waiting[0].section]
        groups = re.findall("[A-H]+", line.text)
        answers = groups if len(groups) == len(choices) else list("".join(groups))
        if len(answers) != len(choices):
            self.leave_out([line])
            return choices[-1].position if choices else at
        for question, answer in zip(choices, answers, strict=True):
            self._paper.warnings += questions.add_solution(
                question, [Line(line.number, answer)], from_key=True
            )
        return choices[-1].position

    def finish(self, *, has_key: bool) -> SplitPaper:
        paper = self._paper
        paper.questions = self._questions()
        asks = any(question.options or "___" in question.stem for question in paper.questions)
        if is_key_title(paper.title) and not asks and not self._looks_solved():
            return SplitPaper(paper.title, warnings=[warning("only_a_key")])
        for placed in self._placed:
            paper.warnings += questions.settle(placed.question, placed.section)
        self._check_numbering()
        self._check_counts()
        if paper.sections and not paper.sections[-1].positions:
            paper.warnings.append(warning("unassigned_text", text=paper.sections[-1].title))
        paper.sections = [section for section in paper.sections if section.positions]
        missing = [q.number for q in paper.questions if not q.answer and not q.analysis]
        if has_key and missing:
            count = len(paper.questions)
            paper.warnings.append(
                warning("key_length", answered=count - len(missing), count=count, missing=", ".join(missing))
            )
        if not paper.questions:
            paper.warnings.insert(0, warning("no_questions"))
        paper.warnings.sort(key=lambda item: item.position or 0)
        return paper

    def _questions(self) -> list[SplitQuestion]:
        return [placed.question for placed in self._placed]

    def _looks_solved(self) -> bool:
        return any(question.stem and question.answer for question in self._questions())

    def _check_numbering(self) -> None:
        before, section = 0, None
        for placed in (placed for placed in self._placed if placed.start.style not in ("example", "heading")):
            number = placed.start.value
            restarts = number == 1 and placed.section is not section
            if number != before + 1 and not restarts:
                position = placed.question.position
                self._paper.warnings.append(warning("numbering_gap", position, before=before, after=number))
            before, section = number, placed.section

    def _check_counts(self) -> None:
        sections = self._paper.sections
        for section in sections:
            found = len(section.positions)
            # A heading with no questions directly under it counts those of its subheadings.
            if section.count not in (None, found) and (found or section is sections[-1]):
                title = section.title.partition("（")[0][:20]
                self._paper.warnings.append(
                    warning("count_mismatch", title=title, stated=section.count, found=found)
                )
