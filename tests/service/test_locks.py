"""No deadlock on Postgres: the order of every transaction's locks, the tightest races, and load."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import event, text

from rfselect.data.dataset import Dataset
from rfselect.errors import Notice
from rfselect.parts import Stage
from rfselect_store import callbacks, datasets, jobs, keys, leases, locks, matrices, projects, recovery
from tests.service.load import load_run
from tests.service.servers import eventually
from tests.service.store import HOLDER

on_postgres = pytest.mark.parametrize("store", ["postgres"], indirect=True)

LOCKING = re.compile(
    r"(?:UPDATE|DELETE FROM) (\w+)|SELECT .*?\sFROM (\w+).* FOR (?:NO KEY )?UPDATE", re.DOTALL
)
URL = "http://lims.example/"


def ready_dataset(store):
    dataset_id, _ = store.write(datasets.begin, store.origin("ada")[0], None, store.settings)
    store.write(datasets.finish, dataset_id, {}, store.settings)
    return dataset_id


def changes_in_use():
    """The name of every store function that the service runs as a writing transaction."""
    root = Path(__file__).parents[2]
    sources = "".join(
        path.read_text() for part in ("api", "worker", "cli") for path in (root / part).rglob("*.py")
    )
    return set(re.findall(r"(?:write|\w\.delete)(?<!router\.delete)[(,]\s*(\w+\.\w+)[,)]", sources))


def do_everything(store):
    write, settings = store.write, store.settings
    write(keys.set_first_administrator, "secret")
    write(keys.revoke, store.origin("bob")[1])
    write(projects.require_room, "lab", 10**9)
    failing, _ = write(datasets.begin, store.origin("ada")[0], None, settings)
    write(datasets.announce, failing)
    write(datasets.renew, failing, 60)
    matrices.save(store.database, failing, Dataset(["a"], np.zeros((2, 1))))
    write(datasets.fail, failing, datasets.INTERRUPTED)
    dataset_id = ready_dataset(store)
    write(datasets.rename, "lab", dataset_id, "renamed")
    job_ids = [store.submit(dataset_id=dataset_id, callback_url=URL) for _ in range(6)]
    opening, estimate = store.claim(), {"seconds": 1, "memory_bytes": 1}
    write(leases.settle, opening, jobs.CheckedJob(spec={"kind": "study"}, warnings=[], estimate=estimate))
    first = write(leases.begin_stage, opening, Stage(1), HOLDER)
    write(leases.renew, first, HOLDER, 0.5)
    write(leases.succeed, write(leases.finish_part, first, b"", HOLDER), "{}", b"")
    write(leases.fail, store.claim(), Notice(code="failed", detail=""))
    write(recovery.hand_back, store.claim())
    write(recovery.take_back, store.claim(), 1)
    write(recovery.restart, job_ids[3])
    write(jobs.cancel, "lab", job_ids[3])
    for callback, error in zip(write(callbacks.claim_due, 2, 60), (None, "refused"), strict=True):
        write(callbacks.record_attempt, callback, error)
    write(jobs.remove, "lab", job_ids[4])
    write(jobs.remove_dataset, "lab", dataset_id, True)
    write(recovery.check_in, "worker", 1, 60)
    write(recovery.check_out, "worker")


@on_postgres
def test_every_transaction_locks_in_the_stated_order(store):
    locked, seen, write = [], set(), store.write

    @event.listens_for(store.database.engine, "before_cursor_execute")
    def note(_connection, _cursor, statement, *_):
        if found := LOCKING.match(statement):
            locked.append(found[1] or found[2])

    def checked(change, *arguments):
        locked.clear()
        answer = write(change, *arguments)
        tables = list(dict.fromkeys(locked))
        assert tables == sorted(tables, key=locks.ORDER.index), change
        seen.add(f"{change.__module__.removeprefix('rfselect_store.')}.{change.__name__}")
        return answer

    store.write = checked
    do_everything(store)
    assert {"jobs.submit", "leases.claim"} < changes_in_use() <= seen


@on_postgres
@pytest.mark.parametrize("rival", ["submission", "deletion"])
def test_a_job_can_end_while_a_rival_holds_its_dataset_and_waits_for_it(store, rival):
    """Postgres checks a job's foreign keys, and so locks its dataset, when it is updated a second time."""
    dataset_id = ready_dataset(store)
    store.submit(dataset_id=dataset_id)
    claim, origin = store.claim(), store.origin("ada")
    store.origin = lambda _: origin
    rivals = {
        "submission": lambda: store.submit(dataset_id=dataset_id),
        "deletion": lambda: store.write(jobs.remove_dataset, "lab", dataset_id, True),
    }
    waiting = text("SELECT count(*) FROM pg_locks WHERE NOT granted")
    with ThreadPoolExecutor(1) as pool:
        with store.database.writing() as session:
            leases.held(session, claim)
            projects.lock(session, "lab")
            racing = pool.submit(rivals[rival])
            eventually(lambda: store.read(lambda other: other.scalar(waiting)))
            leases.succeed(session, claim, "{}", b"")
        racing.result()


def test_sixteen_clients_meet_no_server_error(deployment, receiver):
    assert load_run(deployment, receiver.url, seconds=3)[202] >= 16
