"""Finding the paragraphs that tell of an event which no table names."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from services.classics.folding import simplify, unfold
from storage.classics import catalogue
from storage.classics.corpus import Corpus, Paragraph, Span

_EVENT_SUFFIX = re.compile(
    "(?<=.)(?:之[战役围乱变盟会难祸狱治]|[大会]战|战役|大捷|保卫战|起义|起兵|叛乱|[政事兵]变|会盟|变法|改革|新政)$"
)
_FIGHTING = "战攻破败围击拔克斩军兵"
_RISING = "反叛乱起杀兵诛众盗聚"
_CUES = {"盟": "盟会", "会": "盟会", "法": "法令制变", "革": "法令制变", "治": "年元"}
_WEIGHED = 120  # paragraphs read closely for one question; further hits follow in reading order
_NEAR = 30
_RARE = 1500  # paragraphs


class Scene(NamedTuple):
    paragraph_id: int
    sought: str  # a pattern over the folded paragraph
    how: str


def locate(paragraph: Paragraph, scene: Scene) -> tuple[int, int]:
    found = re.search(scene.sought, paragraph.key)
    return unfold(paragraph.text, *found.span()) if found else (0, 1)


def find_scenes(corpus: Corpus, key: str, span: Span, keep: Callable[[int], bool]) -> list[Scene]:
    """Try ever looser readings of the folded keyword, and stop at the first that finds something."""

    def holding(words: str) -> list[int]:
        return list(filter(keep, corpus.containing(words, span)))

    suffix = _EVENT_SUFFIX.search(key)
    if suffix:
        stem = key[: suffix.start()]
        # 邲之战 in so many words is a later allusion; the account itself says 战于邲.
        found = _at_site(corpus, stem, suffix[0], holding) + _scenes(holding(key), key, "the words occur")
        if found or len(stem) < 3:
            return list({scene.paragraph_id: scene for scene in found}.values())
        key = stem
    if found := _scenes(holding(key), key, "the words occur"):
        return found
    if not 3 <= len(key) <= 16:
        return []
    together = set(filter(keep, corpus.with_characters(key, span)))
    return _with_gaps(corpus, key, together) or _in_two_parts(corpus, key, span, keep)


def _scenes(ids: Iterable[int], words: str, how: str) -> list[Scene]:
    return [Scene(number, re.escape(words), how) for number in ids]


def _at_site(corpus: Corpus, stem: str, suffix: str, holding: Callable[[str], list[int]]) -> list[Scene]:
    cues = _CUES.get(suffix[-1]) or (_FIGHTING if re.search("[战役围捷]", suffix) else _RISING)
    site, at_site = re.escape(stem), holding(f"于{stem}")
    ids = list(dict.fromkeys(at_site + (holding(stem) if len(stem) > 1 else [])))
    rising = cues == _RISING
    direct = rf"{site}\w{{0,6}}[反叛起乱]" if rising else rf"[{cues[:4]}]\w{{0,7}}于{site}|[围攻]{site}"
    scored = []
    for paragraph in corpus.paragraphs(ids[:_WEIGHED]):
        text = simplify(paragraph.text)
        places = [found.start() for found in re.finditer(site, text)]
        near = "".join(text[max(0, place - _NEAR) : place + _NEAR] for place in places[:3])
        stated = re.search(direct, text)
        score = sum(cue in near for cue in cues) + 5 * bool(stated) + 4 * (f"{cues[0]}于{stem}" in text)
        if len(stem) > 2 or (score > 1 and stated) or (score > 2 and len(stem) > 1):
            sought = re.escape(stated[0]) if stated else site
            scene = Scene(paragraph.id, sought, f"{stem} occurs near words for such an event")
            scored.append((score + min(len(places), 3), paragraph.book, scene))
    return _books_in_turn(scored)


def _books_in_turn(scored: list[tuple[int, str, Scene]]) -> list[Scene]:
    """One site saw many battles. Each hit lowers its book's next, so that other periods get on the page."""
    listed: Counter[str] = Counter()
    ranked = []
    for score, book, scene in sorted(scored, key=lambda hit: -hit[0]):
        ranked.append((listed[book] - score, scene))
        listed[book] += 1
    return [scene for _, scene in sorted(ranked)]


def _with_gaps(corpus: Corpus, key: str, together: set[int]) -> list[Scene]:
    """缘木求鱼 is written 缘木而求鱼, and a saying's halves may stand the other way round."""
    half = len(key) // 2
    ids = sorted(together & corpus.containing_any([key[:2], key[-2:]]))
    orders = (key, key[half:] + key[:half])
    sought = "|".join(".{0,3}?".join(map(re.escape, order)) for order in orders)
    found = [(m, p.id) for p in corpus.paragraphs(ids[: 3 * _WEIGHED]) if (m := re.search(sought, p.key))]
    found.sort(key=lambda pair: len(pair[0][0]))
    return [Scene(number, re.escape(m[0]), "the characters occur with gaps") for m, number in found]


def _in_two_parts(corpus: Corpus, key: str, span: Span, keep: Callable[[int], bool]) -> list[Scene]:
    """Most such names are somebody and a deed: 张良拾履, 触龙说赵太后."""
    for cut in range(min(4, len(key) - 1), 1, -1):
        who, deed = key[:cut], key[cut:]
        known = catalogue.persons_called(corpus, who)
        about = paragraphs_about(corpus, who, [person["id"] for person in known], span)
        about = set(filter(keep, about))
        if found := _telling(corpus, who, deed, about, bool(known)) if about else []:
            return found
        lives = [life for person in known for life in catalogue.biographies(corpus, person["id"])]
        own = {number for first, last in lives for number in range(first, last + 1)} & about
        if own and len(deed) <= 3 and (found := _hinting(corpus, who, deed, own)):
            return found
    return []


def paragraphs_about(corpus: Corpus, name: str, person_ids: Sequence[int], span: Span) -> set[int]:
    """Those that name the person, and their biographies, which use the given name alone."""
    names = [key for number in person_ids for key in catalogue.unshared_names(corpus, number)]
    about = corpus.containing_any([name, *(key for key in names if len(key) > 1)], span)
    for number in person_ids:
        for first, last in catalogue.biographies(corpus, number):
            about.update(range(max(first, span[0]), min(last, span[1]) + 1))
    return about


def _telling(corpus: Corpus, who: str, deed: str, about: set[int], is_person: bool) -> list[Scene]:
    within = (min(about), max(about))
    if whole := sorted(about.intersection(corpus.containing(deed, within))):
        close = [p.id for p in corpus.paragraphs(whole[:_WEIGHED]) if is_person or _close(p.key, who, deed)]
        if close:
            return _scenes(close, deed, f"{who} and {deed} occur together")
    if len(deed) < 2:
        return []
    holders = {character: corpus.with_characters(character) for character in deed}
    in_order = ".{0,4}?".join(map(re.escape, deed))
    rare = [character for character in deed if 0 < len(holders[character]) < _RARE]
    return [
        Scene(p.id, in_order, f"{who} and the characters of {deed} occur together")
        for p in corpus.paragraphs(sorted(about.intersection(*holders.values()))[:_WEIGHED])
        if re.search(in_order, p.key) and ((is_person and rare) or _close(p.key, who, deed[0]))
    ]


def _hinting(corpus: Corpus, who: str, deed: str, biography: set[int]) -> list[Scene]:
    """A deed's modern name often keeps one telling character of the story: the 履 of 张良拾履."""
    return [
        Scene(p.id, re.escape(character), f"{character} of {deed} recurs in the biography of {who}")
        for character in deed
        if len(holders := corpus.with_characters(character)) < _RARE
        for p in corpus.paragraphs(sorted(biography.intersection(holders)))
        if p.key.count(character) > 1
    ]


def _close(key: str, first: str, second: str) -> bool:
    one, other = re.escape(first), re.escape(second)
    return bool(re.search(f"{one}.{{0,{_NEAR}}}{other}|{other}.{{0,{_NEAR}}}{one}", key))
