"""Rich text as Typst markup."""

import hashlib
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from services.printing.lines import is_title, with_room_to_answer
from services.printing.model import TEXT_SIZE
from services.printing.pdf.literals import string
from services.printing.pdf.maths import typst_maths
from services.printing.supplies import MISSING_PICTURE, Supplies
from services.printing.tables import KEPT_ROWS, column_widths, placed_cells
from services.printing.widths import natural_width
from services.richtext import Node

_STYLES = {
    "bold": "strong",
    "italic": "emph",
    "underline": "underline",
    "sup": "super",
    "sub": "sub",
    "strike": "strike",
}
_ENGLISH = re.compile(r"[^\u2e80-\uffff]*(?:[A-Za-z]{2} |[A-Za-z]’[a-z])[^\u2e80-\uffff]*")
_STICKY_LINES = 3
_IN_LINE_HEIGHT = 3 * TEXT_SIZE  # a picture up to this tall is a sign in its line


@dataclass
class Markup:
    supplies: Supplies
    refused: Collection[str] = ()  # formulas that Typst would not set
    files: dict[str, bytes] = field(default_factory=dict)
    formulas: dict[str, str] = field(default_factory=dict)  # LaTeX, and its Typst source
    characters: dict[str, str | None] = field(default_factory=dict)  # and the first question that has each

    def literal(self, text: str) -> str:
        self._notice(text)
        return string(text)

    def _notice(self, text: str) -> None:
        if not text.isascii():
            for character in text:
                self.characters.setdefault(character, self.supplies.number)

    def blocks(self, nodes: list[Node], room: float, lead: str = "", *, sticky_end: bool = False) -> str:
        """`lead` is markup that starts the first line. A paragraph stays with the figure that follows it."""
        if lead and not (nodes and nodes[0].kind == "paragraph"):
            nodes = [Node("paragraph"), *nodes]
        written = []
        for index, node in enumerate(nodes):
            following = nodes[index + 1 : index + 2]
            sticky = _is_figure(following[0]) if following else sticky_end
            if node.kind == "paragraph":
                # A long one would leave too much of its page empty by following.
                sticky = is_title(nodes, index) or (sticky and natural_width(node) <= _STICKY_LINES * room)
                line = f"#par[{lead * (index == 0)}{self.inline(node.children, room)}]"
                written.append(f"#block(sticky:true)[{line}]" if sticky else line)
            else:
                written.append(self._block(node, room))
        return "".join(written)

    def _block(self, node: Node, room: float) -> str:
        match node.kind:
            case "display_math":
                return f"#align(center)[{self._formula(node.text)}]"
            case "table":
                return self._table(node, room)
            case "heading":
                return f"#heading(level:{node.number + 1})[{self.inline(node.children, room)}]"
            case "bullet_list" | "ordered_list":
                items = ",".join(f"[{self.blocks(item.children, room - 20)}]" for item in node.children)
                return (
                    f"#list({items})" if node.kind == "bullet_list" else f"#enum(start:{node.number},{items})"
                )
            case "quote":
                return f"#note[{self.blocks(node.children, room - 15)}]"
            case "code_block":
                return f"#note(raw(block:true,{self.literal(node.text)}))"
            case _:
                return "#line(length:100%,stroke:0.5pt)"

    def _table(self, table: Node, room: float) -> str:
        cells = placed_cells(table)
        if not cells:
            return ""
        widths = column_widths(cells, room)
        written = [
            f"table.cell(x:{at.column},y:{at.row},colspan:{at.columns},rowspan:{at.rows},"
            f"align:horizon+{'left' if at.is_prose(widths) else 'center'})"
            f"[{self.inline(at.cell.children, at.inner_width(widths))}]"
            for at in cells
        ]
        columns = "".join(f"{width:.1f}pt," for width in widths)
        breakable = "true" if len(table.children) > KEPT_ROWS else "false"
        return f"#block(breakable:{breakable},table(columns:({columns}),{','.join(written)}))"

    def inline(self, nodes: Iterable[Node], room: float) -> str:
        return "".join(self._inline(node, room) for node in nodes)

    def _inline(self, node: Node, room: float) -> str:
        match node.kind:
            case "text":
                text = self.literal(with_room_to_answer(node.text.replace("\t", "　")))
                # Chinese fonts draw quotation marks a full character wide.
                return f"#english({text});" if _ENGLISH.fullmatch(node.text[:300]) else f"#{text};"
            case "math":
                return self._formula(node.text)
            case "picture":
                return self._picture(node, room)
            case "blank":
                return "#blank;"
            case "break":
                return "#linebreak();"
            case "code":
                return f"#raw({self.literal(node.text)});"
            case "dots" if all(child.kind == "text" for child in node.children):
                letters = "".join(child.text for child in node.children)
                return "".join(f"#dotted({self.literal(letter)});" for letter in letters)
            case "link":
                return self.inline(node.children, room)
            case _:
                return f"#{_STYLES.get(node.kind, 'underline')}[{self.inline(node.children, room)}];"

    def _formula(self, latex: str) -> str:
        if latex in self.refused:
            self.supplies.refuse_formula(latex, "the typesetter cannot set it")
        elif part := self.supplies.formula(latex):
            self._notice(latex)
            self.formulas[latex] = f"$display({typst_maths(part)})$"
            return self.formulas[latex]
        return f"#{self.literal(f'${latex}$')};"

    def _picture(self, node: Node, room: float) -> str:
        figure = self.supplies.figure(node, room)
        if figure is None:
            return f"#{self.literal(MISSING_PICTURE)};"
        name = f"{hashlib.sha256(figure.data).hexdigest()}.{figure.suffix}"
        self.files[name] = figure.data
        drop = figure.height / 2 - TEXT_SIZE * 0.3 if figure.height <= _IN_LINE_HEIGHT else 0
        return f"#picture({string('/' + name)},{figure.width:.1f}pt,{figure.height:.1f}pt,{drop:.1f}pt);"


def _is_figure(node: Node) -> bool:
    return node.kind == "table" or any(child.kind == "picture" for child in node.children)
