"""From a file, whatever its format, to a dataset."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import JsonValue

from rfselect.data.context import Context
from rfselect.data.dataset import Dataset
from rfselect.data.description import Description, Provenance
from rfselect.data.hashing import hashing
from rfselect.data.inspection import describe
from rfselect.data.matrices.compacting import compacted
from rfselect.data.normalize import counts_per_million
from rfselect.data.options import DEFAULT_OPTIONS, Limits, ReadOptions
from rfselect.data.recognition import check_start, read_contents, read_sheet
from rfselect.data.record import ReadingRecord
from rfselect.data.sheets.joining import FROM_SHEET, Sheet, blaming_the_sheet, join, sheet_context
from rfselect.data.table.assembly import assemble
from rfselect.data.table.matrix import NamedMatrix, assemble_matrix
from rfselect.data.unpacking import Parcel
from rfselect.errors import InputError, warn

_SHEET_OPTIONS = {"samples_id_column", "samples_worksheet", "samples_header_line"}


@dataclass(frozen=True, eq=False)
class Reading:
    dataset: Dataset
    description: Description
    labels: dict[str, JsonValue] = field(default_factory=dict)
    """Those of `name`, `reference` and `metadata` that a JSON table carried."""


def read_dataset(
    path: str | os.PathLike[str],
    samples: str | os.PathLike[str] | None = None,
    options: ReadOptions | Mapping[str, Any] | None = None,
    limits: Limits | None = None,
) -> Reading:
    """Read a file of any supported format. Pass the answer's `dataset` to `select`.

    Args:
        path: The data.
        samples: A sample sheet, joined by id, or a CLS file.
        options: The fields of `ReadOptions`, such as `{"missing": ["n.d."]}`.
        limits: By default those of the environment.

    Raises:
        InputError: If the file cannot be read, or the options do not fit it.

    Warns:
        RfselectWarning: For each of the description's `warnings`.
    """
    reading = read_files(Path(path), Path(samples) if samples else None, ReadOptions.of(options), limits)
    warn(reading.description.warnings)
    return replace(reading, dataset=replace(reading.dataset, is_held=False))


def read_files(
    path: Path, samples: Path | None, options: ReadOptions, limits: Limits | None = None
) -> Reading:
    """`read_dataset` for the command and the service, which show warnings themselves and change no data."""
    context = Context(options, limits or Limits.from_environment())
    with ExitStack() as files, np.errstate(invalid="ignore", over="ignore"):
        sheet = _read_sheet(samples, context, files) if samples else None
        parcel = Parcel(path, context, files, check_start)
        file_hash = files.enter_context(hashing(parcel.path))
        contents = read_contents(parcel, context, sheet)
        data = contents.data
        dataset = assemble_matrix(data, context) if isinstance(data, NamedMatrix) else assemble(data, context)
        if not dataset.n_variables:
            raise InputError("The table has no variables beside its ids and annotations.", "no_table")
        if options.normalize == "cpm":
            counts_per_million(dataset, context)
        dataset = replace(dataset, cells=compacted(dataset.matrix))
        if contents.sheet:
            dataset = _joined(dataset, contents.sheet, context)
        _check_options_applied(dataset, context)
        context.notes.file_sha256 = file_hash.result()
    context.notes.options = options.given()
    context.notes.samples_sha256 = _sha256(samples) if samples else None
    return _described(dataset, context.notes, contents.labels)


def attach_samples(
    dataset: Dataset,
    description: Description,
    samples: Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    limits: Limits | None = None,
) -> Reading:
    """The same matrix with this sheet in place of any earlier one. `options` apply to the sheet."""
    options = options.model_copy(
        update={"samples_header_line": options.samples_header_line or options.header_line}
    )
    notes = Provenance.model_validate(description.model_dump(exclude={"sample_sheet"}))
    notes.warnings = [notice for notice in notes.warnings if not notice.detail.startswith(FROM_SHEET)]
    notes.dropped = [dropped for dropped in notes.dropped if not dropped.reason.startswith(FROM_SHEET)]
    earlier = description.sample_sheet.columns if description.sample_sheet else []
    notes.ordered = [name for name in notes.ordered if name not in earlier]
    own = {name: column for name, column in dataset.annotations.items() if name not in earlier}
    dataset = replace(dataset, annotations=own)
    context = Context(options, limits or Limits.from_environment(), notes)
    with ExitStack() as files, np.errstate(invalid="ignore", over="ignore"):
        sheet = _read_sheet(Path(samples), context, files)
        if sheet.agreement(dataset.names) > sheet.agreement(dataset.sample_labels):
            raise InputError(
                "The sheet's samples are this dataset's variables, so the data were read the wrong way "
                "round. Upload the data again together with the sheet.",
                "wrong_orientation",
            )
        dataset = _joined(dataset, sheet, context)
    if notes.options is not None:
        notes.options = _with_sheet_options(ReadOptions.of(notes.options), options).given()
    notes.samples_sha256 = _sha256(Path(samples))
    return _described(dataset, notes, {})


def _with_sheet_options(of_data: ReadOptions, of_sheet: ReadOptions) -> ReadOptions:
    """The options with which to read the data and their new sheet in one go."""
    both = {
        name: list(dict.fromkeys([*getattr(of_data, name), *getattr(of_sheet, name)]))
        for name in ("missing", "text_columns")
    }
    decimal = {"decimal": of_data.decimal or of_sheet.decimal}
    return of_data.model_copy(update=of_sheet.model_dump(include=_SHEET_OPTIONS) | both | decimal)


def _sha256(path: Path) -> str:
    with hashing(path) as digest:
        return digest.result()


def _described(dataset: Dataset, notes: Provenance, labels: dict[str, JsonValue]) -> Reading:
    description = describe(dataset, notes)
    record = ReadingRecord.model_validate(description, from_attributes=True)
    return Reading(replace(dataset, reading=record).held(), description, labels)


def _read_sheet(path: Path, context: Context, files: ExitStack) -> Sheet:
    own = sheet_context(context)
    with blaming_the_sheet():
        return read_sheet(Parcel(path, own, files, check_start).file, own)


def _joined(dataset: Dataset, sheet: Sheet, context: Context) -> Dataset:
    with blaming_the_sheet():
        dataset = join(dataset, sheet)
    notes, of_sheet = context.notes, sheet.context.notes
    notes.sample_sheet = of_sheet.sample_sheet
    notes.ordered += of_sheet.ordered
    for notice in of_sheet.warnings:
        if notice.code != "id_like_columns":  # All of a sheet's columns are annotations anyway.
            notes.warn(notice.code, FROM_SHEET + notice.detail)
    notes.dropped += [
        item.model_copy(update={"reason": FROM_SHEET + item.reason}) for item in of_sheet.dropped
    ]
    return dataset


def _check_options_applied(dataset: Dataset, context: Context) -> None:
    """An option that had no effect is refused, not ignored."""
    options, notes = context.options, context.notes
    for option in ("annotations", "text_columns"):
        for name in getattr(options, option):
            dataset.column(name, option)
    applies = {
        "orientation": options.orientation == notes.orientation,
        "id_column": options.id_column == notes.id_column,
        "long": notes.format == "long",
        "repeats": notes.format in ("long", "olink_long"),
        **dict.fromkeys(_SHEET_OPTIONS, notes.sample_sheet is not None),
        **{
            name: name in notes.dialect
            for name in ("worksheet", "quantity", "layer", "delimiter", "header_line")
        },
    }
    for option, applied in applies.items():
        if getattr(options, option) and not applied:
            raise InputError(
                f"{option}: this does not apply to the file, whose format is {notes.format}. Leave it out.",
                "option_not_applicable",
            )
