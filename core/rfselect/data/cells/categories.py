"""Telling categories from numbers with stray text, and coding them."""

import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import compress

import numpy as np

from rfselect.arrays import Floats
from rfselect.data.cells.lexicon import Lexicon, is_filled, is_number, is_text, parse_number
from rfselect.data.cells.names import LABEL_NAME, check_texts, is_id_name
from rfselect.data.context import Context
from rfselect.data.dataset import Column
from rfselect.errors import InputError, cited, listing, remedy

_FEW_LEVELS = 10
STRAY = re.compile(
    r"[<>≤≥].*|#.*[!?]|#NV|[-\u2013\u2014?.*/]+|n\.? ?[dqa]\.?|[bu]?l?lo[dq]|b[dq]l"
    r"|missing|undetermined|filtered"
    r"|\[?(not?|non|un)[ _-]?(detect|quantif|determin|measur|availab|applicab)\w*\]?"
    r"|(below|above|under)[ _].*(lo[dq]|limit|range|detection).*|no data|oor ?[<>]?",
    re.IGNORECASE,
)
"""What instruments and people write in place of a number."""
_DRESSED_NUMBER = re.compile(r"[<>≤≥~$€£(']?[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?(?:\s?[%*)€]|\s[^\d\s]{1,8})?")
_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.(\d\d){1,2}|\d{4}\.\d\d?\.\d\d?")


def as_written(cells: Floats, written: Sequence[str], order: Sequence[str] | None = None) -> Column:
    """A column of categories, in which numbers are labels too.

    `order` is given where the file declares the column to be categories: its levels, if it lists any.
    """
    present = is_filled(cells)
    texts = list(compress(written, present.tolist()))
    # An accent may be one character or two, and that must not make two levels.
    label_of = {text: unicodedata.normalize("NFC", text.strip()) for text in set(texts)}
    levels = sorted(set(label_of.values()))
    if order is not None:
        ranks = {unicodedata.normalize("NFC", label.strip()): rank for rank, label in enumerate(order)}
        levels.sort(key=lambda label: (ranks.get(label, math.inf), parse_number(label, "point") or 0))
    code_of = {level: code for code, level in enumerate(levels)}
    codes = np.full(len(cells), np.nan)
    codes[present] = [code_of[label_of[text]] for text in texts]
    return Column(codes, levels or None)


def number_column(name: str, numbers: Floats, written: Sequence[str], context: Context) -> Column:
    """A column without text. It holds labels if its name says so and the numbers would merge two of them."""
    twins = _twins(numbers, written)
    if not twins or not (LABEL_NAME.fullmatch(name) or is_id_name(name)):
        return Column(numbers, twins=twins)
    context.notes.warn(
        "numbers_as_labels",
        f"{cited(name)} holds {listing(twins)}, which are kept apart as labels. If they mean the same, "
        "spell them alike.",
    )
    return as_written(numbers, written)


def _twins(numbers: Floats, written: Sequence[str]) -> list[str] | None:
    """Two spellings of one number. Programs write 1 as 1.0 and round to -0.00, so those do not count."""
    number_of = dict(zip(written, numbers.tolist(), strict=True))
    if len(set(number_of.values())) == len(number_of):
        return None
    first_of: dict[float, str] = {}
    for cell, number in sorted(number_of.items()):
        text = cell.strip().removesuffix(".0").removesuffix(",0").removeprefix("" if number else "-")
        if math.isfinite(number) and first_of.setdefault(number, text) != text:
            return [first_of[number], text]
    return None


def metadata_column(
    name: str, cells: Sequence[str], context: Context, order: Sequence[str] | None = None
) -> Column:
    """An annotation that a format gives as texts. `order` is as for `as_written`."""
    lexicon = Lexicon(context)
    values = lexicon.row(list(cells))
    if order is None and name not in context.options.text_columns:
        if not is_text(values).any():
            return number_column(name, values + 0.0, cells, context)
        if (stray := stray_cell(values, lexicon)) is not None:
            warn_of_stray_text(name, cells[stray], context)
    column = as_written(values, cells, order)
    check_texts(column.levels or [], "category", context)
    return column


def stray_cell(cells: Floats, lexicon: Lexicon) -> int | None:
    """The first text cell of a column that is meant to be numbers. None for a column of categories."""
    where = np.flatnonzero(is_text(cells))
    texts = lexicon.texts_among(cells)
    numbers = cells[np.isfinite(cells)]
    distinct = np.unique(numbers)
    # Labels are few and repeat. Beside one word, whatever its language, numbers that do neither are amounts.
    are_amounts = len(distinct) == len(numbers) > 0 and (len(numbers) > 2 or (distinct % 1 != 0).any())
    meant_as_numbers = (
        (len(texts) == 1 and are_amounts)
        or len(numbers) >= len(where)
        or (len(numbers) > 0 and all(map(STRAY.fullmatch, texts)))
        or (len(numbers) > _FEW_LEVELS and len(distinct) > max(_FEW_LEVELS, len(texts)))
        or all(map(is_number, texts))
        or (len(texts) > _FEW_LEVELS and all(map(_is_dressed_number, texts)))
    )
    return int(where[0]) if meant_as_numbers else None


def _is_dressed_number(text: str) -> bool:
    return bool(_DRESSED_NUMBER.fullmatch(text)) and not _DOTTED_DATE.fullmatch(text)


def stray_text_error(place: str, name: str, text: str) -> InputError:
    advice = f"Correct it or, if it means a missing value, add {cited(text)} to the option missing."
    mend = remedy("missing", text)
    if is_number(text):
        mend = remedy("decimal", "point", "comma")
        advice = "Write all numbers with one decimal mark, or set decimal if the mark is in doubt."
    elif text.startswith("<"):
        mend = remedy("missing", text, "<*")
        advice += " With '<*' there, every such cell is missing."
    return InputError(
        f"{place}: {cited(name)} holds numbers, but this cell is {cited(text)}. {advice} "
        f"If {cited(name)} holds categories, name it in text_columns.",
        "stray_text",
        mend,
        remedy("text_columns", name),
    )


def warn_of_stray_text(name: str, text: str, context: Context) -> None:
    context.notes.warn(
        "stray_text",
        f"The annotation {cited(name)} is read as categories because {cited(text)} stands among its "
        "numbers. If that means a missing value, add it to the option missing.",
    )
