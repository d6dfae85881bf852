"""Signed statements that travel without the ledger.

A `receipt` exports a completion and `verification` checks one. A `checkpoint` fixes the head of
every run. `attestation` brings in evidence that an outside provider signed, and `rotation`
replaces the signing key. `dependencies` and `checkout` say which files a statement is about.
"""
