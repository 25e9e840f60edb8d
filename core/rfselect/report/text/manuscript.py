"""The methods paragraph of a selection, as a manuscript would have it."""

from typing import Any

from rfselect.report.text.facts import class_sizes, outcome_name
from rfselect.result import Result
from rfselect.wording import counted, importance_name, joined, percent, quoted

_IMPORTANCE_SOURCES = {
    "corrected_impurity": " (Nembrini et al. 2018)",
    "holdout_permutation": " (Janitza et al. 2018)",
    "conditional_permutation": " (Strobl et al. 2008)",
}
_METHODS = {
    "calibrated": (
        "We grew {forests:,} forests, each on the variables together with a copy of them whose samples "
        "were permuted (their shadows). A variable's statistic was its mean {importance}, standardised by "
        "the shadows of variables of its kind, and its p-value came from the {null_size:,} shadow "
        "importances. {test} This procedure's control of the false discovery rate is shown by simulation, "
        "not proved."
    ),
    "vita": (
        "We used the Vita method (Janitza et al. 2018) with {importance}: the non-positive importances and "
        "their mirror images formed a null distribution of {null_size:,} values. {test}"
    ),
    "boruta": (
        "We used Boruta (Kursa and Rudnicki 2010) with {importance}, at a significance level of {alpha:g} "
        "with Bonferroni correction. It ran for {rounds:,} of at most {max_rounds:,} rounds, and only "
        "confirmed variables were selected."
    ),
    "altmann": (
        "Each variable's {importance} was compared with its own values in {permutations:,} forests grown "
        "on permuted outcomes (Altmann et al. 2010). {test}"
    ),
    "backward_elimination": (
        "Variables were ranked once by {importance}. The least important {dropped} were then dropped "
        "repeatedly, with a forest of {refit_trees:,} trees refitted each time, and we chose the smallest "
        "set whose out-of-bag error was within one standard error of the least (Díaz-Uriarte and Alvarez "
        "de Andrés 2006)."
    ),
    "breiman_cutler": (
        "Each variable's {importance} was referred to the standard normal distribution, a test whose power "
        "depends on the number of trees (Strobl and Zeileis 2008). {test}"
    ),
    "ranking": "Variables were ranked by {importance}, with no test.",
}
_SMOOTHING = (
    "With smoothed impurity, the candidates for a split compete and are credited by the mean decrease in "
    "impurity over all of their cut points, and the winner is cut at its best."
)
_TESTS = {
    "bh": (
        "Variables were selected at a nominal false discovery rate of {alpha:g} (Benjamini and Hochberg "
        "1995)."
    ),
    "by": (
        "Variables were selected at a nominal false discovery rate of {alpha:g} (Benjamini and Yekutieli "
        "2001)."
    ),
    "none": (
        "Variables were selected at a significance level of {alpha:g}, with no adjustment for multiple "
        "testing."
    ),
}


def sentences(result: Result) -> list[str]:
    spec, classes = result.run.spec, joined(class_sizes(result))
    forests = "random survival forests (Ishwaran et al. 2008)"
    if spec["task"] != "survival":
        forests = "random forests (Breiman 2001)"
    if spec["forest"]["kind"] == "cforest":
        forests = "random forests of conditional inference trees (Hothorn et al. 2006; Strobl et al. 2007)"
    samples = f"{result.run.samples.used:,} samples" + (f" ({classes})" if classes else "")
    opening = (
        f"We related {counted(result.run.variables.used, 'variable')} to {outcome_name(spec)} in "
        f"{samples} with {forests}."
    )
    smoothing = [_SMOOTHING] if spec["importance"]["name"] == "smoothed_impurity" else []
    return [opening, _method(result), *smoothing, _forest(result), *_design(result)]


def _method(result: Result) -> str:
    method, importance = result.run.spec["method"], result.run.spec["importance"]
    words = importance_name(importance["name"]) + _IMPORTANCE_SOURCES.get(importance["name"], "")
    if importance["threshold"] is not None:
        words += f" at a threshold of {importance['threshold']:g}"
    own = {
        "importance": words,
        "test": _TESTS[method.get("adjust", "bh")].format(alpha=method.get("alpha", 0)),
        "dropped": percent(method.get("drop_fraction", 0)),
    }
    return _METHODS[method["name"]].format_map(result.summary | method | own)


def _forest(result: Result) -> str:
    forest = result.run.spec["forest"]
    node_size = forest["min_node_size"] or f"{percent(forest['min_node_size_prop'])} of the samples"
    limits = [f"a minimum node size of {node_size}", f"a minimum leaf size of {forest['min_leaf_size']}"]
    if forest["max_depth"] is not None:
        limits.append(f"a maximum depth of {forest['max_depth']}")
    return (
        f"Each forest had {counted(forest['trees'], 'tree')}, with {joined(limits)}. A tree drew "
        f"{_drawn(result.run.spec)}, and each split tried {_candidates(forest, result.summary['mtry'])}."
    )


def _drawn(spec: dict[str, Any]) -> str:
    forest, units = spec["forest"], "subjects" if spec["groups"] else "samples"
    share = f"{percent(forest['sample_fraction'])} of the"
    drawn = (
        f"equally many {units} from each class ({share} smallest)"
        if forest["balance"]
        else f"{share} {units}"
    )
    if spec["importance"]["name"] == "holdout_permutation":
        drawn += " in its half of the data"
    return f"{drawn} {'with' if forest['replace'] else 'without'} replacement"


def _candidates(forest: dict[str, Any], mtry: int | None) -> str:
    """`mtry` is None where it changes from forest to forest."""
    if isinstance(forest["mtry"], int):
        return counted(forest["mtry"], "variable")
    rule = "the square root of the number of variables in the forest"
    if forest["mtry_prop"] is not None:
        rule = f"{percent(forest['mtry_prop'])} of the forest's variables"
    return rule if mtry is None else f"{rule} (mtry = {mtry})"


def _design(result: Result) -> list[str]:
    spec, within_subjects = result.run.spec, result.summary.get("within_subjects", False)
    sentences = []
    if spec["groups"]:
        sentences.append(
            f"Samples with the same value of {quoted(spec['groups'])} were treated as one subject, "
            "and each tree used one of a subject's samples per outcome."
        )
    if within_subjects:
        sentences.append("Variables were centred, and samples permuted, within subjects.")
    if spec["strata"]:
        sentences.append(
            f"Variables were quantile-normalised across the strata given by {quoted(spec['strata'])}, and "
            "samples permuted only within them."
        )
    if spec["task"] == "regression" and (within_subjects or spec["strata"]):
        sentences.append(
            f"The outcome was centred on each {'subject' if within_subjects else 'stratum'}'s median."
        )
    if spec["task"] == "regression" and spec["importance"]["name"] == "smoothed_impurity":
        sentences.append("The outcome entered as the normal scores of its ranks.")
    return sentences
