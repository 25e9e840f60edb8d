"""Alembic migrations: one tree for Postgres and SQLite."""

HEAD = "0003"
"""The newest revision, named here so that a start with nothing to migrate need not load Alembic."""
