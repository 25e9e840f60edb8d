"""The methods paragraph of a selection, as a manuscript would have it."""

from rfselect.report.text.design import design_sentences
from rfselect.report.text.facts import class_sizes, importance_of, outcome_name, samples_used, variables_used
from rfselect.result import Result, SelectionDocument
from rfselect.spec import Analysis, Forest, Importance
from rfselect.wording import counted, importance_name, joined, percent

_IMPORTANCE_SOURCES = {
    "corrected_impurity": " (Nembrini et al. 2018)",
    "holdout_permutation": " (Janitza et al. 2018)",
    "conditional_permutation": " (Strobl et al. 2008)",
}
_SMOOTHING = (
    "With smoothed impurity, the candidates for a split compete and are credited by the mean decrease in "
    "impurity over all of their cut points, and the winner is cut at its best."
)


def sentences(result: Result[SelectionDocument], spec: Analysis, procedure: str) -> list[str]:
    """`procedure` is what the method says of itself."""
    summary, classes = result.document.summary, joined(class_sizes(result))
    forests = "random survival forests (Ishwaran et al. 2008)"
    if spec.task != "survival":
        forests = "random forests (Breiman 2001)"
    if spec.forest.kind == "cforest":
        forests = "random forests of conditional inference trees (Hothorn et al. 2006; Strobl et al. 2007)"
    samples = f"{samples_used(result):,} samples" + (f" ({classes})" if classes else "")
    opening = (
        f"We related {counted(variables_used(result), 'variable')} to {outcome_name(spec)} in "
        f"{samples} with {forests}."
    )
    smoothing = [_SMOOTHING] if importance_of(spec).name == "smoothed_impurity" else []
    design = design_sentences(result, spec) + _scoring(spec)
    return [opening, procedure, *smoothing, _forest(spec, summary["mtry"]), *design]


def cited_importance(importance: Importance) -> str:
    words = importance_name(importance.name) + _IMPORTANCE_SOURCES.get(importance.name, "")
    return words if importance.threshold is None else f"{words} at a threshold of {importance.threshold:g}"


def _forest(spec: Analysis, mtry: int | None) -> str:
    forest = spec.forest
    node_size = forest.min_node_size or f"{percent(forest.min_node_size_prop or 0)} of the samples"
    limits = [f"a minimum node size of {node_size}", f"a minimum leaf size of {forest.min_leaf_size}"]
    if forest.max_depth is not None:
        limits.append(f"a maximum depth of {forest.max_depth}")
    return (
        f"Each forest had {counted(forest.trees or 0, 'tree')}, with {joined(limits)}. A tree drew "
        f"{_drawn(spec)}, and each split tried {_candidates(forest, mtry)}."
    )


def _drawn(spec: Analysis) -> str:
    forest, units = spec.forest, "subjects" if spec.groups else "samples"
    share = f"{percent(forest.sample_fraction or 1)} of the"
    drawn = (
        f"equally many {units} from each class ({share} smallest)" if forest.balance else f"{share} {units}"
    )
    if importance_of(spec).name == "holdout_permutation":
        drawn += " in its half of the data"
    return f"{drawn} {'with' if forest.replace else 'without'} replacement"


def _candidates(forest: Forest, mtry: int | None) -> str:
    """`mtry` is None where it changes from forest to forest."""
    if isinstance(forest.mtry, int):
        return counted(forest.mtry, "variable")
    rule = "the square root of the number of variables in the forest"
    if forest.mtry_prop is not None:
        rule = f"{percent(forest.mtry_prop)} of the forest's variables"
    return rule if mtry is None else f"{rule} (mtry = {mtry})"


def _scoring(spec: Analysis) -> list[str]:
    if spec.task == "regression" and importance_of(spec).name == "smoothed_impurity":
        return ["The outcome entered as the normal scores of its ranks."]
    return []
