"""From what an agent is about to do to a recorded decision.

A `shell` line is parsed (`grammar`) and its `words` are expanded. Its `commands` are freed of their
`wrappers`, and `writers`, `git`, `search` and `patches` tell what they would change. The `effects`
are held against what is `off_limits`, matched to resources (`matching`), and decided (`gate`).
"""
