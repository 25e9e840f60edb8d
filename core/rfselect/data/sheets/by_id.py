"""A sample sheet that is a table, matched to the data by id."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from rfselect.arrays import Ints
from rfselect.data.cells.names import OUTCOME_NAME, is_id_name
from rfselect.data.context import Context, position_of
from rfselect.data.dataset import Column, Dataset
from rfselect.data.description import Names, SampleSheet
from rfselect.data.sheets.joining import Sheet
from rfselect.data.sheets.matching import Match, closest_pairs, match_by_rule, match_exactly
from rfselect.data.table.assembly import assemble
from rfselect.data.table.grid import Grid
from rfselect.data.table.ids import find_id_column
from rfselect.data.table.margins import occupied, without_commented
from rfselect.data.table.oriented import Table, samples_in_columns, samples_in_rows
from rfselect.errors import InputError, cited, listing, remedy

_IN_HEADER = -1
_COLUMNS_TRIED_BY_RULE = 20
_MOST_SAMPLES_PER_ROW = 50


class SheetById(Sheet):
    """A table with a row, or a column, for each sample."""

    def __init__(self, grid: Grid, context: Context, is_metadata: bool = False) -> None:
        self.context = context
        self._grid, self._is_metadata = grid, is_metadata
        rows, self._columns = occupied(grid, context)
        self._rows = without_commented(grid, rows, self._columns, context)
        self._written = self._possible_ids()
        """For each column that may hold the ids, its cells. The likeliest comes first."""
        self._listed = {key: list(dict.fromkeys(filter(None, own))) for key, own in self._written.items()}

    def _possible_ids(self) -> dict[int, list[str]]:
        grid, context = self._grid, self.context
        if (given := context.options.samples_id_column) is not None:
            column = position_of(given, grid.header, "samples_id_column")
            return {column: grid.written(column, self._rows)}
        usual = find_id_column(grid, self._rows, self._columns, context)
        columns = self._columns[: context.limits.max_annotations]
        written = zip(columns.tolist(), zip(*grid.spell(self._rows, columns), strict=True), strict=False)
        possible = {
            column: list(cells)
            for column, cells in sorted(written, key=lambda item: item[0] != usual)
            # Ages or scores can match numbered samples by chance.
            if column in (usual, columns[0])
            or (
                grid.has_text[:, column].any()
                and (2 * len(set(cells)) > len(cells) or is_id_name(grid.header[column]))
            )
        }
        return possible | {_IN_HEADER: [grid.header[column] for column in self._columns[1:]]}

    def agreement(self, ids: Sequence[str]) -> float:
        # The names of a million variables are not worth the search for a rule.
        may_be_samples = len(ids) <= _MOST_SAMPLES_PER_ROW * max(map(len, self._listed.values()))
        key, match = self._best(ids, may_be_samples)
        return match.matched / max(len(ids), len(self._listed[key]), 1)

    def likeness(self, ids: Sequence[str]) -> float:
        return self._closest(ids)[0]

    def fits(self, ids: Sequence[str], names: Sequence[str]) -> bool:
        shared = set(self._grid.header).intersection(names)
        return self.agreement(ids) > 0.5 and 2 * len(shared) < len(self._columns)

    def lists(self, sample: str) -> bool:
        return any(sample in own for key, own in self._listed.items() if key != _IN_HEADER)

    def _best(self, ids: Sequence[str], by_rule: bool = True) -> tuple[int, Match]:
        def merit(key: int) -> tuple[int, bool]:
            # A few shared column names, such as class and age, are no sign of samples in columns.
            is_chance = key == _IN_HEADER and 2 * matches[key].matched <= len(ids)
            return -1 if is_chance else matches[key].matched, matches[key].rule is None

        matches = {key: match_exactly(ids, listed) for key, listed in self._listed.items()}
        key = max(matches, key=merit)
        share = matches[key].matched / max(1, min(len(ids), len(self._listed[key])))
        if by_rule and share < 1:
            for other in [key] if share > 0.5 else list(matches)[:_COLUMNS_TRIED_BY_RULE]:
                match = match_by_rule(ids, self._listed[other], matches[other])
                # Else `ctrl_1` and `ctrl_2` would pair with the `ctrl` of a column of groups.
                if match.is_one_to_one or len(self._listed[other]) == sum(map(bool, self._written[other])):
                    matches[other] = match
            key = max(matches, key=merit)
        return key, matches[key]

    def _closest(self, ids: Sequence[str]) -> tuple[float, list[tuple[str, str]]]:
        columns = (listed for key, listed in self._listed.items() if key != _IN_HEADER)
        found = (closest_pairs(ids, listed) for listed in islice(columns, _COLUMNS_TRIED_BY_RULE))
        return max(found, key=lambda pairs: pairs[0])

    def annotate(self, dataset: Dataset) -> tuple[dict[str, Column], SampleSheet]:
        if (ids := dataset.sample_ids) is None:
            raise InputError(
                "A sample sheet is joined by id, and the data have no ids. Set id_column or, if samples are "
                "in columns, orientation.",
                "no_sample_ids",
                remedy("id_column"),
                remedy("orientation", "samples_in_rows", "samples_in_columns"),
            )
        key, match = self._best(ids)
        self._check(ids, key, match)
        listed, is_matched = self._listed[key], match.rows >= 0
        used = np.unique(match.rows[is_matched])
        # Samples that share a row are one patient's, and an analysis needs to know whose.
        table = self._table(key, [listed[row] for row in used.tolist()], keeps_ids=not match.is_one_to_one)
        if self._is_metadata:
            table.annotations = set(table.names)
        sheet = assemble(table, self.context, is_sheet=True)
        rows = np.searchsorted(used, match.rows)
        columns = {name: sheet.column(name) for name in [*sheet.names, *sheet.annotations]}
        id_column = self._grid.header[self._columns[0] if key == _IN_HEADER else key]
        self._explain(ids, listed, match, id_column)
        return (
            {
                name: replace(column, values=np.where(is_matched, column.values[rows], np.nan))
                for name, column in columns.items()
            },
            SampleSheet(
                id_column=id_column,
                rule=match.rule,
                columns=[],
                matched=match.matched,
                only_in_data=Names.of([ids[row] for row in np.flatnonzero(~is_matched).tolist()]),
                only_in_sheet=Names.of([listed[row] for row in np.setdiff1d(np.arange(len(listed)), used)]),
            ),
        )

    def _check(self, ids: Sequence[str], key: int, match: Match) -> None:
        if (
            key != _IN_HEADER
            and (corner := self._grid.header[key]) in ids
            and corner not in self._listed[key]
        ):
            raise InputError(
                f"The first row is sample {cited(corner)}. Add a header that names the columns.", "no_header"
            )
        if not match.matched:
            pairs = "; ".join(f"{cited(ours)} and {cited(theirs)}" for ours, theirs in self._closest(ids)[1])
            raise InputError(
                f"No id in the sheet is a sample of the data, and no rule pairs them beyond doubt. The "
                f"closest, in the data and in the sheet, are {pairs}. Spell them alike or, if the wrong ones "
                "are compared, set id_column, samples_id_column or orientation.",
                "no_matching_ids",
                remedy("id_column"),
                remedy("samples_id_column"),
                remedy("orientation", "samples_in_rows", "samples_in_columns"),
            )

    def _explain(self, ids: Sequence[str], listed: list[str], match: Match, id_column: str) -> None:
        if match.rule:
            sample = max(
                range(len(ids)), key=lambda at: match.rows[at] >= 0 and ids[at] != listed[match.rows[at]]
            )
            example = f"{cited(ids[sample])} is {cited(listed[match.rows[sample]])}"
            self.context.notes.warn(
                "ids_matched_by_rule", f"Ids were matched by a rule: {match.rule}. So {example}."
            )
        if not match.is_one_to_one:
            self.context.notes.warn(
                "samples_share_a_row",
                f"Several samples have the same {cited(id_column)}, so they are not independent. "
                "Name that column in groups.",
            )

    def _table(self, key: int, used: list[str], keeps_ids: bool) -> Table:
        """A sample for each of the sheet's ids in `used`."""
        grid, columns = self._grid, self._columns
        position = {name: position for position, name in enumerate(used)}
        owners = np.array([position.get(name, -1) for name in self._written[key]])
        lines, owners = (columns[1:] if key == _IN_HEADER else self._rows)[owners >= 0], owners[owners >= 0]
        if key == _IN_HEADER:
            return samples_in_columns(grid, self._rows, lines, columns[0], self.context)
        is_row_name = (columns == columns[0]) & (not grid.header[columns[0]])
        columns = columns[np.where(columns == key, keeps_ids, ~is_row_name)]
        if len(lines) > len(used):
            return self._merged(lines, columns, owners, used)
        return samples_in_rows(grid, lines, columns, None)

    def _merged(self, rows: Ints, columns: Ints, owners: Ints, used: list[str]) -> Table:
        """One row for a sample that has several, as for its lanes, without the columns that differ."""
        grid, firsts = self._grid, rows[np.unique(owners, return_index=True)[1]]
        sources, differing = {}, {}
        for column in columns.tolist():
            own, dissent = grid.row_per_sample(rows, column, owners)
            if len(dissent):
                differing[grid.header[column]] = used[owners[dissent[0]]]
            else:
                sources[column] = own
        # Two outcomes for one id are a mistake in the sheet, and not two lanes.
        if conflicts := [name for name in differing if OUTCOME_NAME.fullmatch(name) or not sources]:
            raise InputError(
                f"{cited(differing[conflicts[0]])} has several rows, which differ in "
                f"{cited(conflicts[0])}. Keep one row for each sample, or set samples_id_column.",
                "duplicate_ids",
                remedy("samples_id_column"),
            )
        repeats = [used[owner] for owner in np.flatnonzero(np.bincount(owners) > 1).tolist()]
        lost = f" The columns in which they differ are left out: {listing(list(differing))}." * bool(
            differing
        )
        self.context.notes.warn(
            "rows_merged", f"The several rows of {listing(repeats)} are read as one.{lost}"
        )
        self.context.notes.drop("columns", list(differing), "differs between the rows of a sample")
        for column, own in sources.items():
            grid.cells[firsts, column] = grid.cells[own, column]
        table = samples_in_rows(grid, firsts, np.array(list(sources), np.int64), None)
        table.spell = lambda wanted: [grid.written(column, sources[column]) for column in wanted.tolist()]
        return table
