"""Observing a workspace: from the names of resources to their versions, and running validators.

`observer` is the way in. It finds `paths`, matches `patterns` in the `tree` less the `ignores`,
gives `files` their versions, and adds the `toolchain`. A check is evaluated at a `site`.
"""
