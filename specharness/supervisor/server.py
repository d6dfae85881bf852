"""The supervisor's end of the socket. It takes proposals about one run, and nothing else."""

import os
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import LifoQueue

from specharness.connection import Connection
from specharness.hosts.answers import Answer, refuse
from specharness.ledger.actions import Trust
from specharness.supervisor.proposals import answer

MAX_REQUEST_BYTES = 64 << 20
_WORKERS = 8
_READING_SECONDS = 30


class _Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, address: str, connection: Connection, run: str, trust: Trust) -> None:
        super().__init__(address, _Handler)
        self.run, self.trust, self.open = run, trust, True
        # A connection serves one thread at a time. The last one used comes first, being warm.
        self.idle: LifoQueue[Connection] = LifoQueue()
        for _ in range(_WORKERS):
            self.idle.put(Connection(connection.home.path, connection.ledger, connection.actor))


class _Handler(socketserver.StreamRequestHandler):
    timeout = _READING_SECONDS
    server: _Server

    def handle(self) -> None:
        server = self.server
        connection = server.idle.get()
        try:
            with suppress(OSError):  # The agent went away.
                request = self.rfile.read(MAX_REQUEST_BYTES + 1)
                if len(request) > MAX_REQUEST_BYTES:
                    self._send(refuse("the request is larger than 64 MiB"))
                elif server.open:
                    self._send(answer(connection, server.run, server.trust, request))
        finally:
            server.idle.put(connection)

    def _send(self, given: Answer) -> None:
        output, errors = (text.encode(errors="backslashreplace") for text in given[1:])
        self.wfile.write(b"%d %d\n%b%b" % (given.status, len(output), output, errors))


@contextmanager
def serving(address: str, connection: Connection, run: str, trust: Trust) -> Iterator[None]:
    """Answer at the address. At the end, what was begun is finished and the rest is dropped."""
    with _Server(address, connection, run, trust) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            server.open = False
            server.shutdown()
            os.unlink(address)
        for worker in [server.idle.get() for _ in range(_WORKERS)]:
            worker.close()
            server.idle.put(worker)
