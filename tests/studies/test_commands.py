import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import rfselect
from rfselect.studies import trials
from rfselect.studies.study import StudyPlan
from rfselect_cli.main import app

QUICK = "--method vita --trees 100 --threads 1"


def run(command, *paths):
    return CliRunner().invoke(app, [*command.split(), *map(str, paths)])


def answer(command, *paths):
    done = run(command.replace(" ", " --json ", 1), *paths)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


@pytest.fixture
def example(tmp_path):
    assert (
        run("simulate --seed 4 --k 3 --samples 60 --variables 150 --out", tmp_path / "e.csv").exit_code == 0
    )
    return tmp_path / "e.csv"


def test_simulate_writes_study_1_to_a_file_or_standard_output(example):
    frame, simulation = pd.read_csv(example), rfselect.simulate(4, k=3, samples=60, variables=150)
    assert list(frame) == ["sample_id", "class", *simulation.dataset.names]
    assert set(frame["class"]) == {"case", "control"}
    assert frame.iloc[:, 2:].to_numpy() == pytest.approx(simulation.dataset.values, abs=1e-5)
    assert run("simulate --seed 4 --k 3 --samples 60 --variables 150").stdout == example.read_text()


def test_a_study_of_a_file_writes_its_tables(example, tmp_path):
    grid = "--grid mtry=5,sqrt --grid replace=false --crossed"
    done = run(f"study {QUICK} --replicates 2 --seed 1 {grid} --out", tmp_path / "out", example)
    assert done.exit_code == 0, done.output
    expected = rfselect.study(
        "study_2",
        rfselect.read_dataset(example).dataset,
        methods=["vita"],
        forest={"trees": 100},
        grid={"mtry": [5, "sqrt"], "replace": [False]},
        crossed=True,
        replicates=2,
        seed=1,
    )
    table = pd.read_csv(tmp_path / "out/scores.csv")
    assert table["setting"].tolist() == ["baseline", "mtry=5, replace=false", "mtry=12, replace=false"]
    assert table["sensitivity"].tolist() == pytest.approx([row["sensitivity"] for row in expected.scores])
    assert answer("study --spec", tmp_path / "out/result.json", example)["scores"] == expected.scores
    assert not list((tmp_path / "out").glob("unfinished*"))


def test_the_same_command_resumes_a_study(monkeypatch, tmp_path):
    monkeypatch.setattr(trials, "PART_SECONDS", 0.001)
    ran, run_part = [], StudyPlan.run_part

    def interrupted_once(plan, state, index, control):
        ran.append(index)
        if ran == [0, 1]:
            raise KeyboardInterrupt
        return run_part(plan, state, index, control)

    monkeypatch.setattr(StudyPlan, "run_part", interrupted_once)
    command = f"study {QUICK} --k 5 --replicates 3 --out"
    assert run(command, tmp_path).exit_code == 130
    assert answer(command, tmp_path)["summary"]["true_variables"] == 15
    assert ran == [0, 1, 1, 2]


def test_a_recommendation_goes_on_to_select_and_stability(example, tmp_path):
    options = "--outcome class --replicates 2 --planted 12 --fdr 0.5 --grid sample_fraction=0.5"
    tuned = answer(f"tune {QUICK} {options} --out", tmp_path, example)
    assert (tuned["summary"]["planted"], tuned["summary"]["target_fdr"], len(tuned["scores"])) == (12, 0.5, 2)
    selection = answer("select --spec", tmp_path / "recommended.json", example)
    assert selection["run"]["spec"] == tuned["recommended"]
    stable = answer("stability --resamples 3 --subsample 0.7 --spec", tmp_path / "recommended.json", example)
    assert stable["selected"] == selection["selected"]
    assert stable["run"]["spec"]["subsample"] == 0.7


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("study --grid mtry", "FIELD=A,B"),
        ("study --grid mtry=many", "mtry"),
        ("study --design study_2", "needs a dataset"),
        ("study --design z_score --k 3", "k: Extra inputs"),
        ("study --method ranking", "nothing to score"),
        ("study --delimiter tab", "needs a FILE"),
        ("simulate --variables 5", "6 times k"),
    ],
)
def test_bad_options_end_with_a_message(command, message):
    done = run(command)
    assert done.exit_code == 2
    assert message in done.stderr
