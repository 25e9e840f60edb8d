"""Row locks, and the one order in which every transaction takes them. That order rules out deadlocks.

Postgres also locks rows unasked: a write may take `FOR KEY SHARE` on each row that its foreign keys name, at
any point in the order. So every lock that we ask for is `FOR NO KEY UPDATE`, which never conflicts with that
one. Only deleting does, and a row is deleted only once all the rows that refer to it are locked.
"""

from typing import TypeVar

from sqlalchemy import Select

Query = TypeVar("Query", bound=Select)  # type: ignore[type-arg]

ORDER = ("workers", "datasets", "chunks", "jobs", "parts", "stages", "callbacks", "users", "projects", "keys")
"""Several rows of one table are locked only under their parent's lock, in order of id, or without waiting."""


def locking(query: Query, skip_locked: bool = False) -> Query:
    return query.with_for_update(key_share=True, skip_locked=skip_locked)
