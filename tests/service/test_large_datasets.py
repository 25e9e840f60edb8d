"""Compact matrices in the store, and jobs that are checked without loading one."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sqlalchemy import select, update

import rfselect
from rfselect.data.dataset import Column, Dataset
from rfselect.data.matrices.compacting import compacted
from rfselect.data.matrices.dense import Dense
from rfselect.data.matrices.sparse import Sparse
from rfselect.errors import InputError
from rfselect.jobs import plan_job
from rfselect_store import chunks, datasets, jobs, matrices
from rfselect_store.compression import compress
from rfselect_store.models import Chunk
from rfselect_store.planning import check_stored, parse_spec
from rfselect_worker.runner import Slot

pytestmark = pytest.mark.parametrize("store", ["sqlite"], indirect=True)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "_BYTES_PER_CHUNK", 2000)
    monkeypatch.setattr(matrices, "_cache", type(matrices._cache)())


def counts():
    """With what only a pass over all values finds: depths, a recoding, a copy and a failed library."""
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    values = rng.poisson(rng.lognormal(2, 2, 300) * rng.lognormal(0, 0.3, (40, 1))).astype(float)
    values[:, 0], values[:, 1] = 1 - y, np.arange(40) == 5
    values[2], values[7, 2:] = values[0], 0
    annotations = {"y": Column(y * 1.0, ["a", "b"]), "age": Column(rng.normal(size=40))}
    return Dataset(
        ["label", *(f"g{at}" for at in range(1, 300))], compacted(Dense(values)), annotations=annotations
    )


def saved(store, dataset):
    dataset_id, _ = store.write(datasets.begin, store.origin("ada")[0], None, store.settings)
    matrices.save(store.database, dataset_id, dataset)
    store.write(datasets.finish, dataset_id, {"sha256": dataset.sha256}, store.settings)
    return dataset_id


def checked_as_large(store, dataset_id, **fields):
    return check_stored(store.settings.model_copy(update={"max_checked_cells": 0}), dataset_id, fields)


@pytest.mark.parametrize("cells", [[0, 1, 2, np.nan], [0, 300, np.nan], [0, 0, 0.5], [0, 0, 7]], ids=str)
def test_a_compact_matrix_comes_back_in_its_form(store, cells):
    values = np.random.default_rng(0).choice(cells, (41, 300))
    for form in map(compacted, (Dense(values), Sparse.of(sparse.csr_array(values)))):
        dataset_id = saved(store, Dataset(list(map(str, range(300))), form))
        loaded, unloaded = (matrices.load(store.database, dataset_id, 0, most) for most in (np.inf, 0))
        assert (type(loaded.matrix), loaded.matrix.nbytes) == (type(form), form.nbytes)
        assert (unloaded.matrix.is_loaded, unloaded.matrix.nbytes) == (False, form.nbytes)
        assert replace(loaded, is_held=False).sha256 == Dataset(loaded.names, values).sha256
        np.testing.assert_array_equal(unloaded.matrix.read(np.array([299, 3, 4])), values.T[[299, 3, 4]])


def test_a_chunk_of_another_dataset_is_noticed(store):
    dataset_id = saved(store, counts())
    last = max(store.read(lambda session: session.scalars(select(Chunk.position)).all()))
    other = compress(bytes(len(chunks.read(store.database, dataset_id, last))))
    store.write(lambda session: session.execute(update(Chunk).filter_by(position=last).values(content=other)))
    with pytest.raises(RuntimeError, match="does not match its hash"):
        matrices.load(store.database, dataset_id, 0)


@pytest.mark.parametrize(
    "more", [{}, {"kind": "stability"}, {"kind": "tuning"}, {"min_prevalence": 0.5}], ids=str
)
def test_a_check_reads_few_of_a_large_datasets_chunks(store, monkeypatch, more):
    rng = np.random.default_rng(0)
    names = [f"g{at}" for at in range(9000)]
    dataset_id = saved(store, Dataset(names, rng.integers(0, 3, (40, 9000)).astype(np.uint8)))
    asked, read = [], chunks.read
    monkeypatch.setattr(chunks, "read", lambda *given: asked.append(given) or read(*given))
    monkeypatch.setattr("rfselect.threads._CELLS_AT_ONCE", 400)
    checked_as_large(store, dataset_id, outcome="g4000", task="classification", exclude=names[::7], **more)
    assert len(asked) < 15 < 180 < store.count(Chunk)


@pytest.mark.parametrize(
    "fields",
    [
        {"outcome": "z"},
        {"outcome": "y", "exclude": ["h"]},
        {"outcome": "y", "strata": "age"},
        {"outcome": "y", "forest": {"mtry": 301}},
        {"outcome": "y", "exclude": ["label", *(f"g{at}" for at in range(1, 300))]},
    ],
)
def test_what_summaries_show_is_refused_as_it_would_be(store, fields):
    with pytest.raises(InputError) as exact:
        plan_job(counts(), parse_spec(fields))
    with pytest.raises(InputError) as early:
        checked_as_large(store, saved(store, counts()), **fields)
    assert early.value.code == exact.value.code


def test_an_infinite_value_counts_only_in_a_sample_that_is_used(store):
    values = counts().values.copy()
    values[3, 200] = np.inf
    dataset_id = saved(store, replace(counts(), cells=values))
    checked_as_large(store, dataset_id, outcome="y", exclude_samples=["4"])
    with pytest.raises(InputError, match="'g200' is infinite in sample '4'"):
        checked_as_large(store, dataset_id, outcome="y", exclude_samples=["5"])


def test_the_worker_settles_what_the_check_left_open(store):
    dataset_id, fields = saved(store, counts()), {"outcome": "y", "exclude_samples": ["6"]}
    checked = checked_as_large(store, dataset_id, **fields)
    assert (checked.spec["scaling"], checked.spec["forest"]["trees"]) == ("auto", None)
    assert [notice.code for notice in checked.warnings] == ["provisional_check"]
    job_id = store.write(
        jobs.submit, *store.origin("ada"), dataset_id, None, fields, checked, store.settings
    )[0].id
    Slot(store.settings, "worker").work()
    job, spec = store.read(jobs.get_with_spec, "lab", job_id)
    here = rfselect.select(counts(), seed=checked.spec["seed"], threads=1, **fields)
    assert (job.status, json.loads(spec), here.run.spec["scaling"]) == ("succeeded", here.run.spec, "depth")
    assert {"outcome_recoding", "duplicate_samples", "failed_libraries"} <= {w["code"] for w in job.warnings}
    assert "provisional_check" not in str(job.warnings)
