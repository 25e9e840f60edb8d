"""Puts right whatever a crash or a lost message left undone. It needs neither the broker nor a free slot."""

import logging
from time import time

from rfselect_store import datasets, leases, recovery, sqlite
from rfselect_store.broker import Doorbell
from rfselect_store.database import connect
from rfselect_store.settings import Settings
from rfselect_worker.pool import is_alive

log = logging.getLogger(__name__)


class Sweeper:
    def __init__(self, settings: Settings, worker_id: str) -> None:
        self._settings = settings
        self._worker_id = worker_id
        self._database = connect(settings)
        self._doorbell = Doorbell(settings)
        self._last_contact = self._trusts_expiry_from = self._next_check_in = 0.0
        self.stopped_on_purpose: set[int] = set()
        """The process ids of slots whose death is not their job's fault."""

    def sweep(self, ready: bool) -> None:
        lease_seconds = self._settings.lease_seconds
        current = self._database.read(recovery.current_leases)
        moment = time()
        if moment - self._last_contact > lease_seconds / 2:
            # Nobody could renew a lease while the database was away, or the machine asleep.
            self._trusts_expiry_from = moment + lease_seconds
        self._last_contact = moment
        trusts_expiry = moment > self._trusts_expiry_from

        busy_slots = 0
        for lease in current:
            is_own = lease.worker_id == self._worker_id
            if is_own and lease.process_id in self.stopped_on_purpose:
                self._database.write(recovery.hand_back, lease.claim)
            elif (is_own and not is_alive(lease.process_id)) or (lease.expired and trusts_expiry):
                log.warning("Taking back a part from a lost slot", extra={"job_id": lease.claim.job_id})
                self._database.write(recovery.take_back, lease.claim, self._settings.max_attempts)
            else:
                busy_slots += is_own
        self.stopped_on_purpose.clear()

        if ready and moment > self._next_check_in:
            self._database.write(recovery.check_in, self._worker_id, self._settings.slots, lease_seconds)
            self._next_check_in = moment + lease_seconds / 4
            if trusts_expiry:
                self._adopt_stranded_jobs()
        if trusts_expiry:
            for dataset_id in self._database.read(datasets.abandoned):
                self._database.delete(datasets.fail, dataset_id, datasets.INTERRUPTED)
        if ready and busy_slots < self._settings.slots and self._database.read(leases.work_is_waiting):
            self._doorbell.ring()
        self._database.shrink(sqlite.PAGES_PER_STEP)

    def _adopt_stranded_jobs(self) -> None:
        for job_id in self._database.read(recovery.stranded_jobs):
            log.info("Restarting a job that another version began", extra={"job_id": job_id})
            self._database.write(recovery.restart, job_id)
