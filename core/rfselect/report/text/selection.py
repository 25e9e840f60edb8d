"""A selection in words."""

from rfselect.report.content import Overview
from rfselect.report.text.facts import data_facts, outcome_name, ranked_rows
from rfselect.report.text.variables import conditioning_table, variables_table
from rfselect.result import Result
from rfselect.wording import (
    METHOD_NAMES,
    counted,
    importance_name,
    joined,
    number,
    percent,
    quoted,
)


def overview(result: Result) -> Overview:
    tables = [variables_table(result)]
    if "conditioned_on" in result.summary:
        tables.append(conditioning_table(result))
    facts = data_facts(result) | _facts(result)
    return Overview(_headline(result), _leaders(result) + _meaning(result), facts, tables)


def _leaders(result: Result) -> str:
    names = joined([quoted(name, 60) for name in result.selected[:3]])
    if len(result.selected) > 3:
        return f"{names} lead. "
    return {0: "", 1: f"It is {names}. "}.get(len(result.selected), f"They are {names}. ")


def _is_inconclusive(result: Result) -> bool:
    """Nothing is selected, but the method stopped too early for that to say anything about the data."""
    codes = {notice.code for notice in result.warnings}
    return not result.selected and bool(codes & {"tentative_variables", "too_few_permutations"})


def _headline(result: Result) -> str:
    method, count = result.run.spec["method"]["name"], len(result.selected)
    variables, outcome = counted(result.run.variables.used, "variable"), outcome_name(result.run.spec)
    if method == "ranking":
        first = result.table["name"][ranked_rows(result)[0]]
        return f"{quoted(first)} ranks first of {variables} in importance for {outcome}."
    if _is_inconclusive(result):
        return f"{METHOD_NAMES[method]} could not settle whether any of {variables} is related to {outcome}."
    if count == 0:
        return f"Among {variables}, none shows a relation to {outcome} beyond chance."
    if method == "calibrated":
        return f"{count:,} of {variables} {'is' if count == 1 else 'are'} related to {outcome}."
    aim = "enough to predict" if method == "backward_elimination" else "related to"
    return f"{METHOD_NAMES[method]} selects {count:,} of {variables} as {aim} {outcome}."


def _meaning(result: Result) -> str:
    method = result.run.spec["method"]
    name, level = method["name"], percent(method.get("alpha", 0))
    if name == "ranking":
        return "A ranking tests nothing and selects nothing: even in pure noise, some variable comes first."
    if name == "backward_elimination":
        return (
            "This is the smallest set that predicts about as well as any that was tried. It is no test: "
            "related variables that add nothing new are dropped, and even pure noise yields a set."
        )
    if _is_inconclusive(result):
        more = "rounds" if name == "boruta" else "permutations"
        return f"Nothing is selected, but that is no finding: more {more} could change it."
    if not result.selected:
        return (
            f"That is a finding: in these {result.run.samples.used:,} samples, no importance is high enough "
            f"to pass at the {level} level. It does not prove that none is related: a weak effect can take "
            "more samples to show."
        )
    if name == "calibrated":
        return (
            f"The false discovery rate is set to {level}: on average, at most that share of such a list "
            "is there by chance. A relation need not be a cause."
        )
    if name == "boruta":
        return (
            "Each beat the best shuffled copy of any variable in significantly more than half of the rounds. "
            "Boruta does not control the false discovery rate, and can confirm variables in pure noise."
        )
    if method["adjust"] == "none":
        return f"Each has a p-value within {level}, not adjusted for the number of variables tested."
    aim = f"The p-values are adjusted for a false discovery rate of {level}."
    if name == "vita":
        return f"{aim} Vita can exceed that rate, most of all when few variables are selected."
    return aim


def _facts(result: Result) -> dict[str, str]:
    spec, summary = result.run.spec, result.summary
    facts = {
        "Method": f"{METHOD_NAMES[spec['method']['name']]}, {importance_name(spec['importance']['name'])}"
    }
    if "rounds" in summary:
        facts["Rounds"] = f"{summary['rounds']:,}, leaving {summary['tentative']:,} undecided"
    if "signal_p_value" in summary:
        facts["Any signal at all"] = f"p = {summary['signal_p_value']:g} (0.05 is the least possible)"
    if summary.get("oob_r_squared") is not None:
        facts["Out-of-bag R²"] = f"{number(summary['oob_r_squared'])}, with all variables"
    elif summary.get("oob_c_index") is not None:
        facts["Out-of-bag C index"] = f"{number(summary['oob_c_index'])}, with all variables"
    elif summary.get("oob_error") is not None:
        facts["Out-of-bag error"] = f"{percent(summary['oob_error'])}, with all variables"
    return facts
