"""What the source imports is declared, and what it defines is listed."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from routers.api import BINDINGS
from routers.pages.site import AREAS
from storage.schema import MODELS

ROOT = Path(__file__).parents[2]
CONFIG = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
SHIPPED = CONFIG["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
OURS = {Path(place).stem for place in SHIPPED} - {"alembic"} | {"tests", "benchmarks", "docs"}


def files(*places):
    return [
        file
        for place in places
        for file in ([ROOT / place] if place.endswith(".py") else (ROOT / place).rglob("*.py"))
    ]


def imported(*places):
    names = set()
    for node in (node for file in files(*places) for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names.add(node.module)
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names - OURS


def undeclared(modules, requirements):
    def plain(name):
        return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-").removesuffix("-binary")

    declared, providers = set(map(plain, requirements)), packages_distributions()
    return {
        module for module in modules if declared.isdisjoint(map(plain, [module, *providers.get(module, [])]))
    }


def modules_holding(package, text):
    holding = (file for file in files(package) if re.search(text, file.read_text("utf-8"), re.MULTILINE))
    return {".".join(file.relative_to(ROOT).with_suffix("").parts) for file in holding}


def test_every_imported_package_is_declared():
    needed, extras = CONFIG["project"]["dependencies"], CONFIG["project"]["optional-dependencies"]
    needed = needed + extras["scan"]
    assert undeclared(imported(*SHIPPED), needed) == set()
    assert undeclared(imported("tests", "docs"), needed + extras["dev"]) == set()
    assert undeclared(imported("benchmarks"), needed + extras["dev"] + extras["benchmarks"]) == set()


def test_every_module_of_tables_pages_or_routes_is_listed():
    assert modules_holding("storage", r"^    __tablename__") == {module.__name__ for module in MODELS}
    assert modules_holding("routers/pages", r"^router = ") == {module.__name__ for module in AREAS}
    for name in modules_holding("routers", r"^router = table"):
        assert all(binding in BINDINGS for binding in sys.modules[name].router)
