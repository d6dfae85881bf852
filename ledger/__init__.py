"""What is true and how it is kept.

A command (`commands`) is judged by the pure `rules` against a `view` of its run. The resulting
`events` are hashed and signed (`chain`), appended (`store`) and folded into the view (`evolve`).
`journal` takes those steps in order, and `replay` takes them again to verify a stored run.
"""
