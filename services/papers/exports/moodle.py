"""A paper as Moodle XML."""

import base64
import mimetypes
import re
from collections.abc import Callable

from lxml import etree

from services.bank.schemas import QuestionDetail
from services.bank.stems import verdict_of
from services.core.text import xml_text
from services.papers.loading import Section
from services.richtext import BLANK, asset_ids, parse, plain_text, to_html
from storage.files import StoredFile

_FORMULA = re.compile(r'<(span|div) class="math( display)?">(.*?)</\1>', re.DOTALL)
_SHORT_ANSWER = 30
ReadFile = Callable[[str], StoredFile]


def moodle_xml(name: str, sections: list[Section], read: ReadFile) -> bytes:
    quiz = etree.Element("quiz")
    category = etree.SubElement(quiz, "question", type="category")
    _plain(etree.SubElement(category, "category"), "text", "$course$/top/" + name.replace("/", "//"))
    items = [item for section in sections for item in section.items]
    for number, item in enumerate(items, 1):
        question = _as_printed(item.question)
        element = etree.SubElement(quiz, "question")
        _plain(etree.SubElement(element, "name"), "text", f"第 {number} 题")
        kind = _answers(element, question, read)
        element.set("type", kind)
        options = [f"{option.label}. {option.text}" for option in question.options if kind != "multichoice"]
        _rich(element, "questiontext", "\n".join([question.stem, *options]), read, question.passage)
        _rich(element, "generalfeedback", question.analysis, read)
        _plain(element, "defaultgrade", f"{item.score or 1:g}")
    return etree.tostring(quiz, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _as_printed(question: QuestionDetail) -> QuestionDetail:
    """The options of a picture are in it, so only their letters are offered."""
    letters = [option.model_copy(update={"text": option.label}) for option in question.options]
    return question.model_copy(
        update=question.pictured | {"options": letters} if "stem" in question.pictured else question.pictured
    )


def _answers(element: etree._Element, question: QuestionDetail, read: ReadFile) -> str:
    """Add the answers, and return Moodle's type. What a machine cannot mark becomes an essay."""
    answer, labels = question.answer, {option.label for option in question.options}
    if answer and set(answer) <= labels:
        single = question.type != "multiple_choice" and len(answer) == 1
        for tag, value in (
            ("single", str(single).lower()),
            ("shuffleanswers", "0"),
            ("answernumbering", "ABCD"),
        ):
            _plain(element, tag, value)
        for option in question.options:
            share = 100 / len(answer) if option.label in answer else 0 if single else -100
            _rich(element, "answer", option.text, read).set("fraction", f"{share:.7g}")
        return "multichoice"
    if question.type == "true_false" and verdict_of(answer) is not None:
        for truth in (True, False):
            share_text = "100" if verdict_of(answer) is truth else "0"
            _plain(etree.SubElement(element, "answer", fraction=share_text), "text", str(truth).lower())
        return "truefalse"
    typed = re.sub(r"^\$(-?[\d.]+)\$$", r"\1", plain_text(answer))
    one_blank = question.type == "fill_blank" and question.stem.count(BLANK) <= 1
    if one_blank and 0 < len(typed) <= _SHORT_ANSWER and _can_be_typed(answer, typed):
        _plain(element, "usecase", "1")
        _plain(etree.SubElement(element, "answer", fraction="100"), "text", typed.replace("*", r"\*"))
        return "shortanswer"
    _rich(element, "graderinfo", answer, read)
    return "essay"


def _can_be_typed(answer: str, typed: str) -> bool:
    """H<sub>2</sub>O is typed as H2O, but 10<sup>3</sup> is not 103, nor 101<sub>2</sub> 1012."""
    shaped = {node.kind for node in parse(answer).walk()} & {"sup", "picture", "table"}
    return not (
        shaped or re.search(r"(?<![A-Za-z>\d])\d+[)）]?<sub>", answer) or re.search(r"[$\n或]", typed)
    )


def _plain(parent: etree._Element, tag: str, text: str) -> None:
    etree.SubElement(parent, tag).text = xml_text(text)


def _rich(parent: etree._Element, tag: str, text: str, read: ReadFile, passage: str = "") -> etree._Element:
    element = etree.SubElement(parent, tag, format="html")
    # The section lets an import tell the passage from the stem again.
    html = (f'<section class="passage">{to_html(passage)}</section>' if passage else "") + to_html(text)
    html = _FORMULA.sub(lambda found: rf"\[{found[3]}\]" if found[2] else rf"\({found[3]}\)", html)
    files = {sha256: read(sha256) for sha256 in asset_ids(f"{passage}\n{text}")}
    names = {
        sha256: sha256[:16] + (mimetypes.guess_extension(f.media_type) or "") for sha256, f in files.items()
    }
    for sha256, name in names.items():
        html = html.replace(f'src="/files/{sha256}"', f'src="@@PLUGINFILE@@/{name}"')
    _plain(element, "text", html)
    for sha256, name in names.items():
        embedded = etree.SubElement(element, "file", name=name, path="/", encoding="base64")
        embedded.text = base64.b64encode(files[sha256].data).decode()
    return element
