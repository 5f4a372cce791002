from services.documents.text import read_text
from services.importing.splitting import paper_lines, split_lines


def lines_of(text, key=None):
    return paper_lines(read_text(text), None if key is None else read_text(key))


def split_paper(text, key=None):
    return split_lines(lines_of(text, key))


def options_of(question):
    return [(option.label, option.text) for option in question.options]
