"""A file's SHA-256, computed while the file is parsed, to which it would otherwise add a tenth."""

import hashlib
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

_BYTES_AT_ONCE = 1 << 22  # After each piece, the thread has to wait for the interpreter's lock.


@contextmanager
def hashing(path: Path) -> Iterator[Future[str]]:
    """Take the result inside the block. Leaving it, as a refusal does, abandons the work."""
    abandoned = threading.Event()

    def sha256() -> str:
        digest, piece = hashlib.sha256(), memoryview(bytearray(min(_BYTES_AT_ONCE, path.stat().st_size)))
        with path.open("rb") as file:
            while not abandoned.is_set() and (size := file.readinto(piece)):
                digest.update(piece[:size])
        return digest.hexdigest()

    with ThreadPoolExecutor(1) as thread:
        try:
            yield thread.submit(sha256)
        finally:
            abandoned.set()
