"""Importing rfselect leaves the host process as it was."""

import subprocess
import sys

PROGRAM = """
import csv, gc, importlib, logging, os, pkgutil, random, signal, sys, threading, tracemalloc, warnings

# What these do on import is their own affair.
import matplotlib.figure, numba, numpy, pandas, scipy.cluster, scipy.special, sklearn.feature_selection


def state():
    return {
        "environment": dict(os.environ),
        "warning filters": list(warnings.filters),
        "logging": (logging.root.level, list(logging.root.handlers), logging.getLoggerClass()),
        "signals": list(map(signal.getsignal, signal.valid_signals())),
        "threads": threading.active_count(),
        "collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "limits": (sys.getrecursionlimit(), sys.getswitchinterval(), csv.field_size_limit()),
        "random": (random.getstate(), numpy.random.get_state()[1].tolist()),
        "numpy": (numpy.geterr(), numpy.get_printoptions()),
        "numba": {name: value for name, value in vars(numba.config).items() if name.isupper()},
        "matplotlib": (dict(dict.items(matplotlib.rcParams)), "matplotlib.pyplot" in sys.modules),
    }


before = state()
import rfselect

# Once glibc has seen a large block freed, it keeps all smaller ones for the whole process.
tracemalloc.start()
import rfselect.forest.engine

held, peak = tracemalloc.get_traced_memory()
tracemalloc.stop()
assert peak - held < 8 << 20, "the engine frees a large block"
for module in pkgutil.walk_packages(rfselect.__path__, "rfselect."):
    importlib.import_module(module.name)
print(*(name for name, value in state().items() if value != before[name]))
"""


def test_importing_every_module_changes_nothing():
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], text=True).split() == []
