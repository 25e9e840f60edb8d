"""Values as labels, and labels that may be one and the same. Light enough for `spec` to import."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

FEWEST_VALUES_TO_TELL_IDS = 8
_ID_LIKE_SHARE = 0.9


def as_label(value: object) -> str:
    """The name of the level that a value stands for: 1.0 is "1"."""
    return repr(float(value) + 0.0).removesuffix(".0") if isinstance(value, float) else str(value)


def as_cell(value: object) -> str:
    """A typed value as a spreadsheet writes it in a CSV file."""
    return "" if value is None else str(value).upper() if isinstance(value, bool) else as_label(value)


def label_key(label: str) -> str:
    """The same for labels that differ only in case, spacing, letter width or a final period."""
    return "".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")


def similar_labels(labels: Iterable[str]) -> list[list[str]]:
    """The groups of two or more labels that share a `label_key`."""
    groups = defaultdict(list)
    for label in labels:
        groups[label_key(label)].append(label)
    return [group for group in groups.values() if len(group) > 1]


def differs_like_ids(n_labels: int, n_values: int) -> bool:
    """Whether a text column's labels are so nearly all different that they are ids, not categories."""
    return n_values >= FEWEST_VALUES_TO_TELL_IDS and n_labels > _ID_LIKE_SHARE * n_values
