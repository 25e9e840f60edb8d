"""What a lab would run in our place: limma, in one lasting R process, and Wilcoxon's test."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from scipy import stats


@cache
def _r_process():
    script = Path(__file__).with_name("limma.R")
    return subprocess.Popen(["Rscript", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def indicators(labels):
    """A column for each level but the first."""
    return 1.0 * (np.asarray(labels)[:, None] == np.unique(labels)[1:])


def limma(X, tested, nuisance=None):
    """The p-values of the moderated t or F test of the columns of `tested`."""
    tested = np.asarray(tested, float).reshape(len(X), -1)
    design = np.column_stack([np.ones(len(X)), *([] if nuisance is None else [nuisance]), tested])
    with tempfile.NamedTemporaryFile() as file:
        np.hstack([X, design]).tofile(file.name)
        process = _r_process()
        print(file.name, *X.shape, design.shape[1], tested.shape[1], sep="\t", file=process.stdin, flush=True)
        assert process.stdout.readline() == "done\n"
        return np.fromfile(file.name)


def wilcoxon(X, cases):
    """Exact under 50 samples a group with no ties, as in R."""
    small = max(cases.sum(), (~cases).sum()) < 50 and (np.diff(np.sort(X, axis=0), axis=0) != 0).all()
    return stats.mannwhitneyu(X[cases], X[~cases], method="exact" if small else "asymptotic").pvalue
