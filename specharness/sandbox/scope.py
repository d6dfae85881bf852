"""Become a command that cannot reach abstract sockets: `python -I -S scope.py PROGRAM ...`.

Those sockets have no path, so no mount hides them, and the network stays shared. Landlock can
confine them from Linux 6.12 on. On an older kernel the command just runs.
"""

import ctypes
import os
import signal
import sys

_SET_NO_NEW_PRIVILEGES = 38
_CREATE_RULESET, _RESTRICT_SELF = 444, 446
_ABSTRACT_SOCKETS = 1

if __name__ == "__main__":
    libc = ctypes.CDLL(None)
    rules = (ctypes.c_uint64 * 3)(0, 0, _ABSTRACT_SOCKETS)  # Files, network, scopes.
    ruleset = libc.syscall(_CREATE_RULESET, rules, ctypes.c_size_t(ctypes.sizeof(rules)), 0)
    if ruleset >= 0 and not os.stat(sys.argv[1]).st_mode & 0o4000:
        libc.prctl(_SET_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        libc.syscall(_RESTRICT_SELF, ruleset, 0)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(sys.argv[1], sys.argv[1:])
