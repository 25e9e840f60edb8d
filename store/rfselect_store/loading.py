"""Making very many objects at once, without the garbage collector's searching them again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading() -> Iterator[None]:
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def loading_for_good() -> Iterator[None]:
    """For imports, whose objects never need searching."""
    with loading():
        yield
        gc.freeze()
