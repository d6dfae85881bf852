"""From a spec to a plan.

A `specfile` is cut into `units`. Front ends such as `blocks` turn units into `drafts`, each of
which names one of the `checks`. The `pipeline` keeps those that pass `qualification`.
"""
