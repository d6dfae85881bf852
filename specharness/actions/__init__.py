"""From what an agent is about to do to a recorded decision.

A `shell` line is parsed and its `words` are expanded. Each command is freed of its `wrappers`, and
`writers`, `git`, `search` and `patches` tell what it would change. Those `effects` are held against
what is `off_limits`, matched to the plan's resources (`matching`), and put to the rules (`gate`).
"""
