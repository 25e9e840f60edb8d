"""Cutting a list of forests into parts, and adding the parts up again."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from rfselect.arrays import Arrays
from rfselect.errors import LimitError
from rfselect.forest.request import Request, add_sums
from rfselect.parts import PART_SECONDS, Control
from rfselect.problem.problem import Problem
from rfselect.spec import Forest

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

_MOST_DAYS = 7
_MOST_NUMBERS = 500_000_000
_MOST_PART_NUMBERS = 4_000_000
"""Keeps what a part stores to tens of megabytes."""


def check_duration(seconds: float) -> None:
    if seconds > _MOST_DAYS * 86_400:
        raise LimitError(
            f"This analysis would take over {_MOST_DAYS} days of one core. Ask for fewer trees.",
            "job_too_long",
        )


class _Piece(NamedTuple):
    forest: int
    request: Request
    trees: range
    seconds: float
    numbers: int


def _first_trees(request: Request, seconds: float) -> range:
    """Of the pieces of a forest that takes this long."""
    return range(0, request.trees, math.ceil(request.trees / math.ceil(seconds / PART_SECONDS)))


def _packed(pieces: list[_Piece], seconds: float) -> list[list[_Piece]]:
    """A quick job is one part. A long one's last parts shrink, so that its workers finish together."""
    parts: list[list[_Piece]] = []
    remaining, filled, length = seconds, math.inf, PART_SECONDS

    def share(piece: _Piece) -> float:
        return max(piece.seconds / length, piece.numbers / _MOST_PART_NUMBERS)

    for piece in pieces:
        if filled + share(piece) > 1:
            parts.append([])
            filled = 0
            if seconds > PART_SECONDS:
                length = min(PART_SECONDS, max(PART_SECONDS, remaining) / 4)
        parts[-1].append(piece)
        filled, remaining = filled + share(piece), remaining - piece.seconds
    return parts


class Workload:
    """Making one takes no longer for many forests or trees than for few. Only a worker cuts it into parts."""

    def __init__(self, requests: Sequence[Request], forest: Forest, problem: Problem) -> None:
        self._asked: list[tuple[Request, float, int]] = []
        """With the seconds and the width of one forest."""
        self.seconds, numbers = 0.0, 0
        costs: dict[object, float] = {}
        for request in requests:
            width, copies = request.width(problem), request.copies or 1
            shape = request.trees, request.importance, request.votes, request.null_outcome, width
            if shape not in costs:
                costs[shape] = request.seconds(forest, problem)
            self._asked.append((request, costs[shape], width))
            self.seconds += copies * costs[shape]
            numbers += copies * width * len(_first_trees(request, costs[shape]))
        check_duration(self.seconds)
        if numbers > _MOST_NUMBERS:
            raise LimitError(
                f"This analysis would hold over {_MOST_NUMBERS:,} importances. Ask for fewer forests or "
                "permutations, or a larger alpha.",
                "job_too_large",
            )

    @cached_property
    def parts(self) -> list[list[_Piece]]:
        forests = ((each, seconds, width) for asked, seconds, width in self._asked for each in asked.each())
        pieces = []
        for number, (request, seconds, width) in enumerate(forests):
            starts = _first_trees(request, seconds)
            for start in starts:
                trees = range(start, min(start + starts.step, request.trees))
                pieces.append(_Piece(number, request, trees, seconds * len(trees) / request.trees, width))
        return _packed(pieces, self.seconds)

    def run(self, part: int, engine: "Engine", control: Control) -> Arrays:
        output: Arrays = {}
        done, whole = 0.0, sum(piece.seconds for piece in self.parts[part])
        for piece in self.parts[part]:
            span = control.span(done / whole, (done + piece.seconds) / whole)
            sums = engine.sums(piece.request, piece.trees, span)
            output |= {f"{piece.forest}.{name}": values for name, values in sums.items()}
            done += piece.seconds
        return output

    def collect(self, outputs: Iterable[Arrays]) -> Iterator[Arrays]:
        """Each forest's sums, in the order asked for."""
        total: Arrays = {}
        for pieces, output in zip(self.parts, outputs, strict=True):
            by_forest: dict[int, Arrays] = {piece.forest: {} for piece in pieces}
            for key, values in output.items():
                forest, name = key.split(".")
                by_forest[int(forest)][name] = values
            for piece in pieces:
                add_sums(total, by_forest[piece.forest])
                if piece.trees.stop == piece.request.trees:
                    yield total
                    total = {}
