"""Telling categories from numbers with stray text, and coding them."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from rfselect.data.cells import Lexicon, is_number, is_text, text_places
from rfselect.data.context import Context, quoted
from rfselect.data.dataset import Column, Floats
from rfselect.data.names import check_texts
from rfselect.errors import InputError

_FEW_LEVELS = 10
_MOST_WARNINGS = 10
STRAY = re.compile(
    r"[<>≤≥].*|#.*[!?]|#NV|[-\u2013\u2014?.*/]+|n\.? ?[dqa]\.?|[bu]?l?lo[dq]|b[dq]l"
    r"|missing|undetermined|filtered",
    re.IGNORECASE,
)
"""What instruments and people write in place of a number."""
_DRESSED_NUMBER = re.compile(r"[<>≤≥~$€£(']?[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?(?:\s?[%*)€]|\s[^\d\s]{1,8})?")


def from_lexicon(cells: Floats, lexicon: Lexicon) -> Column:
    """A column of texts and missing values."""
    places = np.where(is_text(cells), text_places(cells), -1).tolist()
    return _coded([lexicon.texts[place] if place >= 0 else None for place in places])


def as_written(cells: Floats, written: Sequence[str]) -> Column:
    """A column in which numbers are labels too."""
    present = (is_text(cells) | ~np.isnan(cells)).tolist()
    return _coded([text.strip() if known else None for text, known in zip(written, present, strict=True)])


def _coded(cells: Sequence[str | None]) -> Column:
    # An accent may be one character or two, and that must not make two levels.
    label_of = {cell: unicodedata.normalize("NFC", cell) for cell in set(cells) if cell is not None}
    levels = sorted(set(label_of.values()))
    code_of = {level: code for code, level in enumerate(levels)}
    codes = [np.nan if cell is None else code_of[label_of[cell]] for cell in cells]
    return Column(np.array(codes, dtype=np.float64), levels or None)


def metadata_column(name: str, cells: Sequence[str], context: Context) -> Column:
    """An annotation that a format gives as texts."""
    lexicon = Lexicon(context)
    values = lexicon.row(list(cells))
    if name not in context.options.text_columns:
        if not is_text(values).any():
            return Column(values + 0.0)
        if (stray := stray_cell(values, lexicon)) is not None:
            warn_of_stray_text(name, cells[stray], context)
    column = as_written(values, cells)
    check_texts(column.levels or [], "category", context)
    return column


def stray_cell(cells: Floats, lexicon: Lexicon) -> int | None:
    """The first text cell of a column that is meant to be numbers. None for a column of categories."""
    where = np.flatnonzero(is_text(cells))
    texts = lexicon.texts_among(cells)
    numbers = cells[np.isfinite(cells)]
    meant_as_numbers = (
        len(numbers) >= len(where)
        or (len(numbers) > 0 and all(map(STRAY.fullmatch, texts)))
        or (len(numbers) > _FEW_LEVELS and len(np.unique(numbers)) > max(_FEW_LEVELS, len(texts)))
        or all(map(is_number, texts))
        or (len(texts) > _FEW_LEVELS and all(map(_DRESSED_NUMBER.fullmatch, texts)))
    )
    return int(where[0]) if meant_as_numbers else None


def stray_text_error(place: str, name: str, text: str) -> InputError:
    advice = f"Correct it or, if it means a missing value, add {quoted(text)} to the option missing."
    if is_number(text):
        advice = "Write all numbers with one decimal mark, or set decimal if the mark is in doubt."
    elif text.startswith("<"):
        advice += " With '<*' there, every such cell is missing."
    return InputError(
        f"{place}: {quoted(name)} holds numbers, but this cell is {quoted(text)}. {advice} "
        f"If {quoted(name)} holds categories, name it in text_columns.",
        "stray_text",
    )


def warn_of_stray_text(name: str, text: str, context: Context) -> None:
    if sum(warning.code == "stray_text" for warning in context.notes.warnings) < _MOST_WARNINGS:
        context.notes.warn(
            "stray_text",
            f"The annotation {quoted(name)} is read as categories because {quoted(text)} stands among its "
            "numbers. If that means a missing value, add it to the option missing.",
        )
