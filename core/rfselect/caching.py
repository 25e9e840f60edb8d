"""Where compiled kernels and interrupted studies are kept."""

import logging
import os
import uuid
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("RFSELECT_CACHE_DIR") or user_cache_path("rfselect"))


class CompilingNotice(logging.Filter):
    """For the logger `rfselect`: one plain message, in place of a line for each kernel that is compiled."""

    was_given = False

    def filter(self, record: logging.LogRecord) -> bool:
        if record.module != "kernel_cache":
            return True
        record.msg, record.args = "Compiling the numerical code for this kind of data. This happens once.", ()
        is_first, self.was_given = not self.was_given, True
        return is_first


def keep(path: Path, content: bytes) -> None:
    """Write the whole file or nothing. A cache that is full or read-only only costs time."""
    draft = path.with_name(f"draft-{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(path)
    except OSError:
        with suppress(OSError):
            draft.unlink()
