"""The kinds of check. Each is the module of its name, and is imported when a spec uses it."""

import pkgutil
from importlib import import_module

from specharness.compiler.check import Check
from specharness.ledger.errors import InputError
from specharness.ledger.rules.planning import suggestion


def kinds() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]


def kind(name: str) -> type[Check]:
    if not (name.isidentifier() and name in _KINDS):
        hint = suggestion(name, _KINDS) or f"; the checks are {', '.join(_KINDS)}"
        raise InputError(f"unknown check '{name}'{hint}")
    module = import_module(f"{__name__}.{name}")
    return next(
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Check) and vars(value).get("name") == name
    )


_KINDS = tuple(kinds())
