"""A section's HTML as citable blocks of Markdown."""

import re
from collections.abc import Iterator
from itertools import groupby, product
from typing import Any
from urllib.parse import quote, urljoin

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement

from services.faculty.hashing import digest
from services.faculty.schemas import Block

_UNSHOWN = ["script", "style", "head", "template", "noscript", "xml"]
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LISTS = ("ul", "ol")
_PARTING = (
    *_HEADINGS, *_LISTS, "table", "p", "div", "li", "section", "article", "blockquote", "pre",
    "dl", "dt", "dd", "center", "hr", "tr", "td", "th", "caption", "figure",
)  # fmt: skip
_MARKUP = re.compile(r"[\\`*$]|(?<!\w)_|_(?!\w)|<(?=[A-Za-z/!])|\](?=\()|~(?=~)|&(?=#?\w+;)")
_ONLY_PICTURES = re.compile(r"(\s*\[图片[^\]]*\](\([^)]*\))?)+")
_WIDEST = 60


def to_blocks(fragment: str, section_id: str, base_url: str) -> list[Block]:
    soup = BeautifulSoup(f"<body>{fragment}", "lxml")
    for unshown in soup(_UNSHOWN):
        unshown.decompose()
    blocks = []
    for number, (kind, markdown) in enumerate(_Reader(base_url).blocks(soup), 1):
        mark = digest(markdown)[:6]
        size = len(markdown)
        blocks.append(
            Block(
                block_id=f"{section_id}-{number}-{mark}",
                kind=kind,
                markdown=markdown,
                end_offset=size,
                total_chars=size,
            )
        )
    return blocks


def _is_block(node: PageElement) -> bool:
    """Text pasted from Word wraps paragraphs in spans."""
    return (
        isinstance(node, Tag)
        and node.name != "a"
        and (node.name in _PARTING or node.find(_PARTING) is not None)
    )


def _tidy(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return "\n".join(re.sub(r"^[#>]", r"\\\g<0>", line) for line in lines if line)


def _span(cell: Tag, name: str, most: int) -> int:
    stated = str(cell.get(name, "")).strip()
    return max(1, min(int(stated[:4]), most)) if stated.isdecimal() else 1


class _Reader:
    def __init__(self, base_url: str) -> None:
        self.base_url = base_url

    def blocks(self, parent: Tag) -> Iterator[tuple[Any, str]]:
        for are_blocks, run in groupby(parent.children, _is_block):
            if are_blocks:
                yield from (
                    block for node in run if isinstance(node, Tag) for block in self._block(node) if block[1]
                )
            elif text := _tidy("".join(map(self._inline, run))):
                yield "image" if _ONLY_PICTURES.fullmatch(text) else "paragraph", text

    def _block(self, tag: Tag) -> Iterator[tuple[Any, str]]:
        if tag.name in _HEADINGS:
            title = " ".join(self._inline(tag).split())
            yield "heading", title and f"{'#' * int(tag.name[1])} {title}"
        elif tag.name in _LISTS:
            yield "list", self._list(tag)
        elif tag.name == "table" and (table := self._table(tag)):
            for caption in tag.find_all("caption"):
                yield from self.blocks(caption)
            yield "table", table
        else:
            yield from self.blocks(tag)

    def _list(self, tag: Tag) -> str:
        lines, number, indent = [], _span(tag, "start", 9999), ""
        for child in tag.children:
            is_item = isinstance(child, Tag) and child.name == "li"
            # Editors also nest a list directly in a list, after the item that it belongs to.
            parts = (
                self._block(child)
                if isinstance(child, Tag) and _is_block(child)
                else [("", _tidy(self._inline(child)))]
            )
            own = "\n".join(markdown for _, markdown in parts).splitlines()
            if own and is_item:
                marker = f"{number}. " if tag.name == "ol" else "- "
                lines.append(marker + own.pop(0))
                number, indent = number + 1, " " * len(marker)
            lines += [indent + line for line in own]
        return "\n".join(lines)

    def _table(self, tag: Tag) -> str:
        """A merged cell is repeated in each place it covers. Empty for a table that is only layout."""
        rows = [row.find_all(["td", "th"], recursive=False) for row in tag.find_all("tr")]
        if tag.find("table") or max(map(len, rows), default=0) < 2:
            return ""
        grid: dict[tuple[int, int], str] = {}
        for row, cells in enumerate(rows):
            column = 0
            for cell in cells:
                while (row, column) in grid:
                    column += 1
                text = _tidy(self._inline(cell)).replace("|", r"\|").replace("\n", "<br>")
                down, across = _span(cell, "rowspan", len(rows) - row), _span(cell, "colspan", _WIDEST)
                grid |= dict.fromkeys(product(range(row, row + down), range(column, column + across)), text)
        columns = range(max(column for _, column in grid) + 1)
        lines = [[grid.get((row, column), "") for column in columns] for row in range(len(rows))]
        lines.insert(1, ["---"] * len(columns))
        return "\n".join(f"| {' | '.join(line)} |" for line in lines) if any(grid.values()) else ""

    def _inline(self, node: PageElement) -> str:
        if not isinstance(node, Tag):  # a comment is a subclass of text
            text = re.sub(r"[\s\0]+", " ", str(node)).replace("\u200b", "")
            return _MARKUP.sub(r"\\\g<0>", text) if type(node) is NavigableString else ""
        if node.name == "br":
            return "\n"
        if node.name in ("img", "iframe", "video", "embed"):
            described = re.sub(r"[\[\]\s\\]+", " ", str(node.get("alt") or node.get("title") or "")).strip()
            label = ("图片" if node.name == "img" else "嵌入内容") + f"：{described}" * bool(described)
            return self._link(label, node.get("src")) or f"[{label}]"
        inner = "".join(map(self._inline, node.children))
        if node.name == "a" and node.find("img"):
            return f"{inner} {self._link('链接', node.get('href'))}"
        if node.name == "a" and inner.strip():
            return self._link(" ".join(inner.split()), node.get("href")) or inner
        if node.name in ("sup", "sub") and inner.strip():
            return f"<{node.name}>{inner}</{node.name}>"
        return f"\n{inner}\n" if node.name in _PARTING else inner

    def _link(self, label: str, target: object) -> str:
        try:
            address = urljoin(self.base_url, str(target).strip()) if target else ""
        except ValueError:
            return ""
        if not address.startswith(("http://", "https://", "mailto:", "ftp://")):
            return ""
        label = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", label)
        return f"[{label}]({quote(address, safe=':/?#@!&+,;=%~')})"
