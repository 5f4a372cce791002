"""A formula as typed text that parses back to the same value."""

from services.maths.notation.tree import Node

_BINDING = {"or": 0, "and": 1, "not": 2, "relation": 3, "sum": 4, "product": 5, "fraction": 5, "power": 6}
_TIGHTEST = 7


def source(node: Node) -> str:
    if node.kind == "group":
        return f"({source(node.bare())})"
    binding = _BINDING["relation"] if node.kind == "call" else _BINDING.get(node.kind, _TIGHTEST)
    parts = [_operand(child, binding) for child in node.args]
    match node.kind:
        case "number" | "name":
            return f"({node.text})" if "/" in node.text else node.text
        case "pi" | "dots":
            return "pi" if node.kind == "pi" else "…"
        case "call":
            return f"{node.text}({', '.join(parts)})"
        case "percent" | "degrees":
            return parts[0] + ("%" if node.kind == "percent" else "°")
        case "mixed":
            return "({}+{}/{})".format(*parts)
        case "not":
            return f"not {parts[0]}"
        case "relation":
            return "".join(map("{}{}".format, parts, (*node.marks, "")))
        case "sum" | "product":
            return "".join((mark or "*") + part for mark, part in zip(node.marks, parts, strict=True)).lstrip(
                "+*"
            )
    return {"fraction": "/", "power": "^"}.get(node.kind, f" {node.kind} ").join(parts)


def _operand(node: Node, binding: int) -> str:
    suffixed = node.kind in ("percent", "degrees") and binding >= _BINDING["power"]
    loose = suffixed or (node.kind in _BINDING and _BINDING[node.kind] <= binding)
    return f"({source(node)})" if loose else source(node)
