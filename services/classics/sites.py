"""Which place of today a name means."""

from typing import NamedTuple

from storage.classics import catalogue
from storage.classics.catalogue import Site
from storage.classics.corpus import Corpus

# Stretches of country with no fixed border, each with cities to ask for in its place.
REGIONS = {
    "江东": "南京、苏州、绍兴",
    "江左": "南京、苏州、绍兴",
    "江南": "南京、苏州、杭州、长沙",
    "关中": "西安、咸阳、宝鸡",
    "三辅": "西安、咸阳、宝鸡",
    "关东": "洛阳、开封、邯郸",
    "中原": "洛阳、郑州、开封",
    "河西": "武威、张掖、酒泉",
    "河东": "运城、临汾",
    "河朔": "邯郸、石家庄、北京",
    "陇右": "天水、兰州",
    "岭南": "广州",
    "巴蜀": "成都、重庆",
    "荆楚": "荆州、襄阳",
    "江淮": "扬州、合肥、淮南",
    "西域": "吐鲁番、喀什、和田",
    "塞外": "包头、呼和浩特",
    "漠北": "包头、呼和浩特",
    "辽东": "辽阳、朝阳市",
}


class Meaning(NamedTuple):
    site: Site
    ancient: str | None = None  # folded; set when the question was an ancient name


def meanings(corpus: Corpus, key: str) -> list[Meaning]:
    """One when the name is clear. A city outranks an ancient name, which outranks a county's short name."""
    modern = _outermost(_modern(corpus, key))
    large = [site for site in modern if not site.county]
    if len(large) == 1 and catalogue.count_stories(corpus, large[0], None):
        return [Meaning(large[0])]
    places = catalogue.places_called(corpus, key)
    ours = [row for row in places if row["status"] == "model_drafted"]
    ancient = list(dict.fromkeys(Site.of(row) for row in ours or ([] if modern else places)))
    if ancient and not large and not set(ancient) <= set(modern):
        return [Meaning(site, key) for site in ancient]
    return [Meaning(site) for site in (ancient if ancient and not large else modern)]


def _modern(corpus: Corpus, key: str, outer: Site | None = None) -> list[Site]:
    """Read 陕西省西安 from the left, each name within the one before."""

    def called(name: str) -> list[Site]:
        sites = map(Site.of, catalogue.divisions_called(corpus, name))
        return [site for site in sites if not outer or _within(site, outer)]

    if found := called(key):
        return found
    for cut in range(min(len(key) - 2, 12), 1, -1):
        if found := [site for start in called(key[:cut]) for site in _modern(corpus, key[cut:], start)]:
            return list(dict.fromkeys(found))
    # Counties become cities and districts, and people go on using the old ending.
    renamed = len(key) > 2 and key[-1] in "县市区"
    return called(key[:-1]) if renamed else []


def _within(site: Site, outer: Site) -> bool:
    return site != outer and all(part in (None, own) for part, own in zip(outer, site, strict=True))


def _outermost(sites: list[Site]) -> list[Site]:
    return [site for site in sites if not any(_within(site, other) for other in sites)]
