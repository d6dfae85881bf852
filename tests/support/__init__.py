"""What tests share: scratch projects, spec text, and the reason to skip."""
