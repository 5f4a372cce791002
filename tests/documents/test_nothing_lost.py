"""Whatever a Word file shows reaches a line, and whatever cannot is a warning at its line."""

import hashlib
import random
from collections import Counter

import pytest

from services.documents.word import read_word
from tests.support import docx as word

WRAPPERS = [
    "<w:ins>{}</w:ins>",
    "<w:hyperlink>{}</w:hyperlink>",
    "<w:sdt><w:sdtContent>{}</w:sdtContent></w:sdt>",
    '<w:fldSimple w:instr="REF a">{}</w:fldSimple>',
    "<mc:AlternateContent><mc:Choice>{}</mc:Choice><mc:Fallback/></mc:AlternateContent>",
]
LOOKS = ["", "<w:b/>", "<w:i/>", word.UNDERLINE, word.SUPERSCRIPT]
SPANS = ["", "", "", '<w:gridSpan w:val="2"/>', '<w:vMerge w:val="restart"/>', "<w:vMerge/>"]
LOSSES = {
    "hidden_text": word.run("密", "<w:vanish/>"),
    "drawing_lost": "<w:r><w:pict><v:line/></w:pict></w:r>",
    "picture_unread": word.picture("absent"),
    "formula_unread": "<m:oMath/>",
}


class Paper:
    """A random file. Each of its words is a Chinese character that occurs once."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.words, self.media, self.notes, self.losses = [], {}, [], set()
        blocks = [word.paragraph(self.text()), *self.blocks(3)]
        self.data = word.docx(*blocks, media=self.media, footnotes="".join(self.notes))

    def text(self):
        self.words.append(chr(0x3400 + len(self.words)))
        return self.chance.choice(["", "", "1. ", "A. ", "(1)", "| ", "$", " "]) + self.words[-1]

    def picture(self):
        name = f"p{len(self.media)}"
        self.media[name] = word.png(size=(1 + len(self.media), 1))
        return word.picture(name, floats=self.chance.random() < 0.5)

    def loss(self):
        code = self.chance.choice(list(LOSSES))
        self.losses.add(code)
        return LOSSES[code]

    def note(self, depth):
        content = "".join(self.blocks(depth))
        self.notes.append(f'<w:footnote w:id="{len(self.notes)}">{content}</w:footnote>')
        return f'<w:r><w:footnoteReference w:id="{len(self.notes) - 1}"/></w:r>'

    def box(self, depth):
        content = f"<v:textbox><w:txbxContent>{''.join(self.blocks(depth))}</w:txbxContent></v:textbox>"
        return f"<w:r><w:pict><v:shape>{content}</v:shape></w:pict></w:r>"

    def piece(self, depth):
        flat = [
            *[lambda: word.run(self.text(), self.chance.choice(LOOKS))] * 4,
            lambda: "<w:r><w:br/></w:r>",
            lambda: word.equation(word.fraction(self.text(), self.text())),
            lambda: word.equation(self.text(), self.picture()),
            lambda: word.field("REF a", self.text()),
            lambda: word.field(rf"EQ \r({self.text()[-1]})"),
            self.picture,
            self.loss,
        ]
        nested = [
            lambda: self.chance.choice(WRAPPERS).format(self.piece(depth - 1)),
            lambda: self.box(depth - 1),
            lambda: self.note(depth - 1),
        ]
        return self.chance.choice(flat + nested * (depth > 0))()

    def block(self, depth):
        some = self.chance.randrange
        if depth and self.chance.random() < 0.3:
            rows = [[self.cell(depth - 1) for _ in range(some(1, 4))] for _ in range(some(1, 3))]
            return word.table(rows, borders=some(2))
        return word.paragraph(*(self.piece(depth) for _ in range(some(4))))

    def cell(self, depth):
        return word.cell(*self.blocks(depth), properties=self.chance.choice(SPANS))

    def blocks(self, depth):
        return [self.block(depth) for _ in range(self.chance.randint(1, 1 + depth))]


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_every_character_and_picture_reaches_a_line_or_a_warning(first):
    for seed in range(first, first + 100):
        paper = Paper(seed)
        document = read_word(paper.data)
        text, numbers = document.text, [line.number for line in document.lines]
        assert Counter(c for c in text if "\u3400" <= c < "\u4dc0") == Counter(paper.words), seed
        digests = [hashlib.sha256(data).hexdigest() for data in paper.media.values()]
        assert all(text.count(digest) == 1 and digest in document.images for digest in digests), seed
        assert {warning.code for warning in document.warnings} == paper.losses, seed
        assert all(warning.line in numbers for warning in document.warnings), seed
        assert not any("\ufdd0" <= character <= "\ufdef" for character in text), seed
        for line in document.lines:
            assert line.text.strip(), seed
            assert line.rows or "\n" not in line.text, seed
            assert "\n".join(text.split("\n")[line.number - 1 :]).startswith(line.text), seed
