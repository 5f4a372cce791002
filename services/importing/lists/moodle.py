"""Moodle XML."""

import re
from html import escape
from string import ascii_uppercase

from lxml import etree

from services.bank.stems import verdict_of
from services.core.problems import Problem
from services.importing.lists.choices import cut_lettered
from services.importing.lists.entries import Entry, QuestionList
from services.importing.lists.hypertext import Hypertext
from services.richtext import BLANK
from storage.errors import InvalidInput

_OPENING = re.compile(
    r"[^<]{0,8}(?:<\?[^>]*>\s*|<!--(?:(?!-->).)*+-->\s*|<!DOCTYPE[^>]*>\s*)*+<quiz[\s>/]", re.DOTALL
)
_PASSAGE = re.compile(r'\s*<section class="passage">(.*?)</section>', re.DOTALL)
# {1:SHORTANSWER:=right#feedback~wrong}
_GAP = re.compile(r"\{\d*:([A-Z_]+):((?:\\.|[^\\{}])*)\}")
_TYPE_NAME = 40


def is_moodle(data: bytes) -> bool:
    return _OPENING.match(data[:4000].replace(b"\0", b"").decode("latin-1")) is not None


def read_moodle(name: str, data: bytes) -> QuestionList:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True)
    try:
        quiz = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InvalidInput(
            f"{name} is not well-formed XML ({error.msg}). Export it from Moodle again.",
            zh=f"XML 文件第 {error.lineno} 行有误或文件不完整，请重新导出。",
        ) from error
    found = QuestionList()
    for place, element in enumerate(quiz.iterchildren("question"), 1):
        if element.get("type") == "category":
            path = re.split("(?<!/)/(?!/)", element.findtext("category/text", ""))
            if (title := path[-1].replace("//", "/").strip()) not in ("", "top") and title[0] != "$":
                found.add_line("heading" if found.lines else "title", title)
        elif element.get("type") == "description":
            line = found.add_line("skip", _Question(element, found).entry.stem or "description")
            message = f"Entry {place} is a description, which asks nothing. It was left out."
            found.warn(Problem("row_unread", message, f"第 {place} 项是说明文字，不是题目，未导入。"), line)
        else:
            found.add_question(_Question(element, found).read(), f"Entry {place}", f"第 {place} 项")
    return found


class _Question:
    def __init__(self, element: etree._Element, found: QuestionList) -> None:
        self._element, self._found, self.entry = element, found, Entry()
        self._notes: list[str] = []
        holder = element.find("questiontext")
        source = element.findtext("questiontext/text", "")
        if passage := _PASSAGE.match(source):
            self.entry.facts["passage"], source = self._rich(holder, passage[1]), source[passage.end() :]
        self.entry.stem = self._rich(holder, source)

    def read(self) -> Entry:
        element, entry = self._element, self.entry
        kind = element.get("type", "")
        readers = {
            "multichoice": self._choice,
            "truefalse": self._verdict,
            "shortanswer": self._blank,
            "numerical": self._blank,
            "essay": self._essay,
            "matching": self._matching,
            "cloze": self._gaps,
            "multianswer": self._gaps,
        }
        readers.get(kind, self._other)()
        general = [self._rich(note) for note in element.iterchildren("generalfeedback", "hint")]
        entry.analysis = "\n".join(filter(None, [*general, *self._notes]))
        if grade := re.fullmatch(r"\s*(\d{1,3}(?:\.\d*)?)\s*", element.findtext("defaultgrade", "")):
            entry.facts["score"] = float(grade[1])
        if tags := [tag.text.strip()[:100] for tag in element.iterfind("tags/tag/text") if tag.text]:
            entry.facts["tags"] = tags[:50]
        if title := element.findtext("name/text", "").strip():
            entry.left_out.append(title)
        return entry

    def _choice(self) -> None:
        answers = self._element.findall("answer")
        if len(answers) > len(ascii_uppercase):
            self._other()
            return
        lettered = dict(zip(ascii_uppercase, answers, strict=False))
        single = self._element.findtext("single", "true").strip() in ("true", "1")
        least = max(map(_share, answers), default=0) if single else 0
        self.entry.kind = "single_choice" if single else "multiple_choice"
        self.entry.options = {letter: self._rich(answer) for letter, answer in lettered.items()}
        self.entry.answer = "".join(key for key, answer in lettered.items() if 0 < _share(answer) >= least)
        for letter, answer in lettered.items():
            self._note(letter, answer)

    def _verdict(self) -> None:
        self.entry.kind = "true_false"
        for answer in self._element.iterchildren("answer"):
            typed = self._rich(answer)
            said = {True: "对", False: "错", None: typed}[verdict_of(typed)]
            self._note(said, answer)
            if _share(answer) > 0:
                self.entry.answer = said

    def _blank(self) -> None:
        self.entry.kind, right = "fill_blank", []
        unit = self._element.findtext("units/unit/unit_name", "").strip()
        for answer in self._element.iterchildren("answer"):
            typed = (answer.findtext("text") or "").replace("\\*", "*")
            tolerance = answer.findtext("tolerance", "").strip()
            said = self._rich(
                answer, escape(f"{typed}{'±' + tolerance if tolerance.strip('0.') else ''} {unit}")
            )
            self._note(said, answer)
            if _share(answer) >= 100:
                right.append(said)
            elif _share(answer) > 0:
                self._notes.append(f"{said}：得 {_share(answer):g}% 的分")
        self.entry.answer = " 或 ".join(right)

    def _essay(self) -> None:
        """Our own export writes a choice question that has no answer as an essay, an option a line."""
        entry = self.entry
        entry.answer = self._rich(self._element.find("graderinfo"))
        stem, options = cut_lettered(entry.stem)
        if stem and entry.stem == "\n".join([stem, *(f"{key}. {text}" for key, text in options.items())]):
            entry.stem, entry.options = stem, options
        if template := self._rich(self._element.find("responsetemplate")):
            entry.stem += "\n" + template

    def _matching(self) -> None:
        pairs = [
            (self._rich(part), self._rich(part.find("answer")))
            for part in self._element.iterchildren("subquestion")
        ]
        asked = [(left, right) for left, right in pairs if left]
        # In the order of the pairs, the choices would give the answer away.
        choices = "；".join(sorted({right for _, right in pairs}))
        parts = [f"({at}) {left} {BLANK}" for at, (left, _) in enumerate(asked, 1)]
        self.entry.stem = "\n".join([self.entry.stem, *parts, f"备选：{choices}"]).strip()
        self.entry.answer = "\n".join(f"({at}) {right}" for at, (_, right) in enumerate(asked, 1))
        self.entry.kind = "fill_blank"

    def _gaps(self) -> None:
        answers = []

        def blank(gap: re.Match[str]) -> str:
            offered = [re.split(r"(?<!\\)#", one, maxsplit=1) for one in re.split(r"(?<!\\)~", gap[2]) if one]
            marked = {re.sub(r"^(?:=|%-?[\d.]+%)", "", text): text for text, *_ in offered}
            self._notes += [
                f"{text}：{note[0]}" for text, (_, *note) in zip(marked, offered, strict=False) if note
            ]
            right = [text for text, typed in marked.items() if typed.startswith(("=", "%100%"))]
            is_number = gap[1] in ("NUMERICAL", "NM")
            answers.append(
                " 或 ".join(
                    text.removesuffix(":0").replace(":", "±") if is_number else text for text in right
                )
            )
            return (
                f"{BLANK}（{' / '.join(sorted(marked))}）"
                if gap[1].startswith("M") and gap[1] != "MW"
                else BLANK
            )

        self.entry.stem = _GAP.sub(blank, self.entry.stem)
        self.entry.kind, self.entry.answer = "fill_blank", "；".join(answers)

    def _other(self) -> None:
        kind = self._element.get("type", "")[:_TYPE_NAME]
        parts = self._element.iterchildren("answer", "subquestion", "dragbox", "selectoption", "drag")
        self.entry.left_out += filter(None, map(self._rich, parts))
        self.entry.problems.append(
            Problem(
                "type_unsupported",
                f"The bank has nothing like Moodle's type {kind!r}. Only the text and feedback were taken.",
                f"题库没有与 Moodle 的“{kind}”对应的题型，只导入了题干和解析，请补全。",
            )
        )

    def _note(self, about: str, answer: etree._Element) -> None:
        if feedback := self._rich(answer.find("feedback")):
            self._notes.append(f"{about}：{feedback}")

    def _rich(self, holder: etree._Element | None, source: str | None = None) -> str:
        """The text of an element that has a format, a text and files."""
        if holder is None:
            return ""
        source = holder.findtext("text", "") if source is None else source
        form = holder.get("format", "moodle_auto_format")
        if form == "markdown":
            source = re.sub(r"!\[[^\]]*\]\(([^)\s\"]+)[^)]*\)", r'<img src="\1">', source)
            source = re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", source)
        if form != "html":
            source = (escape(source) if form == "plain_text" else source).strip().replace("\n", "<br>")
        files = {
            file.get("path", "/") + file.get("name", ""): file.text for file in holder.iterchildren("file")
        }
        return Hypertext(self._found, self.entry, files).read(source)


def _share(answer: etree._Element) -> float:
    share = re.fullmatch(r"-?\d+(?:\.\d*)?", answer.get("fraction", "").strip())
    return float(share[0]) if share else 0
