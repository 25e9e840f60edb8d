"""Families of columns: several quantities for each sample, as in `S1 Peak area` and `S1 Peak height`."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from rfselect.data.context import Context
from rfselect.errors import InputError, cited, listing, remedy

Family = dict[int, str]
"""The sample of each of its columns."""

_QUALIFIER = (
    r"(?:max|razor|unique|spectral|peak|raw|read|expected"
    r"|avg|mean|detection|normali[sz]ed|norm|scaled|log2?|lfq|pg)"
)
_NOUN = (
    r"(?:lfq|ibaq|intensit(?:y|ies)|area|height|abundances?|counts?|reads|tpm|fpkm|rpkm|cpm|quantity|signal"
    r"|beta|p[ ._-]?val(?:ue)?|coverage)"
)
_QUANTITY = rf"(?:{_QUALIFIER}[ ._]?){{0,3}}{_NOUN}(?: \({_QUALIFIER}\))?"
_AFTER_SAMPLE = re.compile(rf"(?P<sample>.+?)[ ._:-]+(?P<family>{_QUANTITY})", re.IGNORECASE)
_BEFORE_SAMPLE = re.compile(rf"(?P<family>{_QUANTITY})[ ._:-]+(?P<sample>.+)", re.IGNORECASE)
_PREFERRED = re.compile(r"lfq|area|signal", re.IGNORECASE)
_UNMARKED = "unmarked"


def find_families(names: Mapping[int, str]) -> dict[str, Family]:
    """The families among these columns, if two or more of them cover the same samples."""
    families = _by_quantity(names)
    samples = set(max(families.values(), key=len, default={}).values())
    families[_UNMARKED] = {column: name for column, name in names.items() if name in samples}
    complete = {name: family for name, family in families.items() if set(family.values()) == samples}
    return complete if len(complete) > 1 and len(samples) > 1 else {}


def before_sole_family(names: Mapping[int, str]) -> list[int]:
    """Where the table ends in one family's columns, those before it: a tool's facts about the variables."""
    family, columns = max(_by_quantity(names).values(), key=len, default={}), list(names)
    return columns[: -len(family)] if len(family) > 2 and list(family) == columns[-len(family) :] else []


def _by_quantity(names: Mapping[int, str]) -> dict[str, Family]:
    families: dict[str, Family] = defaultdict(dict)
    for column, name in names.items():
        if found := _AFTER_SAMPLE.fullmatch(name[-300:]) or _BEFORE_SAMPLE.fullmatch(name[:300]):
            families[found["family"]][column] = found["sample"]
    return families


def usual_families(families: Mapping[str, Family]) -> list[str]:
    """The one that labs analyse, if just one stands out."""
    preferred = list(filter(_PREFERRED.search, families))
    return preferred if len(preferred) == 1 else []


def choose_family(
    families: Mapping[str, Family], usual: Sequence[str], context: Context
) -> tuple[str, Family]:
    """The one that `quantity` names, else the first of the `usual` ones that the file has."""
    given = context.options.quantity
    spelled = {name.lower(): name for name in families}
    for wanted in [given] if given else usual:
        if name := spelled.get(wanted.strip().lower()):
            context.notes.dialect["quantity"] = name
            return name, families[name]
    lacking = given or next(iter(usual), None)
    problem = f"no {cited(lacking)} columns" if lacking else "several columns for each sample"
    raise InputError(
        f"The file has {problem}. Set quantity to a family that it has: "
        f"{listing(list(families), 15) or 'none of the usual ones'}.",
        "unknown_quantity",
        remedy("quantity", *families),
    )
