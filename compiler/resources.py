"""The names of a workspace's resources. They are stored in plans, so they are part of the format.

A name that is none of these belongs to an embedding program, which reports its versions itself.
"""

from specharness.ledger.errors import InputError

WORKSPACE = "workspace"
"""Every file that is not ignored, less the outputs of all obligations."""
RUNNERS = "runners"
"""The files that configure the usual test runners and build tools."""
PACKAGES = "packages"
"""The lists of packages installed in the workspace and in the active virtual environment."""

PATH = "path:"
PROGRAM = "program:"
VARIABLE = "env:"


def path_resource(pattern: str) -> str:
    """The files that a path or glob names. `./src/` and `src` are one resource."""
    if not pattern.strip():
        raise InputError("a path or pattern is empty")
    if pattern.startswith("!"):
        raise InputError(f"'{pattern}': a pattern cannot exclude; list what is wanted instead")
    if "\0" in pattern:
        raise InputError("a path or pattern holds a NUL character")
    segments = [segment for segment in pattern.split("/") if segment not in ("", ".")]
    return PATH + (("/" if pattern.startswith("/") else "") + "/".join(segments) or ".")


def variable_resource(name: str) -> str:
    if not (name.isascii() and name.isidentifier()):
        raise InputError(f"`env` lists the names of variables, and '{name}' is not one")
    return VARIABLE + name


def named(prefix: str, resources: tuple[str, ...]) -> list[str]:
    """The patterns, programs or variables among the resources."""
    return [name.removeprefix(prefix) for name in resources if name.startswith(prefix)]
