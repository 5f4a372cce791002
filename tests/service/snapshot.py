"""What programs rely on: each view's tools, their arguments, result keys and routes.

After a deliberate addition, run `python -m tests.service.snapshot`. A line that the diff removes is a break.
"""

from pathlib import Path

from mcp_server import TOOLSETS
from routers.api import BINDINGS
from routers.json_schemas import input_schema, output_schema
from routers.tools import routed_operations

FILE = Path(__file__).with_name("interface.txt")


def arguments(schema, prefix=""):
    """Every argument, nested ones too, as (path, schema, required)."""
    for name, shape in schema.get("properties", {}).items():
        yield prefix + name, shape, name in schema.get("required", ())
        yield from arguments(shape, f"{prefix}{name}.")
        yield from arguments(shape.get("items", {}), f"{prefix}{name}[].")


def interface():
    operations = routed_operations()
    lines = [f"view {view} {name}" for view, names in TOOLSETS.items() for name in names]
    lines += [f"route {b.op.name} {b.method} {b.path}" for b in BINDINGS]
    for name, op in operations.items():
        for path, shape, required in arguments(input_schema(op)):
            lines.append(f"takes {name} {path} {shape.get('type')}{' required' * required}")
        lines += [f"gives {name} {key}" for key in output_schema(op).get("properties", ())]
    return "\n".join(sorted(lines)) + "\n"


if __name__ == "__main__":
    FILE.write_text(interface(), encoding="utf-8", newline="\n")
