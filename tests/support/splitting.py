from collections import Counter

from services.documents.text import read_text
from services.importing.splitting import paper_lines, split_lines


def lines_of(text, key=None):
    return paper_lines(read_text(text), None if key is None else read_text(key))


def split_paper(text, key=None):
    return split_lines(lines_of(text, key))


def options_of(question):
    return [(option.label, option.text) for option in question.options]


def texts_of(question):
    fields = question.passage, question.stem, question.answer, question.analysis, question.source
    return "".join([*fields, *(option.text for option in question.options)])


def lost(paper, lines, pattern):
    """What a line holds, if neither a question nor a warning has it, and the page does not list the line."""
    kept = Counter(
        pattern.findall("".join([*map(texts_of, paper.questions), *(w.zh for w in paper.warnings)]))
    )
    reported = {warning.line for warning in paper.warnings if warning.code == "key_unmatched"}
    placed = [x for x in lines if x.role not in ("title", "heading", "skip") and x.number not in reported]
    return [
        (line.number, thing)
        for line in placed
        for thing in pattern.findall(line.source.text)
        if not kept[thing]
    ]
