"""The report's routes and the web page, on a real `rfselect serve` and in real Chromium."""

import io
import re
from contextlib import contextmanager

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.report.examples import CLASSES, NAMES, OUTCOME, Parsed, frame
from tests.service.client import ENDLESS, QUICK, code
from tests.service.servers import program, serve

pytestmark = pytest.mark.xdist_group("report")

PATIENCE_MS = 120_000
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("report")) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@contextmanager
def visit(browser, address, refusals=(), **options):
    """Fails on any console message or request to another host. Chromium logs each of the `refusals`."""
    messages, requests = [], []
    with browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("console", lambda message: messages.append(message.text))
        page.on("pageerror", lambda error: messages.append(str(error)))
        page.on("request", lambda request: requests.append(request.url.removeprefix("blob:")))
        page.goto(address)
        yield page
    logged = "Failed to load resource: the server responded with a status of "
    assert [re.sub(rf"{logged}(\d+) .*", r"\1", message) for message in messages] == list(map(str, refusals))
    origin = "/".join(address.split("/")[:3])
    assert [url for url in requests if not url.startswith((origin, "data:"))] == []


def csv_file(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def drop(page, label, name, text):
    dragged = page.evaluate_handle("new DataTransfer()")
    dragged.evaluate("(dragged, [name, text]) => dragged.items.add(new File([text], name))", [name, text])
    page.get_by_text(label, exact=True).dispatch_event("drop", {"dataTransfer": dragged})


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_from_sign_in_through_a_bad_file_and_a_good_one_to_the_report(service, browser, tmp_path):
    client, table = service.client(), frame()
    with visit(browser, service.url) as page:
        page.get_by_label("Your key").fill(client.secret)
        press(page, "Sign in")

        bad = "id,class,a,b\ns1,x,1,2\ns2,y,3,4,5,6\ns3,x,5,6\n"
        page.get_by_label("Data file", exact=True).set_input_files(csv_file("bad.csv", bad))
        press(page, "Read the data")
        expect(page.get_by_role("alert")).to_contain_text("Line 3")
        assert client.items("/v1/datasets") == []

        sheet = table.pop(OUTCOME).to_csv()
        page.get_by_label("Data file", exact=True).set_input_files(csv_file("<b>数据.csv", table.to_csv()))
        drop(page, "Sample sheet", "sheet.csv", sheet)
        press(page, "Read the data")
        expect(page.get_by_role("heading", level=1)).to_have_text("<b>数据.csv")
        for text in ("60 samples and 60 variables", "60 samples matched", *NAMES):
            expect(page.locator("section")).to_contain_text(text)
        page.get_by_role("link", name="Go back").click()
        expect(page.get_by_text("sheet.csv")).to_be_visible()
        page.get_by_role("link", name="New analysis").click()
        expect(page.get_by_text("sheet.csv")).to_be_hidden()
        page.get_by_role("link", name="<b>数据.csv").click()
        page.get_by_label("Outcome").select_option(OUTCOME)
        for name in CLASSES:
            expect(page.get_by_label(name)).to_be_checked()
        page.get_by_text("Settings", exact=True).click()
        page.get_by_label("Seed").fill("1")
        page.get_by_label("Reference").fill("<order> 17")
        press(page, "Start")

        report = page.frame_locator("iframe")
        expect(report.locator("h1")).to_have_text(f"5 of 60 variables are related to “{OUTCOME}”.")
        expect(report.locator("h1")).to_have_css("white-space", "pre-wrap")
        for place in ("td", "#leading text", "#top_variables text", "#heat_map text"):
            assert set(NAMES) <= set(report.locator(place).all_text_contents())
        variables = pd.read_csv(io.BytesIO(downloaded(page, page.get_by_text("Download the table"))))
        assert set(variables["name"][:5]) == set(NAMES)
        assert NAMES[2].encode() in downloaded(page, report.locator("#leading a"))
        (tmp_path / "report.html").write_bytes(downloaded(page, page.get_by_text("Download the report")))

        page.get_by_role("link", name="Jobs").click()
        expect(page.locator("tbody tr")).to_contain_text("<order> 17")
        page.get_by_role("link", name=f"Selection: {OUTCOME}").click()
        expect(report.locator(".facts")).to_contain_text("<b>数据.csv")
        press(page, "Sign out")
        expect(page.get_by_label("Your key")).to_be_visible()
        assert page.evaluate("sessionStorage.length") == 0

    with visit(browser, (tmp_path / "report.html").as_uri(), offline=True) as page:
        expect(page.locator("h1")).to_have_css("white-space", "pre-wrap")


def test_the_link_signs_in_and_the_example_runs_by_keyboard_on_a_narrow_screen(service, browser):
    secret = service.client().secret

    def reach_and_press(text):
        control = page.get_by_role("button", name=text)
        expect(control).to_be_visible()
        assert not overflows(page)
        for _ in range(20):
            page.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {text}")

    with visit(browser, f"{service.url}/#key={secret}", viewport={"width": 340, "height": 640}) as page:
        reach_and_press("Try the example data")
        reach_and_press("Start")
        expect(page.frame_locator("iframe").locator("tbody tr").first).to_contain_text("block1_")
        assert not overflows(page)
        assert not overflows(page.frames[1])
        assert secret not in page.url
    assert secret not in service.log.read_text()


def test_a_refused_job_says_why_and_a_running_one_can_be_cancelled(service, browser):
    client = service.client()
    dataset = client.upload()
    with visit(browser, f"{service.url}/#key={client.secret}", refusals=[422]) as page:
        page.get_by_role("link", name="table.csv").click()
        page.get_by_label("Not in the list? Search").fill("gene199")
        page.get_by_label("Outcome").select_option("gene199")
        page.get_by_text("Settings", exact=True).click()
        page.get_by_label("Method", exact=True).select_option("backward_elimination")
        press(page, "Start")
        expect(page.get_by_role("alert")).to_contain_text("does not apply to regression")

        job = client.submit(dataset, ENDLESS)
        page.goto(f"{service.url}/#job={job}")
        expect(page.get_by_text("% done")).to_be_visible()
        press(page, "Cancel the job")
        expect(page.get_by_text("This job was cancelled.")).to_be_visible()
    assert client.job(job)["status"] == "cancelled"
    assert code(client.get(f"/v1/jobs/{job}/report"))[0] == 409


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
        scores = pd.read_csv(io.BytesIO(downloaded(page, page.get_by_text("Download the table"))))
        press(page, "Run the recommended analysis")
        expect(page.get_by_role("heading", level=1)).to_have_text("Selection: class")
    assert scores["setting"].tolist() == [row["setting"] for row in result["scores"]]
    assert client.items("/v1/jobs")[0]["spec"] == result["recommended"]
