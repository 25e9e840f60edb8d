import json

import numpy as np
import pandas as pd
from typer.testing import CliRunner

from rfselect_cli.main import app


def counts_and_sheet():
    """featureCounts output in which the cases differ only by being sequenced more deeply."""
    rng, ids = np.random.default_rng(0), pd.Index([f"s{row}" for row in range(30)], name="sample")
    is_case = np.arange(30) % 2
    counts = pd.DataFrame(rng.poisson(200 + 200 * is_case, (40, 30)), columns=ids).add_prefix("gene", axis=0)
    places = pd.DataFrame({"Chr": "1", "Start": 1, "End": 900, "Strand": "+", "Length": 900}, counts.index)
    sheet = pd.DataFrame({"class": np.where(is_case, "case", "control")}, ids)
    return places.join(counts).to_csv(sep="\t", index_label="Geneid").encode(), sheet.to_csv().encode()


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def result_of(*arguments):
    ended = command(*arguments, "--json")
    assert ended.exit_code == 0, ended.output
    return json.loads(ended.stdout)
