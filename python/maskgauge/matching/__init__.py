"""Classes and instances, from arrays: confusion matrices, and matching objects."""
