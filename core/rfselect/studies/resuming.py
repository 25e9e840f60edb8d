"""Keeping a study's finished parts on disk, so that the same request carries on where it stopped."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rfselect import __version__
from rfselect.arrays import Arrays, pack, unpack
from rfselect.caching import keep
from rfselect.data.dataset import Dataset
from rfselect.parts import Control, Plan, Stage
from rfselect.result import Result
from rfselect.studies.specs import Study
from rfselect.studies.study import StudyPlan

log = logging.getLogger(__name__)


class _Saving(Plan):
    def __init__(self, plan: StudyPlan, folder: Path) -> None:
        self._plan, self._folder = plan, folder
        self.spec, self.warnings, self.estimate = plan.spec, plan.warnings, plan.estimate

    def first_stage(self) -> Stage:
        return self._plan.first_stage()

    def run_part(self, state: Arrays, index: int, control: Control) -> Arrays:
        path = self._folder / f"{index}.npz"
        if path.exists():
            return unpack(path.read_bytes())
        output = self._plan.run_part(state, index, control)
        if (self._folder / "seed").exists():  # without it, a later run would have other replicates
            keep(path, pack(output))
        return output

    def advance(self, state: Arrays, outputs: Iterable[Arrays], control: Control) -> Result:
        return self._plan.advance(state, outputs, control)


@contextmanager
def resumable(base: Dataset | None, spec: Study, parent: Path) -> Iterator[Plan]:
    """The study's plan, saving its parts in a folder under `parent`, which goes once the block succeeds."""
    plan = StudyPlan(base, spec)
    request = [__version__, spec.model_dump(mode="json"), base and base.sha256, plan.first_stage().parts]
    folder = parent / f"unfinished-{hashlib.sha256(json.dumps(request).encode()).hexdigest()[:16]}"
    seed = folder / "seed"
    if seed.exists():
        plan = StudyPlan(base, spec.model_copy(update={"seed": int(seed.read_bytes())}))
        log.info(
            "Resuming with %d of %d parts done.", len(list(folder.glob("*.npz"))), plan.first_stage().parts
        )
    else:
        keep(seed, str(plan.seed).encode())
    yield _Saving(plan, folder)
    shutil.rmtree(folder, ignore_errors=True)
