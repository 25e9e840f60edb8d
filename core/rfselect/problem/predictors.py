"""Which columns are predictors, of what type, and which of them can say nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.data.dataset import Column, Dataset
from rfselect.data.labels import differs_like_ids
from rfselect.data.matrices.base import ranges_of
from rfselect.errors import InputError, Notice, listing
from rfselect.problem.outcome import Outcome, outcome_columns, recoded
from rfselect.problem.recodings import recodings
from rfselect.spec import Analysis
from rfselect.threads import column_chunks
from rfselect.wording import counted


@dataclass(frozen=True, eq=False)
class Candidates:
    """The dataset's variables and then the included annotations, numbered in that order."""

    dataset: Dataset
    names: list[str]
    replaced: dict[int, Floats]
    """Columns whose values are not the matrix's: annotations, and ordered categories."""

    @cached_property
    def _is_replaced(self) -> Flags:
        return np.isin(np.arange(len(self.names)), list(self.replaced))

    def read(self, columns: Ints, rows: Ints) -> Floats:
        """A fresh array with a row per column."""
        matrix, own = self.dataset.matrix, self._is_replaced[columns]
        values = np.empty((len(own), len(rows))) if own.all() else matrix.read(columns * ~own, rows)
        for index in np.flatnonzero(own):
            values[index] = self.replaced[int(columns[index])][rows]
        return values


@dataclass(frozen=True, eq=False)
class Predictors:
    candidates: Candidates
    listed: Ints
    """The candidates that get a row in the variables table."""
    usable: Ints
    """Those of them that forests see, in input order."""
    categorical: Flags
    """Per candidate."""
    many_levels: Flags
    """Categories of three levels or more. The others split like numbers, and are treated as such."""
    levels: dict[int, Sequence[str]]
    """For text and ordered categories, the labels that their values are positions in."""
    left_out: dict[str, Ints]
    least: Floats
    greatest: Floats
    """Per candidate, of its known values."""


def design_columns(spec: Analysis) -> list[str]:
    """Those of the batches and the subjects."""
    return [*spec.strata_columns, *([spec.groups] if spec.groups else [])]


def role_columns(spec: Analysis) -> list[str]:
    return [*outcome_columns(spec), *design_columns(spec), *dict.fromkeys(spec.covariates)]


def choose_predictors(
    dataset: Dataset, spec: Analysis, rows: Ints, outcome: Outcome, warnings: list[Notice]
) -> Predictors:
    roles = set(role_columns(spec))
    _check_names(dataset, spec, roles)
    included = [name for name in dict.fromkeys(spec.include) if name in dataset.annotations]
    names = [*dataset.names, *included]
    added = dict(zip(included, range(dataset.n_variables, len(names)), strict=True))
    no_candidates = dataset.annotations.keys() - added.keys()

    def position(name: str) -> int:
        return added[name] if name in added else dataset.positions[name]

    def marked(wanted: Iterable[str]) -> Flags:
        flags = np.zeros(len(names), bool)
        flags[[position(name) for name in wanted if name not in no_candidates]] = True
        return flags

    replaced = {position(name): dataset.annotations[name].values for name in included}
    for name, levels in spec.ordered.items():
        replaced[position(name)] = _in_level_order(dataset.column(name), name, levels, rows)
    candidates = Candidates(dataset, names, replaced)
    texts = {*dataset.levels, *(name for name in included if dataset.annotations[name].levels is not None)}
    texts -= {*spec.ordered, *roles}
    listed, excluded = ~marked(roles), marked(spec.exclude)
    least, greatest, incomplete = _ranges(candidates, rows)
    if len(infinite := np.flatnonzero((np.isinf(least) | np.isinf(greatest)) & listed & ~excluded)):
        raise _infinite_values(candidates, infinite, rows)
    id_like = sorted(
        name for name in texts - {*spec.categorical, *spec.exclude} if _is_id(dataset.column(name), rows)
    )
    if id_like:
        detail = f"Left out {listing(id_like)}: text that differs in nearly every sample, as an id does."
        warnings.append(Notice(code="id_like_column", detail=f"{detail} Name it in categorical to use it."))
    reasons = {
        "named in exclude": excluded,
        "all missing": np.isnan(least),
        "constant": (least == greatest) & ~incomplete,
        "text that differs in nearly every sample": marked(id_like),
    }
    open_ = (listed & ~np.any(list(reasons.values()), axis=0))[: dataset.n_variables]
    open_ &= dataset.matrix.is_loaded
    if repeats := sorted(names[at] for at in recodings(dataset, spec, rows, outcome, open_) if open_[at]):
        reasons["a recoding of the outcome"] = marked(repeats)
        detail = f"Left out {listing(repeats)}: the outcome in another form, or a part of it."
        warnings.append(Notice(code="outcome_recoding", detail=f"{detail} Name it in include to use it."))
    if spec.min_prevalence:
        rare = _prevalences(candidates, rows) < spec.min_prevalence - 1e-12
        reasons["below min_prevalence"] = rare & ~marked(
            [*texts, *spec.categorical, *spec.ordered, *included]
        )
    usable, left_out = listed.copy(), {}
    for reason, applies in reasons.items():
        if (usable & applies).any():
            left_out[reason] = np.flatnonzero(usable & applies)
            usable &= ~applies
    if not usable.any():
        why = "; ".join(f"{len(columns):,} {reason}" for reason, columns in left_out.items())
        raise InputError(f"No predictor is left to analyse ({why or 'the data hold none'}).", "no_predictors")
    labels = {position(name): dataset.column(name).levels or [] for name in texts}
    labels |= {position(name): levels for name, levels in spec.ordered.items()}
    in_file_order = dataset.reading.ordered if dataset.reading else []
    categorical = marked(texts.difference(in_file_order) | set(spec.categorical))
    many_levels, categories = categorical.copy(), np.flatnonzero(categorical)
    for chunk in column_chunks(len(categories), len(rows)):
        own = categories[chunk]
        values = candidates.read(own, rows)
        many_levels[own] = ((least[own, None] < values) & (values < greatest[own, None])).any(axis=1)
    in_table, in_use = np.flatnonzero(listed), np.flatnonzero(usable)
    return Predictors(
        candidates, in_table, in_use, categorical, many_levels, labels, left_out, least, greatest
    )


def _check_names(dataset: Dataset, spec: Analysis, roles: set[str]) -> None:
    for option in ("exclude", "include", "categorical", "ordered"):
        look_up = dataset.label_column if option in ("categorical", "ordered") else dataset.require
        for name in getattr(spec, option):
            look_up(name, option)
    include, categorical, ordered = set(spec.include), set(spec.categorical), set(spec.ordered)
    loose = set(dataset.annotations) - include - roles
    conflicts = {
        "is in both include and exclude": include & set(spec.exclude),
        "is in both categorical and ordered": categorical & ordered,
        "is the outcome, strata, groups or a covariate, so it cannot be in include or ordered": roles
        & (include | ordered),
        "is an annotation, so it is no predictor unless it is in include": loose & (categorical | ordered),
    }
    for problem, names in conflicts.items():
        if names:
            raise InputError(f"{listing(sorted(names))} {problem}.", "contradictory_options")


def _in_level_order(column: Column, name: str, levels: list[str], rows: Ints) -> Floats:
    codes, labels = column.as_levels()
    listed = set(levels)
    unplaced = [labels[code] for code in np.unique(codes[rows]) if code >= 0 and labels[code] not in listed]
    if unplaced or len(listed) < len(levels):
        problem = f"lacks {listing(unplaced)}" if unplaced else "repeats a level"
        raise InputError(f"ordered: the list for {name!r} {problem}. Give each level once.", "unknown_level")
    return recoded(codes, labels, levels)


def _ranges(candidates: Candidates, rows: Ints) -> tuple[Floats, Floats, Flags]:
    """Each candidate's least and greatest known value, and whether it has a missing one."""
    found = np.empty((3, len(candidates.names)))
    found[:, : candidates.dataset.n_variables] = candidates.dataset.matrix.ranges(rows)
    for column, values in candidates.replaced.items():
        found[:, [column]] = ranges_of(values[rows, None])
    return found[0], found[1], found[2] > 0


def _infinite_values(candidates: Candidates, columns: Ints, rows: Ints) -> InputError:
    counts = {"-Inf": 0, "Inf": 0}
    for chunk in column_chunks(len(columns), len(rows)):
        values = candidates.read(columns[chunk], rows)
        for spelling in counts:
            counts[spelling] += int(np.count_nonzero(values == float(spelling)))
    sample = candidates.dataset.sample_labels[rows[np.isinf(candidates.read(columns[:1], rows)[0])][0]]
    options = " ".join(f"--missing={spelling}" for spelling, count in counts.items() if count)
    return InputError(
        f"{candidates.names[columns[0]]!r} is infinite in sample {sample!r}. In all: "
        f"{counted(sum(counts.values()), 'infinite value')} in {counted(len(columns), 'variable')}. If they "
        f"stand for nothing measured, as the logarithm of 0 does, read the file with {options} (the option "
        "missing). Otherwise correct them, or name the columns in exclude.",
        "infinite_value",
    )


def _prevalences(candidates: Candidates, rows: Ints) -> Floats:
    """The share of the samples in which each candidate is neither zero nor missing."""
    counts = np.empty(len(candidates.names))
    counts[: candidates.dataset.n_variables] = candidates.dataset.matrix.count_present(rows)
    for column, values in candidates.replaced.items():
        counts[column] = np.count_nonzero(np.abs(values[rows]) > 0)
    return counts / len(rows)


def _is_id(column: Column, rows: Ints) -> bool:
    known = column.values[rows][~np.isnan(column.values[rows])]
    return differs_like_ids(len(np.unique(known)), len(known))
