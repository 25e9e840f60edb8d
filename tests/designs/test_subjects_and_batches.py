import numpy as np
import pandas as pd
import pytest

from benchmarks.calibration.donors import DONORS, averaged
from benchmarks.calibration.scoring import rates
from rfselect.data.reading import read_dataset
from rfselect.report.kinds import overview
from tests.designs.examples import described, left_out, noise, problem_of, refusal, selection
from tests.library.examples import command, result_of

pytestmark = pytest.mark.filterwarnings("ignore::rfselect.RfselectWarning")

SUBJECT = np.arange(40) // 4
BATCH = np.where(np.isin(np.arange(40), [*range(16), 36, 37, 38, 39]), "early", "late")


def test_a_repeating_subject_becomes_groups_unless_that_is_overridden():
    X, y = noise(variables=20)
    X = (0.2 * X + noise(10, 20, seed=1)[0].iloc[SUBJECT].to_numpy()).assign(patient_id=SUBJECT)
    result = selection(X, y)
    assert (result.run.spec["groups"], result.selected) == ("patient_id", [])
    assert "10 subjects in “patient_id” (inferred)" in overview(result).facts["Adjusted for"]
    naive = selection(X, y, groups=False)
    assert naive.run.spec["groups"] is False
    assert len(naive.selected) > 2


@pytest.mark.parametrize(
    "columns",
    [
        {"subject": np.where(np.arange(40) == 3, np.nan, SUBJECT)},
        {"subject": SUBJECT, "donor": SUBJECT // 2},
        {"donor": np.arange(40) % 3},
        {"cage": SUBJECT},
    ],
)
def test_an_unclear_design_is_refused_by_name(columns):
    X, y = noise()
    assert repr(next(iter(columns))) in refusal("unclear_design", X.assign(**columns), y)
    assert problem_of(X.assign(**columns), y, groups=False).design.n_subjects == 40


def test_columns_that_only_sound_like_a_design_are_left_alone():
    X, y = noise()
    spec = problem_of(
        X.assign(subject=np.arange(40), patient=1 * (y == "case"), batch=np.arange(40) % 2), y
    ).spec
    assert (spec.groups, spec.strata) == (False, False)


def test_a_batch_that_follows_the_outcome_becomes_strata():
    X, y = noise()
    X = (X + 3 * (BATCH == "late")[:, None]).assign(Plate=BATCH)
    result = selection(X, y)
    assert (result.run.spec["strata"], result.selected) == ("Plate", [])
    assert len(selection(X, y, strata=False).selected) > 6
    assert "strata to false" in refusal("confounded_strata", X.assign(Plate=y), y)


def test_strata_take_several_columns_in_any_form():
    X, y = noise()
    sheet = pd.DataFrame({"a": np.arange(40) % 2, "b": np.array(list("xyz"))[np.arange(40) % 3]})
    for data, strata in [(X.join(sheet), ["a", "b"]), (X, sheet), (X, [sheet.a, sheet.b])]:
        assert problem_of(data, y, strata=strata).design.strata.max() == 5
    assert problem_of(X, y, strata=sheet.b.tolist()).design.strata.max() == 2


def test_a_measurement_is_refused_as_strata_but_numbered_pairs_are_not():
    X, y = noise()
    X = X.assign(age=np.random.default_rng(0).integers(40, 70, 40), matched=np.arange(40) % 20)
    assert "covariates" in refusal("continuous_strata", X, y, strata="age")
    refusal("continuous_strata", X, y, strata=X.age.to_numpy())
    assert problem_of(X, y, strata="matched").design.strata.max() == 19
    assert problem_of(X, y, strata="age", categorical=["age"]).design.strata.max() > 10


def test_strata_adjust_survival():
    rng, X, batch = np.random.default_rng(0), noise(120)[0], np.arange(120) % 2
    time = rng.exponential(np.exp(-X.g0 - 3 * batch))
    result = selection(X + 3 * batch[:, None], (time, np.ones(120)), strata=batch)
    assert result.selected == ["g0"]
    assert result.table["hazard_ratio_low"][0] < np.e < result.table["hazard_ratio_high"][0]


def test_donors_with_unequal_cell_types_do_as_well_as_their_averages():
    case = DONORS["cell types follow the outcome"](np.random.default_rng(0), variables=200)
    ours = rates(selection(case.X, case.y, **case.options).table["selected"], case.true)
    first = rates(selection(averaged(case).X, averaged(case).y).table["selected"], case.true)
    assert ours["fdr"] <= 0.2
    assert ours["sensitivity"] >= first["sensitivity"] - 0.1


def test_where_picks_samples_in_python_and_in_the_command(tmp_path):
    X, y = noise()
    X = X.assign(
        tissue=np.array(["liver", "lung", "skin", "gut"])[np.arange(40) % 4], day=np.arange(40) // 4 % 2
    )
    result = described(X, y, where={"tissue": ["liver", "lung"], "day": [1]})
    assert (result.run.samples.used, len(left_out(result.run.samples)["not in where"])) == (10, 30)
    assert "'gut'" in refusal("unknown_level", X, y, where={"tissue": ["Liver"]})
    X.assign(y=y, subject=SUBJECT).to_csv(tmp_path / "data.csv", index=False)
    base = "select", tmp_path / "data.csv", "--outcome", "y", "--method", "ranking", "--trees", 5
    options = "--where tissue=liver --where tissue=lung --strata tissue --strata day --groups false"
    spec = result_of(*base, *options.split())["run"]["spec"]
    assert (spec["where"], spec["strata"]) == ({"tissue": ["liver", "lung"]}, ["tissue", "day"])
    assert spec["groups"] is False
    assert command(*base, "--where", "liver").exit_code == 2


def test_a_time_beside_its_event_is_not_regressed_on_unasked():
    X = noise()[0].assign(os_months=np.arange(40) * 1.5, os_status=np.arange(40) % 2)
    assert "'os_status'" in refusal("censored_outcome", X, outcome="os_months")
    assert "os_status" not in problem_of(X, outcome="os_months", task="regression").names
    assert "os_months" not in problem_of(X, outcome="os_status").names


def test_recodings_of_the_outcome_are_no_predictors_but_genotypes_are():
    X, y = noise()
    code = 2 * (y == "case")
    problem = problem_of(X.assign(state=np.where(code, "ill", "well"), code=code, rs123=code), y)
    assert left_out(problem.usage()[1]) == {"a recoding of the outcome": ["state", "code"]}
    calls = pd.DataFrame(np.random.default_rng(0).binomial(2, 0.3, (40, 30))).assign(
        last=code, case_code=code
    )
    assert left_out(problem_of(calls, y).usage()[1]) == {"a recoding of the outcome": ["case_code"]}
    assert "code" in problem_of(X.assign(code=code), y, include=["code"]).names
    assert "logged" not in problem_of(X.assign(logged=X.g0), np.exp(X.g0)).names


def test_a_sample_with_no_values_is_left_out():
    X, y = noise()
    X.loc[4] = np.nan
    result = described(X.assign(age=np.arange(40) % 7), y)
    assert left_out(result.run.samples) == {"no values": ["4"]}
    assert "empty_samples" in [notice.code for notice in result.warnings]


def test_quality_controls_become_a_class_only_when_asked():
    X, y = noise()
    y = np.where(np.arange(40) % 5, y, "Pooled QC")
    X = X.assign(SampleType=np.where(y == "Pooled QC", "QC", "Sample"))
    assert "'Pooled QC'" in refusal("technical_class", X, y)
    for classes in (["control", "case"], ["control", "case", "Pooled QC"]):
        assert "SampleType" not in problem_of(X, y, classes=classes).names


ZELLER = "{}_crc_zeller_msb_mocat_specI.tsv"


@pytest.mark.parametrize(
    ("file", "sheet", "outcome", "scaling", "groups"),
    [
        *(
            (f"../{name}.csv.gz", None, "class", "none", False)
            for name in ("veer1", "golub", "khan_srbct", "madelon", "covid_proteomics", "ssi_proteomics")
        ),
        ("../riboflavin.csv.gz", None, "y", "none", False),
        ("../reading_skills.csv.gz", None, "score", "none", False),
        ("../arabidopsis_c2u.csv.gz", None, "edit", "none", False),
        ("../nki70.csv.gz", None, {"time": "time", "event": "event"}, "none", False),
        ("GSE51280_series_matrix.txt.gz", None, "clinicalbenefit", "none", False),
        ("Leukemia_hgu95av2.gct", "Leukemia.cls", "class", "none", False),
        (ZELLER.format("feat"), ZELLER.format("num_metadata"), "gender", "none", False),
        ("10x_pbmc68k_reduced.h5ad", None, "bulk_labels", "none", False),
        ("airway_scaledcounts.csv.gz", "airway_metadata.csv", "dex", "depth", False),
        ("otu_table_raw.txt.gz", "otu_sample_info.csv", "Saline", "depth", False),
        ("HMP2_taxonomy.tsv.gz", "HMP2_metadata.tsv.gz", "diagnosis", "none", "subject"),
        ("npx_data1.xlsx", "npx_data1_meta.csv", "Treatment", "none", "Subject"),
    ],
)
def test_public_tables_are_understood(public_data, file, sheet, outcome, scaling, groups):
    folder = public_data / "as-saved"
    problem = problem_of(read_dataset(folder / file, sheet and folder / sheet).dataset, outcome=outcome)
    assert (problem.spec.scaling, problem.spec.groups, problem.spec.strata) == (scaling, groups, False)
    assert "a recoding of the outcome" not in problem.predictors.left_out
