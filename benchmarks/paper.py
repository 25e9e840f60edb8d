"""The studies of Fouodo et al., beside their Table 3: `python -m benchmarks.paper --out DIR`

Finished studies are kept in DIR, and an interrupted one resumes. With --service URL they run on that
service's workers, under the key in RFSELECT_API_KEY. Study 2 needs veer1.csv.gz in RFSELECT_TEST_DATA.

A baseline agrees with the paper when it is within 0.06 in sensitivity and 0.05 in FDR, each widened by our
standard error. In the grids, * marks a paired difference from the baseline of over two standard errors.
"""

import json
import os
import sys
from argparse import ArgumentParser
from pathlib import Path

import httpx

from benchmarks.peers.tables import markdown_table
from rfselect import read_dataset
from rfselect.parts import run_plan
from rfselect.running import new_control
from rfselect.studies.catalogue import PAPER_GRID
from rfselect.studies.resuming import resumable
from rfselect.studies.specs import Study
from rfselect.wording import with_error

SEED = 2023
TOLERANCES = {"sensitivity": 0.06, "fdr": 0.05}
DESIGNS = {
    "k10": ("Study 1, k = 10", {"name": "study_1", "k": 10}),
    "k50": ("Study 1, k = 50", {"name": "study_1", "k": 50}),
    "veer1": ("Study 2", {"name": "study_2"}),
}
PUBLISHED = {
    "vita": {"k10": (0.46, 0.07), "k50": (0.53, 0.05), "veer1": (0.56, 0.05)},
    "boruta": {"k10": (0.54, 0.20), "k50": (0.49, 0.02), "veer1": (0.53, 0.02)},
}
# Each run's method, grid and replicates.
REDUCED = {
    "vita-baseline": ("vita", {}, 100),
    "boruta-baseline": ("boruta", {}, 30),
    "vita-grid": ("vita", PAPER_GRID, 30),
    "boruta-grid": ("boruta", PAPER_GRID, 10),
}
FULL = {f"{method}-full": (method, PAPER_GRID, 100) for method in ("vita", "boruta", "calibrated")}


def base_path():
    return Path(os.environ.get("RFSELECT_TEST_DATA", "")) / "veer1.csv.gz"


def run_here(specs, threads):
    for path, spec in specs.items():
        base = read_dataset(base_path()).dataset if spec.design.name == "study_2" else None
        with resumable(base, spec, path.parent) as plan:
            path.write_text(run_plan(plan, new_control(threads, None)).document.model_dump_json())


def run_on_service(specs, url):
    """Everything is submitted first, so that every worker has parts. Run again, it finds the same jobs."""
    headers = {"Authorization": f"Bearer {os.environ['RFSELECT_API_KEY']}"}
    with httpx.Client(base_url=f"{url.rstrip('/')}/v1/", headers=headers, timeout=120) as client:

        def call(method, path, once=None, **arguments):
            own = {"Idempotency-Key": f"paper-{once}"} if once else {}
            response = client.request(method, path, headers=own, **arguments)
            if response.is_error:
                sys.exit(response.text)
            return response.json()

        jobs = {}
        for path, spec in specs.items():
            body = spec.model_dump(mode="json")
            if spec.design.name == "study_2":
                files = {"file": (base_path().name, base_path().read_bytes())}
                uploaded = call("POST", "datasets", "veer1", files=files)
                body["dataset_id"] = call("GET", f"datasets/{uploaded['id']}", params={"wait": 60})["id"]
            jobs[path] = call("POST", "jobs", path.stem, json=body)["id"]
        for path, job in jobs.items():
            while call("GET", f"jobs/{job}", params={"wait": 30})["status"] in ("queued", "running"):
                pass
            path.write_text(json.dumps(call("GET", f"jobs/{job}/result")))


def compare_baselines(documents):
    """Prints the table, and returns whether every row agrees."""
    rows = []
    for (run, design), document in documents.items():
        row = document["scores"][0]
        if run.endswith("grid") or row["method"] not in PUBLISHED:
            continue
        cells, agrees = [DESIGNS[design][0], row["method"], str(row["replicates"])], True
        for (measure, tolerance), value in zip(
            TOLERANCES.items(), PUBLISHED[row["method"]][design], strict=True
        ):
            agrees &= abs(row[measure] - value) <= tolerance + row[f"{measure}_se"]
            cells += [with_error(row[measure], row[f"{measure}_se"]), f"{value:.2f}"]
        rows.append([*cells, with_error(row["jaccard"], row["jaccard_se"]), "yes" if agrees else "no"])
    header = ["Design", "Method", "Replicates", "Sensitivity", "Paper", "FDR", "Paper", "Jaccard", "Agrees"]
    print(markdown_table(header, rows))
    return all(row[-1] == "yes" for row in rows)


def marked(row, measure, change):
    return f"{row[measure]:.3f}" + "*" * (abs(row[change]) > 2 * row[f"{change}_se"])


def show_grid(run, documents):
    titles, rows = [DESIGNS[design][0] for design in documents], []
    for same in zip(*(document["scores"] for document in documents.values()), strict=True):
        cells = (
            f"{marked(row, 'sensitivity', 'sensitivity_gain')} / {marked(row, 'fdr', 'fdr_change')}"
            for row in same
        )
        rows.append([same[0]["setting"], *cells])
    print(f"\n{run}, sensitivity / FDR\n\n{markdown_table(['Setting', *titles], rows)}")
    rows = [
        [
            title,
            row["field"],
            *(f"{row[f'best_for_{each}']} ({row[each]:.2f})".lower() for each in TOLERANCES),
        ]
        for title, document in zip(titles, documents.values(), strict=True)
        for row in document["summary"]["optima"]
    ]
    print(f"\n{markdown_table(['Design', 'Field', 'Best for sensitivity', 'Best for FDR'], rows)}")


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--full", action="store_true", help="the paper's whole grid, with 100 replicates")
    parser.add_argument("--only", nargs="+", choices=[*REDUCED, *FULL])
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--service", metavar="URL")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    runs = options.only or list(FULL if options.full else REDUCED)
    options.out.mkdir(parents=True, exist_ok=True)
    paths = {
        (run, design): options.out / f"{run}-{design}.json" for run in runs for design in options.designs
    }
    specs = {}
    for (run, design), path in paths.items():
        method, grid, replicates = (REDUCED | FULL)[run]
        if not path.exists():
            specs[path] = Study(
                design=DESIGNS[design][1], methods=[method], grid=grid, replicates=replicates, seed=SEED
            )
    if options.service:
        run_on_service(specs, options.service)
    else:
        run_here(specs, options.threads)
    documents = {key: json.loads(path.read_text()) for key, path in paths.items()}
    agrees = compare_baselines(documents)
    for run in runs:
        if (REDUCED | FULL)[run][1]:
            show_grid(run, {design: documents[run, design] for design in options.designs})
    sys.exit(not agrees)


if __name__ == "__main__":
    main()
