"""The trusted side: what an agent may not read, and what it may not rewrite."""

import os
import sys
import sysconfig
from collections.abc import Mapping
from urllib.parse import parse_qs, unquote, urlsplit

import specharness
from specharness.connection import Connection
from specharness.ledger.locations import is_url
from specharness.sandbox.layout import Layout, outermost, within

_SETTINGS = ("SPECHARNESS_HOME", "SPECHARNESS_LEDGER")
_DATABASE_LOGIN = ("PGPASSWORD", "PGPASSFILE", "PGSERVICEFILE", "PGSSLKEY")


def secrets(connection: Connection) -> tuple[str, ...]:
    """The state folder, the ledger, and the files that could log in to a database that holds it."""
    if is_url(connection.ledger):
        files = ["~/.pgpass", "~/.pg_service.conf", "~/.postgresql/postgresql.key"]
        files += [os.environ[name] for name in _DATABASE_LOGIN[1:] if os.environ.get(name)]
    else:
        files = [connection.ledger + suffix for suffix in ("", "-wal", "-shm", ".lock")]
    real = (os.path.realpath(os.path.expanduser(path)) for path in files)
    return outermost([str(connection.home.path), *real])


def without_secrets(connection: Connection, variables: Mapping[str, str]) -> dict[str, str]:
    """The variables, less those that lead to the ledger or hold its password."""
    dropped = _SETTINGS + (_DATABASE_LOGIN if is_url(connection.ledger) else ())
    passwords = _passwords(connection.ledger) if is_url(connection.ledger) else set()

    def tells(value: str) -> bool:
        return any(value == p or f":{p}@" in value or f"password={p}" in value for p in passwords)

    return {k: v for k, v in variables.items() if k not in dropped and not tells(unquote(v))}


def with_own_code(layout: Layout) -> Layout:
    """Also protect this installation: code put there would run outside, with the key in reach.

    For the same reason this process stops importing from any other folder that is writable.
    """
    package = os.path.dirname(specharness.__file__)
    parts = [os.path.join(package, name) for name in ("", "ledger", "projections", "compiler")]
    libraries = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    found = [sys.prefix, sys.base_prefix, *libraries, *parts]
    found += [path for path in sys.path if path.endswith("-packages")]
    own = [os.path.realpath(path) for path in found if os.path.exists(path)]
    exposed = [
        path for path in own if within(path, layout.writable) and path not in layout.writable
    ]
    sys.path[:] = [
        entry
        for entry in sys.path
        if within(real := os.path.realpath(entry), exposed)
        or not within(real, layout.writable)
        or within(os.path.realpath(package), [real])
    ]
    protected = outermost([*exposed, *layout.protected])
    reopened = tuple(
        folder
        for folder in layout.reopened
        if not (within(folder, exposed) or any(within(path, [folder]) for path in exposed))
    )
    return layout._replace(protected=protected, reopened=reopened, needed=(*layout.needed, *own))


def _passwords(url: str) -> set[str]:
    parts = urlsplit(url)
    found = {unquote(parts.password or ""), *parse_qs(parts.query).get("password", ())}
    return (found | {os.environ.get("PGPASSWORD", "")}) - {""}
