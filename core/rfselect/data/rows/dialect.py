"""Settling a text table's delimiter and decimal mark from its first lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from rfselect.data.cells.lexicon import MISSING, Decimal, is_number, parse_number
from rfselect.data.rows.source import COMMENT_STARTS, Record
from rfselect.errors import InputError, cited, remedy

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
"""In order of preference."""
_QUOTED = re.compile(r'"(?<![^\s,;|]")[^"]*+(?:""[^"]*+)*+"(?![^\s,;|])')
_CELLS_SAMPLED = 100


def usual_width(widths: Iterable[int]) -> int:
    """The width that accounts for most cells, the later on a tie. Titles and notes are seldom wide."""
    counts = Counter(reversed([width for width in widths if width > 1]))
    repeated = [width for width in counts if counts[width] > 1]
    return max(repeated if len(counts) > 2 and repeated else counts, key=lambda w: w * counts[w], default=1)


def _placeholder(cell: re.Match[str]) -> str:
    """A quoted cell as one character, which still shows a comment or a number."""
    text = cell[0][1:-1]
    return "#" if text.startswith(COMMENT_STARTS) else "0" if text[-1:].isdigit() and is_number(text) else "q"


def settle_delimiter(lines: Sequence[str]) -> str:
    """The name of the delimiter that cuts most lines to one width, and best of all into numbers."""
    lines = _QUOTED.sub(_placeholder, "".join(lines)).rstrip("\n").split("\n")
    rows = [line for line in lines if not line.startswith(COMMENT_STARTS)] or lines
    is_tabbed = 2 * sum("\t" in row for row in rows) > len(rows)

    def merit(name: str) -> tuple[int, ...]:
        delimiter = None if name == "space" else DELIMITERS[name]
        widths = [row.count(delimiter) + 1 if delimiter else len(row.split()) for row in rows]
        width = usual_width(widths)
        agreeing = [row for row, own in zip(rows, widths, strict=True) if own > 1 and 0 <= width - own <= 1]
        cells = [
            cell for row in agreeing[-5:] for cell in row.split(delimiter, _CELLS_SAMPLED)[:_CELLS_SAMPLED]
        ]
        numbers = sum(is_number(cell) or cell.lower() in MISSING for cell in map(str.strip, cells) if cell)
        mostly_numbers = 2 * len(agreeing) > len(rows) // 2 and 2 * numbers > len(cells)
        # Tabs are seldom anything but delimiters, while spaces are often part of a cell.
        is_likely = mostly_numbers or (name == "tab" and is_tabbed)
        return is_likely, len(agreeing), numbers * mostly_numbers, name != "space", numbers

    present = [name for name, delimiter in DELIMITERS.items() if any(delimiter in row for row in rows)]
    if is_tabbed and "space" in present:
        present.remove("space")
    return max(present, key=merit, default="comma")


def settle_decimal(body: Sequence[Record], delimiter: str, given: Decimal | None) -> Decimal | None:
    """The mark that the numbers show, else the one given. None if they have no mark at all."""
    votes: Counter[Decimal] = Counter()
    either: dict[int, tuple[int, str]] = {}
    whole: set[int] = set()
    for line, cells in body[:60]:
        step = 1 + len(cells) // _CELLS_SAMPLED
        # The first column is left out: an id such as 1.10 says nothing about the numbers.
        for column in range(1, len(cells), step):
            cell = cells[column]
            as_point, as_comma = parse_number(cell, "point"), parse_number(cell, "comma")
            if (as_point is None) != (as_comma is None):
                votes["comma" if as_point is None else "point"] += 1
            elif as_point != as_comma:
                either.setdefault(column, (line, cell))
            elif as_point and abs(as_point) >= 10:
                whole.add(column)
    if len(votes) == 1 or (votes and not given):
        return votes.most_common(1)[0][0]
    if given or not either:
        return given
    for column, (line, cell) in either.items():
        # 1.234 beside 567 may well be a thousand and more.
        usual_mark = delimiter == ("semicolon" if "," in cell else "comma")
        if (column in whole and delimiter != "comma") or ("," in cell and not usual_mark):
            raise InputError(
                f"Line {line}: {cited(cell)} could have a decimal mark or a thousands separator, and no "
                "number near the top shows which. Set decimal to point or comma.",
                "ambiguous_number",
                remedy("decimal", "point", "comma"),
            )
    return "comma" if any("," in cell for _, cell in either.values()) else "point"
