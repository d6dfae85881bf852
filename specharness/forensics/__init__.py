"""Questions about what happened, answered from a verified `history` of a run.

Nothing here needs a private key or a workspace, writes to the ledger, or executes what it holds.
"""
