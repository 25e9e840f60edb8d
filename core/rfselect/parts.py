"""A job as stages of deterministic parts. The library runs them in a loop, and the service as tasks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import TypeVar

from pydantic import BaseModel

from rfselect.arrays import Arrays
from rfselect.errors import Notice
from rfselect.result import Result

End = TypeVar("End")

PART_SECONDS = 5.0
"""About how long a part takes on one thread, where the work can be cut that finely."""


@dataclass(frozen=True)
class Control:
    """How a computation runs. Nothing here changes its answer."""

    threads: int = 1
    on_progress: Callable[[float], None] = lambda fraction: None
    """Called often, on the calling thread, with the share done. It may raise `Cancelled`."""
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    def span(self, start: float, end: float) -> "Control":
        """The control for the piece of the work between two shares of it."""
        return replace(self, on_progress=lambda fraction: self.on_progress(start + fraction * (end - start)))

    def step(self, index: int, count: int) -> "Control":
        """The control for one of `count` equal pieces of the work."""
        return self.span(index / count, (index + 1) / count)


@dataclass(frozen=True)
class Stage:
    """Parts that can run in any order and on any machine, each knowing only the plan and `state`."""

    parts: int
    """At least one."""
    state: Arrays = field(default_factory=dict)
    progress: tuple[float, float] = (0.0, 1.0)
    """The job's progress when this stage starts, and when its parts report that they are all done."""


class Estimate(BaseModel, frozen=True, use_attribute_docstrings=True):
    """A rough cost, from the spec and the data's shape."""

    seconds: float
    """On one thread."""
    memory_bytes: int
    """The peak of one worker process, the data included."""


class Plan(ABC):
    """A checked job. Making one is quick, compiles nothing, and raises `InputError` for what cannot run.

    Planning the same data with `spec` again gives the same plan, so each worker makes its own.
    """

    spec: BaseModel
    """The request with every default filled in, the seed too."""
    warnings: list[Notice]
    estimate: Estimate

    @abstractmethod
    def first_stage(self) -> Stage: ...

    @abstractmethod
    def run_part(self, state: Arrays, index: int, control: Control) -> Arrays:
        """Compute part `index` of the stage that has this state."""

    @abstractmethod
    def advance(self, state: Arrays, outputs: Iterable[Arrays], control: Control) -> Stage | Result:
        """Combine a stage's outputs, read once in part order, into the next stage or the result."""


def run_plan(plan: Plan, control: Control) -> Result:
    """Run every stage here, in turn."""
    return run_stages(plan, plan.advance, control)


def run_stages(
    plan: Plan, advance: Callable[[Arrays, Iterable[Arrays], Control], Stage | End], control: Control
) -> End:
    """Until `advance` answers with something other than a stage."""
    reached = 0.0

    def outputs(stage: Stage) -> Iterator[Arrays]:
        nonlocal reached
        start, end = stage.progress
        for index in range(stage.parts):
            output = plan.run_part(stage.state, index, control.span(start, end).step(index, stage.parts))
            reached = start + (end - start) * (index + 1) / stage.parts
            yield output

    # Parts run as `advance` reads them, so that no more than one output is held at a time.
    combining = replace(control, on_progress=lambda fraction: control.on_progress(reached))
    step: Stage | End = plan.first_stage()
    while isinstance(step, Stage):
        step = advance(step.state, outputs(step), combining)
    control.on_progress(1.0)
    return step
