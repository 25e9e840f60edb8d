import os
import subprocess
import sys

PROGRAM = """
import numpy as np, rfselect
X = np.random.default_rng(0).normal(size=(150, 1200))
y = X[:, 0] > X[:, 1]
result = rfselect.select(X, y, method="ranking", forest={"trees": 200}, oob_error=False, seed=0)
print(result.table["importance"].tobytes().hex())
"""


def test_the_plainest_cpu_gives_the_same_bits():
    """It has narrow registers, for which the sort and the transposition are emitted differently."""
    own, plainest = (
        subprocess.check_output([sys.executable, "-c", PROGRAM], env=os.environ | cpu)
        for cpu in ({}, {"NUMBA_CPU_NAME": "generic"})
    )
    assert len(own) > 1200 * 16
    assert own == plainest
