"""What a column's name, or a class's label, plainly says about its part in a study."""

import re

from rfselect.data.dataset import Dataset


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_GAP = "[ _.-]*"
_ID = rf"({_GAP}(ids?|identifier|name|no\.?|nr\.?|num(ber)?|code|barcode|#))?"
_OF = r"([a-z]{1,20}[ _.-])?"

SUBJECT = _whole(
    rf"(host{_GAP})?(patient|subject|subj|usubj|participant|proband|individual|donor|volunteer|person|animal"
    rf"|mouse|rat){_ID}"
)
MAYBE_SUBJECT = _whole(
    rf"(pair|twin|family|household|litter|cage){_ID}|(case|record|pat|pt|p){_GAP}id|mrn|eid"
)
"""Of samples that may or may not depend on each other."""
BATCH = _whole(rf"{_OF}(batch|plate|flow{_GAP}cell){_ID}|(seq(uencing)?|ms){_GAP}(run|batch){_ID}")
LABEL = _whole(
    rf"{_OF}(run|lane|site|cent(er|re)|cohort|study|block|set|stratum|chip|slide){_ID}|.*[ _.]id"
    rf"|{SUBJECT.pattern}|{MAYBE_SUBJECT.pattern}|{BATCH.pattern}"
)
"""A column in which a number is a label."""
MEASURE = _whole(r"(age|bmi|weight|height|rin|pmi|ph)([ _.(-].{0,30})?")
NO_AMOUNT = _whole(
    rf"(sex|gender|year|day|week|month|visit|time|dose|stage|grade|score|smok(er|ing))s?([ _.(-].{{0,30}})?"
    rf"|{MEASURE.pattern}|(run|lane|site|cent(er|re)|cohort){_ID}|{SUBJECT.pattern}|{BATCH.pattern}"
)
"""What often stands beside the counts in a table with samples in rows."""

_END_POINT = "(os|pfs|dfs|rfs|dss|efs|dmfs|pfi|dfi)"
TIME = _whole(
    rf"(({_END_POINT}|(overall{_GAP})?surv(ival)?|f(ollow)?{_GAP}up?|event){_GAP})?(time|days|months|years)"
    rf"|{_END_POINT}|(overall{_GAP})?survival|follow{_GAP}up|(time|days|months){_GAP}to{_GAP}[a-z_ ]{{1,30}}"
)
EVENT = _whole(
    rf"({_END_POINT}{_GAP})?(event|cens(or(ed|ing)?)?)|dead|death|died|deceased|{_END_POINT}"
    rf"|({_END_POINT}|vital|surv(ival)?|event|fu){_GAP}stat(us)?"
)
MAYBE_EVENT = _whole(rf"status|relapse|recurrence|progression|{EVENT.pattern}")

OUTCOME_WORD = _whole(
    r"(^|[^a-z])(y|dx|class|label|group|outcome|response|responder|diagnosis|condition|phenotype|status"
    r"|disease|treatment|treated|case|target)([^a-z]|$)"
)
VARIANT = _whole(r"rs\d+.*|(chr)?(\d+|[xy])[:_]\d+.*|.*(snp|geno|allele|variant|mutation).*")

NO_SPECIMEN = _whole(
    rf"((pool(ed)?|study|long{_GAP}term){_GAP})?(qc|quality{_GAP}control)s?({_GAP}(pool|sample)s?)?{_GAP}\d*"
    rf"|([a-z]{{1,12}}[ _.-])?blanks?{_GAP}\d*|ntc"
)
"""The label of an injection or a well that holds no specimen of the study."""
CONTROL = _whole(
    rf"(healthy{_GAP})?(control|ctrl|ctl)s?|healthy|normal|untreated|unstimulated|uninfected|unaffected"
    rf"|vehicle|placebo|sham|mock|dmso|baseline|wt|wild{_GAP}type|hc"
    rf"|benign|negative|no|non{_GAP}(ibd|responders?)"
)

_OUTER_NAMES = 1000


def matching(pattern: re.Pattern[str], dataset: Dataset) -> list[str]:
    """Matching a million names takes seconds, and among so many these stand at either end, or hold text."""
    outer = [*dataset.names[:_OUTER_NAMES], *dataset.names[-_OUTER_NAMES:]]
    # No pattern takes a name like TP53, and this is the quicker test.
    outer = [name for name in outer if not (name.isalnum() and name[-1].isdigit())]
    return list(filter(pattern.fullmatch, dict.fromkeys([*dataset.annotations, *dataset.levels, *outer])))
