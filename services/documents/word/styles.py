"""Formatting as it applies: set directly, or inherited from a style."""

import re
from dataclasses import dataclass

from services.documents.word.ooxml import Element, W, child, integer, is_on, value

_HEADING_STYLE = re.compile(r"(?:heading|标题) ?([1-9])", re.IGNORECASE)
_RUN_SETTINGS = {
    W + name: name
    for name in ("rStyle", "sz", "u", "b", "em", "i", "vertAlign", "vanish", "strike", "dstrike")
}
_SCRIPTS = {"superscript": ("sup",), "subscript": ("sub",)}

# The children of a w:pPr, by tag.
Properties = dict[str, Element]


@dataclass(frozen=True)
class Look:
    """How a run is set. `font` is the Latin typeface, and `size` is in points."""

    tags: tuple[str, ...] = ()
    font: str = ""
    size: float = 0
    hidden: bool = False
    struck: bool = False


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall(W + "style")
        self._by_id = {style.get(W + "styleId"): style for style in styles}
        self._looks: dict[tuple[object, ...], Look] = {}
        self._properties: dict[str | None, list[Properties]] = {}
        usual = (s for s in styles if s.get(W + "type") == "paragraph" and is_on(s.get(W + "default")))
        self._usual = next((style.get(W + "styleId") for style in usual), None)
        self._default_size = value(root, "docDefaults", "rPrDefault", "rPr", "sz")

    def chain(self, style_id: str | None) -> list[Element]:
        """A style, then those it is based on."""
        chain: list[Element] = []
        while style_id and (style := self._by_id.get(style_id)) is not None and style not in chain:
            chain.append(style)
            style_id = value(style, "basedOn")
        return chain

    def properties(self, style_id: str | None) -> list[Properties]:
        """The paragraph properties of each style in a chain."""
        if style_id not in self._properties:
            self._properties[style_id] = [properties_of(style) for style in self.chain(style_id)]
        return self._properties[style_id]

    def of_paragraph(self, style_id: str | None) -> str | None:
        """A paragraph's style; without one, the document's usual style."""
        return style_id if style_id and style_id in self._by_id else self._usual

    def name(self, style_id: str | None) -> str:
        return value(self._by_id.get(style_id), "name") or style_id or ""

    def heading_level(self, style_id: str | None, layers: list[Properties]) -> int | None:
        """From the outline level, where 9 means body text, or else from the style's name."""
        if outline := setting(layers, "outlineLvl"):
            return int(outline) + 1 if re.fullmatch("[0-8]", outline) else None
        names = (style_id, *(value(style, "name") for style in self.chain(style_id)))
        return next(
            (int(found[1]) for name in names if (found := _HEADING_STYLE.fullmatch(name or ""))), None
        )

    def of_run(self, run: Element, paragraph_style: str | None) -> Look:
        own = _run_settings(run)
        key = (paragraph_style, *own.items())
        if key not in self._looks:
            sizes = (value(style, "rPr", "sz") for style in self.chain(self.of_paragraph(paragraph_style)))
            inherited = {"sz": next(filter(None, sizes), self._default_size or "")}
            for style in reversed([*self.chain(own.get("rStyle")), *self.chain(paragraph_style)]):
                inherited |= _run_settings(style)
            self._looks[key] = _look(inherited | own)
        return self._looks[key]


def properties_of(holder: Element) -> Properties:
    """Of a paragraph, a style or a list's level."""
    properties = child(holder, W + "pPr")
    return {} if properties is None else {item.tag: item for item in reversed(properties)}


def setting(layers: list[Properties], name: str, *path: str) -> str | None:
    """The w:val of a paragraph property or its descendant, from the first layer that has it."""
    tag = W + name
    for layer in layers:
        if tag in layer and (found := value(layer[tag], *path)) is not None:
            return found
    return None


def _run_settings(holder: Element) -> dict[str, str]:
    settings: dict[str, str] = {}
    properties = child(holder, W + "rPr")
    for item in () if properties is None else properties:
        tag = item.tag
        if tag in _RUN_SETTINGS:
            settings.setdefault(_RUN_SETTINGS[tag], item.get(W + "val", ""))
        elif tag == W + "rFonts" and (font := item.get(W + "ascii") or item.get(W + "hAnsi")):
            settings.setdefault("font", font)
    return settings


def _look(settings: dict[str, str]) -> Look:
    tags = tuple(tag for tag in ("u", "b", "em", "i") if is_on(settings.get(tag)))
    return Look(
        tags + _SCRIPTS.get(settings.get("vertAlign", ""), ()),
        settings.get("font", ""),
        integer(settings.get("sz")) / 2,
        hidden=is_on(settings.get("vanish")),
        struck=is_on(settings.get("strike")) or is_on(settings.get("dstrike")),
    )
