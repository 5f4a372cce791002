"""Pairs plain brackets, so that they grow with what they hold and (-2)² squares all of (-2)."""

from dataclasses import replace

from services.printing.parts import Part, row_of

_CLOSERS = {"(": ")]", "[": ")]", "{": "}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉"}  # an interval may be [0, 1)


def paired(parts: list[Part]) -> list[Part]:
    done: list[Part] = []
    opened: list[int] = []
    for part in parts:
        if opened and _sign(part) and _sign(part) in _CLOSERS[done[opened[-1]].text]:
            start = opened.pop()
            done[start:] = [_enclosed(done[start], _bars_paired(done[start + 1 :]), part)]
            continue
        if part.kind == "operator" and part.text in _CLOSERS:
            opened.append(len(done))
        done.append(part)
    return _bars_paired(done)


def _bars_paired(parts: list[Part]) -> list[Part]:
    """Only an even number can be absolute values: an odd one out means "such that" or "divides"."""
    bars = [index for index, part in enumerate(parts) if _sign(part) == "|"]
    pairs = list(zip(bars[::2], bars[1::2], strict=False))
    if len(bars) % 2 or any(end == start + 1 or parts[start].kind == "scripts" for start, end in pairs):
        return parts
    for start, end in reversed(pairs):
        parts[start : end + 1] = [_enclosed(parts[start], parts[start + 1 : end], parts[end])]
    return parts


def _sign(part: Part) -> str:
    base = part.children[0] if part.kind == "scripts" else part
    return base.text if base.kind in ("operator", "letter") else ""


def _enclosed(opening: Part, body: list[Part], closing: Part) -> Part:
    fenced = Part("fenced", opening.text, (row_of(body),), _sign(closing))
    return replace(closing, children=(fenced, *closing.children[1:])) if closing.kind == "scripts" else fenced
