"""Running a benchmark's data sets one by one into a record, so that a stopped run goes on where it was."""

import argparse
import json
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np


def main(usage, runs, report):
    """`runs` yields each run's row, replicate and function. `report` yields each target, and if it is met."""
    parser = argparse.ArgumentParser(usage=usage)
    parser.add_argument("record", type=Path)
    parser.add_argument("--seconds", type=float, default=np.inf, help="stop after this long, with status 3")
    arguments = parser.parse_args()
    arguments.record.touch()
    saved = map(json.loads, arguments.record.read_text().splitlines())
    done, started = {(name, replicate): scores for name, replicate, scores in saved}, time.monotonic()
    rows = defaultdict(lambda: defaultdict(list))
    for name, replicate, run in runs:
        if (name, replicate) not in done:
            if time.monotonic() - started > arguments.seconds:
                sys.exit(3)
            done[name, replicate] = run()
            with arguments.record.open("a") as record:
                print(json.dumps([name, replicate, done[name, replicate]]), file=record)
        for measure, value in done[name, replicate].items():
            rows[name][measure].append(value)
    missed = [target for target, met in report(rows) if not met]
    print("\nMissed:", "; ".join(missed) or "none")
    sys.exit(bool(missed))
