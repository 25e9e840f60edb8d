"""A kind of job as docs/architecture.md says to write one."""

from typing import Literal

import numpy as np
from typing_extensions import TypedDict

from rfselect.jobs import JobKind
from rfselect.parts import Estimate, Plan, Stage
from rfselect.provenance import describe_run
from rfselect.report.content import Overview, Plot, Report
from rfselect.result import Document, Result
from rfselect.spec import JobSpec


class Means(JobSpec):
    """What are these columns' means?"""

    kind: Literal["means"] = "means"
    columns: list[str]


class MeansSummary(TypedDict):
    highest: str


class MeansDocument(Document):
    kind: Literal["means"]
    summary: MeansSummary
    means: list[float]


class MeansPlan(Plan):
    def __init__(self, dataset, spec):
        self.spec, self.warnings = spec, []
        self.estimate = Estimate(seconds=0.01, memory_bytes=dataset.matrix.nbytes)
        self.columns = [dataset.column(name).values for name in spec.columns]

    def first_stage(self):
        return Stage(len(self.columns))

    def run_part(self, state, index, control):
        return {"mean": np.array(self.columns[index].mean())}

    def advance(self, state, outputs, control):
        means = [float(output["mean"]) for output in outputs]
        document = MeansDocument(
            kind="means",
            selected=[],
            warnings=self.warnings,
            summary={"highest": self.spec.columns[np.argmax(means)]},
            run=describe_run(self.spec, control, None),
            means=means,
        )
        return Result(document, {})


class MeansReport(Report[Means, MeansDocument]):
    def overview(self):
        return Overview(f"{self.result.document.summary['highest']} has the highest mean.", "", {}, [])

    def sentences(self):
        return [f"We averaged {len(self.spec.columns)} columns."]

    def plots(self):
        return {"means": Plot("The means", "A bar is a column.", self._draw)}

    def _draw(self):
        from rfselect.report.plots import canvas

        chart, axes = canvas.named_rows(self.spec.columns, "Mean")
        axes.barh(range(len(self.spec.columns)), self.result.document.means)
        return chart


JOB_KIND = JobKind(title="Means", spec=Means, plan=MeansPlan, document=MeansDocument, report=MeansReport)
