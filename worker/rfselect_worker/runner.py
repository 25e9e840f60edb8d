"""What one slot does: claim parts in turn and compute them, holding no connection meanwhile."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import chain

from rfselect.arrays import Arrays
from rfselect.data.matrices.unloaded import PROVISIONAL
from rfselect.errors import Cancelled, InputError, Notice
from rfselect.parts import PART_SECONDS, Control, Plan, Stage
from rfselect.result import Result
from rfselect_store import leases, results
from rfselect_store.broker import Doorbell
from rfselect_store.compression import compress_arrays, decompress_arrays
from rfselect_store.database import Answer, Arguments, connect
from rfselect_store.errors import Unavailable
from rfselect_store.leases import Claim, Holder, LeaseLost
from rfselect_store.models import ADVANCE, OPEN, Job
from rfselect_store.planning import as_checked, plan_stored
from rfselect_store.settings import Settings

_HEARTBEAT_SECONDS = 0.4
"""Also how soon a slot learns that its job was cancelled."""
_SECONDS_TO_STOP = 1.2
"""A slot that computes on for this long after losing its part ends, and is replaced."""
_RETRY_SECONDS = 0.5

log = logging.getLogger(__name__)


def _patiently(action: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Outwait a database outage. Repeating a write is safe, because the fence lets only one through."""

    def repeated(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        while True:
            try:
                return action(*args, **kwargs)
            except Unavailable:
                time.sleep(_RETRY_SECONDS)

    return repeated


def _end_slot_unless(stopped: threading.Event, claim: Claim) -> None:
    """For a step that cannot be interrupted, such as compiling. A slot that waits for a core is spared."""
    deadline = time.process_time() + _SECONDS_TO_STOP / 2
    while not stopped.wait(_SECONDS_TO_STOP):
        if time.process_time() > deadline:
            log.warning("Dropped a part by ending its slot", extra={"job_id": claim.job_id})
            os._exit(1)


def _said_only_at_submission(job: Job, plan: Plan) -> list[Notice]:
    """Such as that the groups were inferred. The filled spec names them, so planning it infers nothing."""
    repeated = {notice.code for notice in plan.warnings}
    return [Notice(**warning) for warning in job.warnings if warning["code"] not in repeated]


class Slot:
    def __init__(self, settings: Settings, worker_id: str) -> None:
        self._settings = settings
        database = connect(settings)
        self._read, self._write = _patiently(database.read), _patiently(database.write)
        self._doorbell = Doorbell(settings)
        self._holder = Holder(worker_id, os.getpid(), settings.lease_seconds, settings.max_job_memory_bytes)
        self._plans: dict[str, Plan] = {}
        """At most one, by its job's id: a slot has memory for one job."""

    def work(self) -> None:
        """Take turns until nothing waits."""
        while claim := self._write(leases.claim, self._holder):
            # Each slot that wakes wakes the next, so one message is enough to fill them all.
            if self._read(leases.work_is_waiting):
                self._doorbell.ring()
            self._take_turn(claim)
        self._plans.clear()

    def _take_turn(self, first: Claim) -> None:
        """Run a part, and what follows it in the same job until the turn is used up."""
        turn_ends = time.monotonic() + PART_SECONDS
        claim: Claim | None = first
        while claim:
            context = {"job_id": claim.job_id, "part": claim.position, "attempt": claim.attempt}
            try:
                with self._heartbeat(claim) as on_progress:
                    claim = self._run_or_fail(claim, on_progress, turn_ends)
            except (LeaseLost, Cancelled):
                log.info("Dropped a part that is no longer this slot's", extra=context)
                return

    def _run_or_fail(
        self, claim: Claim, on_progress: Callable[[float], None], turn_ends: float
    ) -> Claim | None:
        try:
            return self._run(claim, on_progress, turn_ends)
        except (LeaseLost, Cancelled):
            raise
        except InputError as error:
            cause = Notice(code=error.code, detail=error.detail)
        except MemoryError:
            cause = Notice(code="out_of_memory", detail="The worker had too little memory for this job.")
        except Exception:
            log.exception("A part raised an exception", extra={"job_id": claim.job_id})
            detail = "rfselect met a fault of its own. The worker's log has the place, under this job's id."
            cause = Notice(code="internal_error", detail=detail)
        self._write(leases.fail, claim, cause)
        log.info("Job ended", extra={"job_id": claim.job_id, "status": "failed", "code": cause.code})
        return None

    def _run(self, claim: Claim, on_progress: Callable[[float], None], turn_ends: float) -> Claim | None:
        """Compute one part and store it. Returns the next claim, if this slot was handed one.

        A part that is the only unfinished one of its stage is not stored, but combined with the rest at once.
        """
        job, stage = self._read(leases.inputs, claim)
        control = Control(self._settings.threads, on_progress, job.started_at or datetime.now(UTC))
        plan = self._plan(job)
        step: Stage | Result
        if stage is None:
            if PROVISIONAL.code in (warning["code"] for warning in job.warnings):
                self._write(leases.settle, claim, as_checked(plan, self._settings))
            step = plan.first_stage()
        else:
            state = decompress_arrays(stage.state)
            output = None if claim.position == ADVANCE else plan.run_part(state, claim.position, control)
            if output is not None and stage.unfinished_parts > 1:
                return self._write(leases.finish_part, claim, compress_arrays(output), self._holder)
            step = plan.advance(state, self._outputs(claim, output), control.span(1, 1))

        if isinstance(step, Result):
            step.run.request = job.request
            step.warnings[:0] = _said_only_at_submission(job, plan)
            self._write(leases.succeed, claim, *results.stored_form(step))
            log.info("Job ended", extra={"job_id": job.id, "status": "succeeded"})
            return None
        keeps_turn = claim.position == OPEN or time.monotonic() < turn_ends
        following = self._write(leases.begin_stage, claim, step, self._holder if keeps_turn else None)
        if step.parts > 1:
            self._doorbell.ring()
        return following

    def _outputs(self, claim: Claim, own: Arrays | None) -> Iterator[Arrays]:
        """The stage's stored outputs, with that of the claimed part in its place."""

        def stored(part_ids: list[str]) -> Iterator[Arrays]:
            return (decompress_arrays(self._read(leases.output, part_id)) for part_id in part_ids)

        part_ids = self._read(leases.finished_parts, claim)
        if own is None:
            return stored(part_ids)
        return chain(stored(part_ids[: claim.position]), [own], stored(part_ids[claim.position :]))

    def _plan(self, job: Job) -> Plan:
        if job.id not in self._plans:
            self._plans.clear()
            self._plans[job.id] = _patiently(plan_stored)(self._settings, job.dataset_id, job.spec, job.model)
        return self._plans[job.id]

    @contextmanager
    def _heartbeat(self, claim: Claim) -> Iterator[Callable[[float], None]]:
        """Renew the lease from a thread. Yields the progress hook, which raises once the lease is lost."""
        done, lost = threading.Event(), threading.Event()
        fraction_done = 0.0

        def on_progress(fraction: float) -> None:
            nonlocal fraction_done
            fraction_done = float(fraction)
            if lost.is_set():
                raise Cancelled

        def beat() -> None:
            while not done.wait(_HEARTBEAT_SECONDS):
                if not self._write(leases.renew, claim, self._holder, fraction_done):
                    lost.set()
                    _end_slot_unless(done, claim)
                    return

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield on_progress
        finally:
            done.set()
