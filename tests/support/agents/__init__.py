"""Real coding agents at pinned versions, driven offline by a scripted model."""
