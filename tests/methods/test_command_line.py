import json
import subprocess
import sys

import pandas as pd
import pytest
from typer.testing import CliRunner

import rfselect
from rfselect_cli.main import app
from tests.methods.examples import planted


@pytest.fixture
def file(tmp_path):
    X, y = planted()
    X.assign(status=y).set_axis([f"s{row}" for row in X.index]).to_csv(
        tmp_path / "data.csv", index_label="id"
    )
    return tmp_path / "data.csv"


def run(*arguments):
    return CliRunner().invoke(app, ["select", *map(str, arguments)])


def test_the_command_agrees_with_python_and_repeats_from_its_own_result(file, tmp_path):
    printed = run(
        file, "--outcome", "status", "--method", "vita", "--trees", 2000, "--json", "--out", tmp_path / "out"
    )
    document = json.loads(printed.stdout)
    expected = rfselect.select(
        *planted(), method="vita", forest={"trees": 2000}, seed=document["run"]["spec"]["seed"]
    )
    assert document["selected"] == expected.selected
    table = pd.read_csv(tmp_path / "out" / "variables.csv")
    assert table.importance.tolist() == pytest.approx(expected.variables.importance.tolist(), rel=1e-12)
    again = json.loads(run(file, "--spec", tmp_path / "out" / "result.json", "--json").stdout)
    assert (again["selected"], again["run"]["spec"]) == (document["selected"], document["run"]["spec"])


def test_options_override_the_spec_file(file, tmp_path):
    (tmp_path / "spec.json").write_text(
        '{"outcome": "status", "method": "vita", "forest": {"mtry": 3, "trees": 9}}'
    )
    spec = json.loads(
        run(file, "--spec", tmp_path / "spec.json", "--trees", 500, "--alpha", 0.1, "--json").stdout
    )["run"]["spec"]
    assert (
        spec["forest"]["mtry"],
        spec["forest"]["trees"],
        spec["method"]["name"],
        spec["method"]["alpha"],
    ) == (3, 500, "vita", 0.1)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "outcome"),
        (["--outcome", "Status"], "'status'"),
        (["--outcome", "status", "--method", "lasso"], "boruta"),
    ],
)
def test_bad_input_ends_with_a_message_and_status_2(file, arguments, words):
    ended = run(file, *arguments)
    assert (ended.exit_code, ended.stdout) == (2, "")
    assert words in ended.stderr


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import rfselect_cli.main", {"numpy", "pydantic", "fastapi", "celery"}),
        ("import rfselect.jobs, rfselect.methods.planning", {"numba", "pandas", "scipy", "sklearn"}),
    ],
)
def test_starting_and_planning_load_no_heavy_library(code, absent):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert not absent & set(
        subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    )
