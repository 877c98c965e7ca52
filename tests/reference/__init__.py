"""Slow, obvious twins of the core, in NumPy and SciPy."""
