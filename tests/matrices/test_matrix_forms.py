"""Every form of a matrix reads, hashes and is analysed as the same float64 array would be."""

import tracemalloc
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse

import rfselect
from rfselect.data.dataset import Dataset
from rfselect.data.frames import as_inputs
from rfselect.data.matrices import compacting
from rfselect.data.matrices.compacting import compacted
from rfselect.data.matrices.dense import Dense
from rfselect.data.matrices.sparse import Sparse
from rfselect.data.matrices.unloaded import Unloaded, summaries_of

CELLS = [
    [0, 1, 2],
    [0, 1, 2, np.nan],
    [0, 3, 254, np.nan],
    [0, 255, np.nan],
    [0, 65535, 2**32 - 2, np.nan],
    [0, -1, 7],
    [0, 0.5, np.inf, -np.inf, np.nan],
    [0, 0.1, 2**32 - 1, 1e300],
    [np.nan],
]
tables = st.sampled_from(CELLS).flatmap(
    lambda cells: arrays(
        float, array_shapes(min_dims=2, max_dims=2, max_side=27), elements=st.sampled_from(cells)
    )
)


def unloaded(form):
    def fetch(name, start, stop):
        return form.arrays()[name][start:stop]

    def restored(columns):
        return form.restored(fetch, columns, form.shape[0], form.missing)

    return Unloaded(restored, form.shape[0], form.nbytes, form.missing, summaries_of(form))


def forms_of(values):
    plain = [Dense(values), Dense(np.asfortranarray(values)), Sparse.of(sparse.coo_array(values))]
    if np.isin(values, range(-128, 128)).all():
        plain += [Dense(values.astype(np.int8)), Dense(values.astype(np.int64, order="F"))]
    with patch.multiple(compacting, _FEWEST_CELLS_COPIED=0, _TILE=(4, 5)):
        return [*plain, *map(compacted, plain), compacting.in_bytes(values)]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(values=tables, seed=st.integers(0, 99))
def test_every_form_reads_as_the_array_does(values, seed):
    rng, (n, p) = np.random.default_rng(seed), values.shape
    names, same = list(map(str, range(p))), np.testing.assert_array_equal
    some = rng.permutation(n)[: n // 2 + 1]
    frame = pd.DataFrame(values[some])
    for form in forms_of(values):
        same(form.ranges(some), [frame.min(), frame.max(), frame.isna().any()])
        same(form.count_present(some), (frame.abs() > 0).sum())
        same(form.keep(np.arange(p)[::2]).as_floats(), values[:, ::2])
        for matrix in (form, unloaded(form)):
            for columns in (np.arange(p // 2, p), rng.integers(p, size=4), np.arange(0)):
                for rows in (None, rng.integers(n, size=2), rng.integers(n, size=n)):
                    read = matrix.read(columns, rows)
                    same(read, values[slice(None) if rows is None else rows][:, columns].T, strict=True)
                    assert read.flags.c_contiguous
                    read[:] = 9  # It is fresh, or later reads would show this.
            counts, incomplete = matrix.count_missing()
            same(counts, np.isnan(values).sum(axis=0))
            same(incomplete, np.isnan(values).any(axis=1))
            assert Dataset(names, matrix).sha256 == Dataset(names, values).sha256


@pytest.mark.parametrize("cells", CELLS[1:3])
def test_a_matrix_of_many_bands_keeps_its_hash(cells):
    values, names = np.random.default_rng(0).choice(cells, (531, 1030)), list(map(str, range(1030)))
    assert len({Dataset(names, form).sha256 for form in forms_of(values)}) == 1


@pytest.mark.parametrize(
    ("cells", "bits"), list(zip(CELLS, [2, 2, 8, 16, 32, 32, 32, 64, 2], strict=True)), ids=str
)
def test_the_smallest_form_is_chosen(cells, bits):
    assert compacted(Dense(np.resize(np.array(cells, float), (8, 5)))).nbytes == 5 * bits


def test_the_values_of_a_compact_matrix_cannot_be_changed_in_vain():
    with pytest.raises(ValueError, match="read-only"):
        Dataset(["a"], np.zeros((2, 1), np.float32)).values[0] = 1


def test_repeated_entries_add_up_and_the_callers_matrix_stays_as_it_is():
    given = sparse.csc_array((np.array([200, 1, 200], np.uint8), [1, 0, 1], [0, 3]), shape=(2, 1))
    assert as_inputs(given).dataset.values.tolist() == [[1], [400]]
    assert (given.indices.tolist(), given.data.tolist()) == ([1, 0, 1], [200, 1, 200])


@pytest.mark.parametrize("given", [np.float32, np.int8, np.bool_, "frame", "sparse"])
def test_arrays_are_not_widened(given):
    X = np.eye(1000, dtype=np.float32 if isinstance(given, str) else given)
    X = pd.DataFrame(X) if given == "frame" else sparse.csr_matrix(X) if given == "sparse" else X
    tracemalloc.start()
    as_inputs(X).dataset.sha256  # noqa: B018
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4_000_000


@pytest.mark.parametrize("options", [{}, {"strata": "batch", "exclude_samples": ["3"]}])
def test_a_result_does_not_depend_on_the_form(options):
    rng = np.random.default_rng(1)
    values = rng.choice([0, 1, 2, np.nan], (60, 30), p=[0.5, 0.3, 0.18, 0.02])
    values[:, 0], values[:, 1] = values[:, 2] > 0, np.arange(60) % 2
    names = ["y", "batch", *map(str, range(28))]
    first, *others = (
        rfselect.select(Dataset(names, form), outcome="y", seed=1, threads=1, **options)
        for form in [*forms_of(values), Dense(values.astype(np.float32))]
    )
    assert first.selected == ["0"]
    for other in others:
        pd.testing.assert_frame_equal(other.variables, first.variables, check_exact=True)
