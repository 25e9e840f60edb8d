"""The web page and the report's routes, on a real `rfselect serve` and in real Chromium."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.page.visiting import (
    choose,
    chromium,
    csv_file,
    downloaded,
    drop,
    field,
    first_cells,
    follow,
    heading,
    hurry,
    overflows,
    press,
    unfold,
    visit,
)
from tests.report.examples import CLASSES, NAMES, OUTCOME, Parsed, frame
from tests.service.client import ENDLESS, QUICK, code, table
from tests.service.servers import serve


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("page")) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def client(service):
    return service.client()


@pytest.fixture
def signed_in(service, browser, client):
    return lambda refusals=(), **options: visit(
        browser, f"{service.url}/#key={client.secret}", refusals, **options
    )


def cohort():
    """Three classes, and what a sample sheet would say of their samples."""
    data = pd.read_csv(io.BytesIO(table(60, 250)), index_col=0)
    design = {
        "class": ["control", "case"] * 24 + ["other"] * 12,
        "site": ["north"] * 20 + ["south"] * 20 + ["east", "east", "north", "south"] * 5,
        "sex": ["f", "f", "m"] * 20,
        "age": [None, *(30 + 7 * row % 41 for row in range(1, 60))],
    }
    return {
        "content": data.drop(columns="class").to_csv().encode(),
        "samples": pd.DataFrame(design, data.index).to_csv().encode(),
    }


def test_from_sign_in_through_a_bad_file_and_a_good_one_to_the_report(service, client, browser, tmp_path):
    data = frame()
    with visit(browser, service.url) as page:
        field(page, "Your key").fill(client.secret)
        press(page, "Sign in")

        bad = "id,class,a,b\ns1,x,1,2\ns2,y,3,4,5,6\ns3,x,5,6\n"
        field(page, "Data file").set_input_files(csv_file("bad.csv", bad))
        press(page, "Read the data")
        expect(page.get_by_role("alert")).to_contain_text(
            re.compile("Line 3.*set “Delimiter” or “Header line”")
        )
        assert client.items("/v1/datasets") == []

        drop(page, "Data file", {"who.csv": data.pop(OUTCOME).to_csv(), "<b>数据.csv": data.to_csv()})
        expect(page.get_by_role("alert")).to_be_hidden()
        press(page, "Read the data")
        expect(heading(page)).to_have_text("<b>数据.csv")
        for text in ("60 samples and 60 variables", "60 samples matched", *NAMES):
            expect(page.locator("section").first).to_contain_text(text)
        page.go_back()
        expect(page.locator(".drop").last).to_contain_text("who.csv")
        follow(page, "New analysis")
        expect(page.locator(".drop").last).to_contain_text("Drop it here")
        follow(page, "<b>数据.csv")
        choose(page, "Outcome", OUTCOME)
        for name in CLASSES:
            expect(page.get_by_role("checkbox", name=name)).to_be_checked()
        unfold(page, "Method and forest")
        field(page, "Seed").fill("1")
        field(page, "Your reference").fill("<order> 17")
        press(page, "Start")

        report = page.frame_locator("iframe")
        expect(report.locator("h1")).to_have_text(f"5 of 60 variables are related to “{OUTCOME}”.")
        expect(report.locator("h1")).to_have_css("white-space", "pre-wrap")
        for place in ("td", "#leading text", "#top_variables text", "#heat_map text"):
            assert set(NAMES) <= set(report.locator(place).all_text_contents())
        name, content = downloaded(page, page.get_by_text("Download the table"))
        assert re.fullmatch(r"b-数据_.+_calibrated_order-17_\w{4}_variables.csv", name)
        assert set(pd.read_csv(io.BytesIO(content))["name"][:5]) == set(NAMES)
        plot_name, content = downloaded(page, report.locator("#leading a"))
        assert plot_name == name.replace("variables.csv", "leading.svg")
        assert NAMES[2].encode() in content
        (tmp_path / "report.html").write_bytes(downloaded(page, page.get_by_text("Download the report"))[1])
        follow(page, "Variables")
        for name in NAMES:
            expect(page.locator("tbody")).to_contain_text(name)

        follow(page, "Jobs")
        expect(page.locator("tbody tr")).to_contain_text("<order> 17")
        press(page, "Sign out")
        expect(field(page, "Your key")).to_be_visible()
        assert page.evaluate("sessionStorage.length") == 0

    with visit(browser, (tmp_path / "report.html").as_uri(), offline=True) as page:
        expect(page.locator("h1")).to_have_css("white-space", "pre-wrap")


def test_the_example_runs_by_keyboard_on_a_phone_where_plots_and_q_values_fit(service, client, signed_in):
    def reach_and_press(text):
        control = page.get_by_role("button", name=text)
        expect(control).to_be_visible()
        assert not overflows(page)
        for _ in range(40):
            page.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {text}")

    def fits(element):
        return (box := element.bounding_box())["x"] + box["width"] <= 340

    with signed_in(viewport={"width": 340, "height": 640}) as page:
        reach_and_press("Try the example data")
        reach_and_press("Start")
        report = page.frame_locator("iframe")
        expect(report.locator("tbody tr", has_text="block1_").first).to_be_visible()
        assert not overflows(page)
        assert not overflows(page.frames[1])
        assert all(
            map(
                fits,
                [
                    *report.locator("figure svg").all(),
                    report.get_by_role("columnheader", name="q", exact=True).first,
                ],
            )
        )
        report.get_by_label("Enlarge").first.check()
        assert report.locator("figure text").first.bounding_box()["height"] >= 11
        assert not overflows(page.frames[1])
        follow(page, "Variables")
        assert fits(page.get_by_role("button", name="q-value"))
        assert client.secret not in page.url
    assert client.secret not in service.log.read_text()


def test_datasets_are_found_named_given_another_sheet_and_deleted(client, signed_in):
    dataset = client.upload(**cohort(), name="cohort")
    for number in range(25):
        client.upload(table(6, 2), name=f"plate {number}")
    with signed_in() as page:
        hurry(page)
        follow(page, "Datasets")
        expect(first_cells(page)).to_have_count(25)
        press(page, "Next page")
        expect(first_cells(page)).to_have_text(["cohort"])
        field(page, "Search").fill("ATE 2")
        expect(first_cells(page)).to_have_text([f"plate {number}" for number in (24, 23, 22, 21, 20, 2)])
        field(page, "Search").fill("hort")
        press(page, "Rename cohort")
        field(page, "Name").fill("Cohort <1>")
        press(page, "Save")
        client.submit(dataset)
        expect(page.locator("tbody tr")).to_have_text(re.compile("Cohort <1>.*class, site, sex.*1 job"))

        follow(page, "Cohort <1>")
        follow(page, "Replace the sample sheet")
        sheet = "id,arm\n" + "".join(f"s{row},{'ab'[row % 2]}\n" for row in range(60))
        field(page, "Sample sheet").set_input_files(csv_file("arms.csv", sheet))
        with page.expect_request(f"**/v1/datasets/{dataset}/samples"):
            press(page, "Read the sheet")
        expect(page.locator(".corner")).to_contain_text("arm")

        follow(page, "Datasets")
        field(page, "Search").fill("hort")
        expect(page.locator("tbody tr")).to_contain_text(["arms.csv", "1 job"])
        page.get_by_role("button", name="Delete Cohort").last.click()
        expect(page.get_by_role("dialog")).to_contain_text("together with its 1 job")
        press(page, "Delete")
        expect(page.locator("tbody tr")).to_have_count(1)
    assert client.get(f"/v1/datasets/{dataset}").status_code == 404


def test_a_file_is_mended_and_turned_on_the_spot_and_its_options_outlast_a_reload(client, signed_in):
    rows = "".join(f"s{row},{'task' if row == 7 else row + 0.5},{row * 3 % 7}\n" for row in range(30))
    with signed_in() as page:
        field(page, "Data file").set_input_files(csv_file("odd.csv", f"id,in groups,b\n{rows}"))
        press(page, "Read the data")
        expect(page.get_by_role("alert")).to_contain_text(
            "If 'in groups' holds categories, name it in “Category columns”"
        )
        press(page, "Add “task” to “Missing-value marks”")
        expect(page.locator(".corner th")).to_have_text(["Sample", "in groups", "b"])
        press(page, "Swap samples and variables")
        expect(page.locator(".corner td:first-child")).to_have_text(["in groups", "b"])
        expect(page.get_by_text("2 samples and 30 variables")).to_be_visible()
        assert len(client.items("/v1/datasets")) == 1

        follow(page, "Change the reading options")
        field(page, "ID column").fill("id")
        page.reload()
        for label, value in {
            "ID column": "id",
            "Missing-value marks": "task",
            "Samples are in": "samples_in_columns",
        }.items():
            expect(field(page, label)).to_have_value(value)
        press(page, "Read the data")
        expect(page.get_by_role("alert")).to_contain_text("Choose odd.csv again")


def test_an_upload_can_be_cancelled_and_its_failure_shows_on_any_screen(client, signed_in):
    held = []
    with signed_in(["ERR_FAILED", "ERR_CONNECTION_RESET"]) as page:
        page.route("**/v1/datasets", lambda route: held.append(route))
        field(page, "Data file").set_input_files(csv_file("slow.csv", table().decode()))
        with page.expect_request("**/v1/datasets"):
            press(page, "Read the data")
        with page.expect_event("requestfailed"):
            press(page, "Cancel the upload")
        expect(page.locator("#transfer")).to_be_empty()

        with page.expect_request("**/v1/datasets"):
            press(page, "Read the data")
        follow(page, "Jobs")
        expect(heading(page)).to_have_text("Jobs")
        for route in held:
            route.abort("connectionreset")
        expect(page.locator("#transfer")).to_contain_text("slow.csv was not stored")
        assert client.items("/v1/datasets") == []

        page.unroute("**/v1/datasets")
        follow(page, "Mend it")
        expect(page.get_by_role("alert")).to_contain_text("The upload broke off")
        expect(page.locator("#transfer")).to_be_empty()
        press(page, "Read the data")
        expect(heading(page)).to_have_text("slow.csv")


def test_the_whole_analysis_is_checked_kept_and_run_again(client, signed_in):
    client.upload(**cohort())
    typed = {
        "Least prevalence": "0.1",
        "Trees per forest": "50",
        "Share of variables per split": "0.2",
        "Share of samples per tree": "0.7",
        "Least node size, as a share": "0.05",
        "More fields": '{"forest":{"max_depth":4}}',
    }
    asked = {
        "outcome": "class",
        "task": "classification",
        "classes": ["case", "control"],
        "covariates": ["age"],
        "strata": ["site"],
        "groups": False,
        "scaling": "none",
        "min_prevalence": 0.1,
        "where": {"site": ["north", "south"]},
        "method": {"name": "calibrated"},
        "forest": {
            "trees": 50,
            "mtry_prop": 0.2,
            "replace": False,
            "sample_fraction": 0.7,
            "min_node_size_prop": 0.05,
            "max_depth": 4,
        },
    }

    def start():
        press(page, "Start")
        expect(heading(page)).to_have_text("Selection: class")
        return client.ok("GET", f"/v1/jobs/{page.url.split('=')[1]}/request")

    with signed_in([422]) as page:
        follow(page, "table.csv")
        choose(page, "Outcome", "class")
        expect(page.locator(".before")).to_contain_text(
            re.compile("Classes .inferred.*against “control”.*About")
        )
        page.get_by_role("checkbox", name="other").uncheck()
        choose(page, "Reference class", "case")
        choose(page, "Outcome type", "An amount")
        choose(page, "Outcome type", "Classes")
        unfold(page, "Scaling and filters")
        unfold(page, "Method and forest")
        for label, option in {
            "Covariates": "age",
            "Batches": "site",
            "Subjects": "There are none",
            "Scaling": "None",
            "Only samples with": "site",
            "Draw with replacement": "No",
        }.items():
            choose(page, label, option)
        page.get_by_role("checkbox", name="east").uncheck()
        for label, text in typed.items():
            field(page, label).fill(text)
        page.reload()
        expect(page.locator(".before")).to_contain_text(re.compile("“control” against “case”.*Covariatesage"))
        expect(page.locator(".before .warning", has_text="a missing covariate")).to_be_visible()
        assert start() == asked
        page.go_back()
        expect(field(page, "Trees per forest")).to_have_value("50")
        page.go_forward()
        expect(heading(page)).to_have_text("Selection: class")

        follow(page, "Run again with changes")
        expect(page.get_by_role("checkbox", name="east")).not_to_be_checked()
        field(page, "Seed").fill("2")
        assert start() == asked | {"seed": 2}


def test_a_search_replaces_the_outcome_and_a_refusal_offers_its_remedy(client, signed_in):
    data = pd.read_csv(io.BytesIO(table(40, 250))).assign(gene249=[1, 2, 3, 4] * 10)
    client.upload(data.to_csv(index=False).encode())
    with signed_in([422]) as page:
        follow(page, "table.csv")
        choose(page, "Outcome", "class")
        choose(page, "Outcome", "Search all columns…")
        search = page.get_by_role("searchbox")
        search.fill("GENE249")
        alert = page.locator("form").get_by_role("alert")
        expect(alert).to_contain_text("Set “Outcome type” to “Classes” or “An amount”")
        press(page, "Outcome type: An amount")
        expect(page.locator(".before")).to_contain_text("About")
        expect(alert).to_be_hidden()
        search.fill("gene24")
        expect(field(page, "Outcome").locator(":checked")).to_have_text("gene24")
        search.fill("ene2")
        expect(field(page, "Outcome")).to_have_value("")


def test_a_result_is_explored_and_compared(client, signed_in):
    dataset = client.upload()
    first = client.submit(dataset, exclude=["gene0"], reference="first")
    second = client.submit(dataset, exclude=["gene1", "gene2"], reference="second")
    ours, theirs = (set(client.result(job)["selected"]) for job in (first, second))
    whole = pd.read_csv(io.StringIO(client.variables(first))).sort_values("rank")
    with signed_in() as page:
        page.goto(page.url + f"#job={first}&tab=variables")
        expect(first_cells(page)).to_have_text(whole["name"][:50].tolist())
        press(page, "AUC")
        field(page, "Search").fill("NE19")
        choose(page, "Show", "Not selected")
        page.reload()
        found = whole.query("name.str.contains('ne19') and not selected").sort_values(
            "auc", ascending=False, kind="stable"
        )
        expect(first_cells(page)).to_have_text(found["name"].tolist())
        first_cells(page).first.click()
        expect(page.get_by_role("dialog").get_by_role("img")).not_to_have_js_property("naturalWidth", 0)
        name, image = downloaded(page, page.get_by_text("Save as SVG"))
        assert name.endswith(f"_{found['name'].iloc[0]}.svg")
        assert found["name"].iloc[0] in Parsed(image.decode()).texts["text"]
        press(page, "Close")

        follow(page, "Compare")
        follow(page, "Selection: class")
        for title, names in {"Shared": ours & theirs, "Gained": ours - theirs, "Lost": theirs - ours}.items():
            group = page.locator("section", has_text=f"{title}: {len(names)}")
            expect(group).to_be_visible()
            assert set(first_cells(group).all_text_contents()) == names != set()


def test_the_jobs_list_follows_a_job_that_is_cancelled_or_fails(client, signed_in):
    dataset = client.upload()
    with signed_in(["ERR_FAILED"]) as page:
        hurry(page)
        follow(page, "Jobs")
        field(page, "Search").fill("DER 1")
        expect(page.get_by_text("No job matches.")).to_be_visible()
        client.submit(dataset, reference="other")
        job = client.submit(dataset, ENDLESS, reference="order 17")
        expect(page.locator("tbody tr")).to_have_text(re.compile("order 17.*Running"))
        follow(page, "Selection: class")
        expect(page.get_by_text("% done")).to_be_visible()
        page.route("**/v1/jobs/*", lambda route: route.abort())
        expect(page.get_by_text("does not answer")).to_be_visible()
        page.unroute("**/v1/jobs/*")
        expect(page.get_by_text("% done")).to_be_visible()
        press(page, "Cancel the job")
        expect(page.get_by_text("This job was cancelled.")).to_be_visible()
        page.go_back()
        expect(page.locator("tbody tr")).to_have_text(re.compile("order 17.*Cancelled"))

        # A job that has passed its check fails only by a fault of the service, so that answer is made here.
        failed = client.job(job) | {"status": "failed", "error": {"code": "worker_lost", "detail": "Lost."}}
        page.route(f"**/v1/jobs/{job}?wait=*", lambda route: route.fulfill(json=failed))
        follow(page, "Selection: class")
        expect(page.get_by_text("This job failed. Lost.")).to_be_visible()
        follow(page, "Run again with changes")
        for label, value in {
            "Method": "altmann",
            "Trees per forest": "5000000",
            "Your reference": "order 17",
            "More fields": '{"method":{"permutations":100}}',
        }.items():
            expect(field(page, label)).to_have_value(value)
    assert code(client.get(f"/v1/jobs/{job}/report"))[0] == 409


def test_a_panel_is_built_and_predicts_new_samples(client, signed_in):
    client.upload(table(40, 20))
    with signed_in() as page:
        follow(page, "table.csv")
        choose(page, "What to do", "Build a predictive panel")
        field(page, "Panel size").fill("2")
        choose(page, "Model", "A linear score")
        press(page, "Start")
        follow(page, "Downloads")
        assert downloaded(page, page.get_by_role("button", name="RFSELECT"))[0].endswith("_model.rfselect")
        follow(page, "Predict new samples")
        new = pd.read_csv(io.BytesIO(table(20, 20, seed=1)), index_col=0)
        field(page, "Data file").set_input_files(csv_file("new.csv", new.drop(columns="class").to_csv()))
        press(page, "Read the data")
        press(page, "Start")
        name, content = downloaded(page, page.get_by_text("Download the table"))
        follow(page, "Its panel")
        expect(heading(page)).to_have_text("Panel: class")
    assert re.fullmatch(r"new_prediction_\w{4}_predictions.csv", name)
    assert (pd.read_csv(io.BytesIO(content))["prediction"].to_numpy() == new["class"]).mean() >= 0.7


def test_a_refused_key_leads_back_to_sign_in(service, browser):
    with visit(browser, service.url, refusals=[401]) as page:
        page.goto(f"{service.url}/#key=wrong")
        expect(page.get_by_role("alert")).to_contain_text("unknown or has been revoked")
        expect(page.get_by_label("Your key")).to_be_visible()


def test_the_manual_lists_every_call_and_can_try_one(service, browser):
    client = service.client()
    dataset_id, paths = client.upload(), client.ok("GET", "/openapi.json")["paths"]
    with visit(browser, f"{service.url}/docs") as page:
        expect(page.locator(".opblock")).to_have_count(sum(map(len, paths.values())))
        press(page, "Authorize")
        page.get_by_label("auth-bearer-value").fill(client.secret)
        press(page, "Apply credentials")
        page.get_by_text("Close", exact=True).click()
        page.get_by_text("List Datasets").click()
        press(page, "Try it out")
        press(page, "Execute")
        expect(page.locator(".live-responses-table")).to_contain_text(dataset_id)


def test_a_job_serves_its_report_and_each_plot_under_a_strict_policy(service):
    client = service.client()
    dataset = client.upload()
    job = client.submit(dataset)
    client.result(job)
    report = client.get(f"/v1/jobs/{job}/report")
    names = [plot["name"] for plot in client.ok("GET", f"/v1/jobs/{job}/plots")["items"]]
    assert Parsed(report.text).ids("figure") == names
    svg, png = (client.get(f"/v1/jobs/{job}/plots/leading.{suffix}") for suffix in ("svg", "png"))
    assert (svg.headers["content-type"], png.headers["content-type"]) == ("image/svg+xml", "image/png")
    assert "gene0" in Parsed(svg.text).texts["text"]
    assert png.content.startswith(b"\x89PNG")
    for response in (report, svg, client.get("/"), client.get("/docs")):
        assert response.headers["content-security-policy"].startswith("default-src 'none'")
        assert "unsafe" not in response.headers["content-security-policy"]
    assert code(client.get(f"/v1/jobs/{job}/plots/boxes.svg")) == (404, "unknown_plot")
    assert code(client.get(f"/v1/jobs/{job}/scores.csv")) == (404, "no_scores")
    assert code(service.client().get(f"/v1/jobs/{job}/report"))[0] == 404
    assert code(client.get("/static/page.py"))[0] == 404


def test_a_tuning_offers_its_scores_and_runs_what_it_recommends(service, browser):
    client = service.client()
    tuning = client.submit(client.upload(), QUICK, kind="tuning", replicates=2)
    result = client.result(tuning)
    with visit(browser, f"{service.url}/#key={client.secret}") as page:
        page.get_by_role("link", name="Jobs").click()
        page.get_by_role("link", name="Tuning: class").click()
        scores = pd.read_csv(io.BytesIO(downloaded(page, page.get_by_text("Download the table"))[1]))
        press(page, "Run the recommended analysis")
        expect(page.get_by_role("heading", level=1)).to_have_text("Selection: class")
    assert scores["setting"].tolist() == [row["setting"] for row in result["scores"]]
    assert client.items("/v1/jobs")[0]["spec"] == result["recommended"]
