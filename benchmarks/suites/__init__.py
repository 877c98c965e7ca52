"""The asv suites: time and peak memory, without peers."""
