"""Formatting as it applies: set directly, or inherited from a style."""

import re

from services.documents.word.ooxml import Element, W, child, integer, is_on, value

_HEADING_STYLE = re.compile(r"(?:heading|标题) ?([1-9])", re.IGNORECASE)


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall(W + "style")
        self._by_id = {style.get(W + "styleId"): style for style in styles}
        self._inherited: dict[tuple[str | None, str | None], dict[str, str]] = {}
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

    def paragraph_value(self, paragraph: Element, *path: str) -> str | None:
        for holder in (paragraph, *self.chain(value(paragraph, "pPr", "pStyle"))):
            if (found := value(holder, "pPr", *path)) is not None:
                return found
        return None

    def of_paragraph(self, style_id: str | None) -> list[Element]:
        """The chain of a paragraph's style; without one, that of the document's usual style."""
        return self.chain(style_id) or self.chain(self._usual)

    def name(self, style_id: str | None) -> str:
        return value(self._by_id.get(style_id), "name") or style_id or ""

    def heading_level(self, paragraph: Element) -> int | None:
        """From the outline level, where 9 means body text, or else from the style's name."""
        if outline := self.paragraph_value(paragraph, "outlineLvl"):
            return int(outline) + 1 if re.fullmatch("[0-8]", outline) else None
        style_id = value(paragraph, "pPr", "pStyle")
        names = (style_id, *(value(style, "name") for style in self.chain(style_id)))
        return next(
            (int(found[1]) for name in names if (found := _HEADING_STYLE.fullmatch(name or ""))), None
        )

    def of_run(self, run: Element, paragraph_style: str | None) -> dict[str, str]:
        """Run properties by their local name; `font` is the Latin typeface."""
        own = _run_settings(run)
        key = (own.get("rStyle"), paragraph_style)
        if key not in self._inherited:
            sizes = (value(style, "rPr", "sz") for style in self.of_paragraph(paragraph_style))
            inherited = {"sz": next(filter(None, sizes), self._default_size or "")}
            for style in reversed([*self.chain(key[0]), *self.chain(paragraph_style)]):
                inherited |= _run_settings(style)
            self._inherited[key] = inherited
        return self._inherited[key] | own


def _run_settings(holder: Element) -> dict[str, str]:
    settings: dict[str, str] = {}
    properties = child(holder, W + "rPr")
    for setting in () if properties is None else properties.iterchildren(W + "*"):
        if (name := setting.tag[len(W) :]) != "rFonts":
            settings.setdefault(name, setting.get(W + "val", ""))
        elif font := setting.get(W + "ascii") or setting.get(W + "hAnsi"):
            settings.setdefault("font", font)
    return settings


def font_size(settings: dict[str, str]) -> float:
    return integer(settings.get("sz")) / 2


def inline_tags(settings: dict[str, str]) -> tuple[str, ...]:
    tags = [tag for tag in ("u", "b", "em", "i") if is_on(settings.get(tag))]
    script = {"superscript": "sup", "subscript": "sub"}.get(settings.get("vertAlign", ""))
    return (*tags, script) if script else tuple(tags)
