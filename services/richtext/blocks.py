"""Parsing: lines become paragraphs, display formulas and tables; in prose also Markdown's other blocks."""

from functools import cache, partial

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from services.richtext.inline import FORMULA, inline_nodes, leaf_rule, simple_line, stars_rule, trim_latex
from services.richtext.spelling import standardise
from services.richtext.tables import html_table, is_row_under, pipe_table, ruler_width
from services.richtext.tree import Kind, Node

_PROSE_RULES = [
    "heading", "list", "blockquote", "fence", "hr", "backticks", "emphasis", "strikethrough", "link",
]  # fmt: skip
_CONTAINERS: dict[str, Kind] = {
    "heading_open": "heading",
    "bullet_list_open": "bullet_list",
    "ordered_list_open": "ordered_list",
    "list_item_open": "item",
    "blockquote_open": "quote",
}
_MAX_FORMULA_LINES = 60


def parse(text: str, prose: bool = False) -> Node:
    """The document tree of `text`. Any string parses: what is not markup is text."""
    text = standardise(text)
    if not prose and (line := simple_line(text)):
        return Node("document", children=[Node("paragraph", children=line)])
    path = [Node("document")]
    for token in _parser(prose).parse(text):
        if token.nesting == 1:
            path.append(_container(token))
            path[-2].children.append(path[-1])
        elif token.nesting == -1:
            path.pop()
        elif token.type == "inline":
            path[-1].children += inline_nodes(token.children or [])
        elif token.type == "fence":
            path[-1].children.append(Node("code_block", token.content))
        elif token.type == "hr" and token.markup.startswith("_"):
            path[-1].children.append(Node("paragraph", children=[Node("blank")]))
        elif token.type == "hr":
            path[-1].children.append(Node("rule"))
        else:
            path[-1].children.append(token.meta["node"])
    return path[0]


def _container(token: Token) -> Node:
    number = token.tag[1] if token.type == "heading_open" else token.attrs.get("start", 1)
    return Node(_CONTAINERS[token.type], number=int(number))


@cache
def _parser(prose: bool) -> MarkdownIt:
    parser = MarkdownIt("zero").enable(["escape", "entity", *(_PROSE_RULES if prose else [])])
    parser.block.ruler.at("paragraph", _line_rule)
    parser.inline.ruler.before("escape", "leaf", leaf_rule)
    if not prose:
        parser.inline.ruler.before("escape", "stars", stars_rule)
    # The rule lists are compiled on first use, which is not safe for two threads at once.
    parser.parse("*warm*")
    return parser


def _line_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    read = partial(_read_inline, state.md)
    line = _line(state, start)
    node, state.line = (
        _display_formula(state, start, end)
        or _pipe_table(state, start, end)
        or (html_table(line, read) or Node("paragraph", children=read(line)), start + 1)
    )
    state.push("block", "", 0).meta = {"node": node}
    return True


def _line(state: StateBlock, index: int) -> str:
    return state.src[state.bMarks[index] + state.tShift[index] : state.eMarks[index]].rstrip(" \t")


def _read_inline(parser: MarkdownIt, text: str) -> list[Node]:
    return inline_nodes(parser.parseInline(text)[0].children or [])


def _display_formula(state: StateBlock, start: int, end: int) -> tuple[Node, int] | None:
    """`$$…$$` with nothing beside it, on one line or over several."""
    source, last = _line(state, start), start
    if not source.startswith("$$"):
        return None
    if "$" not in source[2:]:
        following = range(start + 1, min(end, start + _MAX_FORMULA_LINES))
        last = next((index for index in following if "$" in _line(state, index)), start)
        source = " ".join(_line(state, index) for index in range(start, last + 1))
    found = FORMULA.fullmatch(source)
    if found is None or not (found[1] or "").strip():
        return None
    return Node("display_math", trim_latex(found[1])), last + 1


def _pipe_table(state: StateBlock, start: int, end: int) -> tuple[Node, int] | None:
    header = _line(state, start)
    width = ruler_width(_line(state, start + 1)) if "|" in header and start + 1 < end else 0
    if not width:
        return None
    lines, after = [header], start + 2
    while after < end and is_row_under(header, line := _line(state, after)):
        lines.append(line)
        after += 1
    return pipe_table(lines, width, partial(_read_inline, state.md)), after
