"""The cells of the speed benchmark: data, a job, the rivals that run it too, and the targets."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from benchmarks.peers.job import Job, Workload
from benchmarks.peers.workloads import exclusive_or, first_study, public, simulated


@dataclass(frozen=True)
class Rival:
    program: str
    variant: str = ""
    changes: dict[str, Any] = field(default_factory=dict)
    """How its job differs from the cell's, which `variant` puts in words."""

    @property
    def name(self) -> str:
        return f"{self.program} ({self.variant})" if self.variant else self.program


class Target(NamedTuple):
    """The fastest rival of `against` takes at least `ratio` times as long as rfselect."""

    ratio: float
    against: tuple[Rival, ...]
    is_goal: bool = False
    """A goal is reported, but missing it is no failure."""


@dataclass(frozen=True)
class Cell:
    name: str
    data: Callable[[], Workload]
    job: Job
    targets: list[Target]

    @property
    def rivals(self) -> list[Rival]:
        return list({rival.name: rival for target in self.targets for rival in target.against}.values())


def times(ratio: float, *against: Rival) -> list[Target]:
    return [Target(ratio, against)]


def goal(ratio: float, *against: Rival) -> list[Target]:
    return [Target(ratio, against, is_goal=True)]


RANGER, PARTY, BORUTA = Rival("ranger"), Rival("party"), Rival("Boruta")
SKLEARN, INTELEX, PYFRU = Rival("scikit-learn"), Rival("scikit-learn-intelex"), Rival("pyfru")
_ONE_THREAD = Rival("rfselect", "one thread", {"threads": 1})
_PLAIN = Rival("rfselect", "plain permutation", {"importance": "permutation", "threshold": None})
MDFS = Rival("mdfs", "pairs", {"method": "ranking"})


def one_forest(trees: int) -> Rival:
    changes = {"method": "ranking", "importance": "impurity", "trees": trees}
    return Rival("ranger", f"one forest of {trees:,} trees", changes)


def as_one_forest(trees: int) -> list[Target]:
    return times(1, one_forest(trees)) + goal(2, one_forest(trees))


_ALL = times(2, RANGER, SKLEARN, INTELEX, PYFRU)
_TALL = times(2, RANGER, SKLEARN, PYFRU) + goal(2, INTELEX)

wide, cohort = partial(simulated, 100, 5000), partial(simulated, 500, 20_000)
tall, genotypes = partial(simulated, 10_000, 200), partial(simulated, 2000, 50_000, genotypes=True)
reading_skills, arabidopsis = partial(public, "reading_skills"), partial(public, "arabidopsis_c2u")

DEFAULT = Job(None, "calibrated", None)
_ADJUSTED, _UNADJUSTED = (
    replace(DEFAULT, covariates=True),
    Rival("rfselect", "unadjusted", {"covariates": False}),
)
impurity, permutation = partial(Job, importance="impurity"), partial(Job, importance="permutation")
conditional = partial(Job, importance="conditional_permutation", threshold=0.95)

GROUPS = {
    "headline": [
        Cell("wide", wide, Job(10_000), times(40, RANGER) + goal(100, RANGER)),
        Cell("cohort", cohort, Job(1000), times(15, RANGER)),
        Cell("wide-5-classes", partial(wide, classes=5), Job(10_000), times(15, RANGER)),
        Cell("wide-regression", partial(wide, "regression"), Job(10_000), times(15, RANGER)),
        Cell("calibrated", wide, DEFAULT, times(3, one_forest(10_000))),
    ],
    "default": [
        Cell("default-cohort", cohort, DEFAULT, as_one_forest(1000)),
        Cell("default-genotypes", genotypes, DEFAULT, as_one_forest(500)),
        Cell("default-tall", partial(simulated, 20_000, 200), DEFAULT, as_one_forest(500)),
        Cell("default-very-wide", partial(simulated, 100, 500_000), DEFAULT, as_one_forest(500)),
        Cell("default-exclusive-or", exclusive_or, DEFAULT, times(1, MDFS)),
        Cell(
            "default-odd-317x71003",
            partial(simulated, 317, 71_003, "regression"),
            DEFAULT,
            as_one_forest(500),
        ),
        Cell(
            "default-odd-61x23017", partial(simulated, 61, 23_017, classes=3), DEFAULT, as_one_forest(10_000)
        ),
    ],
    "covariates": [
        Cell("covariates-wide", wide, _ADJUSTED, times(1 / 2, _UNADJUSTED)),
        Cell("covariates-cohort", cohort, _ADJUSTED, times(1 / 2, _UNADJUSTED)),
        Cell("covariates-genotypes", genotypes, _ADJUSTED, times(1 / 2, _UNADJUSTED)),
        Cell("covariates-tall", partial(simulated, 20_000, 200), _ADJUSTED, times(1 / 2, _UNADJUSTED)),
    ],
    "threads": [
        Cell("wide-2-threads", wide, Job(10_000, threads=2), times(1.7, _ONE_THREAD) + times(2, RANGER)),
        Cell("cohort-2-threads", cohort, Job(1000, threads=2), times(1.7, _ONE_THREAD)),
    ],
    "shapes": [
        Cell("wide-impurity", wide, impurity(1500), _ALL),
        Cell("cohort-impurity", cohort, impurity(200), _ALL),
        Cell("very-wide", partial(simulated, 100, 300_000), impurity(500), _ALL),
        Cell("genotypes", genotypes, impurity(60), _ALL + times(4, RANGER, SKLEARN, INTELEX, PYFRU)),
        Cell("genotypes-500", genotypes, impurity(500), times(10, SKLEARN, INTELEX)),
        Cell("tall", tall, impurity(30), _TALL),
        Cell("tall-regression", partial(tall, "regression"), impurity(20), _TALL),
        Cell("tiny", partial(simulated, 150, 4, classes=3), impurity(2000), _ALL),
    ],
    "features": [
        Cell("20-classes", partial(simulated, 400, 2000, classes=20), impurity(150), _ALL),
        Cell("wide-survival", partial(wide, "survival"), Job(300), times(5, RANGER)),
        Cell("categories", partial(simulated, 300, 1000, levels=5), impurity(500), _ALL),
        Cell("missing", partial(wide, missing=0.2), impurity(1000), times(2, RANGER, SKLEARN)),
        Cell("mtry-3", wide, impurity(3000, mtry=3), _ALL),
        Cell("mtry-2500", wide, impurity(100, mtry=2500), _ALL),
    ],
    "public": [
        Cell("golub", partial(public, "golub"), impurity(2000), _ALL),
        Cell("khan_srbct", partial(public, "khan_srbct"), impurity(1500), _ALL),
        Cell("riboflavin", partial(public, "riboflavin"), impurity(1000), _ALL),
        Cell("veer1", partial(public, "veer1"), impurity(1500), times(2, RANGER, SKLEARN)),
        Cell("madelon", partial(public, "madelon"), impurity(100), _ALL),
        Cell("arabidopsis_c2u", arabidopsis, impurity(500), _ALL),
        Cell("nki70", partial(public, "nki70"), permutation(500), times(5, RANGER)),
    ],
    "importances": [
        Cell("permutation", wide, permutation(2000), times(2, RANGER, PYFRU)),
        Cell("scaled", wide, Job(2000, importance="scaled_permutation"), times(2, RANGER, PYFRU)),
        Cell("holdout", wide, Job(2000, importance="holdout_permutation"), times(2, RANGER)),
        Cell("conditional", wide, conditional(10_000), times(1 / 5, _PLAIN)),
    ],
    "cforest": [
        Cell("cforest-reading", reading_skills, permutation(500, kind="cforest", mtry=2), times(10, PARTY)),
        Cell("cforest-arabidopsis", arabidopsis, permutation(100, kind="cforest"), times(10, PARTY)),
        Cell("cforest-golub", partial(public, "golub"), permutation(200, kind="cforest"), times(10, PARTY)),
        Cell(
            "conditional-reading", reading_skills, conditional(500, kind="cforest", mtry=2), times(100, PARTY)
        ),
        Cell("conditional-arabidopsis", arabidopsis, conditional(10, kind="cforest"), times(100, PARTY)),
        Cell("conditional-cforest", wide, conditional(10_000, kind="cforest"), times(1 / 5, _PLAIN)),
    ],
    "methods": [
        Cell("vita", first_study, Job(5000, "vita"), times(2, RANGER)),
        Cell("breiman_cutler", wide, Job(2000, "breiman_cutler", "scaled_permutation"), times(2, RANGER)),
        Cell(
            "altmann",
            partial(simulated, 100, 50),
            permutation(500, "altmann", permutations=50),
            times(2, RANGER),
        ),
        Cell(
            "backward_elimination",
            partial(public, "golub"),
            permutation(5000, "backward_elimination", refit_trees=2000),
            times(10, Rival("varSelRF")),
        ),
    ],
    "boruta": [
        Cell("boruta-impurity", first_study, impurity(500, "boruta"), times(5, Rival("bankai-boruta"))),
        Cell(
            "boruta-scaled",
            partial(simulated, 100, 500),
            # boruta-fru keeps its first mtry, and fails once fewer columns remain.
            Job(500, "boruta", "scaled_permutation", mtry=5),
            times(2, Rival("boruta-fru")),
        ),
        Cell(
            "boruta-paper",
            first_study,
            Job(10_000, "boruta", mtry_prop=0.014, sample_fraction=0.632),
            times(30, BORUTA),
        ),
    ],
    # Nothing is tuned to these.
    "odd": [
        Cell("odd-23x11113", partial(simulated, 23, 11_113), impurity(1500), _ALL),
        Cell("odd-263x1097", partial(simulated, 263, 1097, classes=3), impurity(500), _ALL),
        Cell("odd-1031x331", partial(simulated, 1031, 331, "regression"), impurity(150), _ALL),
        Cell("odd-70001x13", partial(simulated, 70_001, 13), impurity(10), _TALL),
        Cell("odd-617x41", partial(simulated, 617, 41, "survival"), Job(50), times(5, RANGER)),
    ],
}


def scaled_down(job: Job) -> Job:
    """A tenth of the trees, or for Boruta at most 50: enough to see that everything runs."""
    most = 50 if job.method == "boruta" else 1000
    trees, refit_trees = (count and min(most, max(2, count // 10)) for count in (job.trees, job.refit_trees))
    return replace(job, trees=trees, refit_trees=refit_trees)


def different_work(program: str, job: Job, data: Workload) -> list[str]:
    """Where a peer cannot be set to do what rfselect does."""
    in_sklearn = program in (SKLEARN.program, INTELEX.program)
    permutes, regression = str(job.importance).endswith("permutation"), data.task == "regression"
    differences = {
        "splits on 256 bins": program == INTELEX.program,
        "float32": in_sklearn or program == "bankai-boruta",
        "categories as ordered codes": in_sklearn and bool(data.categorical),
        "node size ignores repeats": in_sklearn and regression,
        "permutation importance": program == PYFRU.program and not permutes,
        "splits nodes of 5": program == PYFRU.program and regression,
        "out-of-bag error cannot be turned off": program == RANGER.program and permutes,
        "importance normalised per tree": program == "bankai-boruta",
        "rfselect also tests for signal": job.method in ("vita", "boruta") and program != "rfselect",
    }
    return [difference for difference, applies in differences.items() if applies]
