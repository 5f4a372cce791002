"""Rich text as HTML for the pages. Formulas are left as LaTeX in `.math` elements for KaTeX to draw."""

from html import escape

import nh3

from services.richtext.blocks import parse
from services.richtext.tree import Kind, Node

_ELEMENTS: dict[Kind, str] = {
    "paragraph": "p",
    "row": "tr",
    "bold": "b",
    "italic": "i",
    "underline": "u",
    "dots": "em",
    "sup": "sup",
    "sub": "sub",
    "bullet_list": "ul",
    "item": "li",
    "quote": "blockquote",
    "strike": "s",
}
_TEMPLATES: dict[Kind, str] = {
    "document": "{inner}",
    "text": "{text}",
    "math": '<span class="math">{text}</span>',
    "display_math": '<div class="math display">{text}</div>',
    "blank": '<span class="blank">______</span>',
    "break": "<br>",
    "table": '<div class="scroll"><table>{inner}</table></div>',
    "heading": "<h{number}>{inner}</h{number}>",
    "ordered_list": '<ol start="{number}">{inner}</ol>',
    "rule": "<hr>",
    "code": "<code>{text}</code>",
    "code_block": "<pre><code>{text}</code></pre>",
    "link": '<a href="{target}">{inner}</a>',
    **{kind: f"<{name}>{{inner}}</{name}>" for kind, name in _ELEMENTS.items()},
}

# Everything is escaped as it is written. The sanitiser is a second wall, and vets the addresses of links.
_SANITISER = nh3.Cleaner(
    tags={*_ELEMENTS.values(), *(f"h{level}" for level in range(1, 7))}
    | {"span", "div", "br", "table", "tbody", "td", "th", "ol", "hr", "code", "pre", "a", "img"},
    attributes={
        "a": {"href"},
        "img": {"src", "alt", "width", "height"},
        "ol": {"start"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    },
    allowed_classes={"span": {"math", "blank"}, "div": {"math", "display", "scroll"}},
    url_schemes={"http", "https", "mailto"},
)
_PIXELS_PER_POINT = 4 / 3


def to_html(text: str, prose: bool = False) -> str:
    """Safe HTML, to be put inside an element of class `rich`."""
    return _SANITISER.clean(_render(parse(text, prose)))


def _render(node: Node) -> str:
    if node.kind == "picture":
        return _picture(node)
    inner = "".join(map(_render, node.children))
    if node.kind == "cell":
        return _cell(node, inner)
    return _TEMPLATES[node.kind].format(
        inner=inner, text=escape(node.text), number=node.number, target=escape(node.target)
    )


def _picture(node: Node) -> str:
    size = ""
    if node.size:
        width, height = (max(1, round(points * _PIXELS_PER_POINT)) for points in node.size)
        size = f' width="{width}" height="{height}"'
    return f'<img src="/files/{node.target}" alt="{escape(node.text or "图")}"{size}>'


def _cell(node: Node, inner: str) -> str:
    name = "th" if node.header else "td"
    spans = {"colspan": node.colspan, "rowspan": node.rowspan}
    attributes = "".join(f' {key}="{span}"' for key, span in spans.items() if span > 1)
    return f"<{name}{attributes}>{inner}</{name}>"
