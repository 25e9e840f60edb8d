"""Names and numbers as people read them."""

import json
import re
from collections.abc import Sequence

# What would steer a terminal, reorder the text around it, or is no character in XML.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """`text` with its control characters spelled out as JSON spells them, so JSON keeps its meaning."""
    return _UNPRINTABLE.sub(lambda match: json.dumps(match[0])[1:-1], text)


def shortened(text: str, most: int = 200) -> str:
    """Printable, and with both ends kept, since long names often differ only in the last letters."""
    text, tail = printable(text), most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[len(text) - tail :]}"


def quoted(name: str, most: int = 200, marks: str = "“”") -> str:
    return f"{marks[0]}{shortened(name, most)}{marks[1]}"


def importance_name(name: str) -> str:
    return f"{name.replace('_', ' ')} importance"


def joined(items: Sequence[str], most: int = 10, last: str = "and") -> str:
    if len(items) > most:
        return f"{', '.join(items[:most])} {last} {len(items) - most:,} more"
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float | None) -> str:
    """Three significant digits, and nothing for null."""
    if value is None or value != value:
        return ""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e9 else re.sub(r"e\+?(-?)0*", r"e\1", f"{value + 0:.3g}")


def as_typed(setting: object) -> str:
    return f"{setting:g}" if isinstance(setting, float) else str(setting).lower()


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def with_error(value: float | None, standard_error: float | None) -> str:
    """To three decimals, or four for a small value."""
    if value is None:
        return ""
    decimals = 4 if 0 < max(abs(value), standard_error or 0) < 0.01 else 3
    return " ± ".join(f"{part:z.{decimals}f}" for part in (value, standard_error) if part is not None)
