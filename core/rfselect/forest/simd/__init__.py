"""Vectors of candidate variables, and the sorting and transposing that are done on them."""
