"""From a spec to a plan.

A `specfile` is cut into `units`. Written `blocks` become `drafts`, each of which names one of the
`checks`. Each `front_end` infers more. The `pipeline` lets an inference block only if it passes
`grounding` and `qualification` and has no `conflicts`.
"""
