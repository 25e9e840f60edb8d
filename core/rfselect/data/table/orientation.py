"""Which way round a plain table is."""

import re

import numpy as np

from rfselect.arrays import Ints
from rfselect.data.cells.categories import STRAY
from rfselect.data.cells.names import FILE_ENDING, OUTCOME_NAME, VARIABLE_ID, describes_variables, is_id_name
from rfselect.data.context import Context
from rfselect.data.options import Orientation
from rfselect.data.table.grid import Grid
from rfselect.data.table.ids import ListedSamples, find_id_column, may_hold_names
from rfselect.errors import InputError, listing, remedy

# UniProt's P01234 is left out, since patients are numbered like that too.
_MEASURED = re.compile(
    r"ENS[A-Z]{0,4}[GTP]\d{6}.*|.*_at|ILMN_\d+|A_\d\d_P\d+|cg\d{8}|rs\d+(_\w+)?|[NX][MRP]_\d{4}.*"
    r"|[a-z]{3}-(miR|let)-.*|(?!P\d{5}$)[OPQ]\d[A-Z\d]{3}\d([;-].*)?|A0A\w{7}(;.*)?|(sp|tr)\|.*|UniRef\d+_.*"
    r"|HMDB\d+|(?i:(z?otu|asv|gene|protein|probe|feature|metabolite)[ _.-]?\d+)|(.*[|;] ?)?[dkpcofgs]__.*"
    r"|.*PWY.*"
)
_SAMPLE_ACCESSION = re.compile(
    rf"GSM\d+.*|[SED]R[RSX]\d{{5}}.*|SAM[NED]A?\d+|(TCGA|GTEX|TARGET)[.-].*|.*{FILE_ENDING}( .*)?",
    re.IGNORECASE,
)
_SAMPLE_NAME = re.compile(
    r"(s|sample|patient|subject|donor|mouse|ctrl|control|case|tumou?r|normal|treated|wt|ko)"
    r"[ _.-]?\d+([_.-].*)?|.*[_.-]rep[_.-]?\d+",
    re.IGNORECASE,
)
_NAMES_JUDGED = 60
_LABEL_ROWS_SOUGHT = 20
_CLEAR_LEAD = 2
_FEWEST_TO_COMPARE_LEVELS = (20, 4)


def find_orientation(
    grid: Grid, rows: Ints, columns: Ints, context: Context, sheet: ListedSamples | None
) -> Orientation:
    """From a sheet's ids, else a row of classes, else the names. Asks where those leave it open."""
    id_column = find_id_column(grid, rows, columns, context, sheet)
    sides = _sides(grid, rows, columns, id_column) if sheet else ([], [])
    if sheet and (lead := sheet.agreement(sides[1]) - sheet.agreement(sides[0])):
        return _in_columns_if(lead > 0)
    if _has_label_row(grid, rows, columns):
        return "samples_in_columns"
    across = [grid.header[column] for column in _spread(columns[1:]).tolist()]
    down = grid.lexicon.texts_of(grid.cells[_spread(rows), columns[0] if id_column is None else id_column])
    for_rows = _signs_of_rows(grid, rows, columns) + _weight(down, across)
    for_columns = _signs_of_columns(grid, rows, columns) + _weight(across, down)
    lead = for_columns - for_rows
    if abs(lead) >= _CLEAR_LEAD or (not for_columns and (for_rows or id_column is None)):
        return _in_columns_if(lead > 0)
    if sheet:  # It fits neither side, and its refusal should show the ids that were meant to fit.
        return _in_columns_if((sheet.likeness(sides[1]), lead) > (sheet.likeness(sides[0]), 0))
    firsts = grid.written(columns[0] if id_column is None else id_column, rows[:3])
    question = (
        f"Are the samples the rows ({listing(firsts)}) or the columns ({listing(across[:3])})? Set "
        "orientation to samples_in_rows or samples_in_columns, or give a sample sheet."
    )
    if not lead and (for_rows or _rows_differ_in_level(grid, rows, columns)):
        raise InputError(
            question, "ambiguous_orientation", remedy("orientation", "samples_in_rows", "samples_in_columns")
        )
    context.notes.warn(
        "orientation_assumed", f"Each {'column' if lead > 0 else 'row'} is read as a sample. {question}"
    )
    return _in_columns_if(lead > 0)


def _in_columns_if(condition: bool) -> Orientation:
    return "samples_in_columns" if condition else "samples_in_rows"


def _spread(positions: Ints) -> Ints:
    return positions[:: 1 + len(positions) // _NAMES_JUDGED]


def _outer(columns: Ints) -> list[int]:
    return [*columns[:_NAMES_JUDGED].tolist(), *columns[_NAMES_JUDGED:][-_NAMES_JUDGED:].tolist()]


def _sides(grid: Grid, rows: Ints, columns: Ints, id_column: int | None) -> tuple[list[str], list[str]]:
    """The sample ids if samples are in rows, and if they are in columns."""
    facts = {column for column in _outer(columns) if describes_variables(grid.header[column])}
    return (
        [""] * len(rows) if id_column is None else grid.written(id_column, rows),
        [grid.header[column] for column in columns[1:].tolist() if column not in facts],
    )


def _weight(samples: list[str], variables: list[str]) -> int:
    """How much speaks for these names being the samples' and the variables'."""

    def mostly(pattern: re.Pattern[str], names: list[str]) -> bool:
        return 2 * sum(bool(pattern.fullmatch(name[:200])) for name in names) > len(names)

    of_samples = 3 if mostly(_SAMPLE_ACCESSION, samples) else int(mostly(_SAMPLE_NAME, samples))
    return of_samples + 2 * mostly(_MEASURED, variables)


def _names_samples(name: str) -> bool:
    """A bare "ID" or "Name" stands above genes as often as above samples."""
    return is_id_name(name) and bool(re.search("(?i)sample|specimen|patient|subject", name))


def _signs_of_rows(grid: Grid, rows: Ints, columns: Ints) -> int:
    """A column that is named like an outcome or like the samples' ids, or that holds classes."""
    others = [
        column for column in _outer(columns) if not describes_variables(grid.header[column], by_id=False)
    ]
    names = [grid.header[column][:100] for column in others]
    has_outcome = any(OUTCOME_NAME.fullmatch(name) for name in names)
    has_ids = any(map(_names_samples, names))
    labels = (
        grid.lexicon.texts_among(grid.cells[rows[:200], column]) for column in others if column != columns[0]
    )
    has_classes = any(own and not all(map(STRAY.fullmatch, own)) for own in labels)
    return max(2 * has_outcome, has_classes) + has_ids


def _signs_of_columns(grid: Grid, rows: Ints, columns: Ints) -> int:
    """A first column that is named like the variables' ids, and further ones that describe variables."""
    corner = grid.header[columns[0]][:100]
    if _names_samples(corner) or not may_hold_names(grid, rows, columns[0]):
        return 0
    facts = sum(describes_variables(grid.header[column], by_id=False) for column in _outer(columns)[1:])
    is_named = bool(VARIABLE_ID.fullmatch(corner))
    if not is_named and any(OUTCOME_NAME.fullmatch(grid.header[column][:100]) for column in _outer(columns)):
        return 0
    return 2 * is_named + (2 if facts > 1 else facts * is_named)


def _rows_differ_in_level(grid: Grid, rows: Ints, columns: Ints) -> bool:
    """Whether the rows' means account for most of the spread, as genes' do and samples' seldom do."""
    cells = grid.cells[np.ix_(_spread(rows), _spread(columns[1:]))]
    cells = cells[np.isfinite(cells).all(axis=1)]
    if (np.array(cells.shape) < _FEWEST_TO_COMPARE_LEVELS).any():
        return False
    ranks = np.unique(cells, return_inverse=True)[1].reshape(cells.shape)
    return bool(ranks.mean(axis=1).var() > 0.7 * ranks.var())


def _has_label_row(grid: Grid, rows: Ints, columns: Ints) -> bool:
    """Whether some row gives a class for each column."""
    numeric = columns[1:][np.take(grid.has_number.any(axis=0), columns[1:])]
    if len(numeric) < 3:
        return False
    has_numbers = np.asarray(grid.has_number[:, columns[1] : columns[-1]].any(axis=1))
    for row in [*rows[:5], *rows[~has_numbers[rows]][:_LABEL_ROWS_SOUGHT]]:
        cells, count = grid.cells[row, numeric], grid.has_text[row, numeric].sum()
        name = grid.text(row, columns[0])
        if 2 * count > len(numeric) and not has_numbers[row]:
            labels = grid.lexicon.texts_among(cells)
            if 1 < len(labels) < count and not all(map(STRAY.fullmatch, labels)):
                return True
        elif len(name) > 1 and OUTCOME_NAME.fullmatch(name):
            # Classes coded in numbers, unless this is a column of classes that begins with "disease".
            is_only_one = len(grid.lexicon.texts_among(grid.cells[rows, columns[0]])) > len(rows) / 2
            if is_only_one and 2 * len(np.unique(cells)) <= len(cells):
                return True
    return False
