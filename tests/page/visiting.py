"""Using the page in Chromium, by the words that it shows."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.service.servers import program

PATIENCE_MS = 120_000
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    path = program("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@contextmanager
def visit(browser, address, refusals=(), **options):
    """Fails on a request to another host, and on any console message but Chromium's note of `refusals`."""
    messages, requests = [], []
    with browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("console", lambda message: messages.append(message.text))
        page.on("pageerror", lambda error: messages.append(str(error)))
        page.on("request", lambda request: requests.append(request.url.removeprefix("blob:")))
        page.goto(address)
        yield page
    logged = r"Failed to load resource: (?:the server responded with a status of (\d+) .*|net::(\w+))"
    assert {re.sub(logged, r"\1\2", message) for message in messages} <= set(map(str, refusals))
    origin = "/".join(address.split("/")[:3])
    assert [url for url in requests if not url.startswith((origin, "data:"))] == []


def hurry(page):
    """Until it is loaded again, the page pauses a tenth as long between its polls."""
    page.evaluate("""() => {
        const later = setTimeout;
        window.setTimeout = (work, ms) => later(work, ms >= 1000 && ms < 10000 ? ms / 10 : ms);
    }""")


def csv_file(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def drop(page, zone, files):
    dragged = page.evaluate_handle("new DataTransfer()")
    for file in files.items():
        dragged.evaluate("(dragged, [name, text]) => dragged.items.add(new File([text], name))", list(file))
    page.get_by_text(zone, exact=True).dispatch_event("drop", {"dataTransfer": dragged})


def field(page, label):
    return page.get_by_label(label, exact=True)


def choose(page, label, option):
    field(page, label).select_option(label=option)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    """Until the next view shows, since the old one stays while that loads."""
    link = page.get_by_role("link", name=name, exact=True)
    link.wait_for()
    old = page.locator("main:not([inert]) h1").element_handle()
    link.click()
    old.wait_for_element_state("hidden")


def unfold(page, title):
    page.locator("details:not([open]) > summary", has_text=title).click()


def heading(page):
    return page.get_by_role("heading", level=1)


def first_cells(page):
    return page.locator("tbody td:first-child :is(a, button)")


def downloaded(page, control):
    """The file's name and content."""
    with page.expect_download() as download:
        control.click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
