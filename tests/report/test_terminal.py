import json
import subprocess
import sys

import pandas as pd
import pytest
from typer.testing import CliRunner

import rfselect
from rfselect_cli.main import app
from rfselect_cli.output import show_result
from tests.report.examples import NAMES, OUTCOME, Parsed, frame


@pytest.fixture
def arguments(tmp_path):
    frame().to_csv(tmp_path / "data.csv")
    return [
        str(tmp_path / "data.csv"),
        "--outcome",
        OUTCOME,
        "--trees",
        "200",
        "--seed",
        "1",
        "--threads",
        "1",
    ]


def run(*arguments):
    outcome = CliRunner().invoke(app, list(map(str, arguments)))
    assert outcome.exit_code == 0, outcome.output
    return outcome


def test_select_prints_a_summary_and_writes_its_files(arguments, tmp_path):
    printed = run("select", *arguments, "--out", tmp_path / "out").stdout
    assert printed.startswith(f"5 of 60 variables are related to “{OUTCOME}”.\n")
    assert all(name in printed for name in NAMES[:4])
    assert "[/b] :smile:" in printed
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "result.json",
        "variables.csv",
        "report.html",
    }
    assert len(pd.read_csv(tmp_path / "out/variables.csv")) == 60
    assert NAMES[3] in Parsed((tmp_path / "out/report.html").read_text(encoding="utf-8")).texts["td"]


def test_tune_writes_scores_and_the_recommended_analysis(arguments, tmp_path):
    result = json.loads(
        run("tune", *arguments, "--replicates", 2, "--json", "--out", tmp_path / "out").stdout
    )
    scores = pd.read_csv(tmp_path / "out/scores.csv")
    assert scores["sensitivity"].tolist() == pytest.approx([row["sensitivity"] for row in result["scores"]])
    assert json.loads((tmp_path / "out/recommended.json").read_text()) == result["recommended"]
    assert not (tmp_path / "out/variables.csv").exists()


@pytest.mark.parametrize("as_json", [False, True])
def test_a_name_cannot_steer_the_terminal(as_json, capsys):
    name = "a\x1b[2J\x9b\r\u202eb"
    table = frame().rename(columns={NAMES[0]: name})
    show_result(rfselect.select(table, outcome=OUTCOME, forest={"trees": 200}, seed=1), None, as_json)
    printed = capsys.readouterr().out
    assert not set("\x1b\x9b\r\u202e") & set(printed)
    assert "a\\u001b[2J\\u009b\\r\\u202eb" in printed
    assert not as_json or name in json.loads(printed)["selected"]


def test_a_summary_needs_neither_matplotlib_nor_a_unicode_terminal(arguments):
    script = (
        "import sys; from rfselect_cli.main import app; sys.stdout.reconfigure(encoding='cp1252');"
        "app(standalone_mode=False); assert 'matplotlib' not in sys.modules"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "select", *arguments], capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert rb"\u57fa\u56e0" in done.stdout


def test_an_error_cannot_steer_the_terminal(arguments, tmp_path):
    (tmp_path / "spec.json").write_text(json.dumps({"a\x1b]0;b": 1}))
    ended = CliRunner().invoke(app, ["select", *arguments, "--spec", str(tmp_path / "spec.json")])
    assert "a\\u001b]0;b" in ended.stderr


def test_inspect_needs_no_unicode_terminal(arguments):
    ended = CliRunner(charset="cp1252").invoke(app, ["inspect", arguments[0]])
    assert r"\u57fa\u56e0" in ended.stdout


def test_results_never_replace_the_data(tmp_path):
    data = tmp_path / "variables.csv"
    frame().to_csv(data)
    content = data.read_bytes()
    ended = CliRunner().invoke(app, ["select", str(data), "--outcome", OUTCOME, "--out", str(tmp_path)])
    assert (ended.exit_code, data.read_bytes()) == (2, content)
    assert "another --out" in ended.stderr


def test_a_reader_that_stops_early_is_no_error_and_loses_no_file(arguments, tmp_path):
    command = [sys.executable, "-c", "from rfselect_cli.main import app; app()", "select", *arguments]
    with subprocess.Popen(
        [*command, "--out", tmp_path], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert (tmp_path / "report.html").exists()
