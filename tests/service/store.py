"""The store, called straight."""

from sqlalchemy import func, select, update

from rfselect_store import jobs, keys, leases
from rfselect_store.database import connect
from rfselect_store.leases import Holder
from rfselect_store.projects import Origin

HOLDER = Holder("worker", 1, lease_seconds=600, memory_bytes=100)


class Store:
    def __init__(self, settings):
        self.settings, self.database = settings, connect(settings)
        self.read, self.write = self.database.read, self.database.write

    def origin(self, user):
        key = self.write(keys.create, keys.KeyRequest(user=user, project="lab"))
        return Origin("lab", user, None, None, None, ""), key.id

    def submit(self, user="ada", seconds=1, memory_bytes=1, dataset_id=None, callback_url=None):
        estimate = {"seconds": seconds, "memory_bytes": memory_bytes}
        checked = jobs.CheckedJob(spec={"kind": "study"}, warnings=[], estimate=estimate)
        return self.write(
            jobs.submit, *self.origin(user), dataset_id, callback_url, {}, checked, self.settings
        )[0].id

    def claim(self):
        return self.write(leases.claim, HOLDER)

    def job(self, job_id):
        return self.read(jobs.get, "lab", job_id)

    def count(self, table):
        return self.read(lambda session: session.scalar(select(func.count()).select_from(table)))

    def change(self, table, **values):
        self.write(lambda session: session.execute(update(table).values(values)))
