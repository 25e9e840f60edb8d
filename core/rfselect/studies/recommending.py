"""Choosing among the scored settings of a tuning. Row 0 is the default, which is never dropped."""

from rfselect.studies.documents import Reason, Row
from rfselect.wording import with_error

_NOISE_LEVEL = 0.05
_LEAST_GAIN = 0.01
_HOPELESS_ERRORS = 3


def survivors(scores: list[Row], alive: list[int], target: float, most: int) -> list[int]:
    """The default and the `most` promising others. So early, an FDR gets the benefit of the doubt."""

    def promise(arm: int) -> tuple[float, float]:
        row = scores[arm]
        return (0, -row["sensitivity"]) if row["fdr"] - row["fdr_se"] <= target else (1, row["fdr"])

    def is_hopeless(row: Row) -> bool:
        """Clearly less sensitive than a default whose FDR clearly holds."""
        usual = scores[0]
        best_case = row["sensitivity_gain"] + _HOPELESS_ERRORS * row["sensitivity_gain_se"]
        return bool(usual["fdr"] + usual["fdr_se"] <= target and best_case < -_LEAST_GAIN)

    hopeful = [arm for arm in alive[1:] if not is_hopeless(scores[arm])]
    return [0, *sorted(sorted(hopeful, key=promise)[:most])]


def holds_fdr(row: Row, target: float, presumed: bool) -> bool:
    """False discoveries come in bursts, so a rate that is `presumed` to hold fails only beyond noise."""
    return bool(row["fdr"] - presumed * _t_quantile(row, _NOISE_LEVEL) * row["fdr_se"] <= target)


def recommend(scores: list[Row], finalists: list[int], target: float) -> tuple[int, Reason, str]:
    """The row to use, why, and that in words."""
    holding = [arm for arm in finalists if scores[arm]["fdr_holds"]]
    if not holding:
        closest = min(finalists, key=lambda arm: scores[arm]["fdr"])
        remedy = (
            "Lower calibrated's alpha."
            if scores[0]["method"] == "calibrated"
            else "Use the method calibrated, which is built to hold it."
        )
        advice = (
            f"No setting holds an FDR of {target:g}. The closest is {_described(scores[closest])}. {remedy}"
        )
        return closest, "no_setting_holds", advice
    if holding[0] != 0:
        best = max(holding, key=lambda arm: scores[arm]["sensitivity"])
        fault = f"The default's FDR is {_figure(scores[0], 'fdr')}, above {target:g}."
        return best, "default_fails_fdr", f"{fault} Use {_described(scores[best])}."
    better = [arm for arm in holding[1:] if _gains_beyond_noise(scores[arm], len(scores) - 1)]
    if not better:
        advice = f"Keep {_described(scores[0])}. No setting that holds the FDR gains beyond noise."
        return 0, "default_kept", advice
    best = max(better, key=lambda arm: scores[arm]["sensitivity"])
    gain = _figure(scores[best], "sensitivity_gain")
    return best, "more_sensitive", f"Use {_described(scores[best])}. It gains {gain} on the default."


def _gains_beyond_noise(row: Row, rivals: int) -> bool:
    """A one-sided paired t test, with Bonferroni's correction for having picked the best."""
    needed = _t_quantile(row, _NOISE_LEVEL / rivals) * row["sensitivity_gain_se"]
    return bool(row["sensitivity_gain"] > max(needed, _LEAST_GAIN))


def _t_quantile(row: Row, level: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(row["replicates"] - 1, 1 - level))


def _figure(row: Row, measure: str) -> str:
    return with_error(row[measure], row[f"{measure}_se"])


def _described(row: Row) -> str:
    name = row["setting"] if row["varied"] else "the default"
    return f"{name} (sensitivity {_figure(row, 'sensitivity')}, FDR {_figure(row, 'fdr')})"
