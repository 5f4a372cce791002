"""The names in Word's XML, and small ways of reading it."""

from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
WP = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
V = "{urn:schemas-microsoft-com:vml}"
OFFICE = "{urn:schemas-microsoft-com:office:office}"
DRAWINGS = (W + "drawing", W + "pict", W + "object")


def child(parent: Element | None, tag: str) -> Element | None:
    """Among a few children, this is faster than lxml's own searches, which are costly to set up."""
    for found in () if parent is None else parent:
        if found.tag == tag:
            return found
    return None


def value(parent: Element | None, *path: str) -> str | None:
    """The w:val of a descendant: None when the element is absent, empty when it has no value."""
    for name in path:
        parent = child(parent, W + name)
    return None if parent is None else parent.get(W + "val", "")


def integer(text: str | None, default: int = 0) -> int:
    try:
        return int(text) if text else default
    except ValueError:
        return default


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off", "none", "nil")


def remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)
