"""MaxQuant's proteinGroups.txt."""

import re
from collections import defaultdict

import numpy as np

from rfselect.data.context import Context, position_of
from rfselect.data.formats.proteins import read_quantity, without_marked
from rfselect.data.formats.spelling import Spelling
from rfselect.data.table.families import Family, choose_family
from rfselect.data.table.grid import Grid
from rfselect.data.table.margins import occupied, without_totals
from rfselect.data.table.oriented import Table

_MARKS = ("Reverse", "Decoy", "Potential contaminant", "Contaminant", "Only identified by site")
_BY_CHANNEL = "LFQ intensity|iBAQ|Intensity"
_OTHERS = (
    r"iBAQ peptides|Reporter intensity(?: corrected| count)?|MS/MS count|Top3"
    r"|Ratio [HM]/[LM](?: normalized| variability \[%\]| count| iso-count| type)?"
)
_SPELLING = Spelling(
    "Protein IDs",
    ("Majority protein IDs", *_MARKS),
    before=(
        *_BY_CHANNEL.split("|"),
        "iBAQ peptides",
        *(f"Reporter intensity{kind}" for kind in ("", " corrected", " count")),
    ),
)


def is_protein_groups(header: list[str]) -> bool:
    header = _SPELLING.restored(header)
    return "Protein IDs" in header and any(
        name in _MARKS or name.startswith(("LFQ intensity ", "Majority protein IDs")) for name in header
    )


def read_protein_groups(grid: Grid, context: Context) -> Table:
    context.notes.format = "maxquant"
    grid.header = _SPELLING.restored(grid.header)
    quantity, family = choose_family(
        _families(grid.header, context.options.quantity), ["LFQ intensity"], context
    )
    name_column = position_of(context.options.id_column or "Protein IDs", grid.header, "id_column")
    rows, _ = occupied(grid, context)
    rows, _ = without_totals(grid, rows, np.array(list(family)), name_column, context)
    for mark in filter(grid.header.__contains__, _MARKS):
        marked = np.array([cell == "+" for cell in grid.written(grid.header.index(mark), rows)], np.bool_)
        rows = without_marked(grid, rows, marked, name_column, mark.lower(), context)
    return read_quantity(grid, rows, quantity, family, name_column, context)


def _families(header: list[str], given: str | None) -> dict[str, Family]:
    """A column is its family's name and then a sample's. The name alone is the total of all samples."""
    channel = "(?: [LMH])?" if _is_silac(header) else ""
    known = rf"{_OTHERS}|(?:{_BY_CHANNEL}){channel}" + (f"|{re.escape(given.strip())}" if given else "")
    pattern = re.compile(rf"({known})(?: (.+))?", re.IGNORECASE)
    families: dict[str, Family] = defaultdict(dict)
    for column, name in enumerate(header):
        if (found := pattern.fullmatch(name)) and found[2]:
            families[found[1]][column] = found[2]
    for name in _BY_CHANNEL.split("|"):
        # Without a sum over the channels, each channel of each experiment is a sample.
        channels = {
            at: f"{label} {sample}"
            for label in "LMH"
            for at, sample in families.get(f"{name} {label}", {}).items()
        }
        if channels and name not in families:
            families[name] = dict(sorted(channels.items()))
    for name, family in families.items():
        if name.startswith("Reporter") and not all(map(str.isdecimal, family.values())):
            # A reporter's number alone is its total over the experiments.
            families[name] = {column: sample for column, sample in family.items() if not sample.isdecimal()}
    return families


def _is_silac(header: list[str]) -> bool:
    """Experiments may be called L and H too, but then have no ratios and no sums."""
    names = set(header)
    light = (name.split(" L ", 1) for name in header if " L " in name)
    return any(name.startswith("Ratio H/L") for name in header) or any(
        {f"{family} H {sample}", f"{family} L"} <= names
        and (f"{family} {sample}" in names or "LFQ" in family)
        for family, sample in light
    )
