"""What rfselect raises, and how it warns."""

import difflib
import inspect
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from rfselect.wording import quoted

_MOST_FINDINGS = 10


class Remedy(BaseModel, frozen=True, use_attribute_docstrings=True):
    """A change to the request that may mend an error."""

    field: str
    """A reading option, or a job's field such as `task` or `outcome.event_value`."""
    values: list[str]
    """Set the field to one of these or, if it is a list, add one. Empty where only the user can tell."""


def remedy(field: str, *values: object) -> Remedy:
    return Remedy(field=field, values=[text for text in map(str, values[:20]) if len(text) <= 200])


class InputError(ValueError):
    """The data or the request cannot be analysed. The message says what is wrong and how to mend it."""

    def __init__(self, detail: str, code: str = "invalid_input", *remedies: Remedy) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code
        self.remedies = list(remedies)

    def __reduce__(self) -> tuple[type["InputError"], tuple[object, ...]]:
        return type(self), (self.detail, self.code, *self.remedies)


class LimitError(InputError):
    """The input is past a stated limit of size."""


class Cancelled(Exception):
    """Raised by a progress hook to stop the computation."""


class Notice(BaseModel, frozen=True, use_attribute_docstrings=True):
    """A warning: a stable `code` for programs and a `detail` for people."""

    code: str
    """Stable, for programs."""
    detail: str
    """For people."""


class Failure(Notice, frozen=True):
    """Why a dataset or a job failed."""

    remedies: list[Remedy] = []
    """Changes that may mend it."""


class RfselectWarning(UserWarning):
    """A `Notice` as a Python warning."""

    def __init__(self, detail: str, code: str = "notice") -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code


def warn(notices: Iterable[Notice]) -> None:
    """Issue each as a Python warning, from the line that called rfselect."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "rfselect":
        frame, level = frame.f_back, level + 1
    for notice in notices:
        warnings.warn(RfselectWarning(notice.detail, notice.code), stacklevel=level)


def each_field_once(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook` for `json`, which would silently keep the last of a field's values."""
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if fields.setdefault(name, value) != value:
            raise ValueError(f"{listing([name])} is given twice, with different values")
    return fields


def invalid_spec(error: ValidationError) -> InputError:
    return InputError(summary_of(error.errors()), "invalid_spec")


def summary_of(items: Sequence[Mapping[str, Any]]) -> str:
    """The first of Pydantic's findings as one message, each behind the path of its field."""
    findings = []
    for item in items[:_MOST_FINDINGS]:
        path, fault = ".".join(map(str, item["loc"])), item["msg"].removeprefix("Value error, ")
        findings.append(": ".join(_cut_short(text) for text in (path, fault) if text))
    if len(items) > _MOST_FINDINGS:
        findings.append(f"and {len(items) - _MOST_FINDINGS:,} more")
    return "; ".join(findings)


def _cut_short(text: str) -> str:
    return text if len(text) <= 600 else f"{text[:200]}…{text[-300:]}"


def cited(text: str, most: int = 100) -> str:
    """`quoted` for a message, with marks that can be pasted into a command."""
    return quoted(text, most, '""' if "'" in text else "''")


def listing(names: Sequence[object], most: int = 5) -> str:
    """The first few of `names`, quoted, for a message."""
    shown = ", ".join(cited(str(name)) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence naming the known name nearest to a mistyped one, or nothing."""
    by_lower = {other.lower(): other for other in known}
    # difflib is slow on long names and on a million of them.
    alike = [other for other in by_lower if other[:1] == name[:1].lower()][:20_000] if len(name) < 100 else []
    nearest = difflib.get_close_matches(name.lower(), alike, n=1)
    return f" Did you mean {by_lower[nearest[0]]!r}?" if nearest else ""
