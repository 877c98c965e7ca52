"""From contrast to expected error, and the shape filter that adapts to it."""
