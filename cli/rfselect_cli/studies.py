"""`rfselect simulate`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rfselect_cli.failures import reported_failures

commands = typer.Typer()


@commands.command()
def simulate(
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default standard output.")] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N")] = 1,
    k: Annotated[int, typer.Option("--k", metavar="N", help="Variables in each of the six blocks.")] = 10,
    samples: Annotated[int, typer.Option(metavar="N")] = 100,
    variables: Annotated[int, typer.Option(metavar="N")] = 5000,
) -> None:
    """Write example data as CSV. The outcome is `class`; the true variables are blocks 1 to 3."""
    import numpy as np

    from rfselect.data.export import write_csv
    from rfselect.studies.designs import study_1

    with reported_failures():
        dataset = study_1(np.random.default_rng(seed), k, samples, variables).dataset
        codes, labels = dataset.column("class").as_levels()
        table = {"sample_id": np.array(dataset.sample_labels), "class": np.array(labels)[codes]}
        table |= dict(zip(dataset.names, dataset.values.round(5).T, strict=True))
        if out is None:
            write_csv(table, sys.stdout)
            return
        with out.open("w", encoding="utf-8", newline="") as stream:
            write_csv(table, stream)
