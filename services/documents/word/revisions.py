"""Bring a tree to what Word shows with every tracked change accepted."""

from lxml import etree

from services.documents.word.ooxml import MC, Element, M, W, remove

_GONE = ("del", "moveFrom", "pPrChange", "rPrChange", "tblPrChange", "tcPrChange", "sdtPr", "sdtEndPr")
_WRAPPERS = ("ins", "moveTo", "sdt", "sdtContent", "smartTag", "customXml", "hyperlink", "dir", "bdo")


def accept_changes(root: Element) -> None:
    """Also unwraps content controls and links, and keeps one of each pair of alternative drawings."""
    for fallback in list(root.iter(MC + "Fallback")):
        if fallback.getprevious() is not None:
            remove(fallback)
    joined = []
    for mark in list(root.iter(W + "del", W + "moveFrom")):
        ancestors = list(mark.iterancestors())
        tags = [ancestor.tag for ancestor in ancestors[:3]]
        if tags == [W + "rPr", W + "pPr", W + "p"]:
            joined.append(ancestors[2])
        elif tags[:1] == [W + "trPr"] and len(tags) > 1:
            remove(ancestors[1])
        elif tags[:1] == [M + "ctrlPr"] and len(tags) > 2 and ancestors[1].tag.endswith("Pr"):
            remove(ancestors[2])
    etree.strip_elements(root, *(W + name for name in _GONE), with_tail=False)
    etree.strip_tags(root, *(W + name for name in _WRAPPERS))
    etree.strip_tags(root, MC + "AlternateContent", MC + "Choice", MC + "Fallback")
    for paragraph in joined:
        _join_with_next(paragraph)


def _join_with_next(paragraph: Element) -> None:
    following = paragraph.getnext()
    if following is None or following.tag != W + "p":
        return
    start = 0 if following.find(W + "pPr") is None else 1
    for offset, child in enumerate([child for child in paragraph if child.tag != W + "pPr"]):
        following.insert(start + offset, child)
    remove(paragraph)
