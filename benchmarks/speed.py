"""rfselect and its peers in turn, with equal threads, trees, mtry and node size: `python -m benchmarks.speed`

Each contender runs in a fresh process, from a matrix in memory to importances or a selection. rfselect
starts from row-major doubles with its kernels compiled; each peer gets the layout it prefers. Peak memory
is the whole process's, as Linux reports it. The cells are listed in peers/cells.py. The exit status is 1
unless every target is met.

The peers are no dependencies. The R ones come from conda-forge, and the others go in an environment of
their own: `pip install scikit-learn scikit-learn-intelex packaging pyfru boruta-fru mdfs` and
`pip install --pre bankai-boruta`, on Python 3.12 or newer.
"""

import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.peers.cells import GROUPS, Cell, Rival, Target, different_work, scaled_down
from benchmarks.peers.command_line import time_command_line
from benchmarks.peers.job import Job, Workload
from benchmarks.peers.records import Check, Record, Timing, append, figure, latest, report
from benchmarks.peers.running import Repeats, Runner, add_rscript_option, staged, timed_environment
from benchmarks.peers.workloads import Missing

COMMAND_LINE = "command-line"
CELLS = {cell.name: cell for cells in GROUPS.values() for cell in cells}

_OWN_RUNS, _MOST_RUNS = 3, 9


def without_avx512() -> dict[str, str]:
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    return {
        "NUMBA_CPU_NAME": "x86-64-v3",
        "NUMBA_CPU_FEATURES": "",
        "NPY_DISABLE_CPU_FEATURES": " ".join(name for name in found if name.startswith(("AVX512", "X86_V4"))),
    }


def describe(job: Job, data: Workload) -> str:
    samples, variables = data.X.shape
    parts = [
        f"{samples:,} x {variables:,}",
        f"{len(set(data.y))} classes" if data.task == "classification" else data.task,
        job.method != "ranking" and f"`{job.method}`",
        job.kind != "cart" and f"`{job.kind}`",
        job.importance and f"`{job.importance}`",
        f"{job.trees:,} trees" if job.trees else "defaults",
        job.mtry and f"mtry {job.mtry:,}",
        job.covariates and "age and sex",
        job.threads > 1 and f"{job.threads} threads",
    ]
    return ", ".join(part for part in parts if isinstance(part, str))


def check(target: Target, seconds: dict[str, float]) -> Check:
    names = [rival.name for rival in target.against]
    rival = names[0] if len(names) == 1 else f"the fastest of {len(names)} peers"
    allows_slower = target.ratio < 1
    bar = f"at most {1 / target.ratio:g} x the time of" if allows_slower else f"{target.ratio:g} x as fast as"
    wording = f"{'goal: ' if target.is_goal else ''}{bar} {rival}"
    if not set(names) <= set(seconds):
        return Check(target=wording, measured="", met=None, is_goal=target.is_goal)
    fastest = min(names, key=seconds.__getitem__)
    ratio = seconds[fastest] / seconds["rfselect"]
    measured = f"{figure(1 / ratio if allows_slower else ratio)} x{f' ({fastest})' if len(names) > 1 else ''}"
    return Check(target=wording, measured=measured, met=ratio >= target.ratio, is_goal=target.is_goal)


def time_cell(cell: Cell, runner: Runner, options: Namespace) -> Record:
    def job_of(rival: Rival) -> Job:
        job = replace(cell.job, **rival.changes)
        return scaled_down(job) if options.quick else job

    def takes_part(rival: Rival) -> bool:
        return rival.program == "rfselect" or not options.without_peers

    try:
        data = cell.data()
    except Missing as missing:
        return Record(cell=cell.name, missing=[str(missing)])
    own = Rival("rfselect")
    record = Record(cell=cell.name, work=describe(job_of(own), data))
    with staged(data) as folder:
        for rival in filter(takes_part, [own, *cell.rivals]):
            least_runs = _OWN_RUNS if rival.program == own.program else 1
            repeats = Repeats(1, 1) if options.quick else Repeats(least_runs, _MOST_RUNS, options.repeat_for)
            try:
                answer = runner.run(rival.program, job_of(rival), folder, repeats)
            except Missing as missing:
                record.missing.append(str(missing))
                if rival is own:
                    break
                continue
            timing = Timing(
                contender=rival.name,
                version=f"{rival.program} {runner.version(rival.program)}",
                seconds=answer.seconds,
                runs=len(answer.runs),
                peak_megabytes=answer.peak_megabytes,
                different_work=different_work(rival.program, job_of(rival), data) + answer.rounds,
            )
            record.timings.append(timing)
            print(f"{cell.name}: {rival.name} {figure(answer.seconds)} s", file=sys.stderr)
    seconds = {timing.contender: timing.seconds for timing in record.timings}
    record.checks = [
        check(target, seconds) for target in cell.targets if all(map(takes_part, target.against))
    ]
    return record


def expanded(names: list[str]) -> list[str]:
    return [
        member
        for name in names
        for member in ([cell.name for cell in GROUPS[name]] if name in GROUPS else [name])
    ]


def parse_options() -> Namespace:
    groups = "\n".join(f"{group}: {' '.join(expanded([group]))}" for group in GROUPS)
    parser = ArgumentParser(
        description=__doc__, epilog=f"{groups}\n{COMMAND_LINE}", formatter_class=RawDescriptionHelpFormatter
    )
    parser.add_argument("cells", nargs="*", help="cells or groups; by default all")
    parser.add_argument("--skip", nargs="+", default=[], metavar="CELL", help="cells or groups to leave out")
    parser.add_argument("--results", type=Path, help="append each finished cell to this JSON-lines file")
    parser.add_argument("--report", type=Path, help="run nothing, and print the tables of this file")
    parser.add_argument("--without-peers", action="store_true", help="time rfselect alone")
    parser.add_argument("--without-avx512", action="store_true", help="hold rfselect, not its peers, to AVX2")
    parser.add_argument(
        "--quick", action="store_true", help="a tenth of the trees, once: to see that all runs"
    )
    parser.add_argument(
        "--repeat-for", type=float, default=1, metavar="SECONDS", help="repeat each contender this long (1)"
    )
    add_rscript_option(parser)
    parser.add_argument("--peers-python", default=sys.executable, help="the Python that has the other peers")
    options = parser.parse_args()
    if unknown := set(options.cells + options.skip) - {*CELLS, *GROUPS, COMMAND_LINE}:
        parser.error(f"no such cell or group: {', '.join(sorted(unknown))}")
    return options


def run(options: Namespace) -> list[Record]:
    runner = Runner(options.rscript, options.peers_python, without_avx512() if options.without_avx512 else {})
    modes = {
        "scaled down, so the targets do not apply": options.quick,
        "rfselect alone": options.without_peers,
        "AVX-512 off": options.without_avx512,
    }
    records, skipped = [], expanded(options.skip)
    for name in dict.fromkeys(expanded(options.cells or [*GROUPS, COMMAND_LINE])):
        if name in skipped:
            continue
        if name == COMMAND_LINE:
            record = time_command_line(timed_environment(1) | runner.own_environment)
        else:
            record = time_cell(CELLS[name], runner, options)
        record.mode = "; ".join(mode for mode, applies in modes.items() if applies)
        if options.results:
            append(options.results, record)
        records.append(record)
    return records


def main() -> int:
    options = parse_options()
    records = latest(options.report) if options.report else run(options)
    print(report(records))
    return int(any(record.fails for record in records))


if __name__ == "__main__":
    sys.exit(main())
