"""Panels: a few variables that predict the outcome, their honest performance, and a model to keep."""
