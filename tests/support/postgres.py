"""A scratch PostgreSQL server on loopback, started with `initdb` and `pg_ctl`."""

import glob
import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

PASSWORD = "s3cret-hunter2"


def programs():
    """The folder of the server's programs: Debian's newest, else the one on PATH, else None."""
    found = sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb"), key=lambda p: (len(p), p))
    initdb = found[-1] if found else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


class Postgres:
    """A context manager. PostgreSQL refuses to run as root, so root lends it to `nobody`."""

    def __init__(self, **settings):
        self._settings = settings
        self._names = (f"ledger{number}" for number in itertools.count())
        self._as = {}

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="specharness-postgres-"))
        try:
            self._create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def url(self, database="postgres", user="owner", password=PASSWORD):
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/{database}"

    def database(self):
        """The URL of a new, empty database."""
        name = next(self._names)
        self.execute(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)

    def execute(self, url, statement):
        import psycopg

        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--pgdata=data", "--log=log")

    def stop(self, mode="fast"):
        """`immediate` is a crash: the next start recovers from the write-ahead log."""
        self._run("pg_ctl", "stop", "--wait", "--pgdata=data", f"--mode={mode}")

    def _create(self):
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self._as = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (self.folder, self.folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        login = ("--username=owner", "--pwfile=password", "--auth=scram-sha-256")
        self._run("initdb", "--pgdata=data", "--no-sync", "--locale=C", "--encoding=UTF8", *login)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        place = {"listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": ""}
        with open(self.folder / "data/postgresql.conf", "a") as file:
            file.writelines(f"{k} = '{v}'\n" for k, v in (place | self._settings).items())

    def _run(self, program, *arguments):
        done = subprocess.run(
            [programs() / program, *arguments],
            cwd=self.folder,
            env={"PATH": os.defpath, "LC_ALL": "C"},
            capture_output=True,
            text=True,
            timeout=120,
            **self._as,
        )
        log = self.folder / "log"
        assert done.returncode == 0, done.stderr + (log.read_text() if log.exists() else "")
