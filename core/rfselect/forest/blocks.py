"""Random blocks of predictors, for data whose ranks are too large to hold at once.

They depend on the data's shape and the seed alone. Planning uses this, so it needs no compiler.
"""

import math
from dataclasses import replace

import numpy as np

from rfselect.arrays import Ints
from rfselect.forest.request import Request
from rfselect.forest.settings import mtry_for
from rfselect.problem.problem import Problem
from rfselect.spec import Forest

MOST_CELLS_WHOLE = 250_000_000
_CELLS_PER_BLOCK = 60_000_000
_FEWEST_IN_A_BLOCK = 100
"""Or a forest would have too few variables to choose among."""


def blocks_of(problem: Problem, seed: int) -> list[Ints]:
    """The positions in each block. There are none if the data are small enough."""
    cells = problem.n * problem.p
    count = min(math.ceil(cells / _CELLS_PER_BLOCK), problem.p // _FEWEST_IN_A_BLOCK)
    if cells <= MOST_CELLS_WHOLE or count < 2:
        return []
    order = np.random.default_rng([seed, count]).permutation(problem.p)
    return [np.sort(block) for block in np.array_split(order, count)]


def on_block(request: Request, number: int, block: Ints, forest: Forest, problem: Problem) -> Request:
    """With enough trees to try each variable as often as the whole forest would."""
    own = replace(request, stream=(*request.stream, number), kept=block, describes=True)
    whole, part = (mtry_for(forest, width) / width for width in (request.width(problem), own.width(problem)))
    return replace(own, trees=math.ceil(request.trees * whole / part))


def narrowed(problem: Problem, positions: Ints) -> Problem:
    """With these predictors alone, to be ranked. They stay prepared as they are among all."""
    samples = replace(problem.preparation.samples, read=lambda own: problem.read(positions[own]))
    preparation = replace(problem.preparation, samples=samples)
    return replace(problem, columns=problem.columns[positions], preparation=preparation)
