"""Reads a homepage in either template. Where a class is missing, the label beside the value finds it."""

import re
from dataclasses import dataclass

from bs4 import BeautifulSoup, Tag

from services.faculty.schemas import Evidence, Homepage, SectionName, Teacher
from services.fetching.errors import UpstreamFormatChanged

UID = re.compile(r"""\bpageUid\s*=\s*['"]([\w-]{1,40})['"]""")
# Only a path is taken from the page, so that it cannot send a request to another host.
_SITE_PATH = re.compile(r"""\bsite_path\s*=\s*['"]((?:/\w+)*)/?['"]""")
_COLUMN_API = re.compile(r"""\bapiColumn\s*=\s*['"](/[\w/.]+(?:\?[\w=&%.;-]*)?)['"]""")
_COLUMN_CALL = re.compile(r"columnData\((?:\s*this\s*,)?\s*['\"]?(-?\d{1,20})")
_DATE = re.compile(r"(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})")
_SUPERVISOR = re.compile(r"导师|[博硕]导")
_FIELDS = {
    "degree": (".personal_name > small", "学位"),
    "department": (".collegeName .textInformation", "单位"),
    "position": (".workPost .textInformation", "职务"),
    "subject": ("div.subject", "学科"),
    "phone": ("li.telephone", "电话"),
    "email": ("li.email", "邮箱"),
    "address": ("li.address", "地址"),
}


@dataclass(frozen=True)
class Visit:
    homepage: Homepage
    column_path: str | None  # signed by the server for this one load of the page


def read_homepage(html: str) -> Visit:
    soup = BeautifulSoup(html, "lxml")
    for outside in soup.select("footer, .footer, header.header, script, style"):
        outside.decompose()  # the footer has the webmaster's phone and address
    uid, name = UID.search(html), _text(soup.select_one(".userBaseName")) or _heading_name(soup)
    sections = _sections(soup)
    if not (uid and name and sections):
        lacking = "the teacher's id" if not uid else "the name" if not name else "the list of sections"
        raise UpstreamFormatChanged(f"The homepage's template has changed: {lacking} is not where it was.")
    facts = {
        field: _text(soup.select_one(css)) or _labelled(soup, label)
        for field, (css, label) in _FIELDS.items()
    }
    ranks = _listed(soup.select(".zc span")) or _split(_labelled(soup, "职称"), r"[|｜]")
    areas = _listed(soup.select("li.yjfx ul li")) or _split(_labelled(soup, "研究方向", "·"), r"[·•;；]")
    facts |= {
        "name": name,
        "title": "、".join(rank for rank in ranks if not _SUPERVISOR.search(rank)),
        "supervisor_status": "、".join(rank for rank in ranks if _SUPERVISOR.search(rank)),
    }
    teacher = Teacher(
        uid=uid[1], research_areas=areas, **{field: text or None for field, text in facts.items()}
    )
    evidence = [Evidence(field=field, text=text) for field, text in facts.items() if text]
    evidence += [Evidence(field="research_areas", text=area) for area in areas]
    updated = _DATE.search(_labelled(soup, "更新时间"))
    day = "{}-{:0>2}-{:0>2}".format(*updated.groups()) if updated else None
    api, site_path = _COLUMN_API.search(html), _SITE_PATH.search(html)
    column_path = (site_path[1] if site_path else "") + api[1].replace("&amp;", "&") if api else None
    return Visit(Homepage(teacher=teacher, sections=sections, evidence=evidence, updated=day), column_path)


def _text(tag: Tag | None) -> str:
    """Without the label that it may start with."""
    if tag is None:
        return ""
    words = (text for text in tag.strings if not text.find_parent("label"))
    return " ".join("".join(words).replace("\0", "").split()).lstrip(":： ")


def _heading_name(soup: BeautifulSoup) -> str:
    holder = soup.select_one(".personal_name")
    return _labelled(soup, "姓名") or (next(holder.stripped_strings, "") if holder else "")


def _labelled(soup: BeautifulSoup, wanted: str, separator: str = " ") -> str:
    """What follows a label, up to the next one. The label may have a wrapper of its own."""
    for label in soup.find_all(["label", "dt", "th"]):
        if re.sub(r"[\s:：]", "", label.get_text()) != wanted:
            continue
        alone = label.parent is not None and label.parent.get_text(strip=True) == label.get_text(strip=True)
        parts = []
        for sibling in (label.parent if alone and label.parent else label).next_siblings:
            if isinstance(sibling, Tag) and (sibling.name in ("label", "dt", "th") or sibling.find("label")):
                break
            parts.append(sibling.get_text(separator))
        return " ".join(" ".join(parts).split()).lstrip(":： ")
    return ""


def _listed(tags: list[Tag]) -> list[str]:
    return [text for tag in tags if (text := _text(tag).strip("·•|｜ "))]


def _split(text: str, separators: str) -> list[str]:
    return [part.strip() for part in re.split(separators, text) if part.strip()]


def _sections(soup: BeautifulSoup) -> list[SectionName]:
    found: dict[str, str] = {}
    for tab in soup.select("#tab_nav li[col], [onclick*=columnData]"):
        call = _COLUMN_CALL.search(str(tab.get("onclick", "")))
        if section_id := str(tab.get("col", "")).strip()[:40] or (call[1] if call else ""):
            found.setdefault(section_id, _text(tab))
    return [SectionName(section_id=section_id, title=title) for section_id, title in found.items()]
