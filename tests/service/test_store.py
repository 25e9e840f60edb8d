"""The queue's rules, straight on both databases."""

import contextlib
import itertools
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sqlalchemy import delete, text

from rfselect.data.dataset import Column, Dataset
from rfselect.data.description import describe_columns
from rfselect.errors import InputError, Notice
from rfselect.parts import Stage
from rfselect_store import datasets, endings, jobs, keys, leases, matrices, overview, recovery, schema
from rfselect_store.clock import now
from rfselect_store.compression import compress_arrays
from rfselect_store.leases import LeaseLost
from rfselect_store.models import ADVANCE, OPEN, Base, Chunk, DatasetRecord, Part
from rfselect_store.paging import Window
from rfselect_worker.runner import Slot
from rfselect_worker.sweeper import Sweeper
from tests.service.servers import eventually
from tests.service.store import HOLDER


def test_migrations_equal_the_models(store):
    assert schema.is_current(store.database)
    with store.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


@pytest.mark.parametrize("store", ["postgres"], indirect=True)
def test_postgres_compresses_no_binary_column_again(store):
    storages = text(
        "SELECT attstorage FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid "
        "WHERE atttypid = 'bytea'::regtype AND relnamespace = 'public'::regnamespace"
    )
    assert store.read(lambda session: session.scalars(storages).all()) == ["e"] * 5


def test_users_take_turns_and_their_own_quick_jobs_go_first(store):
    study = store.submit("ada", seconds=50_000)
    many = [store.submit("ada") for _ in range(3)]
    few = [store.submit("bob") for _ in range(2)]
    order = []
    while claim := store.claim():
        order.append(claim.job_id)
        store.write(leases.succeed, claim, "{}", b"")
    assert order == [many[0], few[0], many[1], few[1], many[2], study]


def test_a_free_slot_goes_to_the_user_who_holds_fewest(store):
    for user in ("ada", "ada", "bob", "bob"):
        store.submit(user)
    _, quick = store.claim(), store.claim()
    store.write(leases.succeed, quick, "{}", b"")
    assert store.job(store.claim().job_id).user == "bob"


def test_a_worker_takes_no_more_than_its_memory_holds(store):
    *_, small = (store.submit(memory_bytes=size) for size in (60, 60, 1))
    with ThreadPoolExecutor(2) as pool:
        (claim,) = filter(None, pool.map(lambda _: store.claim(), range(2)))
    assert store.claim() is None
    store.write(leases.succeed, claim, "{}", b"")
    assert store.claim().job_id != small
    assert store.claim().job_id == small


def test_concurrent_slots_share_out_a_stage_and_one_combines_it(store):
    job_id = store.submit()
    store.write(leases.begin_stage, store.claim(), Stage(30, progress=(0.2, 0.8)), None)

    def work(_):
        handed = []
        while claim := store.claim():
            handed.append(store.write(leases.finish_part, claim, bytes([claim.position]), HOLDER))
        return handed

    with ThreadPoolExecutor(4) as pool:
        handed = list(itertools.chain(*pool.map(work, range(4))))
    (combining,) = filter(None, handed)
    assert (len(handed), combining.position) == (30, ADVANCE)
    outputs = [store.read(leases.output, part) for part in store.read(leases.finished_parts, combining)]
    assert b"".join(outputs) == bytes(range(30))
    assert store.job(job_id).progress == pytest.approx(0.8)


@pytest.mark.parametrize("last", range(3))
def test_the_last_unfinished_part_is_combined_in_its_place_and_never_stored(store, monkeypatch, last):
    combined = []

    class Numbers:
        def run_part(self, state, index, control):
            return {"number": np.array(index)}

        def advance(self, state, outputs, control):
            combined.extend(int(output["number"]) for output in outputs)
            raise InputError("That will do.", "combined")

    job_id = store.submit()
    store.write(leases.begin_stage, store.claim(), Stage(3), None)
    for claim in [store.claim() for _ in range(3)]:
        if claim.position == last:
            store.write(recovery.hand_back, claim)
        else:
            output = compress_arrays({"number": np.array(claim.position)})
            store.write(leases.finish_part, claim, output, HOLDER)
    monkeypatch.setattr("rfselect_worker.runner.plan_stored", lambda *_: Numbers())
    monkeypatch.delattr(leases, "finish_part")
    Slot(store.settings, "worker").work()
    assert (combined, store.job(job_id).error["code"]) == ([0, 1, 2], "combined")


def test_a_former_holder_can_write_nothing(store):
    job_id = store.submit()
    stale = store.write(leases.begin_stage, store.claim(), Stage(1), HOLDER)
    store.write(recovery.take_back, stale, 5)
    fresh = store.claim()
    assert not store.write(leases.renew, stale, HOLDER, 0.5)
    for change, *arguments in (
        (leases.finish_part, b"", HOLDER),
        (leases.begin_stage, Stage(1), None),
        (leases.succeed, "{}", b""),
        (leases.fail, Notice(code="late", detail="")),
    ):
        with pytest.raises(LeaseLost):
            store.write(change, stale, *arguments)
    store.write(leases.succeed, fresh, "{}", b"result")
    store.write(jobs.cancel, "lab", job_id)
    assert store.job(job_id).status == "succeeded"
    assert store.read(overview.stored_bytes) > 0
    store.write(jobs.remove, "lab", job_id)
    assert store.read(overview.stored_bytes) == store.count(Part) == 0


def test_parts_of_another_version_are_never_combined(store):
    job_id = store.submit()
    first = store.write(leases.begin_stage, store.claim(), Stage(2), HOLDER)
    store.write(leases.finish_part, first, b"old", HOLDER)
    store.change(Part, version="0.0.1")
    assert store.claim() is None
    assert store.read(recovery.stranded_jobs) == [job_id]
    store.write(recovery.restart, job_id)
    assert (store.claim().position, store.count(Part), store.job(job_id).progress) == (OPEN, 1, 0)


def test_the_sweeper_waits_a_lease_period_after_an_outage(store, monkeypatch):
    store.submit()
    store.claim()
    dataset_id, _ = store.write(datasets.begin, store.origin("ada")[0], None, store.settings)
    matrices.save(store.database, dataset_id, Dataset(["a"], np.zeros((2, 1))))
    for table in (Part, DatasetRecord):
        store.change(table, lease_expires_at=now(-1))
    sweeper = Sweeper(store.settings, "another worker")

    def sweep_at(*seconds):
        for second in seconds:
            with monkeypatch.context() as patch:
                patch.setattr("rfselect_worker.sweeper.time", lambda second=second: 1000 + second)
                sweeper.sweep(ready=False)
        return len(store.read(recovery.current_leases)), store.count(DatasetRecord), bool(store.count(Chunk))

    assert sweep_at(0, 9, 18, 60, 69, 78) == (1, 1, True)
    assert sweep_at(87) == (0, 0, False)


def test_the_ending_of_a_job_or_a_reading_is_hinted(store):
    job_id = store.submit()
    dataset_id, _ = store.write(datasets.begin, store.origin("ada")[0], None, store.settings)
    ids, hints = [job_id, dataset_id, "job_deleted"], queue.Queue()
    assert store.read(endings.still_pending, ids) == {job_id, dataset_id}
    hinting = True

    def on_hint():
        hints.put(None)
        if not hinting:
            raise SystemExit

    def hint_arrives():
        store.write(endings.notify)
        return not hints.empty()

    def listen():
        with contextlib.suppress(SystemExit):
            endings.listen(store.database, on_hint)

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    eventually(hint_arrives)
    for ending in ((jobs.cancel, "lab", job_id), (datasets.finish, dataset_id, {}, store.settings)):
        time.sleep(0.05)
        hints.queue.clear()
        hinting = ending[0] is jobs.cancel
        store.write(*ending)
        hints.get(timeout=60)
    assert store.read(endings.still_pending, ids) == set()


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
def test_the_room_kept_for_a_full_disk_is_not_taken_back_while_it_is_spent(store):
    job_id, folder = store.submit(), store.settings.data_dir
    deletion = threading.Thread(target=store.database.delete, args=(jobs.remove, "lab", job_id))
    with store.database.spending_reserve():
        deletion.start()
        deletion.join(0.3)
        assert not list(folder.glob("*-reserve"))
    deletion.join()
    assert list(folder.glob("*-reserve"))


def test_columns_are_listed_without_the_matrix(store):
    dataset = Dataset(["a", "b"], np.array([[0, np.nan], [0, 1]]), {"a": ["x"]})
    dataset_id, _ = store.write(datasets.begin, store.origin("ada")[0], None, store.settings)
    matrices.save(store.database, dataset_id, dataset)
    store.write(lambda session: session.execute(delete(Chunk).where(Chunk.position > 0)))
    assert matrices.columns(store.database, dataset_id) == list(describe_columns(dataset))


def test_a_new_administrators_key_replaces_the_old(store):
    for secret in ("old", "new", "new"):
        store.write(keys.set_first_administrator, secret)
    assert store.read(keys.authenticate, "old") is None
    assert store.read(keys.authenticate, "new").admin


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    values=arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=9)),
    label=st.text(),
    layout=st.sampled_from("CFS"),
)
def test_a_dataset_comes_back_exactly(store, monkeypatch, values, label, layout):
    monkeypatch.setattr("rfselect_store.chunks._BYTES_PER_CHUNK", 56)
    values = values[::-1] if layout == "S" else np.asarray(values, order=layout)
    names = [f"{label}{number}" for number in range(values.shape[1])]
    annotations = {"note": Column(np.zeros(len(values)), [label], ["1.1", "1.10"])} if label else {}
    ids = [f"s{row}" for row in range(len(values))]
    dataset = Dataset(names, values, {names[0]: [label]}, annotations, ids, {names[-1]: ["01", "1"]})
    dataset_id, _ = store.write(datasets.begin, store.origin("ada")[0], None, store.settings)
    matrices.save(store.database, dataset_id, dataset)
    store.write(datasets.finish, dataset_id, {"sha256": dataset.sha256}, store.settings)
    loaded = matrices.load(store.database, dataset_id, cache_bytes=0)
    assert (loaded.names, loaded.values.tobytes(), loaded.sha256) == (names, values.tobytes(), dataset.sha256)


def test_a_page_of_huge_specs_ends_early(store, monkeypatch):
    monkeypatch.setattr(jobs, "_SPEC_BYTES_PER_PAGE", 40)
    submitted, pages, after = [store.submit() for _ in range(7)], [], None
    while after or not pages:
        found, after = store.read(jobs.listing, "lab", {}, "", None, Window(100, after))
        pages.append([job.id for job, _ in found])
    assert pages == [submitted[:3:-1], submitted[3:0:-1], submitted[:1]]
