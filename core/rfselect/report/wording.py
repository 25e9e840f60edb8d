"""Names and numbers as people read them."""

import json
import math
import re
from collections.abc import Sequence

METHOD_NAMES = {
    "calibrated": "Calibrated selection",
    "vita": "Vita",
    "boruta": "Boruta",
    "altmann": "Altmann's test",
    "backward_elimination": "Backward elimination",
    "breiman_cutler": "Breiman and Cutler's test",
    "ranking": "Ranking",
}
IMPORTANCE_NAMES = {
    "corrected_impurity": "corrected impurity importance",
    "impurity": "impurity importance",
    "permutation": "permutation importance",
    "scaled_permutation": "scaled permutation importance",
    "holdout_permutation": "hold-out permutation importance",
    "conditional_permutation": "conditional permutation importance",
}

# What would steer a terminal, reorder the text around it, or is no character in XML.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """`text` with its control characters spelled out as JSON spells them, so JSON keeps its meaning."""
    return _UNPRINTABLE.sub(lambda match: json.dumps(match[0])[1:-1], text)


def shortened(text: str, most: int = 200) -> str:
    """Printable, and with both ends kept, since long names often differ only in the last letters."""
    text, tail = printable(text), most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[len(text) - tail :]}"


def quoted(name: str) -> str:
    return f"“{shortened(name)}”"


def joined(items: Sequence[str], most: int = 10) -> str:
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float | None) -> str:
    """Three significant digits, and nothing for null."""
    if value is None or value != value:
        return ""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e9 else re.sub(r"e\+?(-?)0*", r"e\1", f"{value + 0:.3g}")


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def with_error(value: float | None, standard_error: float | None) -> str:
    """Both to the standard error's second digit, and to three decimals where that is enough."""
    if value is None or not standard_error:
        return number(value)
    decimals = max(0, 1 - math.floor(math.log10(standard_error)))
    decimals = min(decimals, 3) if abs(value) >= 0.01 else decimals
    return f"{value:.{decimals}f} ± {standard_error:.{decimals}f}"
