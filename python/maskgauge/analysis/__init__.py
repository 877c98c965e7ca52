"""Comparison, statistics, gates and tuning."""
