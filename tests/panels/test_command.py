import json
import re
from pathlib import Path

import pandas as pd
from typer.testing import CliRunner

import rfselect
from rfselect_cli.main import app
from tests.panels.examples import study


def run(command):
    return CliRunner().invoke(app, command.split())


def test_a_panel_is_built_repeated_and_applied(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, (X, (time, event)) in (("old", study("survival")), ("new", study("survival", seed=1))):
        X.assign(days=time, died=event).to_csv(f"{name}.csv", index_label="id")
    X.to_csv("unknown.csv", index_label="id")
    done = run(
        "panel old.csv --outcome days --event died --size 3 --folds 3 --cv-repeats 1 --trees 50 --out a"
    )
    assert "A panel of 3 variables predicts survival" in done.stdout, done.output
    assert list(pd.read_csv("a/predictions.csv")) == ["sample", "time", "event", "prediction"]
    first = json.loads((tmp_path / "a/result.json").read_text())
    assert json.loads(run("panel old.csv --spec a/result.json --json").stdout)["by_size"] == first["by_size"]

    assert (
        "In 90 new samples, the panel predicts with C index" in run("predict a/model.rfselect new.csv").stdout
    )
    assert run("predict a/model.rfselect unknown.csv --out b").exit_code == 0
    written = pd.read_csv("b/predictions.csv")
    assert (
        written.prediction.tolist() == rfselect.load_model("a/model.rfselect").predict(X).prediction.tolist()
    )
    assert "--out" in run("predict a/model.rfselect new.csv --out a").stderr
    refused = run("predict old.csv new.csv")
    assert refused.exit_code != 0
    assert "no rfselect model" in refused.stderr


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "panels.md").read_text("utf-8")
    commands, code = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("sh", "python"))
    monkeypatch.chdir(tmp_path)
    for line in commands.splitlines():
        assert run(line.removeprefix("rfselect ")).exit_code == 0, line
    assert json.loads(Path("validation/result.json").read_text())["performance"]["low"] > 0.5
    names = {}
    exec(code, names)
    assert names["model"].names == names["result"].selected
