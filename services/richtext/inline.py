"""What may stand inside a line: markdown-it rules, and the nesting of their tokens into nodes."""

import re
from collections.abc import Iterable

from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from services.richtext.tree import Kind, Node

_LATEX = r"(?:\\.|[^$\\])++"
FORMULA = re.compile(rf"\$\$({_LATEX})\$\$|\$({_LATEX})\$")
_POINTS = r"(\d{1,5}(?:\.\d{1,20})?)"
PICTURE = re.compile(rf'!\[([^\[\]]{{0,200}})\]\(asset:([0-9a-f]{{64}})(?: +"{_POINTS}x{_POINTS}")?\)')
RULED = re.compile(r"_{3,}")
_NEEDS_PARSER = re.compile(r"[\n\r\0]|\$\$")
_MARK = re.compile(r"[$\\<&*_!]")
TAG = re.compile(r"<(/?)(u|sup|sub|b|i|em)>|<br ?/?>", re.IGNORECASE)

_TAG_STYLES: dict[str, Kind] = {
    "u": "underline",
    "sup": "sup",
    "sub": "sub",
    "b": "bold",
    "i": "italic",
    "em": "dots",
}
_MARKDOWN_STYLES: dict[str, Kind] = {"strong": "bold", "em": "italic", "s": "strike", "a": "link"}
# Deeper marks stay text, so that whoever walks the tree may recurse.
_MAX_DEPTH = 16


def match_formula(text: str, position: int) -> re.Match[str] | None:
    """The formula that starts here. Two prices (`$5 or $6`) are not one."""
    found = FORMULA.match(text, position)
    if found is None:
        return None
    latex = found[1] or found[2]
    prices = latex[0].isdigit() and latex[-1] == " " and text[found.end() : found.end() + 1].isdigit()
    return None if prices or latex.isspace() else found


def trim_latex(latex: str) -> str:
    """Drop outer spaces, but not the one that completes a final `\\ `."""
    trimmed = latex.strip()
    backslashes = len(trimmed) - len(trimmed.rstrip("\\"))
    return trimmed + " " * (backslashes % 2)


def simple_line(text: str) -> list[Node] | None:
    """The nodes of one line of words and `$…$`, as most questions are; None if it needs the parser."""
    if _NEEDS_PARSER.search(text):
        return None
    line, nodes, position = text.strip(" \t"), [], 0
    while mark := _MARK.search(line, position):
        formula = match_formula(line, mark.start())
        if formula is None:
            return None
        nodes += [Node("text", line[position : mark.start()]), Node("math", trim_latex(formula[2]))]
        position = formula.end()
    return [node for node in (*nodes, Node("text", line[position:])) if node.text]


def leaf_rule(state: StateInline, silent: bool) -> bool:
    """Formulas, pictures, blanks and the few HTML tags that mean something."""
    source, at = state.src, state.pos
    node = None
    if found := match_formula(source, at):
        node = Node("math", trim_latex(found[1] or found[2]))
    elif found := PICTURE.match(source, at):
        size = (float(found[3]), float(found[4])) if found[3] else None
        node = Node("picture", found[1], target=found[2], size=size if size and all(size) else None)
    elif found := RULED.match(source, at):
        node = Node("blank")
    elif (found := TAG.match(source, at)) and not found[2]:
        node = Node("break")
    if found is None or found.end() > state.posMax:
        return False
    if not silent:
        token = state.push("leaf" if node else "tag", "", 0)
        token.markup = found[0]
        token.meta = {"node": node} if node else {"name": found[2].lower(), "closes": bool(found[1])}
    state.pos = found.end()
    return True


def stars_rule(state: StateInline, silent: bool) -> bool:
    """`**` pairs up wherever it stands: Markdown's own rule wants spaces, which Chinese does not have."""
    if not state.src.startswith("**", state.pos):
        return False
    run = state.pos
    while run < state.posMax and state.src[run] == "*":
        run += 1
    if not silent and run - state.pos == 2:
        state.push("stars", "", 0).markup = "**"
    elif not silent:
        state.pending += state.src[state.pos : run]
    state.pos = run
    return True


class _Nesting:
    """Pairs opening and closing marks. One without a partner stays visible, as typed."""

    def __init__(self) -> None:
        self.line = Node("paragraph")
        self.opened: list[tuple[str, str, Node]] = []

    def add(self, node: Node) -> None:
        siblings = (self.opened[-1][2] if self.opened else self.line).children
        if node.kind == "text" and siblings and siblings[-1].kind == "text":
            siblings[-1].text += node.text
        elif node.kind != "text" or node.text:
            siblings.append(node)

    def is_open(self, name: str) -> bool:
        return any(name == other for other, _, _ in self.opened)

    def open(self, name: str, markup: str, node: Node) -> None:
        if len(self.opened) < _MAX_DEPTH:
            self.opened.append((name, markup, node))
        else:
            self.add(Node("text", markup))

    def close(self, name: str, markup: str) -> None:
        if not self.is_open(name):
            self.add(Node("text", markup))
            return
        while self.opened[-1][0] != name:
            self._abandon()
        self.add(self.opened.pop()[2])

    def finish(self) -> list[Node]:
        while self.opened:
            self._abandon()
        return self.line.children

    def _abandon(self) -> None:
        _, markup, node = self.opened.pop()
        for child in [Node("text", markup), *node.children]:
            self.add(child)


def inline_nodes(tokens: Iterable[Token]) -> list[Node]:
    nesting = _Nesting()
    for token in tokens:
        if token.type == "leaf":
            nesting.add(token.meta["node"])
        elif token.type == "tag" and token.meta["closes"]:
            nesting.close(f"<{token.meta['name']}>", token.markup)
        elif token.type == "tag":
            nesting.open(f"<{token.meta['name']}>", token.markup, Node(_TAG_STYLES[token.meta["name"]]))
        elif token.type == "stars" and nesting.is_open("**"):
            nesting.close("**", "**")
        elif token.type == "stars":
            nesting.open("**", "**", Node("bold"))
        elif token.nesting == 1:
            style = Node(_MARKDOWN_STYLES[token.tag], target=str(token.attrs.get("href", "")))
            nesting.open(token.tag, token.markup, style)
        elif token.nesting == -1:
            nesting.close(token.tag, token.markup)
        else:
            nesting.add(Node("code" if token.type == "code_inline" else "text", token.content))
    return nesting.finish()
