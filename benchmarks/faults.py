"""The long fault run: `python -m benchmarks.faults`.

It fails on any lost, doubled or changed job, any deadlock, and any server error outside an outage.
"""

import tempfile
import time
from pathlib import Path

from tests.service.faults import fault_run

if __name__ == "__main__":
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        counts = fault_run(Path(folder), jobs=200, workers=3, rounds=1, seeds=10)
    for name, count in counts.items():
        print(f"{name}: {count}")
    print(f"seconds: {time.monotonic() - started:.0f}")
    print("Every job ended once, with the undisturbed result and a callback.")
