"""The designs that a study can name, each with the settings that its authors used."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from rfselect.arrays import Floats
from rfselect.data.dataset import Dataset
from rfselect.errors import InputError, LimitError
from rfselect.methods.boruta import Boruta
from rfselect.methods.ranking import Ranking
from rfselect.methods.vita import Vita
from rfselect.result import LeftOut, Usage
from rfselect.spec import Forest, ImportanceName, MethodOptions
from rfselect.studies import designs
from rfselect.studies.designs import Simulation
from rfselect.studies.planting import content_order
from rfselect.studies.specs import DesignOptions, GridValues, Strobl, Study1, Study2

PAPER_GRID: GridValues = {
    "mtry_prop": [0.1, 0.2, 0.33, 0.5],
    "sample_fraction": [0.2, 0.4, 0.8, 1.0],
    "replace": [False],
    "min_node_size_prop": [0.05, 0.1, 0.2],
}
_STROBL: dict[str, tuple[Callable[[Generator, int], Simulation], int, list[ImportanceName], GridValues]] = {
    "type_bias": (
        designs.type_bias,
        120,
        ["impurity", "corrected_impurity", "permutation"],
        {"kind": ["cforest"]},
    ),
    "z_score": (designs.z_score, 100, ["permutation", "scaled_permutation"], {"trees": [125, 2000]}),
    "correlation": (designs.correlation, 100, ["permutation", "conditional_permutation"], {"mtry": [1, 8]}),
}
_FEWEST_BASE_SAMPLES, _FEWEST_BASE_VARIABLES = 10, 4
_MOST_BASE_CELLS = 600_000_000
"""They are held as float64, whatever the form of their matrix."""
_MOST_SAMPLES_DROPPED = 0.1


@dataclass(frozen=True, eq=False)
class Entry:
    options: DesignOptions
    """With every default filled in."""
    draw: Callable[[Generator, int], Simulation]
    """From a generator and the replicate's number."""
    baseline: Forest
    """For `methods`. Other methods start from their own defaults."""
    methods: list[MethodOptions] = field(default_factory=lambda: [Vita(), Boruta()])
    importances: list[ImportanceName] = field(default_factory=list)
    grid: GridValues = field(default_factory=lambda: PAPER_GRID)
    usage: tuple[Usage, Usage] | tuple[None, None] = (None, None)
    """Of the base's samples and variables."""


def look_up(options: DesignOptions, base: Dataset | None) -> Entry:
    if isinstance(options, Study2):
        if base is None:
            raise InputError("study_2 needs a dataset to plant its effects in.", "dataset_required")
        return _study_2(options, base)
    if base is not None:
        raise InputError(
            f"{options.name} makes its own data. Leave the dataset out, or use study_2.",
            "contradictory_options",
        )
    return _study_1(options) if isinstance(options, Study1) else _strobl(options)


def _paper_baseline(trees: int) -> Forest:
    return Forest(trees=trees, mtry_prop=0.014, replace=True, sample_fraction=0.632)


def _study_1(options: Study1) -> Entry:
    def draw(rng: Generator, number: int) -> Simulation:
        return designs.study_1(rng, options.k, options.samples, options.variables, (-1) ** number)

    return Entry(options, draw, _paper_baseline(10_000))


def _study_2(options: Study2, base: Dataset) -> Entry:
    matrix, usage = _base_matrix(base)
    variables = matrix.shape[1]
    count = options.effect_variables or min(200, variables // 4)
    if count > variables:
        raise InputError(
            f"effect_variables is {count:,}, but there are only {variables:,} usable variables.",
            "invalid_spec",
        )
    return Entry(
        Study2(effect_variables=count),
        lambda rng, _: designs.study_2(rng, matrix, count),
        _paper_baseline(max(500, 3 * variables)),
        usage=usage,
    )


def _strobl(options: Strobl) -> Entry:
    design, usual, importances, grid = _STROBL[options.name]
    samples = options.samples or usual
    return Entry(
        Strobl(name=options.name, samples=samples),
        lambda rng, _: design(rng, samples),
        Forest(trees=500),
        [Ranking()],
        importances,
        grid,
    )


def _base_matrix(base: Dataset) -> tuple[Floats, tuple[Usage, Usage]]:
    """The numeric variables that vary, in an order that depends only on content.

    Incomplete samples are dropped as in the paper, unless they are many: then values stay missing.
    """
    if base.n_samples * base.n_variables > _MOST_BASE_CELLS:
        raise LimitError(f"study_2 takes data of at most {_MOST_BASE_CELLS:,} cells.", "job_too_large")
    values = base.values
    numeric = np.array([name not in base.levels for name in base.names], bool) & ~np.isinf(values).any(axis=0)
    dropped = np.isnan(values)[:, numeric].any(axis=1)
    dropped &= dropped.mean() <= _MOST_SAMPLES_DROPPED
    values = values[~dropped]
    usable = numeric & (np.fmin.reduce(values, axis=0) < np.fmax.reduce(values, axis=0))
    if len(values) < _FEWEST_BASE_SAMPLES or usable.sum() < _FEWEST_BASE_VARIABLES:
        raise InputError(
            f"study_2 needs {_FEWEST_BASE_SAMPLES} samples and {_FEWEST_BASE_VARIABLES} numeric variables "
            f"that vary, but the data have {len(values):,} and {usable.sum():,}.",
            "too_few_samples" if len(values) < _FEWEST_BASE_SAMPLES else "no_predictors",
        )
    values = values[:, sorted(np.flatnonzero(usable).tolist(), key=base.names.__getitem__)]
    samples, variables = (
        Usage(
            used=int((~out).sum()),
            left_out=[LeftOut(reason=why, names=[names[at] for at in np.flatnonzero(out).tolist()])]
            if out.any()
            else [],
        )
        for why, names, out in (
            ("missing values", base.sample_labels, dropped),
            ("text, constant or infinite", base.names, ~usable),
        )
    )
    return values[content_order(values)], (samples, variables)
