"""The trusted side of `exec` and `run`, and the socket by which an agent reaches it."""
