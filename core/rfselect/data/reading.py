"""From a file to a dataset."""

import csv
import gzip
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from pydantic import JsonValue

from rfselect.data.dataset import Dataset
from rfselect.data.description import Description, describe
from rfselect.data.options import DEFAULT_LIMITS, DEFAULT_OPTIONS, Limits, ReadOptions
from rfselect.errors import InputError


@dataclass(frozen=True, eq=False)
class Reading:
    dataset: Dataset
    description: Description
    labels: dict[str, JsonValue] = field(default_factory=dict)
    """Those of `name`, `reference` and `metadata` that a JSON table carried."""


def read_dataset(
    path: Path,
    samples: Path | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    limits: Limits = DEFAULT_LIMITS,
) -> Reading:
    raw = path.read_bytes()
    lines = (gzip.decompress(raw) if raw[:2] == b"\x1f\x8b" else raw).decode(errors="replace").splitlines()
    rows = list(csv.reader(lines, delimiter="\t" if lines and "\t" in lines[0] else ","))
    if len(rows) < 2 or len({len(row) for row in rows}) > 1:
        raise InputError("The file holds no table.", "no_table")
    columns = {column[0]: column[1:] for column in zip(*rows, strict=True)}
    ids = columns.pop(rows[0][0]) if rows[0][0] in ("", "id", "sample", "sample_id") else None
    values, levels = np.empty((len(rows) - 1, len(columns))), {}
    for position, (name, cells) in enumerate(columns.items()):
        try:
            values[:, position] = [np.nan if cell in ("", "NA") else float(cell) for cell in cells]
        except ValueError:
            levels[name] = sorted(set(cells) - {"", "NA"})
            values[:, position] = [np.nan if c in ("", "NA") else levels[name].index(c) for c in cells]
    dataset = Dataset(list(columns), values, levels, {}, ids and list(ids))
    return Reading(dataset, describe(dataset))


def attach_samples(
    dataset: Dataset,
    description: Description,
    samples: Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    limits: Limits = DEFAULT_LIMITS,
) -> Reading:
    raise InputError("Sample sheets are not read yet.", "unsupported_format")
