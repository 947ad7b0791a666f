"""Finds every kind of derived record. A task's folder lists its own as `KINDS` in a module named `derived`."""

import importlib
import pkgutil
from functools import cache
from importlib.util import find_spec

from engine import casework
from engine.store.derived import Kinds


@cache
def every_kind() -> Kinds:
    folders = (module.name for module in pkgutil.iter_modules(casework.__path__) if module.ispkg)
    modules = (f"{casework.__name__}.{folder}.derived" for folder in folders)
    return {kind.name: kind for name in modules if find_spec(name) for kind in importlib.import_module(name).KINDS}
