"""What a column's name says about it, and keeping names apart."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from rfselect.arrays import Flags
from rfselect.data.context import Context
from rfselect.errors import InputError, cited, listing

_OUTER_NAMES = 200
_PERSON = "patient|subject|participant|proband|individual|donor|animal|mouse"
_UNIT = rf"({_PERSON}|case|record|row|run|study|lab|person|tube)"
_ID = r"[ _.-]*(ids?|identifier|names?|no\.?|nr\.?|number|code|barcode|#)"
SAMPLE_ID = re.compile(rf"#?\s*((sample|specimen)s?({_ID})?|id|iid|identifier|geo_accession)", re.IGNORECASE)
"""A column that names each sample once."""
OTHER_ID = re.compile(
    rf"#?\s*({_UNIT}{_ID}|{_PERSON}|barcode|mrn|eid|fid|index|row|name|unnamed: 0|\.\.\.1)"
    r"|.*[ _.]id|(?-i:.*[a-z]{3}I[Dd])|#|no\.|nr\.?",
    re.IGNORECASE,
)
"""A column of ids that may repeat, such as the subjects'."""
VARIABLE_ID = re.compile(
    r"#?\s*((gene|probe([ _.]?set)?|protein|peptide|precursor|transcript|feature|metabolite|compound|analyte"
    r"|otu|asv|snp|cpg|variable|lipid|mirna|pathway|clade|biochemical|chemical)s?"
    r"([ _.-]*(id|name|symbol|group|family|accession)s?)?|id_ref|(hugo_|hgnc_)?symbol|taxon(omy)?|taxa"
    r"|(target|tracking)_id|ens(embl|gene).*|entrez.*|uniprot.*|composite element ref|pg\.\w+)",
    re.IGNORECASE,
)
_VARIABLE_FACT = re.compile(
    rf"{VARIABLE_ID.pattern}|(.*[ _.])?(description|biotype|lineage|tax_?id)|chr(om|omosome)?"
    r"|start|end|strand"
    r"|((gene|protein|sequence|effective)[ _.]?)?length|gene[ _.]?(type|version)|(molecular|mol\.) weight.*"
    r"|(row |average |best )?(m[/.]?z|rt|retention[ _.]time)[ _.]?(min|max|med|\(min\)|\[min\])?|row .*"
    r"|((neutral|exact|monoisotopic) )?mass|npeaks|ms_level|peakidx|isotopes|adduct|pcgroup|charge|formula"
    r"|(precursor|stripped|modified)\.\w+|proteotypic|n\.(\w+\.)?sequences|numberpsm|maxpepprob"
    r"|referenceintensity|basemean|aveexpr|log2?[ _.]?(fc|fold[ _.]?change)|lfcse|padj|fdr"
    r"|(adj[ _.]?|detection[ _.]?)?[pq][ _.-]?val(ue)?",
    re.IGNORECASE,
)
MEASURED_NAME = re.compile(
    rf"{VARIABLE_ID.pattern}"
    r"|(test|assay|target|analysis|parameter|(bio)?marker|measure(ment)?)([ _.-]*(id|name|code))?",
    re.IGNORECASE,
)
"""In a long table, the column that says what was measured."""
VALUE_NAME = re.compile(
    r"(.*[ _.])?(value|result|npx|conc(entration)?|abundance|intensity|expression|counts?|quantity|area)",
    re.IGNORECASE,
)
"""In a long table, the column of values."""
FILE_ENDING = r"\.(?:[bs]am|cram|f(?:ast)?q|gz|cel|idat|raw|d|wiff2?|mzx?ml|dia|cdf|txt|[ct]sv|sf|vcf|fcs)"
OUTCOME_NAME = re.compile(
    r"y|(class|label|group|outcome|response|diagnosis|condition|phenotype|status|disease|treatment)(e?s)?",
    re.IGNORECASE,
)
LABEL_NAME = re.compile(
    rf"(class|label|group|batch|plate|site|cent(er|re)|cohort|run|family|cage|litter|{_PERSON})({_ID})?",
    re.IGNORECASE,
)
"""A column in which a number is a label, never an amount."""
_MONTH = "(?:jan|feb|mar|mär|mrz|apr|may|mai|jun|jul|aug|sep|sept|oct|okt|nov|dec|dez)"
_DATE = re.compile(
    rf"^(?:\d\d?(?:-|\. ?){_MONTH}(?:-\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{{4}})$",
    re.IGNORECASE | re.MULTILINE,
)


def names_rows(corner: str) -> bool:
    """Whether a header cell says that the column below it holds names or ids."""
    return is_id_name(corner) or (len(corner) < 100 and bool(VARIABLE_ID.fullmatch(corner)))


def describes_variables(name: str, by_id: bool = True) -> bool:
    """Whether, with samples in columns, a column of this name is no sample. `by_id` counts any id's too."""
    return len(name) < 100 and bool(
        _VARIABLE_FACT.fullmatch(name) or (by_id and name[-3:].lower() in ("_id", " id", ".id"))
    )


def is_id_name(name: str) -> bool:
    return len(name) < 100 and bool(SAMPLE_ID.fullmatch(name) or OTHER_ID.fullmatch(name))


def likely_id_names(names: list[str]) -> set[str]:
    """Matching a million names takes seconds, and a numeric id stands at either end or is named plainly."""
    suspects = [*names[:_OUTER_NAMES], *names[-_OUTER_NAMES:], *(n for n in names if n[-2:] in ("id", "ID"))]
    return set(filter(is_id_name, suspects))


def likely_label_names(names: list[str]) -> set[str]:
    suspects = [*names[:_OUTER_NAMES], *names[-_OUTER_NAMES:], *filter(str.isalpha, names)]
    return set(filter(LABEL_NAME.fullmatch, suspects))


def among(names: list[str], wanted: set[str]) -> Flags:
    if not wanted:
        return np.zeros(len(names), np.bool_)
    return np.fromiter(map(wanted.__contains__, names), np.bool_, len(names))


def repeated(names: Sequence[str]) -> list[str]:
    return [] if len(set(names)) == len(names) else [name for name, n in Counter(names).items() if n > 1]


def told_apart(names: Sequence[str], ids: Sequence[str]) -> list[str]:
    """Readable names, with the format's own id where two share a name, or in place of a blank one."""
    repeats = set(repeated(names))
    return [
        f"{name} ({own})" if name and name in repeats else name or own
        for name, own in zip(names, ids, strict=True)
    ]


def check_texts(texts: Sequence[str], what: str, context: Context) -> None:
    longest = max(texts, key=len, default="")
    context.limits.check("max_name_length", len(longest), f"characters in the {what} {cited(longest)}")
    if "\0" in "".join(texts):
        raise InputError(f"A {what} holds a NUL character. Take it out.", "not_text")


def distinct_names(names: Sequence[str], context: Context) -> list[str]:
    """The names as given, but for a number after each repeat. Reports those that look like dates."""
    check_texts(names, "name", context)
    lines = "\n".join(names)
    if any(mark in lines for mark in "-./") and (dates := _DATE.findall(lines)):
        context.notes.warn(
            "date_like_names",
            f"Some names look like dates: {listing(dates)}. Excel makes these of gene symbols such as "
            "MARCH1. They are kept as they are, since the original cannot be told.",
        )
    if "" in names:
        context.notes.warn("unnamed_variables", f"{names.count(''):,} without a name are called 'unnamed'.")
        names = [name or "unnamed" for name in names]
    if not (repeats := repeated(names)):
        return list(names)
    context.notes.warn(
        "repeated_names",
        f"Some names occur more than once: {listing(repeats)}. They are kept apart, the second as "
        f"{cited(repeats[0] + ' (2)')} and so on.",
    )
    taken = set(names)
    counts: Counter[str] = Counter()
    distinct = []
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name} ({counts[name]})" in taken:
            counts[name] += 1
        distinct.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return distinct
