"""Pairing the data's sample ids with a sheet's, where a tool has dressed up one side's."""

import difflib
import re
from collections.abc import Iterator, Sequence
from itertools import product, repeat
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from rfselect.arrays import Ints
from rfselect.data.cells.names import FILE_ENDING
from rfselect.errors import cited

_STEPS_AND_ENDING = re.compile(
    rf"(?:[._-]?(?:Aligned|sorted|dedup|markdup)[\w.]{{0,40}})?(?:{FILE_ENDING}){{1,3}}$", re.IGNORECASE
)
_LAST_ENDING = re.compile(rf"{FILE_ENDING}$", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_LETTERS_OR_DIGITS = re.compile(r"[^\W\d_]+|\d+")
_LONGEST_ID = 300
_MOST_WORDS = 30
_IDS_PROBED = 50
_IDS_COMPARED = 300


class Match(NamedTuple):
    rows: Ints
    """For each sample, the position of its id among the sheet's, or -1."""
    rule: str | None = None
    """How the two sides' ids differ, if they do."""

    @property
    def matched(self) -> int:
        return int(np.count_nonzero(self.rows >= 0))

    @property
    def is_one_to_one(self) -> bool:
        return len(np.unique(self.rows[self.rows >= 0])) == self.matched


def match_exactly(ids: Sequence[str], listed: Sequence[str]) -> Match:
    return Match(_positions(_composed(ids), _composed(listed)))


def match_by_rule(ids: Sequence[str], listed: Sequence[str], exact: Match) -> Match:
    """The simplest rule that pairs most ids, or `exact` if there is none, or two that disagree.

    A rule has to keep the exact pairs, and to hold for most of the side that has fewer ids.
    """
    ids, listed = _composed(ids), _composed(listed)
    settled, too_few = exact.rows >= 0, max(exact.matched, min(len(ids), len(listed)) // 2)
    matches = [
        match
        for match in _by_form(ids, listed)
        if match.matched > too_few and match.is_one_to_one and (match.rows == exact.rows)[settled].all()
    ]
    # Beside an exact match, `A-2` may be another sample than `A` just as well as a part of it.
    if not matches and not exact.matched:
        matches = [match for match in _by_part(ids, listed) if match.matched > too_few]
    best = max(matches, key=lambda match: (match.matched, -len(match.rule or "")), default=exact)
    rivals = (match for match in matches if match.matched == best.matched)
    return best if all((match.rows == best.rows).all() for match in rivals) else exact


def closest_pairs(ids: Sequence[str], listed: Sequence[str]) -> tuple[float, list[tuple[str, str]]]:
    """How alike the first few ids are to their nearest in the sheet, and those pairs."""

    def likeness(one: str, other: str) -> float:
        return difflib.SequenceMatcher(None, one[-60:].lower(), other[-60:].lower()).ratio()

    pairs = [
        (name, max(listed[:_IDS_COMPARED], key=lambda other: likeness(name, other), default=""))
        for name in ids[:3]
    ]
    return sum(likeness(*pair) for pair in pairs if all(pair)), pairs


def _composed(ids: Sequence[str]) -> list[str]:
    return list(ids) if "".join(ids).isascii() else [normalize("NFC", name) for name in ids]


def _positions(ids: Sequence[str], listed: Sequence[str]) -> Ints:
    positions: dict[str, int] = {}
    for position, name in enumerate(listed):
        positions[name] = -1 if name in positions or not name else position
    return np.fromiter(map(positions.get, ids, repeat(-1)), np.int64, len(ids))


def _by_form(ids: list[str], listed: list[str]) -> Iterator[Match]:
    for (of_data, data), (of_sheet, sheet) in product(_forms(ids, "data"), _forms(listed, "sheet")):
        for words, ours, theirs in [
            ([], data, sheet),
            (["R's changes to names are ignored"], _as_r_names(data), _as_r_names(sheet)),
        ]:
            rule = [*of_data, *of_sheet, *words]
            yield Match(_positions(ours, theirs), "; ".join(rule))
            for affixes, bare in _without_affixes(ours, theirs):
                yield Match(_positions(bare, theirs), "; ".join([*rule, f"the data's ids lose {affixes}"]))
            for affixes, bare in _without_affixes(theirs, ours):
                yield Match(_positions(ours, bare), "; ".join([*rule, f"the sheet's ids lose {affixes}"]))


def _forms(ids: list[str], side: str) -> Iterator[tuple[list[str], list[str]]]:
    """The ids as they are and, where they are paths, ever closer to the sample's own name."""
    yield [], ids
    files = [re.split(r"[/\\]", name[-_LONGEST_ID:])[-1] for name in ids]
    folder = ["folder"] * (files != ids)
    previous = ids
    for lost, form in [
        (folder, files),
        ([*folder, "extension"], [_LAST_ENDING.sub("", name) for name in files]),
        ([*folder, "extensions"], [_STEPS_AND_ENDING.sub("", name) for name in files]),
    ]:
        if form != previous:
            yield [f"the {side}'s ids lose their {' and '.join(lost)}"], form
        previous = form


def _as_r_names(ids: list[str]) -> list[str]:
    """The same for an id and for what `make.names` makes of it: `101-A` and `X101.A`."""
    return [re.sub(r"^X(?=[\d._])", "", re.sub(r"[^\w.]", ".", name)) for name in ids]


def _spans(name: str, known: set[str], word: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    """Where whole words of `name` spell one of the `known` ids."""
    words = [found.span() for found in word.finditer(name[:_LONGEST_ID])][:_MOST_WORDS]
    starts, ends = {0, *(start for start, _ in words)}, {len(name), *(end for _, end in words)}
    return ((a, b) for a, b in product(sorted(starts), sorted(ends)) if a < b and name[a:b] in known)


def _without_affixes(long: list[str], short: list[str]) -> Iterator[tuple[str, list[str]]]:
    """`long` without a prefix and a suffix that all of them share, where that leaves some of `short`."""
    known = set(short)
    probes = long[:: 1 + len(long) // _IDS_PROBED]
    found = {(name[:a], name[b:]) for name in probes for a, b in _spans(name, known, _LETTERS_OR_DIGITS)}
    # Row numbers would pair with any series, such as M1, M2 and so on.
    counts_rows = short in ([str(first + row) for row in range(len(short))] for first in (0, 1))
    for prefix, suffix in sorted(found - {("", "")}):
        if counts_rows and prefix and "sample" not in prefix.lower():
            continue
        if all(name.startswith(prefix) and name.endswith(suffix) for name in long if name):
            affixes = [f"the prefix {cited(prefix)}"] * bool(prefix)
            affixes += [f"the suffix {cited(suffix)}"] * bool(suffix)
            yield " and ".join(affixes), [name[len(prefix) : len(name) - len(suffix)] for name in long]


def _by_part(ids: list[str], listed: list[str]) -> Iterator[Match]:
    if (leading := _parts(ids, listed, at_start=True)) is not None:
        yield Match(_positions(leading, listed), "a sample's id begins with a patient's")
    if (inner := _parts(ids, listed)) is not None:
        match = Match(_positions(inner, listed), "the sheet's ids are a part of the data's")
        yield from [match] * match.is_one_to_one
    if (inner := _parts(listed, ids)) is not None:
        yield Match(_positions(ids, inner), "the data's ids are a part of the sheet's")


def _parts(long: list[str], short: list[str], at_start: bool = False) -> list[str] | None:
    """The one of `short` that each of `long` holds, or nothing. None if some could be either of two."""
    # A letter or a small number turns up in other ids by chance.
    known = {name for name in short if len(name) >= (4 if name.isdecimal() else 2)}
    parts = []
    for name in long:
        found = {name[a:b] for a, b in _spans(name, known, _WORD) if not (at_start and a)}
        if len(found) > 1:
            return None
        parts.append(found.pop() if found else "")
    return parts
