"""The agent's end of the socket. A hook starts it for every tool call, so it imports no more.

A request is a line of words, parted by NUL, and a body. An answer is a line with the exit status
and the length of the standard output, that output, and the standard error.
"""

import _socket
import os
import sys

VARIABLE = "SPECHARNESS_SOCKET"
INSIDE = "/tmp/.specharness/supervisor"
"""Where a sandbox shows the socket's folder, for programs that were not handed the variable."""
REFUSED = 2


def supervisor_address() -> str:
    """The socket of the `run` or `exec` that this process is under, or nothing."""
    if address := os.environ.get(VARIABLE):
        return address
    usual = f"{INSIDE}/socket"
    # On a mount point alone: outside a sandbox, anybody could make that path.
    shown = os.path.exists(usual) and os.path.ismount(os.path.dirname(INSIDE))
    return usual if shown and not os.environ.get("SPECHARNESS_HOME") else ""


def ask(address: str, request: bytes) -> tuple[int, bytes, bytes]:
    channel = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        channel.connect(address)
        channel.sendall(request)
        channel.shutdown(_socket.SHUT_WR)
        answer = b"".join(iter(lambda: channel.recv(1 << 16), b""))
        head, _, body = answer.partition(b"\n")
        status, length = map(int, head.split())
    except (OSError, ValueError) as error:
        reason = error if isinstance(error, OSError) else "it gave no answer"
        return REFUSED, b"", f"the supervisor of this run cannot be reached: {reason}".encode()
    finally:
        channel.close()
    return status, body[:length], body[length:]


def relay_hook(arguments: list[str]) -> None:
    """Have the supervisor answer this hook, and exit. Returns only if there is no supervisor."""
    if not (address := supervisor_address()) or "--help" in arguments or "-h" in arguments:
        return
    words = os.fsencode("\0".join(["hook", *arguments]).replace("\n", " "))
    status, output, errors = ask(address, words + b"\n" + sys.stdin.buffer.read())
    for stream, text in ((sys.stdout, output), (sys.stderr, errors)):
        stream.buffer.write(text)
        stream.flush()
    os._exit(status)
