"""Read counts from featureCounts, HTSeq and STAR."""

import re

import numpy as np

from rfselect.arrays import Ints
from rfselect.data.cells.categories import STRAY
from rfselect.data.cells.lexicon import MISSING, is_filled, is_number, text_places
from rfselect.data.cells.names import names_rows
from rfselect.data.context import Context
from rfselect.data.table.grid import Grid
from rfselect.data.table.layout import variables_in_rows
from rfselect.data.table.margins import occupied, without_totals
from rfselect.data.table.oriented import Table
from rfselect.errors import InputError

_FEATURECOUNTS = {"Chr", "Start", "End", "Strand", "Length"}
_DIGITS = re.compile(r"\d+")
_TALLIES = {
    "htseq": {"__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"},
    "star": {"N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"},
}


def counting_tool(grid: Grid) -> str | None:
    if "Geneid" in grid.header and len(_FEATURECOUNTS.intersection(grid.header)) > 2:
        return "featurecounts"
    return next((tool for tool in _TALLIES if len(_tally_rows(grid, tool))), None)


def is_named_gene(grid: Grid) -> bool:
    """Whether the header is an id, HTSeq's additional attributes such as the gene's name, and counts."""
    header = grid.header
    if counting_tool(grid) != "htseq" or not header[0] or names_rows(header[0]):
        return False
    has_counts = np.asarray(grid.has_number[_tally_rows(grid, "htseq")].any(axis=0))
    counts = [name for name, is_count in zip(header, has_counts, strict=True) if is_count]
    return len(header) - 1 > len(counts) > 0 and all(map(str.isdecimal, counts))


def has_gene_for_header(header: list[str], grid: Grid) -> bool:
    """HTSeq and STAR write no header, so a first line with a damaged count may have passed for one."""
    first, *others = header
    if counting_tool(grid) not in _TALLIES or names_rows(first) or is_number(first):
        return False
    if not first:
        return all(map(str.isdecimal, others))
    has_count = any(is_number(name) or name.lower() in MISSING or STRAY.fullmatch(name) for name in others)
    return has_count or len(grid.header) == 2 or is_like_first_gene(first, grid)


def is_like_first_gene(text: str, grid: Grid) -> bool:
    """Whether `text` begins with the name in the grid's first row, but for its digits."""
    return _DIGITS.sub("0", text).split()[:1] == [_DIGITS.sub("0", grid.text(0, 0))]


def _tally_rows(grid: Grid, tool: str) -> Ints:
    """The rows that count reads which belong to no gene."""
    known = np.array([grid.lexicon[name] for name in _TALLIES[tool] if name in grid.lexicon])
    return np.flatnonzero(np.isin(text_places(grid.cells[:, 0]), text_places(known)))


def read_counts(grid: Grid, tool: str, has_header: bool, context: Context) -> Table:
    context.notes.format = tool
    strands = {"unstranded", "stranded_first", "stranded_second"}
    if (tool == "star" and not has_header and len(grid.header) == 4) or strands <= set(grid.header):
        raise InputError(
            "This is STAR's table for one sample, with a column for each way of counting strands. Put the "
            "right column of every sample into one table, under a header of sample names.",
            "single_sample",
        )
    rows, columns = occupied(grid, context)
    facts = _extra_attributes(grid)
    if tool in _TALLIES:
        rows, columns = without_totals(grid, rows, columns, 0, context)
        tallies = _tally_rows(grid, tool)
        context.notes.drop("variables", grid.written(0, tallies), "reads that belong to no gene")
        rows = np.setdiff1d(rows, tallies)
        # The tallies have no attributes, so a numeric one shows by its gap there.
        attributes = columns[1:][~is_filled(grid.cells[np.ix_(tallies, columns[1:])]).any(axis=0)]
        if len(attributes) < len(columns) - 1:
            facts += [grid.header[column] for column in attributes.tolist()]
    if not has_header:
        columns = columns[np.take((grid.has_text | grid.has_number).any(axis=0), columns)]
        context.notes.warn("numbered_samples", "The file names no samples, so they are numbered from 1.")
    table = variables_in_rows(grid, rows, columns, context, facts=facts)
    if not has_header:
        table.ids = [str(number + 1) for number in range(len(table.samples))]
    return table


def _extra_attributes(grid: Grid) -> list[str]:
    """featureCounts puts them before the samples, and names them in the command on its first line."""
    for title in grid.titles:
        if named := re.search(r"--extraAttributes[\"= ]+([^\" ]+)", title):
            return re.split(r"[, ]", named[1])
    first_file = next((at for at, name in enumerate(grid.header) if name.endswith((".bam", ".sam"))), 0)
    are_files = all(name.endswith((".bam", ".sam")) for name in grid.header[first_file:] if name)
    return grid.header[:first_file] if are_files and "Geneid" in grid.header else []
