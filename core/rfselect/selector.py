"""`rfselect.select` as a scikit-learn feature selector."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from rfselect.arguments import with_data
from rfselect.arrays import Flags
from rfselect.errors import InputError
from rfselect.library import run_and_warn
from rfselect.spec import Analysis


class ForestSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the variables that a random-forest method finds related to the outcome.

    The parameters are those of `rfselect.select`. `random_state` gives the seed where `seed` is None.
    As is usual in scikit-learn, an outcome of a few whole numbers is classes unless `task` is set.

    Attributes:
        result_: What `rfselect.select` would return.
        feature_importances_: One for each column of X, and 0 for a column that was no predictor.
    """

    def __init__(
        self,
        method: Any = "calibrated",
        *,
        importance: Any = None,
        forest: Any = None,
        task: str | None = None,
        classes: Any = None,
        exclude: Any = None,
        categorical: Any = None,
        ordered: Any = None,
        hidden_factors: int | str | None = None,
        scaling: str | None = None,
        min_prevalence: float | None = None,
        oob_error: bool | None = None,
        seed: int | None = None,
        random_state: Any = None,
        threads: int | None = None,
    ) -> None:
        self.method = method
        self.importance = importance
        self.forest = forest
        self.task = task
        self.classes = classes
        self.exclude = exclude
        self.categorical = categorical
        self.ordered = ordered
        self.hidden_factors = hidden_factors
        self.scaling = scaling
        self.min_prevalence = min_prevalence
        self.oob_error = oob_error
        self.seed = seed
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: Any, y: Any, strata: Any = None, groups: Any = None, covariates: Any = None) -> Self:
        """`strata`, `groups` and `covariates` have values per sample, or name columns of X.

        As everywhere in scikit-learn, they and `y` are matched to the rows by position, never by index.
        """
        if y is None:
            raise ValueError("ForestSelector requires y to be passed, but the target y is None.")
        # A frame keeps its categories and names, which an array of numbers would lose.
        X = validate_data(
            self, X, skip_check_array=hasattr(X, "iloc"), accept_sparse="csr", ensure_all_finite="allow-nan"
        )
        options = self.get_params() | {"strata": strata, "groups": groups, "covariates": covariates}
        threads, random_state = options.pop("threads"), options.pop("random_state")
        if self.seed is None and random_state is not None:
            options["seed"] = int(check_random_state(random_state).randint(2**31 - 1))
        dataset, fields = with_data(X, y, options, by_position=True)
        try:
            self.result_ = run_and_warn(Analysis, dataset, fields, threads)
        except InputError as error:
            if error.code != "ambiguous_task":
                raise
            self.result_ = run_and_warn(Analysis, dataset, fields | {"task": "classification"}, threads)
        # The table has no row for a column that was named as strata or groups.
        table = self.result_.table
        columns = [dataset.positions[name] for name in table["name"]]
        self.feature_importances_ = np.zeros(dataset.n_variables)
        self.feature_importances_[columns] = np.nan_to_num(table["importance"])
        self._support = np.zeros(dataset.n_variables, bool)
        self._support[columns] = table["selected"]
        return self

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return self._support

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
