"""Reading speed against numpy.loadtxt on the bare numbers, and peak memory against the float64 matrix.

python benchmarks/reading.py [speed] [scaling] [methylation]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from rfselect.data.reading import read_dataset

FRESH_PROCESS = """
import json, sys, time
from rfselect.data.reading import read_dataset

def peak():
    return next(int(line.split()[1]) * 1024 for line in open("/proc/self/status") if line.startswith("VmHWM"))

before, start = peak(), time.perf_counter()
values = read_dataset(sys.argv[1]).dataset.values
print(json.dumps([time.perf_counter() - start, before, peak(), values.nbytes]))
"""


def write_table(path, n_samples, n_variables, style="%.6g", missing=0.0, in_columns=False, bare=False):
    """Ids, a text outcome and the numbers. Cells are drawn from a pool, which is quicker than formatting."""
    random = np.random.default_rng(1)
    numbers = random.poisson(300, 100_000) if style == "%d" else random.normal(size=100_000)
    pool = np.array([style % number for number in numbers], dtype=object)
    pool[: int(missing * len(pool))] = "nan" if bare else "NA"
    ids = [f"s{sample}" for sample in range(n_samples)]
    classes = [("tumor", "normal")[sample % 2] for sample in range(n_samples)]
    names = [f"cg{variable:08}" for variable in range(n_variables)]
    if in_columns:
        header, starts, width = [["id", *ids], ["class", *classes]], [[name] for name in names], n_samples
    else:
        header, starts, width = [["id", "class", *names]], zip(ids, classes, strict=True), n_variables
    with path.open("w") as file:
        file.writelines(",".join(row) + "\n" for row in ([] if bare else header))
        for start in starts:
            cells = pool[random.integers(len(pool), size=width)].tolist()
            file.write(",".join(cells if bare else [*start, *cells]) + "\n")


def best_seconds(function, *arguments, **keywords):
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        function(*arguments, **keywords)
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def speed(path):
    print("100 x 50,000      samples in   rfselect  loadtxt  ratio")
    cases = [("6 digits", "%.6g", 0), ("17 digits", "%.17g", 0), ("counts", "%d", 0), ("5% NA", "%.6g", 0.05)]
    for label, style, missing in cases:
        for in_columns in (False, True):
            write_table(path, 100, 50_000, style, missing, in_columns)
            ours = best_seconds(read_dataset, path)
            write_table(path, 100, 50_000, style, missing, in_columns, bare=True)
            theirs = best_seconds(np.loadtxt, path, delimiter=",")
            layout = "columns" if in_columns else "rows"
            print(f"{label:<18}{layout:<13}{ours:6.2f} s {theirs:6.2f} s {ours / theirs:6.2f}")


def in_fresh_process(path, n_samples, n_variables):
    for in_columns in (False, True):
        write_table(path, n_samples, n_variables, missing=0.01, in_columns=in_columns)
        output = subprocess.check_output([sys.executable, "-c", FRESH_PROCESS, path])
        seconds, before, peak, matrix = json.loads(output)
        print(
            f"{n_samples} x {n_variables:,}, samples in {'columns' if in_columns else 'rows'}: "
            f"{seconds:.2f} s, peak {peak / 2**20:.0f} MiB "
            f"= {before / 2**20:.0f} MiB + {(peak - before) / matrix:.2f} x matrix"
        )


def scaling(path):
    for shape in [(100, 50_000), (1_000, 50_000), (100, 500_000)]:
        in_fresh_process(path, *shape)


def methylation(path):
    in_fresh_process(path, 72, 330_000)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, scaling, methylation)}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder) / "table.csv")
