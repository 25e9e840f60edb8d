"""GEO series matrix files."""

from collections import Counter

from rfselect.data.cells.categories import metadata_column
from rfselect.data.context import Context
from rfselect.data.rows.source import ListSource, Source
from rfselect.data.table.grid import Grid, read_grid
from rfselect.data.table.header import Header
from rfselect.data.table.margins import occupied
from rfselect.data.table.oriented import Table, samples_in_columns
from rfselect.errors import InputError

_ACCESSION = "geo_accession"


def is_series_matrix(source: Source) -> bool:
    return any(cells[0].lower().startswith(("!series_", "!sample_")) for _, cells in source.head[:3] if cells)


def read_series_matrix(source: Source, context: Context) -> Table:
    context.notes.format = "geo_series_matrix"
    fields, begin = _sample_fields(source)
    header = next(source.records(begin + 1), None)
    ends = (
        line for line, cells in source.records(begin, 1) if cells[0].startswith("!series_matrix_table_end")
    )
    if header is None or (end := next(ends, None)) is None:
        raise InputError("The series matrix is cut short: its table has no end line.", "damaged_file")
    if end <= header.line + 1:
        raise InputError(
            "This series matrix has an empty table, as GEO writes for sequencing studies. Take the counts "
            "from the series' supplementary files, and give this file as their sample sheet.",
            "no_table",
        )
    names = [cell.strip() for cell in header.cells]
    grid = read_grid(source, Header(header.line, names, len(names)), end - 1)
    rows, columns = occupied(grid, context)
    table = samples_in_columns(grid, rows, columns[1:], 0, context)
    row_of = {name: row for row, name in enumerate(fields.pop(_ACCESSION))}
    for name, cells in fields.items():
        own = [cells[row_of[sample]] if sample in row_of else "" for sample in table.ids or []]
        table.metadata[name] = metadata_column(name, own, context)
    return table


def series_matrix_as_sheet(source: Source, context: Context) -> Grid:
    fields, _ = _sample_fields(source)
    rows = [list(fields), *map(list, zip(*fields.values(), strict=True))]
    return read_grid(ListSource(rows, context), Header(1, rows[0], len(fields)))


def _sample_fields(source: Source) -> tuple[dict[str, list[str]], int]:
    """What the `!Sample_` lines say of each sample, and the line on which the table begins."""
    lines: list[tuple[str, list[str]]] = []
    begin = 0
    for begin, (key, *cells) in source.records():  # noqa: B007
        if key.startswith("!series_matrix_table_begin"):
            break
        if key.startswith("!Sample_"):
            lines.append(
                (key.strip().removeprefix("!Sample_"), [cell.replace("\n", " ").strip() for cell in cells])
            )
            source.context.limits.check("max_annotations", len(lines), "!Sample_ lines")
    accessions = next((cells for key, cells in lines if key == _ACCESSION), None)
    if not accessions:
        raise InputError("The series matrix has no !Sample_geo_accession line.", "damaged_file")
    count = len(accessions)
    fields = {_ACCESSION: accessions}
    seen: list[Counter[str]] = [Counter() for _ in accessions]
    shared = []
    for key, cells in lines:
        is_characteristic = key.startswith("characteristics")
        if key == _ACCESSION:
            continue
        if not is_characteristic and len(set(cells)) < 2:
            shared.append(key)
            continue
        for sample, cell in enumerate(cells[:count]):
            name, value = key, cell
            if is_characteristic and ":" in cell:
                # The cells shift when a sample lacks a key, so a line is not a column.
                name, value = map(str.strip, cell.split(":", 1))
                name += " (ch2)" * key.endswith("ch2")
            if cell:
                seen[sample][name] += 1
                name += f" ({seen[sample][name]})" * (seen[sample][name] > 1 or name == _ACCESSION)
                if name not in fields:
                    source.context.limits.check("max_annotations", len(fields), "characteristics")
                    fields[name] = [""] * count
                fields[name][sample] = value
    source.context.notes.drop("columns", list(dict.fromkeys(shared)), "the same for every sample")
    return fields, begin
