"""Columns as ranks, what can be counted from them, and their shadows."""
