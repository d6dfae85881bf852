"""The paper's studies of the mechanism, run on this system. The agents are scripts.

Each study works on `subjects`. `freshness` applies `mutations` to a `pipeline`, and holds the
ledger against an `oracle`. `bypass` tries `attempts`. `ablation` plays `trajectories` to `systems`.
`selection` scores `candidates` on `directions`, each of which has one of the `breaches`.
"""
