"""The stated performance against that of the kept model in 3,000 fresh samples.

One repeat of the cross-validation saves time. More leave the bias as it is, and only steady the estimate.
"""

import numpy as np

import rfselect
from benchmarks.panels.records import Records
from benchmarks.panels.simulations import STUDIES

FIRST_SEED, FRESH = 1000, 3000
SUBJECTS, REPLICATES = 40, 3
CHANCE_ONLY = ("noise", "labelled_subjects")


def one_study(name: str, seed: int) -> list[float]:
    """The stated value, its interval, and the truth."""
    rng, options = (
        np.random.default_rng([seed, *name.encode()]),
        {"cv_repeats": 1, "seed": seed, "threads": 1},
    )
    if name == "labelled_subjects":
        subjects = np.repeat(np.arange(SUBJECTS), REPLICATES)
        X = rng.standard_normal((SUBJECTS, 200))[subjects] + 0.5 * rng.standard_normal((len(subjects), 200))
        result = rfselect.panel(X, subjects % 2, groups=subjects, **options)
    else:
        study = STUDIES[name]
        result = rfselect.panel(*study.draw(rng, study.samples, study.variables), **options)
    truth = 0.5
    if name not in CHANCE_ONLY:
        fresh = study.draw(rng, FRESH, study.variables)
        truth = rfselect.validate(result.model, *fresh, threads=1).performance["value"]
    return [*(result.performance[key] for key in ("value", "low", "high")), truth]


def check(records: Records, count: int) -> bool:
    names = list(dict.fromkeys([*CHANCE_ONLY, *STUDIES]))
    found = {name: [] for name in names}
    for turn in range(count):
        for name in names:
            each = 3 if name in CHANCE_ONLY else 1
            seeds = range(FIRST_SEED + each * turn, FIRST_SEED + each * (turn + 1))
            found[name] += [records.get(f"honesty {name} {seed}", one_study, name, seed) for seed in seeds]
    found["all with signal"] = [row for name in names if name not in CHANCE_ONLY for row in found[name]]
    print("| Study | Runs | Stated | True | Bias | Covered | Width |\n|---|---|---|---|---|---|---|")
    holds = True
    for name, rows in found.items():
        value, low, high, truth = np.array(rows).T
        errors, covered = value - truth, np.mean((low <= truth) & (truth <= high))
        print(
            f"| `{name}` | {len(rows)} | {value.mean():.3f} | {truth.mean():.3f} | {errors.mean():+.3f} ± "
            f"{errors.std(ddof=1) / len(rows) ** 0.5:.3f} | {covered:.0%} | {np.mean(high - low):.2f} |"
        )
        if name in (*CHANCE_ONLY, "all with signal"):
            holds &= abs(errors.mean()) < (0.03 if name in CHANCE_ONLY else 0.02) and covered >= 0.9
    return bool(holds)
