"""One question from its lines: stem, options, solution and type."""

import re

from services.importing.splitting import solutions, stems
from services.importing.splitting.lines import BLANK, PART, Line, is_figure, is_table, join, plain
from services.importing.splitting.lists import asks, introduced
from services.importing.splitting.model import SplitQuestion, SplitSection, SplitWarning
from services.importing.splitting.options import LETTERS, Found, find_options
from services.importing.splitting.starts import read_start
from services.importing.splitting.warnings import excerpt, warning

CHOICE_TYPES = ("single_choice", "multiple_choice")

# An answer typed into the bracket: it closes the first line, or has the bracket's spaces around it.
_FILLED_BRACKET = re.compile(r"[(（]\s*([A-H]{1,8})\s*[)）](?=[\s.。．]*$)")
_PADDED_BRACKET = re.compile(r"[(（]\s+([A-H]{1,8})\s+[)）]")
_WRITING_ROOM = re.compile(r"(?:\n|[。？?]|分[)）]|答[:：])(?:\s*_{6})+[\s。]*?$", re.M)
_VERDICT = re.compile("[√×✓✗对错TF]|正确|错误")


def own_options(lines: list[Line], section: SplitSection) -> Found | None:
    """Lettered choices inside a part, or a choice of tasks, are not the question's options."""
    found = find_options(lines)
    if found is None or (len(found.options) < 3 and not any(line.text for line in found.before)):
        return None
    if any(PART.match(line.text) for line in found.after):
        return None
    if section.type not in CHOICE_TYPES and any("___" in line.text for line in found.after):
        return None  # a list of apparatus or substances, which the blanks below draw on
    has_parts = any(PART.match(line.text) for line in found.before)
    names_parts = all(PART.search(option.text) or re.search(r"\d个", option.text) for option in found.options)
    is_choice = section.type in CHOICE_TYPES or _parts_only_state(found.before)
    return found if not has_parts or names_parts or is_choice else None


def _parts_only_state(lines: list[Line]) -> bool:
    """(1) and (2) may be the steps of an experiment or a list of claims, which the options are about."""
    if re.match("其中|以上|上述", lines[-1].text if lines else "") and not any(
        "___" in x.text for x in lines
    ):
        return True
    parts = [line.text for line in lines if PART.match(line.text)]
    return not any("___" in line.text for line in lines) and not any(
        asks(text) or re.search("的是|填[字序标]|选择", text) for text in parts
    )


def fill(question: SplitQuestion, lines: list[Line], section: SplitSection) -> list[SplitWarning]:
    """Set the stem, options, score and source from the question's own lines."""
    warnings = []
    if found := own_options(lines, section):
        question.options = found.options
        after = found.after
        lines = found.before + after
        if words := [line for line in after if not is_figure(line.text) and not is_table(line.text)]:
            warnings.append(warning("text_after_options", question.position, text=excerpt(words)))
    starts = [start for at, line in enumerate(lines[1:], 1) if (start := read_start(at, line.text))]
    starts = [start for start in starts if start.style == "arabic" and not start.may_be_decimal]
    listed = introduced(lines, starts)
    if inner := [lines[start.index] for start in starts if start.index not in listed]:
        warnings.append(warning("numbered_lines", question.position, text=excerpt(inner, 30)))
    first, *rest = [line.text for line in lines] or [""]
    first, score = stems.take_leading_score(first)
    first, question.source, question.year = stems.take_source(first)
    if score is None:
        first, score = stems.take_leading_score(first)
    texts = [first, *rest]
    if score is None:
        texts, score = stems.take_inner_score(texts)
    question.score = section.score if score is None else score
    question.stem = join([stems.write_blanks(text) for text in texts])
    return warnings


def add_solution(question: SplitQuestion, lines: list[Line], *, from_key: bool) -> list[SplitWarning]:
    texts = [line.text for line in lines]
    if from_key:
        texts = _without_restated(question, texts)
        texts[:1] = [stems.take_leading_score(text)[0] for text in texts[:1]]
    answer, analysis = solutions.split_solution(texts, opens_with_answer=from_key)
    answer = answer or solutions.concluded_answer(analysis, is_choice=bool(question.options))
    if question.options and answer:
        if chosen := solutions.choice_letters(answer):
            answer, analysis = chosen[0], join([chosen[1], analysis])
        elif chosen := solutions.choice_letters(solutions.concluded_answer(answer, is_choice=True)):
            answer, analysis = chosen[0], join([answer, analysis])
    warnings = []
    if question.answer and answer and answer != question.answer:
        if question.options:
            warnings.append(warning("answer_conflict", question.position, kept=question.answer, other=answer))
        else:
            analysis = join([answer, analysis])
    question.answer = question.answer or answer
    if analysis not in question.analysis:
        question.analysis = join([*question.analysis.split("\n"), analysis])
    return warnings


def _without_restated(question: SplitQuestion, texts: list[str]) -> list[str]:
    """Some keys print each question again above its solution."""
    end = next((at for at, text in enumerate(texts) if solutions.solution_label(text)), 0)
    # There the blanks may be filled in, so only the words between them are compared.
    pieces = [re.sub(r"\W|_", "", piece) for piece in re.split(r"_{6}|\s{2}|\u3000", plain(question.stem))]
    opening = next((piece for piece in pieces if len(piece) > 3), "".join(pieces))[:12]
    restated = len(opening) > 3 and opening in re.sub(r"\W|_", "", plain("".join(texts[:end])))
    return texts[end:] if restated else texts


def settle(question: SplitQuestion, section: SplitSection) -> list[SplitWarning]:
    """Decide the type once the answer is known, and check the result."""
    letters = "".join(option.label for option in question.options)
    filled = _FILLED_BRACKET.search(question.stem.partition("\n")[0])
    if not filled and len(_PADDED_BRACKET.findall(question.stem)) == 1 and "（\u3000）" not in question.stem:
        filled = _PADDED_BRACKET.search(question.stem)
    if filled and set(filled[1]) <= set(letters) and question.answer in ("", filled[1]):
        question.answer = filled[1]
        question.stem = question.stem[: filled.start()] + "（\u3000）" + question.stem[filled.end() :]
    if not question.stem and question.passage:
        question.stem = f"（{question.number}）{BLANK}"  # a cloze item: the gap is in the passage
    question.type = _type(question, section)
    position = question.position
    warnings = [] if question.stem else [warning("empty_stem", position)]
    if not letters and section.type in CHOICE_TYPES:
        warnings.append(warning("no_options", position))
    if not LETTERS.startswith(letters) or not all(option.text for option in question.options):
        warnings.append(warning("options_incomplete", position, letters=letters))
    if letters and not set(question.answer) <= set(letters):
        warnings.append(warning("answer_not_an_option", position, answer=question.answer[:30]))
    return warnings


def _type(question: SplitQuestion, section: SplitSection) -> str:
    if question.options:
        several = re.fullmatch("[A-H]{2,}", question.answer) or re.search("多选|不定项", question.stem[:12])
        return "multiple_choice" if several or section.type == "multiple_choice" else "single_choice"
    if question.stem == f"（{question.number}）{BLANK}":
        return "fill_blank"
    if section.type and section.type not in CHOICE_TYPES:
        return section.type
    if _VERDICT.fullmatch(question.answer) or "判断对错" in question.stem:
        return "true_false"
    has_parts = any(PART.match(text) for text in question.stem.split("\n"))
    # A line of nothing but blanks, or blanks after a finished request, is room for writing.
    in_sentence = _WRITING_ROOM.sub("", question.stem)
    return "fill_blank" if BLANK in in_sentence and not has_parts else "open"
