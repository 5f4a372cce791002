"""Today's divisions, the ancient names within them, and where the books use those names as places."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from services.classics.building.events import Event
from services.classics.building.text import Shelf
from services.classics.folding import around, excerpt_of, fold, simplify
from storage.classics.catalogue import Site
from storage.classics.corpus import Paragraph
from storage.classics.writing import CorpusWriter

_PEOPLES = "壮|回|藏|满|苗|彝|侗|瑶|白|傣|羌|畲|黎|土家|布依|朝鲜|蒙古|哈尼|傈僳|景颇|仡佬"
_LEVEL = re.compile(
    rf"(?<=..)(?:(?:(?:{_PEOPLES})族|维吾尔|蒙古|哈萨克)*自治[区州县旗]|地区|新区|[省市县区盟旗])$"
)
_PLACE_VERB = re.compile("[于至围攻克屯都入如幸徙居据拔]|(?<![太郡留])守")
_TITLE_AFTER = re.compile(
    r"[王侯公君主令相尉里坊门殿寺]|太[守后子]|刺史|内史|长公主|夫人|[县郡乡亭][王侯公君主]|\w?将军|[校都]尉|中郎将|节度|\w{1,2}年"
)
_CLAUSE_END = re.compile(r"[城县郡]?(?:\W|$)")
_ACTION = "围攻克拔都屯据守"
_LONGEST_NAME = 4
_BOOK_YEARS = {"hanshu": (-209, 25), "houhanshu": (9, 220), "sanguozhi": (184, 280), "shiji": (-3000, -87)}
_BEFORE_QIN = (-3000, -221)
_SHIJI_BEFORE_QIN = frozenset((*range(31, 48), *range(61, 87)))  # 吴太伯 to 孔子, and 伯夷 to 刺客
_LAST_YEAR = 959
_NAME_ZH = re.compile(r'primaryForm "([^"]+)"@zh')
_LOCATED = re.compile(r'description "([^"]+)".*?start=(-?\d+); end=(-?\d+)', re.DOTALL)


@dataclass(eq=False)
class Place:
    ancient: str
    site: Site
    status: str
    doubtful: bool = False
    years: list[tuple[int, int]] = field(default_factory=list)  # empty: any time

    def existed_for(self, paragraph: Paragraph) -> bool:
        first, last = years_of(paragraph)
        return not self.years or any(start <= last and first <= end for start, end in self.years)


def years_of(paragraph: Paragraph) -> tuple[int, int]:
    """The first and last year that it may tell of."""
    year = paragraph.year
    if paragraph.book == "shiji" and (paragraph.seq < 6 or paragraph.seq in _SHIJI_BEFORE_QIN):
        return _BEFORE_QIN
    return (year, year) if year else _BOOK_YEARS.get(paragraph.book, _BEFORE_QIN)


def stem_of(name: str) -> str:
    return fold(_LEVEL.sub("", name))


def read_divisions(provinces: dict[str, dict[str, list[str]]]) -> list[Site]:
    sites = []
    for province, cities in provinces.items():
        sites.append(Site(province))
        for listed, counties in cities.items():
            # A municipality is its own city; counties directly under a province have none.
            city = province if province.endswith("市") else None if "直辖" in listed else listed
            if city == listed:
                sites.append(Site(province, city))
            sites += [
                Site(province, city, county) for county in counties if not county.endswith(("街道", "镇"))
            ]
    return sites


def table_places(rows: list[dict[str, Any]]) -> list[Place]:
    return [
        Place(
            row["ancient"],
            Site(row["province"], row["city"], row["county"]),
            "model_drafted",
            row["doubtful"],
        )
        for row in rows
    ]


def gazetteer_places(archive: bytes, sites: list[Site]) -> list[Place]:
    with ZipFile(BytesIO(archive)) as files:
        turtle = files.read(next(name for name in files.namelist() if name.endswith(".ttl"))).decode()
    by_stem = defaultdict(list)
    for site in sites:
        by_stem[stem_of(site.parts[-1])].append(site)
    places: dict[tuple[str, Site], Place] = {}
    unplaced = set()  # names that were also borne somewhere that we cannot find on today's map
    for record in turtle.split("a lawd:Place"):
        located = _LOCATED.search(record)
        if not located or int(located[2]) > _LAST_YEAR or not (names := _NAME_ZH.findall(record)):
            continue
        name = re.sub("(?<=..)(?:侯国|[县郡国府道])$", "", names[-1])
        if found := _site_described(fold(located[1]), by_stem):
            place = places.setdefault((name, found), Place(name, found, "third_party"))
            place.years.append((int(located[2]), int(located[3])))
            # The gazetteer gives a commandery's seat, but a passage may mean any part of it.
            place.doubtful |= names[-1].endswith(("郡", "州", "府", "国")) and not names[-1].endswith("侯国")
        else:
            unplaced.add(name)
    for place in places.values():
        place.doubtful |= place.ancient in unplaced
    return list(places.values())


def _site_described(description: str, by_stem: dict[str, list[Site]]) -> Site | None:
    """Read 今浙江省宁波市鄞州区… from the left: each name must lie within the one before."""
    site, rest = None, re.sub("^(?:治所?)?在?今?", "", description)
    while step := next(_steps(rest, site, by_stem), None):
        site, rest = step
    return site if site and (len(site.parts) > 1 or site.province.endswith("市")) else None


def _steps(text: str, outer: Site | None, by_stem: dict[str, list[Site]]) -> Iterator[tuple[Site, str]]:
    for length in range(min(5, len(text)), 1, -1):
        within = [s for s in by_stem.get(text[:length], ()) if not outer or set(outer.parts) < set(s.parts)]
        if within and (outer or len(within) == 1 or not within[0].county):
            full = next((s for s in within if text.startswith(s.parts[-1])), None)
            yield (
                (full, text.removeprefix(full.parts[-1]))
                if full
                else (within[0], text[length:].lstrip("省市县区"))
            )


def store_places(
    writer: CorpusWriter, shelf: Shelf, sites: list[Site], places: list[Place], events: list[Event]
) -> None:
    for site in sites:
        writer.add("divisions", key=fold(site.parts[-1]), stem=stem_of(site.parts[-1]), **site._asdict())
    called: dict[str, list[Place]] = defaultdict(list)
    ids = {}
    for place in places:
        key = fold(place.ancient)
        if not any(
            set(place.site.parts) <= set(known.site.parts) and not known.years for known in called[key]
        ):
            called[key].append(place)
            facts = {"ancient": place.ancient, "status": place.status, "doubtful": place.doubtful}
            ids[place] = writer.add("places", key=key, **facts, **place.site._asdict())
    for event in events:
        paragraph, excerpt = _naming_place(shelf, event)
        for place in called.get(fold(event.place or ""), ()):
            if place.status == "model_drafted":
                writer.add(
                    "place_stories",
                    place_id=ids[place],
                    rank=0,
                    paragraph_id=paragraph.id,
                    event_id=event.id,
                    excerpt=excerpt,
                )
    for place, mentions in _mentions(shelf, called).items():
        # Names take turns, the most used first, so that one capital does not fill a city's page.
        standing = 999 - min(len(mentions), 999)
        is_shared = len({p.site.city for p in called[fold(place.ancient)]}) > 1
        behind = (6 if is_shared else 3) if place.years else 0
        for turn, (_, paragraph_id, excerpt) in enumerate(sorted(mentions.values()), 1):
            rank = (turn + behind) * 1000 + standing
            writer.add(
                "place_stories", place_id=ids[place], rank=rank, paragraph_id=paragraph_id, excerpt=excerpt
            )


def _naming_place(shelf: Shelf, event: Event) -> tuple[Paragraph, str]:
    """An event's key paragraph may not say where it happened; the one before usually does."""
    name = fold(event.place or "")
    for anchor, excerpt in event.sources:
        if name in anchor.key:
            return anchor, excerpt
        before = shelf.paragraphs[anchor.id - 2]
        if anchor.para > 1 and name in before.key:
            return before, excerpt_of(before.text, before.key, name)
    return event.sources[0]


def _mentions(shelf: Shelf, called: dict[str, list[Place]]) -> dict[Place, dict[int, tuple[bool, int, str]]]:
    """A name counts as a place after a verb such as 至 or 攻, unless a title follows (长沙王)."""
    mentions: dict[Place, dict[int, tuple[bool, int, str]]] = defaultdict(dict)
    initials = {key[:1] for key in called}
    for paragraph in shelf.paragraphs:
        text = simplify(paragraph.text)
        for verb in _PLACE_VERB.finditer(text):
            start = verb.end()
            if text[start : start + 1] not in initials:
                continue
            name = next(
                (n for size in range(_LONGEST_NAME, 0, -1) if (n := text[start : start + size]) in called), ""
            )
            end = start + len(name)
            # One character alone may be a surname or half a word, unless the clause ends with it.
            if (
                not name
                or _TITLE_AFTER.match(text, end)
                or (len(name) == 1 and text[end : end + 1].isalnum())
            ):
                continue
            mention = (verb[0] not in _ACTION, paragraph.id, around(paragraph.text, start, end, reach=40))
            for place in called[name]:
                # The gazetteer's names are also common words and people's names, so they need more.
                is_clear = not place.years or (len(name) > 1 and _CLAUSE_END.match(text, end))
                if is_clear and place.existed_for(paragraph):
                    mentions[place].setdefault(paragraph.id, mention)
    return mentions
