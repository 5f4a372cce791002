"""Areas plug in by adding a module to a package; no list of them is kept by hand."""

import importlib
import pkgutil
from types import ModuleType


def modules_with(attribute: str, package: str) -> list[ModuleType]:
    """The modules directly inside a package that define an attribute, by name."""
    found = pkgutil.iter_modules(importlib.import_module(package).__path__, package + ".")
    modules = [importlib.import_module(entry.name) for entry in found if not entry.ispkg]
    return [module for module in modules if hasattr(module, attribute)]
