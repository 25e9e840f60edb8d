"""Finished pieces of a benchmark, kept on disk."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


class OutOfTime(Exception):
    pass


class Records:
    def __init__(self, path: Path, seconds: float) -> None:
        self._path, self._end = path, time.monotonic() + seconds
        self._known = json.loads(path.read_text()) if path.exists() else {}

    def get(self, key: str, compute: Callable[..., Any], *arguments: Any) -> Any:
        if key not in self._known:
            if time.monotonic() > self._end:
                raise OutOfTime
            self._known[key] = compute(*arguments)
            self._path.write_text(json.dumps(self._known))
        return self._known[key]
