"""What stands in a stem without being part of it (score, source), and how blanks are written."""

import re

from services.importing.splitting.lines import BLANK, PART, is_table, masked, narrow

_SCORE = re.compile(r"[(（]\s*(?:本小?题)?\s*(?:满分|共)?\s*([\d０-９]{1,3}(?:\.\d+)?)\s*分\s*[)）]")
_BRACKETED = re.compile(r"[(（【\[]((?:[^()（）【】\[\]$]|[(（][^()（）]{1,8}[)）]){4,60})[)）】\]]\s*")
_YEAR = re.compile(r"(?<!\d)(?:19[89]|20[0-4])\d(?!\d)")
_SHORT_YEARS = re.compile(r"(\d\d)-\d\d(?=[高初一二三四五六七八九])")
_OCCASION = re.compile(
    "[·•・]|期[中末]|[中高月联统会模]考|[一二三]模|模拟|真题|质检|调研|竞赛|卷|改编|[春秋]"
)
_CHOICE_BRACKET = re.compile(r"[(（](?:\s*(?:▲|_{3,})\s*|\s+)[)）]")
_CLOSING = re.compile(r"[。.\s]*(?:[(（]\s*[)）])?")
_TRIANGLE = re.compile(r"(?:(?<=\s)|(?<=_)|^)[\s_]*▲[\s_]*|(?<=[为是=＝于])▲(?=[\s.。，,；;]|$)")
_HARD_SPACES = re.compile(r"(?<=\S) *[\u00a0\u3000][\u00a0\u3000 ]{2,}(?=\S)")
_ITEM = re.compile(r"[(（]\w{1,3}[)）]|[①-⑳]|\w[.．、]|[—\ufffc图]")


def opens_with_score_or_source(text: str) -> bool:
    score = _SCORE.match(text)
    return bool(score or take_source(text)[1])


def take_source(text: str) -> tuple[str, str, int | None]:
    """The text without a leading source such as （2024·杭州期末）, the source, and its year."""
    match = _BRACKETED.match(text)
    if match is None or not re.search("[\u4e00-\u9fff]{2}", match[1]):
        return text, "", None
    source = match[1].strip()
    dated = narrow(source)
    year, short = _YEAR.search(dated), _SHORT_YEARS.match(dated)
    placed = re.fullmatch(r"\d{4}年?[\s.．]*[\u4e00-\u9fff]{2,6}", dated) and not re.search("[的是为]", dated)
    undated = re.fullmatch(r"[\u4e00-\u9fff·•]{2,12}(?:期[中末]|[中高月联]考|[一二三]模|模拟|真题)", dated)
    if not (((year or short) and _OCCASION.search(dated)) or (year and placed) or undated):
        return text, "", None
    return text[match.end() :], source, int(year[0]) if year else 2000 + int(short[1]) if short else None


def take_leading_score(text: str) -> tuple[str, float | None]:
    match = _SCORE.match(text)
    return (text[match.end() :].lstrip(), float(match[1])) if match else (text, None)


def take_inner_score(texts: list[str]) -> tuple[list[str], float | None]:
    """A score that closes the question's own words, or else the sum when every part has one."""
    parts = [at for at, text in enumerate(texts) if PART.match(text)]
    for at, text in enumerate(texts[: parts[0] if parts else None]):
        match = _SCORE.search(text)
        if match and _CLOSING.fullmatch(text, match.end()) and len(_SCORE.findall("".join(texts[:at]))) == 0:
            if parts or len(_SCORE.findall("".join(texts))) == 1:
                return [
                    *texts[:at],
                    text[: match.start()] + text[match.end() :].strip("。. "),
                    *texts[at + 1 :],
                ], float(match[1])
            return texts, None
    ends = [*parts[1:], len(texts)]
    scores = [_SCORE.findall("".join(texts[begin:end])) for begin, end in zip(parts, ends, strict=False)]
    return texts, sum(float(found[0]) for found in scores) if scores and all(scores) else None


def write_blanks(text: str) -> str:
    text = _replace(_CHOICE_BRACKET, "（\u3000）", text)
    text = _replace(re.compile(r"_{3,}|＿{2,}"), BLANK, text)
    if is_table(text):
        return text
    text = _replace(_TRIANGLE, BLANK, text)
    hidden = masked(text)
    gaps = [gap for gap in _HARD_SPACES.finditer(hidden) if not _ITEM.match(hidden, gap.end())]
    for gap in reversed(gaps):
        text = text[: gap.start()] + BLANK + text[gap.end() :]
    return text


def _replace(pattern: re.Pattern[str], replacement: str, text: str) -> str:
    """Outside formulas only."""
    for match in reversed(list(pattern.finditer(masked(text)))):
        text = text[: match.start()] + replacement + text[match.end() :]
    return text
