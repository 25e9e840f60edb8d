"""The outcome: its task, its values, and which samples have one."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.data.dataset import Column, Dataset
from rfselect.data.labels import label_key, similar_labels
from rfselect.errors import InputError, Notice, listing, remedy
from rfselect.problem import names
from rfselect.spec import Analysis, Survival, Task

MOST_CLASSES = 1000
_MOST_AMBIGUOUS_VALUES = 10
_LARGEST_OUTCOME = 1e50
_PLAIN_EVENT_CODES = ({"0", "1"}, {"false", "true"})


@dataclass(frozen=True, eq=False)
class Outcome:
    task: Task
    y: Floats
    """A position in `classes`, a number, or a time."""
    event: Flags
    """Read only for survival."""
    classes: list[str] = field(default_factory=list)

    def of(self, rows: Ints) -> "Outcome":
        return replace(self, y=self.y[rows], event=self.event[rows])

    @cached_property
    def labels(self) -> Ints:
        """Equal where two samples' outcomes are, and in the order that the engine wants them."""
        return np.unique(2 * np.unique(self.y, return_inverse=True)[1] + ~self.event, return_inverse=True)[1]

    @cached_property
    def class_sizes(self) -> Ints:
        return np.bincount(self.y.astype(np.int64), minlength=len(self.classes))

    @cached_property
    def scores(self) -> Floats:
        """The outcome as one number. For survival the log-rank score, which is high for early events."""
        if self.task != "survival":
            return self.y
        at, tied = np.unique(self.y, return_inverse=True, return_counts=True)[1:]
        hazard = np.bincount(at, self.event) / np.cumsum(tied[::-1])[::-1]
        scores: Floats = self.event - np.cumsum(hazard)[at]
        return scores

    @cached_property
    def sides(self) -> Floats:
        """A row per class that marks its samples, or one row of the scores' ranks, from -0.5 to 0.5."""
        if self.classes:
            return np.array(self.y == np.unique(self.y)[:, None], np.float64)
        return rank_shares(self.scores)[None] - 0.5

    @cached_property
    def normal_scores(self) -> Floats:
        """The normal quantiles of the outcome's midranks, on which an outlier or a long tail has no hold."""
        shares, places = np.unique(rank_shares(self.labels), return_inverse=True)
        scores: Floats = np.array(list(map(NormalDist().inv_cdf, shares.tolist())))[places]
        return scores


def rank_shares(values: Floats | Ints) -> Floats:
    """Midranks, between 0 and 1."""
    places, tied = np.unique(values, return_inverse=True, return_counts=True)[1:]
    shares: Floats = ((np.cumsum(tied) - tied / 2) / len(values))[places]
    return shares


def reference_first(classes: list[str]) -> list[str]:
    """The control leads, where the labels name exactly one."""
    controls = list(filter(names.CONTROL.fullmatch, classes))
    return sorted(classes, key=lambda label: [label] != controls)


def other_half(dataset: Dataset, spec: Analysis, rows: Ints, events: re.Pattern[str]) -> str | None:
    """Where the outcome is a time or an event alone, the column that would make it a survival outcome."""

    def count(name: str) -> int:
        return len(Column(dataset.column(name).values[rows]).as_levels()[1])

    if not isinstance(spec.outcome, str):
        return None
    if names.TIME.fullmatch(spec.outcome) and count(spec.outcome) > _MOST_AMBIGUOUS_VALUES:
        return next((name for name in names.matching(events, dataset) if count(name) == 2), None)
    if events.fullmatch(spec.outcome) and count(spec.outcome) == 2:
        times = names.matching(names.TIME, dataset)
        return next((name for name in times if count(name) > _MOST_AMBIGUOUS_VALUES), None)
    return None


def outcome_columns(spec: Analysis) -> list[str]:
    return [spec.outcome] if isinstance(spec.outcome, str) else [spec.outcome.time, spec.outcome.event]


def read_outcome(
    dataset: Dataset, spec: Analysis, rows: Ints, warnings: list[Notice]
) -> tuple[Outcome, dict[str, Flags]]:
    """The outcome of `rows`, and by reason those of them that must be left out."""
    columns = [dataset.column(name, "outcome") for name in outcome_columns(spec)]
    columns = [Column(column.values[rows], column.levels) for column in columns]
    unknown = np.isnan([column.values for column in columns]).any(axis=0)
    if unknown.all():
        raise InputError(
            f"No sample has a value for the outcome {listing(outcome_columns(spec))}.", "no_outcome"
        )
    if np.isinf(columns[0].values).any():
        raise InputError(
            f"The outcome {outcome_columns(spec)[0]!r} holds an infinite value.", "infinite_value"
        )
    task = _task(spec, columns[0])
    if (
        task == "regression"
        and spec.task is None
        and (event := other_half(dataset, spec, rows, names.MAYBE_EVENT))
    ):
        raise InputError(
            f"{spec.outcome!r} looks like a follow-up time, with its events in {event!r}, and a regression "
            "would "
            f'take censored times for true ones. Give the outcome as {{"time": "{spec.outcome}", "event": '
            f'"{event}"}} (in the command, add --event), or set task to regression.',
            "censored_outcome",
            remedy("task", "survival", "regression"),
        )
    few_values = len(np.unique(columns[0].values)) <= _MOST_AMBIGUOUS_VALUES
    if task == "classification" or (task == "regression" and spec.task is None and few_values):
        dataset.label_column(outcome_columns(spec)[0], "outcome")
    if spec.classes is not None and task != "classification":
        raise InputError(
            f"classes applies to classification, but the task is {task}.", "contradictory_options"
        )
    left_out: dict[str, Flags] = {"no outcome": np.asarray(unknown)}
    no_events = np.zeros(len(rows), bool)
    if task == "classification":
        y, classes = _classes(columns[0], spec, warnings)
        left_out["not in classes"] = np.isnan(y) & ~unknown
        return Outcome(task, y, no_events, classes), left_out
    y = _numbers(columns[0], outcome_columns(spec)[0], task)
    events = _events(columns[1], spec.outcome) if isinstance(spec.outcome, Survival) else no_events
    return Outcome(task, y, events), left_out


def check_outcome(outcome: Outcome, warnings: list[Notice]) -> None:
    """Refuse an outcome that, on the samples that remain, no forest can learn."""
    if outcome.task == "survival" and not outcome.event.any():
        raise InputError("No sample has an event, so there is nothing to explain.", "no_events")
    if outcome.labels.max() == 0:
        held = f"one class, {outcome.classes[int(outcome.y[0])]!r}" if outcome.classes else "one value"
        code = "one_class" if outcome.classes else "constant_outcome"
        raise InputError(f"The outcome has only {held}. At least two are needed.", code)
    if not outcome.classes:
        return
    sizes = dict(zip(outcome.classes, outcome.class_sizes, strict=True))
    if empty := [label for label, size in sizes.items() if size == 0]:
        raise InputError(
            f"No sample of class {listing(empty)} remains. Leave it out with classes.", "empty_class"
        )
    if len(sizes) > min(len(outcome.y) / 2, MOST_CLASSES):
        raise InputError(
            f"The outcome has {len(sizes):,} classes in {len(outcome.y):,} samples "
            f"({listing(outcome.classes)}), so it looks like an id or a measurement. Choose another column, "
            "or set task to regression.",
            "too_many_classes",
            remedy("task", "regression"),
        )
    if small := [label for label, size in sizes.items() if size < 5]:
        subject = f"Class {listing(small)} has" if len(small) == 1 else f"Classes {listing(small)} each have"
        warnings.append(Notice(code="small_class", detail=f"{subject} fewer than 5 samples."))


def _task(spec: Analysis, column: Column) -> Task:
    if isinstance(spec.outcome, Survival) != (spec.task == "survival") and spec.task is not None:
        raise InputError(
            'The task survival, and no other, takes an outcome of the form {"time": ..., "event": ...}.',
            "contradictory_options",
        )
    if isinstance(spec.outcome, Survival):
        return "survival"
    if spec.task is not None:
        return spec.task
    distinct = np.unique(column.values[~np.isnan(column.values)])
    declared = spec.classes is not None or spec.outcome in spec.categorical
    if column.levels is not None or len(distinct) <= 2 or declared:
        return "classification"
    if len(distinct) <= _MOST_AMBIGUOUS_VALUES and (distinct % 1 == 0).all():
        raise InputError(
            f"The outcome {spec.outcome!r} holds {len(distinct)} whole numbers, which could be classes or "
            "amounts. Set task to classification or regression.",
            "ambiguous_task",
            remedy("task", "classification", "regression"),
        )
    return "regression"


def _classes(column: Column, spec: Analysis, warnings: list[Notice]) -> tuple[Floats, list[str]]:
    codes, labels = column.as_levels()
    wanted = set(labels if spec.classes is None else spec.classes)
    if absent := sorted(wanted - set(labels)):
        raise InputError(
            f"classes: no sample has the outcome {listing(absent)}. Its levels are {listing(labels, 10)}.",
            "unknown_class",
        )
    if spec.classes is not None and len(wanted) < max(2, len(spec.classes)):
        raise InputError("classes must name at least two levels, each once.", "one_class")
    if spec.classes is None and (technical := list(filter(names.NO_SPECIMEN.fullmatch, labels))):
        others = [label for label in labels if label not in technical]
        raise InputError(
            f"The outcome holds {listing(technical)}, which looks like quality controls or blanks, beside "
            f"{listing(others, 10) or 'nothing else'}. Which classes do you want to compare? List them in "
            "classes.",
            "technical_class",
            remedy("classes"),
        )
    for alike in filter(wanted.intersection, similar_labels(labels)):
        problem = f"The outcome labels {listing(alike)} differ only in case, spaces or punctuation."
        if spec.classes is None:
            advice = "Spell them alike or, if they really are different classes, list them in classes."
            raise InputError(f"{problem} {advice}", "similar_labels")
        if not wanted.issuperset(alike):
            warnings.append(
                Notice(code="similar_labels", detail=f"{problem} Only those in classes were used.")
            )
    classes = [label for label in labels if label in wanted]
    return recoded(codes, labels, classes), classes


def recoded(codes: Ints, labels: list[str], levels: list[str]) -> Floats:
    """From positions in `labels` to positions in `levels`, with NaN for any other label and for -1."""
    position = {level: index for index, level in enumerate(levels)}
    return np.array([*(position.get(label, np.nan) for label in labels), np.nan])[codes]


def _numbers(column: Column, name: str, task: Task) -> Floats:
    if column.levels is not None:
        raise InputError(
            f"{task} needs numbers, but {name!r} holds text: {listing(column.levels)}.", "text_outcome"
        )
    if np.nanmax(np.abs(column.values)) > _LARGEST_OUTCOME:
        raise InputError(f"The outcome {name!r} holds values beyond 1e50. Rescale it.", "infinite_value")
    if task == "survival" and np.nanmin(column.values) < 0:
        raise InputError(
            f"The time {name!r} holds a negative value, {np.nanmin(column.values):g}.", "negative_time"
        )
    return column.values


def _events(column: Column, outcome: Survival) -> Flags:
    codes, labels = column.as_levels()
    folded = [label_key(label) for label in labels]
    if outcome.event_value is not None:
        events = {label_key(outcome.event_value)}
        if not events & set(folded):
            raise InputError(
                f"No sample has the event_value {outcome.event_value!r}: {outcome.event!r} holds "
                f"{listing(labels)}.",
                "no_events",
            )
    elif any(set(folded) <= coding for coding in _PLAIN_EVENT_CODES):
        events = {"1", "true"}
    else:
        raise InputError(
            f"The event column {outcome.event!r} holds {listing(labels)}. Set event_value to the one that "
            "marks an event; all others count as censored.",
            "ambiguous_event",
            remedy("outcome.event_value", *labels),
        )
    return np.isin(codes, [index for index, label in enumerate(folded) if label in events])
