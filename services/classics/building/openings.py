"""Recognising the sentence that opens a biography in the four dynastic histories."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from services.classics.building.text import Chapter
from services.classics.folding import simplify
from storage.classics.corpus import Paragraph

HISTORIES = ("shiji", "hanshu", "houhanshu", "sanguozhi")

_DOUBLE_SURNAME = re.compile(
    "司马|诸葛|夏侯|公孙|东方|欧阳|皇甫|淳于|申屠|主父|太史|毌丘|毌将|濮阳|钟离|第五|士孙|令狐|上官|叔孙|"
    "吾丘|闾丘|仲长|鲜于|宗正|漆雕|公冶|公西|南宫|颛孙|澹台|巫马|端木|胡母|胡毋|高堂|乐正|梁丘|公沙|即墨"
)
_NAME = r"[^\W\d_a-z]"
_STYLE = rf"[，]?(?:者，)?字(?P<style>{_NAME}{{1,2}})[，。、]"
_KIN = "(?:长|少|中|小|从|族|兄|弟)?(?:子|弟|兄|孙)"
_STYLED = re.compile(rf"(?:初，)?(?P<name>{_NAME}{{1,9}}?){_STYLE}")
_IN_FULL = re.compile(rf"(?P<name>{_NAME}{{2,3}}){_STYLE}\w{{1,8}}人[也，。]")
_RUN_ON = re.compile(rf"(?<=[。”]){_IN_FULL.pattern}")
_RUN_ON_GIVEN = re.compile(rf"(?<=。)(?P<given>[^\W一小本改])字(?P<style>{_NAME}{{2}})，")
# A given name with a native place of its own is no relative of the last subject, but somebody just mentioned.
_STRANGER = re.compile(rf"(?P<given>{_NAME}){_STYLE}\w{{1,8}}人[也，。]")
_NATIVE = re.compile(rf"(?P<name>{_NAME}{{2,8}}?)(?:者，|，)(?:其先|本|故)?\w{{1,8}}人(?:也|[，。])")
_PLACED = re.compile(
    rf"(?P<name>{_NAME}{{2,8}}?)者，[^。曰]{{0,12}}(?:[子弟孙兄父后将相臣族属士婿者吏]也|其先|名)"
)
_DESCRIBED = re.compile(rf"(?P<name>{_NAME}{{2,4}}?)(?:者?，|一名)")
_RELATIVE = re.compile(rf"(?:{_NAME}?{_KIN}|父)(?P<given>{_NAME})")
_HEIR = re.compile(rf"(?=[子弟孙、]({_NAME}{{2}}))")
_TITLED = re.compile(r"(?P<title>.{1,4}(?:侯|君|王|将军|丞相|大夫|太守|令|尹))(?P<name>..{1,2})")
_OFFICE_INSIDE = re.compile(r"(.)(?:将军|丞相|相国|廷尉|生(?=..))名?(.{1,2})")
_OFFICE_BEFORE = re.compile("^(?:丞相|御史大夫|太尉)(?=..)")
_PRINCE = re.compile(r"(?P<title>.{1,4}[王公])讳?(?P<given>.)")
_EMPEROR = re.compile(rf"(?:..)??孝?(?P<title>.)皇帝(?:讳(?P<given>.))?(?:{_STYLE})?")
_NOT_A_NAME = re.compile(
    "之.|[曰而以所者也于不皆为与及乃是有时后凡在年月岁]|诸(?!葛|$)|^[初今夫故自又古子父屏名]|^[族从][子弟兄孙]|.[父母世称]$"
)
_NOT_BIOGRAPHY = re.compile("[书志表][上中下一二三四五之]*$|匈奴|鲜卑|西域|[夷羌蛮]|大宛|自序|叙传|龟策|日者")
_REMEMBERED = 300  # characters, in which a given name's surname is looked for


@dataclass(frozen=True)
class Opening:
    paragraph: Paragraph
    name: str
    style: str | None = None  # 字
    titles: tuple[str, ...] = ()
    offset: int = 0
    is_aside: bool = False  # a few words within another's life, which goes on
    stretches: tuple[tuple[int, int], ...] = ()  # each first and last 段, where a table gives them


def surname_of(name: str) -> str:
    double = _DOUBLE_SURNAME.match(name)
    return double[0] if double and len(name) > 2 else name[0]


def known_surnames(paragraphs: list[Paragraph]) -> set[str]:
    """Those of people introduced in full, with 字 and native place."""
    introduced = (_IN_FULL.match(paragraph.text) for paragraph in paragraphs)
    return {surname_of(found["name"]) for found in introduced if found}


def find_openings(chapter: Chapter, surnames: set[str]) -> Iterator[Opening]:
    if chapter.book not in HISTORIES or _NOT_BIOGRAPHY.search(chapter.title):
        return
    family, before = None, ""
    met: set[str] = set()
    # 野王字君卿 is a given name, since his father's life names him; 平当字子思 is not.
    heirs: set[str] = set()
    for paragraph in takewhile(lambda p: not _closes(p), chapter.paragraphs):
        head = paragraph.text[:40]
        if stranger := _STRANGER.match(head):
            family = _surname_before(stranger["given"], before, surnames)
        house = _surname_given(head, before, surnames) or family
        before = before[-_REMEMBERED:] + paragraph.text
        opening = _emperor(paragraph, head) or _subject(paragraph, house, heirs, surnames)
        if opening := opening or _announced(chapter, paragraph, met, surnames):
            met.add(opening.name)
            if "帝" in opening.name:
                family = _ruling_house(paragraph)
            elif house == family or not opening.name.startswith(house or ""):
                family = surname if (surname := surname_of(opening.name)) in surnames else None
            yield opening
        elif paragraph.para == 1 and chapter.title.endswith("王传"):
            family = _ruling_house(paragraph)
        heirs.update(_HEIR.findall(paragraph.text))
        # The transcription sometimes runs one life on from the last without a break.
        for found in _RUN_ON.finditer(paragraph.text):
            is_name = surname_of(found["name"]) in surnames or re.fullmatch(f"(?!{_KIN})..", found["name"])
            if is_name and not _NOT_A_NAME.search(simplify(found["name"])):
                family = surname_of(found["name"])
                yield Opening(paragraph, found["name"], found["style"], offset=found.start())
        for found in _RUN_ON_GIVEN.finditer(paragraph.text):
            told = before[: len(before) - len(paragraph.text) + found.start()]
            if opening := _just_mentioned(paragraph, found, told, family, surnames):
                yield opening


def _closes(paragraph: Paragraph) -> bool:
    """后汉书 ends a chapter with its verse. What a transcription has after that is not the book's."""
    return paragraph.book == "houhanshu" and paragraph.text.startswith("赞曰")


def _just_mentioned(
    paragraph: Paragraph, found: re.Match[str], told: str, family: str | None, surnames: set[str]
) -> Opening | None:
    """A given name takes the family's surname only if `told`, the text before it, has named such an heir."""
    given, style = found["given"], found["style"]
    if _NOT_A_NAME.search(given):
        return None
    if re.search(f"{_KIN}曰?{given}", told):
        return Opening(paragraph, family + given, style, offset=found.start()) if family else None
    if surname := _surname_before(given, told, surnames):
        return Opening(paragraph, surname + given, style, offset=found.start(), is_aside=True)
    return None


def _announced(chapter: Chapter, paragraph: Paragraph, met: set[str], surnames: set[str]) -> Opening | None:
    """The first paragraph to begin by describing somebody whom the chapter's title or list of names holds."""
    found = _DESCRIBED.match(paragraph.text)
    if not found or (name := found["name"]) in met or _NOT_A_NAME.search(simplify(name)):
        return None
    listed = chapter.paragraphs[0].text.split()
    is_announced = name in listed or (name in chapter.title and surname_of(name) in surnames)
    return Opening(paragraph, name) if is_announced and name[-1] not in "王公侯" else None


def _surname_given(head: str, before: str, surnames: set[str]) -> str | None:
    """温字伯慎 follows the story of 张温, who is no relative of the chapter's subject."""
    found = _STYLED.match(head)
    if not found or len(given := found["name"]) > 1 or re.search(f"{_KIN}曰?{given}", before):
        return None
    surname = _surname_before(given, before, surnames)
    return None if not surname or _NOT_A_NAME.search(surname + given) else surname


def _surname_before(given: str, text: str, surnames: set[str]) -> str | None:
    written = re.findall(f"({_DOUBLE_SURNAME.pattern}|.){given}", text)
    return next((surname for surname in reversed(written) if surname in surnames), None)


def _ruling_house(paragraph: Paragraph) -> str | None:
    if paragraph.book == "sanguozhi":
        return {"魏": "曹", "蜀": "刘", "吴": "孙"}.get(paragraph.chapter[0])
    return None if paragraph.book == "shiji" else "刘"


def _emperor(paragraph: Paragraph, head: str) -> Opening | None:
    found = _EMPEROR.match(head)
    if not (found and "纪" in paragraph.chapter and (paragraph.para == 1 or found["given"])):
        return None
    dynasty = "魏" if paragraph.book == "sanguozhi" else "汉"
    names = [f"{found['title']}帝", found[0].partition("帝")[0] + "帝"]
    if found["given"]:
        names.append(f"{_ruling_house(paragraph)}{found['given']}")
    return Opening(paragraph, f"{dynasty}{found['title']}帝", found["style"], tuple(names))


def _subject(paragraph: Paragraph, family: str | None, heirs: set[str], surnames: set[str]) -> Opening | None:
    head = paragraph.text[:40]
    found = _STYLED.match(head) or _NATIVE.match(head) or _PLACED.match(head)
    if not found:
        return None
    written, style = _OFFICE_BEFORE.sub("", found["name"]), found.groupdict().get("style")
    titles: tuple[str, ...] = ()
    kin = _RELATIVE.fullmatch(written) if style else None
    if kin and not written.startswith("孙") and len(surname_of(written)) == 1:
        name = family and family + kin["given"]
    elif style and (len(written) == 1 or (written in heirs and written[0] not in surnames)):
        name = family and family + written
    elif (prince := _PRINCE.fullmatch(written)) and (style or "王" in written) and len(written) > 2:
        house = _ruling_house(paragraph)
        house = house or ("刘" if "高" in head or "孝" in head else None)  # a son of a Han emperor
        name, titles = house + prince["given"] if house else written, (prince["title"], written)
    elif (office := _OFFICE_INSIDE.fullmatch(written)) and office[1] not in "大上前后左右":
        name, titles = office[1] + office[2], (written.removesuffix(office[2]).removesuffix("名"),)
    elif (titled := _TITLED.fullmatch(written)) and not _DOUBLE_SURNAME.fullmatch(titled["title"]):
        name, titles = titled["name"], (titled["title"],) if titled["title"][-1] in "侯君王" else ()
    else:
        name = written
    if not name or len(name) > len(surname_of(name)) + 2:
        return None
    # With 字 and native place it is a name, whatever its characters: 隽不疑, 冯奉世.
    if _NOT_A_NAME.search(_DOUBLE_SURNAME.sub("某", simplify(name), count=1)) and not (
        name == written and _IN_FULL.match(head)
    ):
        return None
    return Opening(paragraph, name, style, titles)
