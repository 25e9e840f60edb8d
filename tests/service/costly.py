"""The costliest requests that are within the limits, or only just past them."""

from rfselect_api.bodies import MOST_VALUES
from tests.service.servers import program

GRID = {"min_node_size": list(range(1, 21)), "max_depth": list(range(1, 11))}
TUNING = {"kind": "tuning", "outcome": "class", "grid": GRID, "replicates": 1000}
FORESTS = {"name": "calibrated", "forests": 100_000}
PERMUTATIONS = {"name": "altmann", "permutations": 100_000}
ROUNDS = {"name": "boruta", "max_rounds": 10_000}
STEPS = {"name": "backward_elimination", "drop_fraction": 0.01}
METHODS = {"forests": FORESTS, "permutations": PERMUTATIONS, "rounds": ROUNDS, "steps": STEPS}
PANEL = {"kind": "panel", "outcome": "class", "size": 50, "folds": 20, "cv_repeats": 100}
STUDY = {"kind": "study", "dataset_id": None, "replicates": 1000}


def capped(api):
    """To 1.5 GiB of memory and two minutes of CPU in each process."""
    api.command[:0] = [program("prlimit"), f"--data={3 << 29}", "--cpu=120"]
    api.options["env"]["OPENBLAS_NUM_THREADS"] = "1"  # each thread's buffers would count
    return api


def costly_specs(many=MOST_VALUES - 100):
    """By name, for a table with the outcome `class` and the variable `gene1`."""
    selection = {"outcome": "class"}
    specs = {}
    for name, method in METHODS.items():
        specs[name] = selection | {"method": method, "forest": {"trees": 10_000_000}}
        specs[f"tuning of {name}"] = TUNING | {"method": method, "forest": {"trees": 1}}
        specs[f"stability of {name}"] = selection | {"kind": "stability", "method": method, "resamples": 1000}
    depths = {"max_depth": list(range(1, 125))}
    return specs | {
        "widest study": STUDY | {"design": {"name": "study_1", "samples": 25, "variables": 1_000_000}},
        "tallest study": STUDY | {"design": {"name": "study_1", "samples": 100_000, "variables": 250}},
        "study of 500 rows": STUDY
        | {"methods": list(METHODS.values()), "grid": depths, "forest": {"trees": 1}},
        "tallest study of calibrated": STUDY
        | {"methods": ["calibrated"], "grid": {"max_depth": list(range(1, 201))}, "forest": {"trees": 1}}
        | {"design": {"name": "study_1", "samples": 100_000, "variables": 250}},
        "widest study of 500 rows": STUDY
        | {"methods": ["calibrated", "vita", ROUNDS, STEPS], "grid": depths, "forest": {"trees": 1}}
        | {"design": {"name": "study_1", "samples": 25, "variables": 1_000_000}},
        "tallest study of 500 rows": STUDY
        | {"methods": ["calibrated", "vita", ROUNDS, STEPS], "grid": depths, "forest": {"trees": 1}}
        | {"design": {"name": "study_1", "samples": 100_000, "variables": 250}},
        "panel": PANEL,
        "panel of too many trees": PANEL | {"forest": {"trees": 10_000_000}},
        "tuning with hidden factors": TUNING | {"hidden_factors": "auto"},
        "tuning with covariates": TUNING | {"covariates": [f"gene{number}" for number in range(15)]},
        "most covariates": selection | {"covariates": [f"gene{number}" for number in range(200)]},
        "repeated strata": selection | {"strata": ["gene1"] * many},
        "bad conditions": selection | {"where": dict.fromkeys(map(str, range(many)), None)},
        "unknown conditions": selection | {"where": dict.fromkeys(map(str, range(many)), 0)},
        "unknown values": selection | {"where": {"class": list(range(many))}},
        "too many values": selection | {"exclude": [[]] * 2_700_000},
        "bad items": selection | {"exclude": [None] * many},
        "bad grid values": TUNING | {"grid": {"mtry": [None] * many}},
        "bad methods": STUDY | {"methods": ["?"] * many},
        "bad levels": selection | {"ordered": dict.fromkeys(map(str, range(many)), 0)},
        "unknown fields": selection | dict.fromkeys(map(str, range(many)), 0),
        "unknown options": selection | {"forest": dict.fromkeys(map(str, range(many)), 0)},
        "numbers for names": selection | {"exclude": [0.5] * many},
        "unknown samples": selection | {"exclude_samples": list(map(str, range(many)))},
        "repeated names": TUNING | {"exclude": ["gene1"] * many},
        "repeated names, stability": selection | {"kind": "stability", "categorical": ["gene1"] * many},
        "long name": {"outcome": "\N{DNA DOUBLE HELIX}" * 600_000},
        "long method": selection | {"method": "x" * 8_000_000},
        "long field": selection | {"x" * 8_000_000: 1},
        "large metadata": selection | {"metadata": {"a": [{}] * (many // 2)}},
    }
