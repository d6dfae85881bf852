"""The state folder: the signing key, this machine's identity, the default ledger, projections."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from blake3 import blake3

from specharness.ledger.errors import InputError, LedgerError
from specharness.ledger.keys import Key


class Home:
    """Nothing in it is created until a run is started or the key is asked for."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        if not (path := path or os.environ.get("SPECHARNESS_HOME")):
            from platformdirs import user_state_dir

            path = user_state_dir("specharness")
        self.path = Path(path).expanduser().resolve()
        self.ledger = self.path / "ledger.db"
        self.projections = self.path / "projections"
        self.key_file = self.path / "key.pem"

    def create(self) -> None:
        self._once("identity", lambda: os.urandom(32).hex().encode())
        self._once(self.key_file.name, lambda: Key.generate("").to_pem())

    @property
    def exists(self) -> bool:
        return os.path.exists(self.path / "identity")

    def key(self) -> Key:
        return self._key(self.key_file)

    def retired_keys(self) -> dict[str, Key]:
        """The keys that rotation replaced, by their public halves."""
        keys = map(self._key, sorted(self.path.glob("retired-*.pem")))
        return {key.public: key for key in keys}

    def replace_key(self) -> Key:
        """The old key is kept first: an open run in some ledger may still answer to it alone."""
        self.create()
        old = self.key()
        self._once(f"retired-{old.public[-16:]}.pem", old.to_pem)
        self._once("next.pem", lambda: Key.generate("").to_pem())
        os.replace(self.path / "next.pem", self.key_file)
        self._sync()
        return self.key()

    @cached_property
    def secret(self) -> bytes:
        """Keys the digests of variables, which could otherwise be guessed from a ledger."""
        return blake3(self._read(self.path / "identity").strip()).digest()

    @property
    def machine(self) -> str:
        """Tells this state folder from all others that share a ledger. It outlives a key."""
        return blake3(b"machine", key=self.secret).hexdigest(8)

    def _key(self, file: Path) -> Key:
        try:
            return Key.from_pem(self._read(file), f"{user()}@{os.uname().nodename}")
        except InputError as error:
            raise LedgerError(f"{file}: {error}") from error

    def _sync(self) -> None:
        folder = os.open(self.path, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)

    def _read(self, path: Path) -> bytes:
        try:
            return path.read_bytes()
        except OSError as error:
            raise LedgerError(f"{path}: {error.strerror}") from error

    def _once(self, name: str, content: Callable[[], bytes]) -> None:
        """Of several processes that come first, one wins, and none sees a part of the file."""
        from contextlib import suppress
        from tempfile import NamedTemporaryFile

        if os.path.exists(self.path / name):
            return
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=self.path) as file, suppress(FileExistsError):
                file.write(content())
                file.flush()
                os.fsync(file.fileno())
                os.link(file.name, self.path / name)
            self._sync()
        except OSError as error:
            raise LedgerError(f"{self.path}: cannot keep state here: {error.strerror}") from error


def user() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"
