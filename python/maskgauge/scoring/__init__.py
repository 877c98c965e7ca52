"""Scores of masks that are in memory."""
