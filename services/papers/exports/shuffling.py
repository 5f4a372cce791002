"""A and B versions: other orders of questions and options, with keys that follow."""

import random
import re
from itertools import groupby

from services.bank.schemas import Option, QuestionDetail
from services.papers.loading import Item, PaperDetail, Section
from services.richtext import plain_text

_LETTER = r"(?<![A-Za-z\\_^△∠])[A-H](?![A-Za-z_^0-9])"
_REFERS_TO_OPTIONS = re.compile(
    r"[以如]上|上述|上面|前[两三者述]|[两三四]者|其[他它余]|[都均全皆](?:不?[对是]|不?正确|错|不|有?可能)"
    rf"|\babove\b|^(?:both|neither|either|all|none)\b|选项|{_LETTER}\W{{0,2}}(?:和|与|或|及|、|,|，|&|and|or)\W{{0,2}}{_LETTER}",
    re.IGNORECASE,
)
_NAMES_OPTION = re.compile(rf"选项\W{{0,2}}{_LETTER}|{_LETTER}\W{{0,2}}(?:选项|项)")
_NAMES_QUESTION = re.compile(r"第\s*\d+\s*小?题|[上下前]一?小?题|\d+\s*[~～\-—–至、]\s*\d+\s*小?题")
_NUMBERED_BLANK = re.compile(r"_\s*\(?\d+|\d+\)?[.．]?\s*_|<u>\W*\d+")
_CONCLUSION = re.compile(
    r"((?:选|答案)[择为是应选]{0,2}[:：\s$]*(?:\\(?:text|mathrm|rm) ?\{?)?)([A-H]+)(?![A-Za-z])"
)


def in_version(paper: PaperDetail, version: str | None) -> list[Section]:
    """The sections as that version prints them. Items keep their `position` in the stored paper.

    Papers already handed out rely on this order for their keys and reviews, so it must never change.
    """
    if not version:
        return paper.sections
    seed = f"{paper.paper_id} {version}"
    return [
        Section(
            title=section.title,
            items=[_with_options_moved(item, seed) for item in _reordered(section.items, seed)],
        )
        for section in paper.sections
    ]


def _reordered(items: list[Item], seed: str) -> list[Item]:
    """A passage moves with its questions. What mentions a question's number stays where it is."""
    units = [list(unit) for _, unit in groupby(items, lambda item: item.question.passage or item.position)]
    ordered = []
    for pinned, run in groupby(range(len(units)), lambda index: _must_stay(units, index)):
        places = list(run)
        if not pinned:
            random.Random(f"{seed} {items[0].position} {places[0]}").shuffle(places)
        ordered += [item for index in places for item in units[index]]
    return ordered


def _must_stay(units: list[list[Item]], index: int) -> bool:
    texts = [text for item in units[index] for text in (item.question.stem, item.question.passage)]
    leaned_on = any(
        re.search(r"[上前]一?小?题", unit[0].question.stem) for unit in units[index + 1 : index + 2]
    )
    numbered = _NUMBERED_BLANK.search(units[index][0].question.passage)
    return bool(leaned_on or numbered or any(map(_NAMES_QUESTION.search, texts)))


def _with_options_moved(item: Item, seed: str) -> Item:
    question = item.question
    if not _options_may_move(question):
        return item
    labels = [option.label for option in question.options]
    moved = random.Random(f"{seed} {question.id}").sample(question.options, len(labels))
    relabel = {option.label: label for option, label in zip(moved, labels, strict=True)}
    changes = {
        "options": [Option(label=relabel[option.label], text=option.text) for option in moved],
        "answer": "".join(sorted(relabel[letter] for letter in question.answer)),
        "analysis": _following(question, relabel),
    }
    return item.model_copy(update={"question": question.model_copy(update=changes)})


def _options_may_move(question: QuestionDetail) -> bool:
    labels = {option.label for option in question.options}
    if (
        question.type not in ("single_choice", "multiple_choice")
        or not set() < set(question.answer) <= labels
    ):
        return False
    words = [plain_text(option.text).replace("$", "") for option in question.options]
    # Options that are empty or bare letters stand for parts of a figure in the stem.
    in_figure = any(not option.text.strip() for option in question.options) or any(
        word in labels for word in words
    )
    return not (
        in_figure or _NAMES_OPTION.search(question.stem) or any(map(_REFERS_TO_OPTIONS.search, words))
    )


def _following(question: QuestionDetail, relabel: dict[str, str]) -> str:
    """The conclusion gets the new letters. Another A may be an option or a point, so a legend explains it."""

    def concluded(found: re.Match[str]) -> str:
        is_key = sorted(found[2]) == sorted(question.answer)
        return found[1] + "".join(sorted(map(relabel.__getitem__, found[2]))) if is_key else found[0]

    analysis = _CONCLUSION.sub(concluded, question.analysis)
    rest = _CONCLUSION.sub(
        lambda found: "" if sorted(found[2]) == sorted(question.answer) else found[0], question.analysis
    )
    if not re.search(r"(?<![A-Za-z\\])[A-H]+(?![a-z])", rest):
        return analysis
    legend = "，".join(f"原 {old} 即本卷 {new}" for old, new in sorted(relabel.items()))
    return f"{analysis}\n（本卷选项已换序。除结论外，解析若提到选项，按原顺序：{legend}。）"
