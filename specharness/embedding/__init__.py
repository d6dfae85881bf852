"""The ledger as a program's state store, with no workspace, spec file or subprocess.

A `ledger` starts a `run` from `requirement`s. The program reports its `resources`, a `validator`
or a provider gives `evidence`, and every change is a `batch`. An `agent` can only propose.
"""
