"""What a tree costs, from its settings and the data's shape.

These times cut work into batches and parts, so they depend on nothing that is measured at run time.
"""

import math
from typing import NamedTuple

from rfselect.forest.settings import Samples, bag_size, min_node_size_for, mtry_for
from rfselect.spec import Forest

MOST_COLUMNS_REMEMBERED = 4096
"""Up to this many, conditional importance tests each pair of columns only once."""


class Rates(NamedTuple):
    """Nanoseconds for each step, except for the depths. `python -m benchmarks.estimates --fit` finds them."""

    two_class_depth: float = 1.1
    """A sample's depth in a tree, over its depth in a balanced one."""
    many_class_depth: float = 0.27
    regression_depth: float = 1.7
    survival_depth: float = 3.6
    conditional_depth: float = 0.62
    greed: float = 0.17
    """More candidates find more lopsided splits, as do more classes: depth grows as these powers."""
    class_power: float = 0.57
    draw: float = 4.2
    move: float = 5.7
    candidate: float = 0.25
    gather: float = 0.1
    sort: float = 0.097
    tally: float = 1.3
    place: float = 18
    test: float = 12
    route: float = 3.9
    detour: float = 9.9
    pair: float = 0.51
    cell: float = 14
    mark: float = 1.2
    association: float = 3.4


RATES = Rates()


class _Shape(NamedTuple):
    entries: float
    """The distinct samples that a tree draws."""
    depth: float
    splits: float
    stretch: float


def _shape(forest: Forest, problem: Samples, mtry: int) -> _Shape:
    drawn, classes = bag_size(forest, problem), len(problem.outcome.classes)
    entries = max(2, problem.n * -math.expm1(-drawn / problem.n) if forest.replace else drawn)
    if forest.kind == "cforest":
        stretch = RATES.conditional_depth
    elif classes:
        stretch = RATES.two_class_depth if classes == 2 else RATES.many_class_depth
    else:
        stretch = RATES.survival_depth if problem.outcome.task == "survival" else RATES.regression_depth
    if forest.kind != "cforest" and classes != 2:
        stretch *= mtry**RATES.greed * max(1, classes) ** RATES.class_power
    smallest_split = max(min_node_size_for(forest, problem.n), 2 * (forest.min_leaf_size or 1))
    depth = min(forest.max_depth or entries / 2, stretch * math.log2(2 + 2 * entries / smallest_split))
    return _Shape(entries, depth, min(entries / smallest_split, 2**depth), stretch)


def tree_seconds(forest: Forest, problem: Samples, mtry: int, predicts: bool, categories: float = 0) -> float:
    """`categories` is the share of the columns that are unordered categories."""
    entries, depth, splits, stretch = _shape(forest, problem, mtry)
    outcome, conditional = problem.outcome, forest.kind == "cforest"
    classes, searched = len(outcome.classes), 1 if conditional else mtry
    narrow = 2 if classes == 2 else 1 if classes else 0
    lanes = (8, 16, 32)[min(2, max(narrow - (problem.n > 1000), 0) + (problem.n < 250))]
    # Every cut is scored for each class or event time in its node, and lower nodes have fewer.
    tallied = classes if classes > 2 else entries / 2 if outcome.task == "survival" and not conditional else 0
    tallied = min(tallied, entries)
    full_levels = min(depth, stretch * math.log2(2 * entries / tallied)) if tallied else 0
    # Small trees share the lanes of a block, but a large tree's top nodes have it to themselves.
    blocks = max(searched / lanes, min(1, entries / 6000))
    sorting = RATES.sort * math.log2(entries) ** 2
    per_entry = depth * (RATES.move + searched * (RATES.gather + sorting / lanes + categories * RATES.place))
    per_entry += full_levels * blocks * tallied * RATES.tally + conditional * depth * mtry * RATES.test
    if classes > 2:  # a block with a category is searched once for each class
        with_category = 1 - (1 - categories) ** min(lanes, max(searched, blocks * lanes))
        again = (
            blocks * with_category * (sorting + tallied * RATES.tally) + searched * categories * RATES.place
        )
        per_entry += full_levels * tallied * again
    per_sample = RATES.draw + predicts * depth * RATES.route
    return 1e-9 * (problem.n * per_sample + entries * per_entry + splits * mtry * RATES.candidate)


def permuting_seconds(forest: Forest, problem: Samples, columns: int, conditional: bool, trees: int) -> float:
    """What permutation importance adds to each of so many trees."""
    mtry = mtry_for(forest, columns)
    entries, depth, splits, _ = _shape(forest, problem, mtry)
    out_of_bag, used = max(1, problem.n - entries), columns * -math.expm1(-splits / columns)
    per_sample = min(depth, used) * (
        RATES.detour + (problem.outcome.task == "survival") * out_of_bag * RATES.pair
    )
    if conditional:
        tests = min(used**2, columns**2 / trees) if columns <= MOST_COLUMNS_REMEMBERED else used**2
        per_sample += used * RATES.cell + (splits + used**2 / 20) * RATES.mark
        per_sample += tests * RATES.association * problem.n / out_of_bag
    return 1e-9 * out_of_bag * per_sample
