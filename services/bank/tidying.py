"""From what a caller typed to what is stored: one spelling of formulas, lettered options, a type."""

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_uppercase

from services.bank import stems
from services.bank.fields import GivenOption
from services.bank.schemas import CHOICE_TYPES, Option
from services.richtext import standardise
from storage.errors import InvalidInput

_OWN_LABEL = re.compile(r"\s*(?:[(（]([A-ZＡ-Ｚ])[)）]|([A-ZＡ-Ｚ])\s?[.．、:：)）])\s*")
_CHOSEN = re.compile(r"(?:故?选|答案)?:?[\s$(]*([A-Z](?:[\s,、;和]*[A-Z])*)[\s$).。]*", re.IGNORECASE)
PART = re.compile(r"^[(（]\s*\d{1,2}\s*[)）]", re.MULTILINE)
# A line of nothing but blanks, or blanks after a finished request, is room for writing.
_WRITING_ROOM = re.compile(r"(?:\n|[。？?]|分[)）]|答[:：])(?:\s*+_{3,}+)++[\s。]*?$", re.MULTILINE)
_GAP_ALONE = re.compile(r"[(（]\w{1,4}[)）]\s*_{3,}")
_TYPES_BY_WORDING = (
    ("proof", re.compile(r"求证|^证明|试证明")),
    ("drawing", re.compile(r"尺规作图|^作图|^画出|^请画出")),
    ("calculation", re.compile(r"^(?:计算|化简|先化简|求值|解(?:下列)?(?:方程|不等式)|因式分解|分解因式)")),
)


def tidy_text(text: str, *, inline: bool = False) -> str:
    lines = standardise(text.replace("\r\n", "\n").replace("\r", "\n"), inline=inline).split("\n")
    return "\n".join(line.rstrip() for line in lines).strip()


def tidy_options(given: Sequence[GivenOption]) -> list[Option]:
    texts, letters = [option.text for option in given], ascii_uppercase[: len(given)]
    typed = [_OWN_LABEL.match(text) for text in texts]
    # Only when every option opens with its own letter: "A、B两点重合" alone is what an option says.
    if "".join(_letters(label[1] or label[2]) for label in typed if label) == letters:
        texts = [text[label.end() :] for text, label in zip(texts, typed, strict=True) if label]
    labels = [_letters(option.label) or letter for option, letter in zip(given, letters, strict=True)]
    if len(set(labels)) < len(labels) or not set(labels) <= set(ascii_uppercase):
        raise InvalidInput(
            f"Each option needs a letter of its own, but the labels are {', '.join(labels)}.",
            zh="每个选项要有各自的字母。",
        )
    return [
        Option(label=label, text=tidy_text(text, inline=True))
        for label, text in zip(labels, texts, strict=True)
    ]


def tidy_answer(answer: str, options: Sequence[Option]) -> str:
    """A choice answer becomes its letters in order. What is not plainly letters stays as typed."""
    text = tidy_text(answer, inline="\n" not in answer.strip())
    chosen = _CHOSEN.fullmatch(unicodedata.normalize("NFKC", text))
    letters = sorted(re.findall("[A-Z]", chosen[1].upper())) if chosen else []
    fits = set(letters) <= {option.label for option in options} or len(letters) == 1
    return "".join(letters) if options and letters and fits and len(set(letters)) == len(letters) else text


def settle_answer(stem: str, options: Sequence[Option], answer: str) -> tuple[str, str]:
    """An answer typed in the stem's bracket becomes the answer. One that contradicts it stays, to be seen."""
    emptied, typed = stems.take_answer(stem, [option.label for option in options])
    agrees = answer in ("", typed) or (not options and stems.verdict_of(answer) == stems.verdict_of(typed))
    return (emptied, answer or typed) if typed and agrees else (stem, answer)


def infer_type(stem: str, options: Sequence[Option], answer: str, stated: Sequence[str | None] = ()) -> str:
    """The first of the `stated` types that fits, or else what the question's own form says."""
    if options:
        chosen = next((kind for kind in stated if kind in CHOICE_TYPES), None)
        several = re.fullmatch("[A-Z]{2,}", answer) or (not chosen and re.search("多选|不定项", stem[:12]))
        return "multiple_choice" if several else chosen or "single_choice"
    has_gap = "___" in _WRITING_ROOM.sub("", stem)
    # In a gap, F is a force or an element.
    is_symbol = has_gap and answer in ("T", "F") and re.search("[\u4e00-\u9fff]", stem)
    is_judged = (stems.verdict_of(answer) is not None and not is_symbol) or "判断对错" in stem
    for kind in filter(None, stated):
        if kind not in (*CHOICE_TYPES, stems.ANY_CHOICE):
            return "true_false" if is_judged and kind == "open" else kind
        if re.fullmatch("[A-E]*", answer):
            # Its options are missing, which the check will say.
            return "single_choice" if kind == stems.ANY_CHOICE else kind
    if is_judged:
        return "true_false"
    if _GAP_ALONE.fullmatch(stem) or (has_gap and not PART.search(stem)):
        return "fill_blank"
    return next((kind for kind, wording in _TYPES_BY_WORDING if wording.search(stem)), "open")


def require_stem(stem: str) -> None:
    if not stem:
        raise InvalidInput("The stem is empty. Give the question's text.", zh="题干不能为空。")


def _letters(label: str) -> str:
    return unicodedata.normalize("NFKC", label).strip(" .、():").upper()
