"""`rfselect.select` as a scikit-learn feature selector."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from rfselect.arrays import Flags
from rfselect.errors import InputError
from rfselect.library import select


class ForestSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the variables that a random-forest method finds related to the outcome.

    The parameters are those of `rfselect.select`. `random_state` gives the seed where `seed` is None.
    As is usual in scikit-learn, an outcome of a few whole numbers is classes unless `task` is set.

    Attributes:
        result_: What `rfselect.select` returned.
        feature_importances_: 0 for a variable that was excluded.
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
        self.oob_error = oob_error
        self.seed = seed
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: Any, y: Any, strata: Any = None, groups: Any = None) -> Self:
        """`strata` and `groups` have a value per sample."""
        if y is None:
            raise ValueError("ForestSelector requires y to be passed, but the target y is None.")
        # A frame keeps its categories and names, which an array of numbers would lose.
        X = validate_data(self, X, skip_check_array=hasattr(X, "iloc"), ensure_all_finite="allow-nan")
        options = {name: value for name, value in self.get_params().items() if value is not None}
        if (random_state := options.pop("random_state", None)) is not None:
            options.setdefault("seed", int(check_random_state(random_state).randint(2**31 - 1)))
        run = partial(select, X, y, strata=strata, groups=groups, **options)
        try:
            self.result_ = run()
        except InputError as error:
            if error.code != "ambiguous_task":
                raise
            self.result_ = run(task="classification")
        self.feature_importances_ = np.nan_to_num(self.result_.table["importance"])
        return self

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return self.result_.table["selected"]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
