"""Finding sequences and frames, and pairing them by name."""
