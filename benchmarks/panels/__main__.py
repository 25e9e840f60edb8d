"""How honest, how good and how quick are panels? `python -m benchmarks.panels CHECK`

`honesty` and `peers` keep each finished piece in --records, and take up where they stopped.
`peers` and `speed` need R with glmnet and ranger, and `peers` the data in RFSELECT_TEST_DATA.
"""

import sys
import warnings
from argparse import ArgumentParser
from pathlib import Path

import rfselect
from benchmarks.panels import honesty, peers, speed
from benchmarks.panels.records import OutOfTime, Records
from rfselect.caching import cache_folder


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["honesty", "peers", "speed"])
    parser.add_argument("--records", type=Path, default=cache_folder() / "panel-benchmarks.json")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="Start no piece after this long.")
    parser.add_argument("--studies", type=int, default=30, help="Of each kind, and thrice as many of noise.")
    options = parser.parse_args()
    warnings.simplefilter("ignore", rfselect.RfselectWarning)
    records = Records(options.records, options.seconds)
    try:
        if options.check == "honesty":
            return honesty.check(records, options.studies)
        return peers.check(records) if options.check == "peers" else speed.check()
    except OutOfTime:
        sys.exit("Out of time. Run it again to go on.")


if __name__ == "__main__":
    sys.exit(0 if main() else "A target was missed.")
