"""What programs rely on: each view's tools, their arguments, result keys and routes.

After a deliberate addition, run `python -m tests.service.snapshot`. A line that the diff removes is a break.
"""

from pathlib import Path

from mcp_server import TOOLSETS, VIEWS
from routers.api import BINDINGS
from routers.desk import DESK, OWN_TOOLS, RUNNERS
from routers.json_schemas import input_schema, output_schema
from routers.routed import routed_operations

FILE = Path(__file__).with_name("interface.txt")


def arguments(schema, prefix=""):
    """Every argument, nested ones too, as (path, schema, required)."""
    for name, shape in schema.get("properties", {}).items():
        yield prefix + name, shape, name in schema.get("required", ())
        yield from arguments(shape, f"{prefix}{name}.")
        yield from arguments(shape.get("items", {}), f"{prefix}{name}[].")


def interface():
    operations = routed_operations() | OWN_TOOLS
    views = TOOLSETS | {DESK: VIEWS[DESK]}
    lines = [f"view {view} {name}" for view, names in views.items() for name in names]
    lines += [f"route {b.op.name} {b.method} {b.path}" for b in BINDINGS]
    for name, op in operations.items():
        for path, shape, required in arguments(input_schema(op)):
            lines.append(f"takes {name} {path} {shape.get('type')}{' required' * required}")
        if name not in RUNNERS:
            lines += [f"gives {name} {key}" for key in output_schema(op).get("properties", ())]
    return "\n".join(sorted(lines)) + "\n"


if __name__ == "__main__":
    FILE.write_text(interface(), encoding="utf-8", newline="\n")
