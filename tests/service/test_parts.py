"""How a job of several stages is cut, which decides how often the service hands work over."""

from rfselect.jobs import plan_job
from rfselect.methods import boruta
from rfselect.parts import Control, Stage
from rfselect.spec import Analysis
from tests.service.client import table
from tests.service.expected import dataset_of


def test_a_part_of_boruta_takes_more_rounds_once_they_are_cheaper(monkeypatch):
    plan = plan_job(
        dataset_of(table()), Analysis(outcome="class", method="boruta", forest={"trees": 50}, seed=1)
    )
    monkeypatch.setattr(plan, "_round_seconds", lambda alive: 1 if alive > 100 else 0.001)
    monkeypatch.setattr(boruta, "PART_SECONDS", 10)
    step, rounds = plan.first_stage(), []
    while isinstance(step, Stage):
        output = plan.run_part(step.state, 0, Control())
        rounds.append(len(output["shadow"]))
        step = plan.advance(step.state, [output], Control())
    assert rounds == [10, step.summary["rounds"]]
    assert rounds[1] > 20
