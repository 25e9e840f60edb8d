"""What every step of reading a file needs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec

from rfselect.data.description import Provenance
from rfselect.data.options import Limits, ReadOptions
from rfselect.errors import InputError, suggestion


@dataclass(frozen=True)
class Context:
    options: ReadOptions
    limits: Limits
    notes: Provenance = field(default_factory=Provenance)


def quoted(text: str) -> str:
    """A file's text, cut to fit in a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def position_of(name: str, names: Sequence[str], option: str) -> int:
    """Where the column that `option` names stands."""
    if name not in names:
        raise InputError(
            f"{option}: the file has no column named {quoted(name)}.{suggestion(name, names)}",
            "unknown_column",
        )
    return names.index(name)


def require_extra(extra: str, library: str) -> None:
    if not find_spec(library):
        raise InputError(f"This format needs {library}: pip install 'rfselect[{extra}]'", "missing_extra")


@contextmanager
def library_failures(kind: str) -> Iterator[None]:
    """Report whatever a third-party reader raises on a damaged file as bad input."""
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        raise InputError(
            f"The file begins like {kind} but cannot be read ({quoted(str(error))}). "
            "It may be damaged or cut short: save or copy it again.",
            "damaged_file",
        ) from error
