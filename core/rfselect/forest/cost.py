"""What a tree costs, from its settings and the data's shape."""

from rfselect.forest.settings import Samples, bag_size
from rfselect.spec import Forest


def tree_seconds(forest: Forest, problem: Samples, mtry: int, predicts: bool) -> float:
    """A rough time for one tree. It cuts work into batches and parts, so it depends on nothing measured."""
    outcome, drawn = problem.outcome, bag_size(forest, problem)
    entries = max(2, drawn * 2 // 3 if forest.replace else drawn)
    bits = entries.bit_length()
    depth = min(forest.max_depth or bits, bits if outcome.task != "classification" else max(2, bits - 2))
    # A row of keys is sorted and then scored, which takes a pass over its classes or event times.
    scoring = entries // 2 if outcome.task == "survival" else 2 + 5 * max(0, len(outcome.classes) - 2)
    lanes = 32 if outcome.task == "classification" else 16
    per_entry = 2 + mtry * (0.15 * bits * bits + scoring) / lanes
    if forest.kind == "cforest":
        per_entry = 10 + 2 * mtry + 0.1 * bits * bits
    return 1e-9 * (300 + 4 * problem.n + entries * depth * per_entry + 10 * predicts * problem.n * depth)
