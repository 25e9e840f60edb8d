"""Joining a sample sheet to the data."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from rfselect.data.context import Context
from rfselect.data.dataset import Column, Dataset
from rfselect.data.description import SampleSheet
from rfselect.data.options import ReadOptions
from rfselect.errors import InputError, cited, listing, remedy

FROM_SHEET = "Sample sheet: "
_OWN_OPTIONS = {"header_line": "samples_header_line", "worksheet": "samples_worksheet"}


@contextmanager
def blaming_the_sheet() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        remedies = (remedy(_OWN_OPTIONS.get(each.field, each.field), *each.values) for each in error.remedies)
        raise type(error)(FROM_SHEET + error.detail, error.code, *remedies) from error


def sheet_context(context: Context) -> Context:
    """A sheet has a dialect and a layout of its own."""
    options = context.options
    shared = options.model_dump(include={"missing", "text_columns", "decimal", "samples_id_column"})
    own = ReadOptions(worksheet=options.samples_worksheet, header_line=options.samples_header_line, **shared)
    return Context(own, context.limits)


class Sheet(ABC):
    context: Context
    """Its own, from `sheet_context`."""

    @abstractmethod
    def agreement(self, ids: Sequence[str]) -> float:
        """From 0 to 1, how well the sheet fits samples with these ids."""

    def likeness(self, ids: Sequence[str]) -> float:
        """Where no id matches: higher for ids that are spelled more like the sheet's."""
        return 0

    def fits(self, ids: Sequence[str], names: Sequence[str]) -> bool:
        """Whether a table that was not named as a sheet is one for these samples and these variables."""
        return False

    def lists(self, sample: str) -> bool:
        """Whether the sheet has a row for the sample with this id."""
        return False

    @abstractmethod
    def annotate(self, dataset: Dataset) -> tuple[dict[str, Column], SampleSheet]:
        """The sheet's columns in the order of the data's samples, and how the two matched."""


def join(dataset: Dataset, sheet: Sheet) -> Dataset:
    """Add the sheet's columns as annotations. Every sample stays, so that a corrected sheet can follow."""
    context = sheet.context
    columns, summary = sheet.annotate(dataset)
    for name in [name for name in columns if name in dataset.annotations or name in dataset.positions]:
        _check_same(name, dataset, columns.pop(name))
    context.limits.check("max_annotations", len(columns) + len(dataset.annotations), "annotations")
    summary.columns = list(columns)
    context.notes.sample_sheet = summary
    for side, names, effect in [
        ("data", summary.only_in_data, "They have no values in the sheet's columns."),
        ("sample sheet", summary.only_in_sheet, "They are left out."),
    ]:
        if names.count:
            more = f" and {names.count - 5:,} more" if names.count > 5 else ""
            detail = f"Some samples are only in the {side}: {listing(names.names[:5])}{more}. {effect}"
            context.notes.warn("unmatched_samples", detail)
    return replace(dataset, annotations={**dataset.annotations, **columns})


def _check_same(name: str, dataset: Dataset, from_sheet: Column) -> None:
    (codes, labels), (own_codes, own_labels) = from_sheet.as_levels(), dataset.column(name).as_levels()
    for sample, code, own_code in zip(dataset.sample_labels, codes, own_codes, strict=True):
        own = own_labels[own_code] if own_code >= 0 else "NA"
        if code >= 0 and labels[code] != own:
            raise InputError(
                f"The data and the sample sheet both have a column {cited(name)}, and for sample "
                f"{cited(sample)} they say {cited(own)} and {cited(labels[code])}. Rename one of the two.",
                "conflicting_column",
            )
