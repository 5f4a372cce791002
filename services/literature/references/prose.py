"""References as they are printed: APA, GB/T 7714, and styles that put the title in quotes."""

import re
import unicodedata
from dataclasses import replace

from services.literature.references.model import Reference, find_doi, find_year

_LONGEST = 3000
_HEADING = re.compile(r"(?i)\W*(references?|bibliography|works cited|(主要|中文|英文|外文)?(参考)?文献)\W*")
_NUMBER = re.compile(r"(?:\[\d{1,4}]|\(\d{1,3}\)|\d{1,3}[.、)](?!\d)|[•·▪])\s*")
_AUTHOR = re.compile(
    r"(?:(?:van|von|de|der|den|del|di|la|le) )*[A-ZÀ-Þ][\w'’-]+(?: [A-Z][\w'’-]+)?"
    r"(?:, [A-Z]|(?: [A-Z]{1,3})+[,.])"
    r"|[一-鿿]{2,4}[,.、:(]"
)
_DATE = re.compile(r"(?i)\(((?:1[6-9]|20)\d\d[a-z]?(?:,[^()]{1,25})?|n\.d\.|in press|forthcoming)\)[.,:。]?")
_BARE_DATE = re.compile(r"[.,] ((?:1[6-9]|20)\d\d)[a-z]?\. ")
# Typed in either case or in 【】. In lower case it must not run on into a word, as an editor's [t]he does.
_KIND = re.compile(r"[\[【〔] ?([A-Z]{1,2}|(?:[acdgjmnprsz]|eb|db)(?!][a-z]))(?: ?/ ?[A-Za-z]{2})? ?[\]】〕]")
_QUOTED = re.compile(r"[“\"](.{8,}?)[”\"][.,]?|《(.+?)》[,.]?\s*(?=《)")
_ADDRESS = re.compile(r"(?i)(?:retrieved from |available at:? )?(?:https?://|doi:? ?|10\.\d{4,9}/)\S*\d\S*")
# Volume, issue and pages, or what stands for them.
_LOCATOR = re.compile(
    r"(?i)(?:[,.;]\s*|\s+)(?:vol\b\.?\s*)?\(?\d+(?:\s*[(,:;)]|\s*[-–]\d|\.?\s*$|\.\s+\d)"
    r"|[.,] (?:advance online|forthcoming|in press)|,\s*第?\d+[年卷期]"
)
_NO_ARTICLE = re.compile(
    r"(?i)\. In .*\((?:eds?|pp)\.|\(\w+ ed\.\)|\[[^\]]*(?:dissertation|thesis)|working paper"
)


def read_prose(text: str) -> list[Reference]:
    return [read_reference(entry) for entry in _entries(text)]


def _entries(text: str) -> list[str]:
    """One to a line, or wrapped as a PDF wraps them."""
    text = re.sub(r"(?<=[.。])[ \t]*(?=\[\d{1,4}])", "\n", unicodedata.normalize("NFKC", text))
    lines = [" ".join(line.split()) for line in text.splitlines() if not _HEADING.fullmatch(line)]
    is_numbered = bool(_NUMBER.match(next(filter(None, lines), "")))
    entries = [""]
    for line in lines:
        number = _NUMBER.match(line)
        if is_numbered and number and line[number.end() :] and not _ADDRESS.match(line, number.end()):
            entries.append(line[number.end() :])
        elif not line or (not is_numbered and _begins_another(entries[-1][-_LONGEST:], line)):
            entries.append(line)
        else:
            entries[-1] += line if _is_broken(entries[-1][-_LONGEST:], line) else f" {line}"
    return [entry.strip() for entry in entries if entry.strip()]


def _begins_another(entry: str, line: str) -> bool:
    if _KIND.search(line) and _KIND.search(entry):
        return True
    has_date = _DATE.search(line) or _BARE_DATE.search(line)
    is_finished = re.search(r"[.。]$|\d$|://\S+$", entry) and find_year(entry)
    if _AUTHOR.match(line):
        return bool(is_finished or (has_date and _DATE.search(entry)))
    return bool(is_finished and has_date and _DATE.search(entry))


def _is_broken(entry: str, line: str) -> bool:
    """The line ends inside an address or a Chinese word."""
    last = entry.rpartition(" ")[2]
    in_address = re.search(r"://|10\.\d{4}", last) and last[-1] in "/-._" and re.match(r"[a-z\d]|S\d", line)
    return bool(in_address or (re.search("[一-鿿]$", last) and re.match("[一-鿿]", line)))


def read_reference(text: str) -> Reference:
    plain = _ADDRESS.sub("", unicodedata.normalize("NFKC", text[:_LONGEST])).replace("*", "").strip()
    read = _national_standard(plain) or _quoted_title(plain) or _author_date(plain) or Reference("")
    return replace(read, text=text, doi=find_doi(text), year=read.year or find_year(plain))


def _national_standard(text: str) -> Reference | None:
    """AUTHORS. Title[J]. Journal, 2020, 75(3): 1-40."""
    if not (kind := _KIND.search(text)):
        return None
    before, after = text[: kind.start()], text[kind.end() :].lstrip(" .。")
    *authors, title = re.split(r"(?<=\w\w)[.。]\s*|(?<= [A-Z])\.\s*(?![A-Z]\b[.,])", before, maxsplit=1)
    is_article, venue = kind[1].upper() == "J", _before_locator(after)
    year = find_year(after[len(venue) :]) or find_year(before)
    return Reference("", title.strip(), "".join(authors), year, venue * is_article, is_article=is_article)


def _quoted_title(text: str) -> Reference | None:
    """Authors. 2020. "Title." Journal 75 (3): 1-40, and 作者：《题名》，《刊名》2020年第3期."""
    quoted = _QUOTED.search(text)
    if not quoted or (_DATE.search(text, 0, quoted.start()) and not re.search('[.,?!][”"]|[”"],', quoted[0])):
        return None
    after = text[quoted.end() :].strip()
    venue = found[1] if (found := re.match("《(.+?)》", after)) else _before_locator(after)
    if not venue[:1].isupper() and not found:  # the quotation is only a part of the title
        return None
    authors, title = text[: quoted.start()], (quoted[1] or quoted[2]).rstrip(".,")
    return Reference("", title, authors.strip(), find_year(authors) or find_year(after), venue)


def _author_date(text: str) -> Reference | None:
    """Authors (2020). Title. Journal, 75(3), 1-40."""
    if not (date := _DATE.search(text) or _BARE_DATE.search(text)):
        return None
    authors, rest = text[: date.start()].strip(), text[date.end() :].strip()
    parts = [part for part in re.split(r"(?<=[.?!])\s+|(?<=[一-鿿][.。?])", rest) if part]
    located = [at for at, part in enumerate(parts) if at and _LOCATOR.search(f". {part}")]
    if _NO_ARTICLE.search(rest) or len(parts) < 2:
        title = parts[0].rstrip(".") if parts else ""
        return Reference("", title, authors, find_year(date[1]), is_article=not _NO_ARTICLE.search(rest))
    last = located[-1] if located else len(parts) - 1
    while last > 1 and not _before_locator(f". {parts[last]}"):
        last -= 1
    first = last
    while first > 1 and re.fullmatch(r"(?:(?:[A-Z]\w*|&) ){0,2}[A-Z]\w{0,9}\.", parts[first - 1]):
        first -= 1  # J. Financ. Econ.
    title, venue = " ".join(parts[:first]).rstrip("."), _before_locator(" ".join(parts[first:]))
    return Reference("", title, authors, find_year(date[1]), venue)


def _before_locator(text: str) -> str:
    found = _LOCATOR.search(text)
    return text[: found.start() if found else None].strip(" .,。")
