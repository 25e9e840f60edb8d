"""A finished cell of the speed benchmark, as a line of JSON and as rows of its tables."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from benchmarks.peers.tables import markdown_table


class Timing(BaseModel):
    contender: str
    version: str
    seconds: float
    """The median."""
    runs: int
    peak_megabytes: float
    different_work: list[str]


class Check(BaseModel):
    target: str
    measured: str
    met: bool | None
    """None where a peer is missing."""
    is_goal: bool = False

    @property
    def verdict(self) -> str:
        if self.met is None:
            return "not checked"
        return "yes" if self.met else "no" if self.is_goal else "**no**"


class Record(BaseModel):
    cell: str
    mode: str = ""
    """What sets this run apart from a full one."""
    work: str = ""
    timings: list[Timing] = []
    """rfselect's comes first."""
    checks: list[Check] = []
    missing: list[str] = []

    @property
    def fails(self) -> bool:
        return bool(self.missing) or any(not (check.met or check.is_goal) for check in self.checks)


def append(path: Path, record: Record) -> None:
    with path.open("a", encoding="utf-8") as lines:
        lines.write(record.model_dump_json() + "\n")


def latest(path: Path) -> list[Record]:
    records = map(Record.model_validate_json, path.read_text(encoding="utf-8").splitlines())
    return list({(record.cell, record.mode): record for record in records}.values())


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".removesuffix(".")


def report(records: list[Record]) -> str:
    modes = dict.fromkeys(record.mode for record in records)
    return "\n\n".join(
        part for mode in modes for part in _section(mode, [each for each in records if each.mode == mode])
    )


def _section(mode: str, records: list[Record]) -> Iterator[str]:
    yield f"## Speed{mode and f' ({mode})'}"
    if timings := [row for record in records for row in _timing_rows(record)]:
        header = [
            "Cell",
            "Work",
            "Contender",
            "Median s",
            "Runs",
            "Over rfselect",
            "Peak MB",
            "Different work",
        ]
        yield markdown_table(header, timings)
    checks = [
        [record.cell, check.target, check.measured, check.verdict]
        for record in records
        for check in record.checks
    ]
    if checks:
        yield markdown_table(["Cell", "Target", "Measured", "Met"], checks)
    if versions := sorted({timing.version for record in records for timing in record.timings}):
        yield f"Versions: {', '.join(versions)}."
    for reason in dict.fromkeys(reason for record in records for reason in record.missing):
        yield f"Missing: {reason}."


def _timing_rows(record: Record) -> Iterator[list[str]]:
    for position, timing in enumerate(record.timings):
        yield [
            *(("", "") if position else (record.cell, record.work)),
            timing.contender,
            figure(timing.seconds),
            str(timing.runs),
            figure(timing.seconds / record.timings[0].seconds) if position else "",
            f"{timing.peak_megabytes:,.0f}",
            "; ".join(timing.different_work),
        ]
