"""What a lab would run instead: limma, sva and Cox regression in lasting R processes, and Wilcoxon's test."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from scipy import stats


@cache
def _r_process(script):
    command = ["Rscript", Path(__file__).with_name(script)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def ask_r(script, columns, *words):
    """The script reads a line of the file's name and `words`, and answers in that file."""
    with tempfile.NamedTemporaryFile() as file:
        np.column_stack(columns).astype(float).tofile(file.name)
        process = _r_process(script)
        print(file.name, *words, sep="\t", file=process.stdin, flush=True)
        assert process.stdout.readline() == "done\n"
        return np.fromfile(file.name)


def indicators(labels):
    """A column for each level but the first."""
    return 1.0 * (np.asarray(labels)[:, None] == np.unique(labels)[1:])


def limma(X, tested, nuisance=None):
    """The p-values of the moderated t or F test of the columns of `tested`."""
    tested = np.asarray(tested, float).reshape(len(X), -1)
    design = np.column_stack([np.ones(len(X)), *([] if nuisance is None else [nuisance]), tested])
    return ask_r("limma.R", [X, design], *X.shape, design.shape[1], tested.shape[1])


def voom(counts, tested, nuisance=None):
    """NaN for the genes that edgeR's filter drops."""
    design = np.column_stack([np.ones(len(counts)), *([] if nuisance is None else [nuisance]), tested])
    return ask_r("voom.R", [counts, design], *counts.shape, design.shape[1])


def limma_with_sva(X, y):
    return ask_r("adjusted.R", [X, y], "sva", *X.shape, 0)


def cox(X, covariates, time, event):
    return ask_r("adjusted.R", [X, covariates, time, event], "cox", *X.shape, covariates.shape[1])


def wilcoxon(X, cases):
    """Exact under 50 samples a group with no ties, as in R."""
    small = max(cases.sum(), (~cases).sum()) < 50 and (np.diff(np.sort(X, axis=0), axis=0) != 0).all()
    return stats.mannwhitneyu(X[cases], X[~cases], method="exact" if small else "asymptotic").pvalue
