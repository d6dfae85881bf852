"""Measure a real agent: each task is worked raw and governed, and a held-out verifier judges both.

`trials` runs one agent on one task, `concealment` hides the verifier from it, and `comparison`
turns the pairs into figures.
"""
