"""What every step of reading a file needs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec

from rfselect.data.description import Provenance
from rfselect.data.options import Limits, ReadOptions
from rfselect.errors import InputError, cited, listing, remedy, suggestion


@dataclass(frozen=True)
class Context:
    options: ReadOptions
    limits: Limits
    notes: Provenance = field(default_factory=Provenance)


def position_of(name: str, names: Sequence[str], option: str) -> int:
    """Where the column that `option` names stands."""
    if name not in names:
        raise InputError(
            f"{option}: the file has no column named {cited(name)}.{suggestion(name, names)}",
            "unknown_column",
        )
    return names.index(name)


def choose_layer(layers: Sequence[str], context: Context, usual: str | None = None) -> str:
    """Which of a file's matrices to read: the one that `layer` names, else the `usual` or the only one."""
    wanted = context.options.layer or (usual if usual in layers or len(layers) != 1 else layers[0])
    if wanted is not None and wanted in layers:
        return wanted
    problem = f"no matrix {cited(wanted)}" if wanted else "several matrices"
    raise InputError(
        f"The file has {problem}. Set layer to one of its own: {listing(layers, 20) or 'it has none'}.",
        "unknown_layer" if wanted else "ambiguous_layer",
        remedy("layer", *layers),
    )


def note_layer(layer: str, layers: Sequence[str], context: Context) -> None:
    context.notes.dialect["layer"] = layer
    context.notes.drop("matrices", [name for name in layers if name != layer], "not the layer that is read")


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
            f"The file begins like {kind} but cannot be read ({cited(str(error))}). "
            "It may be damaged or cut short: save or copy it again.",
            "damaged_file",
        ) from error
