"""A sample sheet that is a table, matched to the data by id."""

import re
from collections.abc import Sequence
from dataclasses import replace
from unicodedata import normalize

import numpy as np

from rfselect.arrays import Ints
from rfselect.data.cells.names import repeated
from rfselect.data.context import Context, position_of, quoted
from rfselect.data.dataset import Column, Dataset
from rfselect.data.description import Names, SampleSheet
from rfselect.data.sheets.joining import Sheet
from rfselect.data.table.assembly import assemble
from rfselect.data.table.grid import Grid
from rfselect.data.table.layout import find_id_column
from rfselect.data.table.margins import occupied
from rfselect.data.table.oriented import Table, samples_in_columns, samples_in_rows
from rfselect.errors import InputError, listing

_ALIGNMENT_FILE = re.compile(
    r"(?:.*[/\\])?(.+?)(?:[._-]?(?:Aligned|sorted|dedup|markdup)[\w.]{0,40})?\.(?:bam|sam|cram)"
)
_IN_HEADER = -1


class SheetById(Sheet):
    """A table with a row, or a column, for each sample."""

    def __init__(self, grid: Grid, context: Context, is_metadata: bool = False) -> None:
        self._grid, self._context, self._is_metadata = grid, context, is_metadata
        self._rows, self._columns = occupied(grid, context)
        if (given := context.options.samples_id_column) is not None:
            self._usual: int | None = position_of(given, grid.header, "samples_id_column")
            self._candidates = {self._usual: grid.written(self._usual, self._rows)}
            return
        self._usual = find_id_column(grid, self._rows, self._columns, context)
        columns = self._columns[: context.limits.max_annotations]
        written = zip(columns.tolist(), zip(*grid.spell(self._rows, columns), strict=True), strict=False)
        self._candidates = {
            column: list(cells)
            for column, cells in written
            # Ages or scores can match numbered samples by chance.
            if column in (self._usual, columns[0])
            or (grid.has_text[:, column].any() and 2 * len(set(cells)) > len(cells))
        }
        self._candidates[_IN_HEADER] = [grid.header[column] for column in self._columns[1:]]

    def agreement(self, ids: Sequence[str]) -> float:
        own = self._candidates[self._best(ids)]
        return int((_matches(ids, own) >= 0).sum()) / max(len(ids), len(own), 1)

    def lists(self, sample: str) -> bool:
        return bool(sample) and any(
            sample in own for key, own in self._candidates.items() if key != _IN_HEADER
        )

    def _best(self, ids: Sequence[str]) -> int:
        counts = {key: int((_matches(ids, own) >= 0).sum()) for key, own in self._candidates.items()}
        # A few shared column names, such as class and age, are no sign of samples in columns.
        if 2 * counts.get(_IN_HEADER, 0) <= len(ids):
            counts.pop(_IN_HEADER, None)
        return max(counts, key=lambda key: (counts[key], key == self._usual))

    def annotate(self, dataset: Dataset) -> tuple[dict[str, Column], SampleSheet]:
        if (ids := dataset.sample_ids) is None:
            raise InputError(
                "A sample sheet is joined by id, and the data have no ids. Set id_column or, if samples are "
                "in columns, orientation.",
                "no_sample_ids",
            )
        key = self._best(ids)
        own = self._candidates[key]
        if repeats := repeated([name for name in own if name]):
            raise InputError(
                f"Some ids occur more than once in the sample sheet: {listing(repeats)}. Keep one row for "
                "each sample, or set samples_id_column.",
                "duplicate_ids",
            )
        if key != _IN_HEADER and (corner := self._grid.header[key]) in ids and corner not in own:
            raise InputError(
                f"The first row is sample {quoted(corner)}. Add a header that names the columns.", "no_header"
            )
        matches = _matches(ids, own)
        if not (matches >= 0).any():
            raise InputError(
                f"No id in the sample sheet ({listing(own, 3)}) is a sample of the data ({listing(ids, 3)}). "
                "Ids must match exactly. If the wrong ones are compared, set id_column, samples_id_column "
                "or orientation.",
                "no_matching_ids",
            )
        used = np.unique(matches[matches >= 0])
        table = self._table(key, used)
        if self._is_metadata:
            table.annotations = set(table.names)
        sheet = assemble(table, self._context, is_sheet=True)
        rows = np.searchsorted(used, matches)
        columns = {name: sheet.column(name) for name in [*sheet.names, *sheet.annotations]}
        return (
            {
                name: replace(column, values=np.where(matches >= 0, column.values[rows], np.nan))
                for name, column in columns.items()
            },
            SampleSheet(
                id_column=self._grid.header[self._columns[0] if key == _IN_HEADER else key],
                columns=[],
                matched=int((matches >= 0).sum()),
                only_in_data=Names.of([ids[row] for row in np.flatnonzero(matches < 0).tolist()]),
                only_in_sheet=Names.of([own[row] for row in np.setdiff1d(np.arange(len(own)), used)]),
            ),
        )

    def _table(self, key: int, used: Ints) -> Table:
        grid, rows, columns = self._grid, self._rows, self._columns
        if key == _IN_HEADER:
            return samples_in_columns(grid, rows, columns[1:][used], columns[0], self._context)
        is_row_name = (columns == columns[0]) & (not grid.header[columns[0]])
        return samples_in_rows(grid, rows[used], columns[(columns != key) & ~is_row_name], None)


def _matches(ids: Sequence[str], own: Sequence[str]) -> Ints:
    """For each id, its position in `own`, or -1. The path of a BAM file also goes by its sample's name."""
    positions = {normalize("NFC", name): position for position, name in enumerate(own) if name}

    def find(name: str) -> int:
        if name not in positions and name.endswith("am") and (path := _ALIGNMENT_FILE.fullmatch(name[-300:])):
            file = re.split(r"[/\\]", name)[-1]
            return next(
                (positions[key] for key in (file, file.rpartition(".")[0], path[1]) if key in positions), -1
            )
        return positions.get(name, -1)

    return np.array([find(normalize("NFC", name)) for name in ids], dtype=np.int64)
