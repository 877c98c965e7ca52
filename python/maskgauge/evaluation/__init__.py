"""Scoring whole data sets from their files."""
